"""Keeps the pack in step with the snapshot. Light to import, since most runs find it so."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...knowledge.files import write_atomically
from ...knowledge.hashing import digest
from ...knowledge.home import Home
from ...knowledge.process import Share
from ...knowledge.store.snapshot import current_path, open_snapshot
from ...models.embeddings.embedders import DEFAULT, embedder_for
from ...sources.git.remotes import remote_key
from . import pack

_KEPT_DAYS = 30


def is_current(home: Home) -> bool:
    return not current_path(home) or (pack.files(home.path) == [_path(home)] and pack.opens(_path(home)))


def refresh(home: Home, share: Share = map) -> list[Path]:
    """Makes the current snapshot's pack, for the holder of the home's lock. Returns old ones that a reader holds."""
    if is_current(home):
        return []
    path = _path(home)
    try:
        if not pack.opens(path):
            from .building import build

            with open_snapshot(home) as snapshot:
                write_atomically(path, build(home, snapshot, share))
    finally:  # an old one may hold what is forgotten
        too_old = time.time() - _KEPT_DAYS * 86400
        for other in set(path.parent.glob("*")) - {path}:
            with suppress(OSError):
                if other.suffix != pack.TOLD or other.stat().st_mtime < too_old:
                    other.unlink()
    return [other for other in pack.files(home.path) if other != path]


def _path(home: Home) -> Path:
    snapshot = current_path(home)
    basis = snapshot and snapshot.name, [*configured_places(home)], has_model(home)
    return pack.folder(home.path) / f"{digest(*basis, length=12)}{pack.SUFFIX}"


def has_model(home: Home) -> bool:
    return embedder_for(home.settings.search.embedding, "records") is DEFAULT


def configured_places(home: Home) -> Iterator[tuple[str, str, str]]:
    for name, project in home.settings.projects.items():
        yield from ((name, "folder", str(repo.resolve())) for repo in [project.repo] if repo)
        yield from ((name, "remote", remote_key(remote)) for remote in project.remotes)
