"""The one folder in which onrecord keeps its state."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from .errors import OnrecordError, describe
from .files import remove_partials, write_atomically
from .places import home_path
from .settings import Settings, load_settings

LOST_SNAPSHOT = "damaged.duckdb"  # there is no such file


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def find(cls, path: str | Path | None = None) -> "Home":
        """`path`, else ONRECORD_HOME, else the user's data directory."""
        return cls(home_path(path))

    @property
    def store_file(self) -> Path:
        return self.path / "store.duckdb"

    @property
    def damaged_stores(self) -> list[Path]:
        """The files that `check --repair` has set aside."""
        return sorted(self.path.glob("store.damaged-*"))

    @property
    def snapshots(self) -> Path:
        return self.path / "snapshots"

    @property
    def snapshot_file(self) -> Path | None:
        """The current snapshot. A pointer that is damaged names a file that does not exist."""
        try:
            name = (self.snapshots / "CURRENT").read_text(encoding="utf-8", errors="replace").strip()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return self.snapshots / (name if name.endswith(".duckdb") and name.isprintable() else LOST_SNAPSHOT)

    @property
    def shards(self) -> Path:
        return self.path / "shards"

    @property
    def dagster(self) -> Path:
        return self.path / "dagster"

    @property
    def settings_file(self) -> Path:
        return self.path / "onrecord.toml"

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.settings_file)

    @cached_property
    def key(self) -> bytes:
        """The secret behind redaction tags and content hashes, made on first use."""
        file = self.path / "key"
        if not file.exists():
            self.create()
            with FileLock(self.path / "key.lock"):
                if not file.exists():
                    self._make_key(file)
        try:
            key = bytes.fromhex(file.read_text(encoding="ascii"))
        except ValueError:
            key = b""
        if len(key) != 32:
            raise OnrecordError(f"{file} is damaged. Restore it from a backup: tags and file hashes depend on it.")
        return key

    def within(self, project: str, path: Path) -> Path:
        """Resolves a path of a project's settings: from its repository if it has one, else from the home."""
        return ((self.settings.project(project).repo or self.path) / path.expanduser()).resolve()

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise OnrecordError(
                f"Cannot create the home folder {self.path}: {describe(error)}. Choose another with --home."
            ) from None

    def require_store(self) -> None:
        if not (self.store_file.exists() or (self.snapshots / "CURRENT").exists()):
            raise OnrecordError(f"Nothing is stored in {self.path} yet. Start with `onrecord run PATH`.")

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder for work in progress, for the holder of the home's lock."""
        folder = self.shards.resolve() / f"onrecord_{secrets.token_hex(6)}"
        folder.mkdir(mode=0o700, parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def sweep(self) -> None:
        """Removes what a killed run left, for the holder of the home's lock."""
        for folder in (*self.shards.glob("onrecord_*"), self.path / "store.duckdb.tmp"):
            shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            if (outside := Path(os.fsdecode(self._passing.read_bytes()))).suffix == ".partial":
                outside.unlink(missing_ok=True)
            self._passing.unlink()
        for name in ("store.fresh", "store.fresh.wal"):
            (self.path / name).unlink(missing_ok=True)
        remove_partials(self.path)

    @contextmanager
    def passing(self, path: Path) -> Iterator[None]:
        """For a `.partial` file outside the home, which is removed afterwards, or after a kill by the next run."""
        write_atomically(self._passing, os.fsencode(path.absolute()))
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
            self._passing.unlink()

    @property
    def _passing(self) -> Path:
        return self.path / "passing.due"

    def _make_key(self, file: Path) -> None:
        if self.store_file.exists() or (self.snapshots / "CURRENT").exists():
            raise OnrecordError(f"{file} is missing. Restore it from a backup: tags and file hashes depend on it.")
        write_atomically(file, secrets.token_hex(32).encode(), mode=0o600)
