"""A home as one zip, and back."""

import glob
import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ... import __version__
from ..errors import OnrecordError, UsageError
from ..home import Home
from .migrations import refuse_newer
from .snapshot import has_failed, publish
from .working import Store, open_store

_MANIFEST = "onrecord-backup.json"
# What is made again or is only of the moment. Anything else in the home is kept, so a new file is never missed.
_LEFT_OUT = {
    "snapshots",
    "context",
    "shards",
    "dagster",
    "store.duckdb",
    "store.duckdb.wal",
    "store.duckdb.tmp",
    "store.fresh",
}
_PASSING = (".lock", ".due", ".partial", ".zip")


def write_backup(store: Store, home: Home, target: Path) -> None:
    """The zip appears under its name only when it is whole and has been read back."""
    if target.exists():
        raise UsageError(f"{target} exists already. A backup never overwrites; give another name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    manifest = {"version": __version__, "migrations": store.column("SELECT name FROM migrations ORDER BY 1")}
    with home.scratch() as scratch:
        store.copy_to(scratch / home.store_file.name)
        files = {home.store_file.name: scratch / home.store_file.name, **dict(_files(home))}
        partial = target.with_name(f".{target.name}.partial")
        with home.passing(partial):
            with open(partial, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zip:
                    zip.writestr(_MANIFEST, json.dumps(manifest))
                    for name, path in files.items():
                        zip.write(path, name)
                file.flush()
                os.fsync(file.fileno())
            with zipfile.ZipFile(partial) as zip:
                if zip.testzip():
                    raise OnrecordError(f"The backup did not read back from {target.parent}. Try another disk.")
            partial.replace(target)


def restore_backup(source: Path, home: Home) -> None:
    """Into a home that is new or empty. It is unpacked and opened beside it first, so a bad zip leaves nothing."""
    if home.path.exists() and any(home.path.iterdir()):
        raise OnrecordError(f"{home.path} is not empty. Move it aside, or restore to another folder with --home.")
    home.path.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{home.path.name}-restoring-"
    for left in home.path.parent.glob(f"{glob.escape(prefix)}*"):  # by a restore that was killed
        shutil.rmtree(left, ignore_errors=True)
    fresh = Home(Path(tempfile.mkdtemp(prefix=prefix, dir=home.path.parent)))
    try:
        _unpack(source, fresh)
        with open_store(fresh) as store:
            # What the data checks have refused stays unpublished.
            if not has_failed(store):
                publish(store, fresh)
        home.create()
        for path in sorted(fresh.path.iterdir(), key=lambda path: path == fresh.store_file):
            shutil.move(path, home.path / path.name)
    finally:
        shutil.rmtree(fresh.path, ignore_errors=True)


def _files(home: Home) -> Iterator[tuple[str, Path]]:
    for top in sorted(home.path.iterdir()):
        if top.name not in _LEFT_OUT and top not in home.damaged_stores:
            for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
                if path.is_file() and path.suffix not in _PASSING:
                    yield path.relative_to(home.path).as_posix(), path


def _unpack(source: Path, home: Home) -> None:
    try:
        with zipfile.ZipFile(source) as zip:
            if not {_MANIFEST, "key", home.store_file.name} <= set(zip.namelist()):
                raise OnrecordError(f"{source} is not a backup made by `onrecord backup`.")
            refuse_newer(set(json.loads(zip.read(_MANIFEST))["migrations"]), "This backup")
            zip.extractall(home.path, [name for name in zip.namelist() if PurePosixPath(name).name != _MANIFEST])
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError):
        raise OnrecordError(f"{source} is damaged, or is no zip. Nothing was restored.") from None
    (home.path / "key").chmod(0o600)
