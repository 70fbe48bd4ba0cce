"""Published copies of the store.

DuckDB lets a reader lock the writer out, and Windows cannot replace an open file. So each run that changed something
writes a copy under a new name and switches a pointer to it.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import duckdb

from ..errors import OnrecordError, is_damage
from ..files import write_atomically
from ..home import LOST_SNAPSHOT, Home
from . import views
from .database import OFFLINE, Database, is_sound, quoted
from .migrations import known, migrate, refuse_newer
from .working import Store, open_store

T = TypeVar("T")

# Keys of the store's state.
VERDICT = "checks"
MASKED_LATER = "masked_later"  # changes when a stored value is masked, which leaves it in the file's free blocks
_REWRITTEN = "rewritten"


class NothingPublishedError(OnrecordError):
    pass


class DamagedSnapshotError(OnrecordError):
    def __init__(self, path: Path) -> None:
        super().__init__(
            f"The snapshot in {path.parent} is damaged or cannot be opened. `onrecord run` publishes a new one, and so "
            "does `onrecord check --repair`."
        )


class Snapshot(Database, AbstractContextManager["Snapshot"]):
    """Read-only, unable to touch other files, and safe to use from several threads."""

    def __init__(self, path: Path) -> None:
        super().__init__(duckdb.connect(":memory:", config=OFFLINE))
        self.path = path
        self.renew: Callable[[], Snapshot] | None = None  # gives a sound one, if this one proves damaged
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
        try:
            with self.connection.cursor() as cursor:
                cursor.execute("USE snapshot")
                yield cursor
        except duckdb.Error as error:
            if is_damage(error):
                raise DamagedSnapshotError(self.path) from None
            raise

    def query(self, ask: Callable[[duckdb.DuckDBPyConnection], T]) -> T:
        try:
            return super().query(ask)
        except DamagedSnapshotError:
            if self.renew is None:
                raise
        sound = self.renew()
        self.connection, self.path, self._answers = sound.connection, sound.path, {}
        return super().query(ask)

    def close(self) -> None:
        self.connection.close()

    def __exit__(self, *_: object) -> None:
        self.close()


def current_path(home: Home) -> Path | None:
    return home.snapshot_file


def open_snapshot(home: Home) -> Snapshot:
    # A run may publish, and remove the old file, between reading the pointer and opening what it names.
    for _ in range(3):
        path = current_path(home)
        if path is None:
            raise NothingPublishedError(f"Nothing is stored in {home.path} yet. Start with `onrecord run PATH`.")
        with suppress(duckdb.Error, DamagedSnapshotError):
            return Snapshot(path)
    raise DamagedSnapshotError(home.snapshots / "CURRENT")


def read_snapshot(home: Home) -> Snapshot:
    """Opens the current snapshot. One that is damaged, or that an older release published, is first made anew."""
    try:
        snapshot = open_snapshot(home)
    except DamagedSnapshotError:
        snapshot = _renewed(home)
    if snapshot.outdated:
        snapshot.close()
        with open_store(home) as store:
            mend(store, home)
            _upgrade(home)
        snapshot = open_snapshot(home)
    snapshot.renew = partial(_renewed, home)
    return snapshot


def _renewed(home: Home) -> Snapshot:
    def give_up() -> None:  # the run that has the lock may be this very process
        raise DamagedSnapshotError(home.snapshots / "CURRENT")

    with open_store(home, give_up) as store:
        mend(store, home)
    return open_snapshot(home)


def publish(store: Store, home: Home, *, anew: bool = False) -> bool:
    """Makes the store's content the current snapshot. Returns False if it already was.

    A snapshot has the store's very bytes, so after `Store.rewrite` it is made `anew`.
    """
    due = anew or not is_current(store, home)
    if due:
        _publish(store, home)
    remove_old(home)
    return due


def mend(store: Store, home: Home) -> bool:
    """Replaces a damaged snapshot, and returns whether it was. If the store awaits its checks, it is only dropped."""
    path = current_path(home)
    if path is None or path == store.twin or (path.is_file() and is_sound(path)):
        return False
    store.read_everything()  # of two damaged files, neither is removed
    write_atomically(home.snapshots / "CURRENT", LOST_SNAPSHOT.encode())
    if has_passed(store):
        _publish(store, home)
    remove_old(home)
    return True


def has_passed(database: Database) -> bool:
    """Returns whether it passed the data checks as it is now."""
    return json.loads(database.state(VERDICT) or "{}") == {"revision": database.revision, "failed": []}


def has_failed(database: Database) -> bool:
    """Returns whether it failed its last data checks, whatever has changed since."""
    return bool(json.loads(database.state(VERDICT) or "{}").get("failed"))


def _publish(store: Store, home: Home) -> None:
    if store.twin is None:
        store.read_everything()  # damage must not pass into the only other copy
    if (masked := store.state(MASKED_LATER)) and masked != store.state(_REWRITTEN):
        store.rewrite()
        store.note(_REWRITTEN, masked)
    views.add_views(store.connection, home)
    store.twin, store.twin_revision = _replace(home, store.clone_to), store.revision


def _upgrade(home: Home) -> None:
    """Brings the snapshot of an older release to today's format. For the holder of the home's lock.

    It is made from the old snapshot, because the store may since have failed its checks.
    """
    with open_snapshot(home) as old:
        outdated = old.outdated

    def upgraded(path: Path) -> None:
        shutil.copyfile(old.path, path)
        with closing(duckdb.connect(path, config=OFFLINE)) as connection:
            migrate(connection)
            views.add_views(connection, home)
            connection.execute("CHECKPOINT").fetchall()  # closing would do it too, but not tell of a full disk

    if outdated:
        _replace(home, upgraded)
        remove_old(home)


def _replace(home: Home, copy_to: Callable[[Path], object]) -> Path:
    home.snapshots.mkdir(exist_ok=True)
    remove_old(home)  # a killed run's half copy may be what fills the disk
    path = home.snapshots / f"{os.urandom(6).hex()}.duckdb"
    try:
        copy_to(path)
        write_atomically(home.snapshots / "CURRENT", path.name.encode())
    except BaseException:
        remove_old(home)
        raise
    return path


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
    if store.twin and store.twin == current_path(home):
        return store.twin_revision == store.revision
    try:
        with open_snapshot(home) as snapshot:
            return snapshot.revision == store.revision and not snapshot.outdated
    except OnrecordError:
        return False
