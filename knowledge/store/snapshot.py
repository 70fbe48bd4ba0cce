"""Published copies of the store.

DuckDB lets a reader lock the writer out, and Windows cannot replace an open file. So each run that changed something
writes a copy under a new name and switches a pointer to it.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path

import duckdb

from ..errors import OnrecordError
from ..files import write_atomically
from ..home import Home
from . import views
from .database import OFFLINE, Database, quoted
from .migrations import known, migrate, refuse_newer
from .working import Store, open_store


class NothingPublishedError(OnrecordError):
    pass


class Snapshot(Database, AbstractContextManager["Snapshot"]):
    """Read-only, unable to touch other files, and safe to use from several threads."""

    def __init__(self, path: Path) -> None:
        super().__init__(duckdb.connect(":memory:", config=OFFLINE))
        self.path = path
        try:
            self.connection.execute(f"ATTACH {quoted(path)} AS snapshot (READ_ONLY)")
            self.connection.execute("SET enable_external_access = false; SET enable_progress_bar = false")
            applied = set(self.column("SELECT name FROM migrations"))
            refuse_newer(applied)
        except BaseException:
            self.close()
            raise
        self.outdated = applied != set(known())

    @contextmanager
    def cursor(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with self.connection.cursor() as cursor:
            cursor.execute("USE snapshot")
            yield cursor

    def close(self) -> None:
        self.connection.close()

    def __exit__(self, *_: object) -> None:
        self.close()


def current_path(home: Home) -> Path | None:
    try:
        name = (home.snapshots / "CURRENT").read_text(encoding="utf-8", errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return home.snapshots / name if name else None


def open_snapshot(home: Home) -> Snapshot:
    # A run may publish, and remove the old file, between reading the pointer and opening what it names.
    for _ in range(3):
        path = current_path(home)
        if path is None:
            raise NothingPublishedError(f"Nothing is stored in {home.path} yet. Start with `onrecord run PATH`.")
        with suppress(duckdb.Error):
            return Snapshot(path)
    raise OnrecordError(f"The snapshot in {home.snapshots} cannot be opened. `onrecord run` publishes a new one.")


def read_snapshot(home: Home) -> Snapshot:
    """Opens the current snapshot. One that an older release published is first made anew, in today's format."""
    snapshot = open_snapshot(home)
    if not snapshot.outdated:
        return snapshot
    snapshot.close()
    with open_store(home):
        _upgrade(home)
    return open_snapshot(home)


def publish(store: Store, home: Home) -> bool:
    """Makes the store's content the current snapshot. Returns False if it already was."""
    due = not is_current(store, home)
    if due:
        _replace(home, store.copy_to)
    remove_old(home)
    return due


def _upgrade(home: Home) -> None:
    """Brings the snapshot of an older release to today's format. For the holder of the home's lock.

    It is made from the old snapshot, because the store may since have failed its checks.
    """
    with open_snapshot(home) as old:
        outdated = old.outdated
    if outdated:
        _replace(home, lambda path: shutil.copyfile(old.path, path))
        remove_old(home)


def _replace(home: Home, copy_to: Callable[[Path], object]) -> None:
    home.snapshots.mkdir(exist_ok=True)
    remove_old(home)  # a killed run's half copy may be what fills the disk
    path = home.snapshots / f"{os.urandom(6).hex()}.duckdb"
    try:
        copy_to(path)
        with closing(duckdb.connect(path, config=OFFLINE)) as connection:
            connection.execute(f"DROP SCHEMA IF EXISTS {views.SCHEMA} CASCADE").fetchall()
            migrate(connection)
            views.add_views(connection, home)
            connection.execute("CHECKPOINT").fetchall()  # closing would do it too, but not tell of a full disk
        write_atomically(home.snapshots / "CURRENT", path.name.encode())
    except BaseException:
        remove_old(home)
        raise


def remove_old(home: Home) -> list[Path]:
    """Removes every snapshot but the current one. Returns those that a reader still holds; a later run retries."""
    keep = {home.snapshots / "CURRENT", current_path(home)}
    held = []
    for path in sorted(set(home.snapshots.iterdir()) - keep):
        try:
            path.unlink()
        except OSError:
            held.append(path)
    return held


def is_current(store: Store, home: Home) -> bool:
    try:
        with open_snapshot(home) as snapshot:
            return snapshot.revision == store.revision and not snapshot.outdated
    except OnrecordError:
        return False
