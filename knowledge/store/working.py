"""The working database. Only a run opens it, under the home's lock; readers use a snapshot."""

import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import duckdb
from filelock import FileLock, Timeout

from ..errors import OnrecordError, describe, is_damage, is_disk_full
from ..files import same_bytes
from ..home import Home
from .database import OFFLINE, Database, Parameters, among, atomic, is_sound, quoted
from .migrations import migrate

if TYPE_CHECKING:
    import polars as pl

# Left alone, DuckDB keeps all that it has read, up to most of the machine's memory. Past this it spills into the home.
_MEGABYTES = 400

_REPAIR = "`onrecord check --repair` rebuilds it from the last snapshot."

Rows: TypeAlias = "pl.DataFrame | Sequence[Mapping[str, Any]]"


class DamagedStoreError(OnrecordError):
    pass


class Store(Database):
    def __init__(self, path: Path, snapshot: Path | None = None) -> None:
        # A snapshot starts as a copy of this file. While their bytes are equal, neither is damaged, and no other
        # program has written here. Only a closed file can be read on Windows.
        same = snapshot and not Path(f"{path}.wal").exists() and same_bytes(path, snapshot)
        self.twin = snapshot if same else None  # the snapshot from which it differs by this session's writes alone
        super().__init__(_connect(path))
        self.twin_revision = self.revision if same else None
        self.path = path
        self._writing = False

    def close(self) -> None:
        self.connection.close()

    def migrate(self) -> None:
        self._answers.clear()
        migrate(self.connection)

    def is_cut_short(self) -> bool:
        """A quick look, which reads no table."""
        sql = "SELECT total_blocks * block_size FROM pragma_database_size() WHERE database_name = current_database()"
        return self.path.stat().st_size < self.value(sql)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing; an inner one joins the outer. Open one only to write, since it makes a new snapshot due."""
        if self._writing:
            yield
            return
        self._writing = True
        try:
            with atomic(self.connection):
                yield
                self.execute("UPDATE state SET value = uuid()::VARCHAR WHERE key = 'revision'")
        finally:
            self._writing = False
            self._answers.clear()

    def execute(self, sql: str, parameters: Parameters = ()) -> None:
        self._answers.clear()
        self.connection.execute(sql, parameters).fetchall()

    @contextmanager
    def registered(self, name: str, rows: Rows) -> Iterator[None]:
        """Lets SQL read rows under a name."""
        self.connection.register(name, _Stream(_frame(rows)))
        try:
            yield
        finally:
            with suppress(duckdb.Error):
                self.connection.unregister(name)

    def load(self, table: str, rows: Rows) -> None:
        """Appends in bulk, matching columns by name."""
        if len(rows):
            with self.registered("incoming", rows):
                self.execute(f"INSERT INTO {table} BY NAME SELECT * FROM incoming")

    def delete(self, table: str, column: str, values: Sequence[str], **equal: str) -> None:
        if values:
            condition, parameters = among(column, values)
            conditions = " AND ".join([condition, *(f"{name} = ?" for name in equal)])
            self.execute(f"DELETE FROM {table} WHERE {conditions}", [*parameters, *equal.values()])

    def replace(self, table: str, column: str, values: Sequence[str], rows: Rows, **equal: str) -> None:
        """Puts rows in the place of those that `delete` would take."""
        with self.transaction():
            self.delete(table, column, values, **equal)
            self.load(table, rows)

    def set_state(self, key: str, value: str) -> None:
        with self.transaction():
            self.note(key, value)

    def note(self, key: str, value: str) -> None:
        """Sets state that is about the content and no part of it, so that no new snapshot becomes due."""
        self.execute(
            """MERGE INTO state USING (SELECT ? AS key, ? AS value) new USING (key)
               WHEN MATCHED THEN UPDATE WHEN NOT MATCHED THEN INSERT""",
            [key, value],
        )

    def copy_to(self, path: Path) -> None:
        """Writes the live rows to a new file. Unlike the working file, it holds no trace of deleted text."""
        for leftover in (path, path.with_name(path.name + ".wal")):
            leftover.unlink(missing_ok=True)
        name = self.value("SELECT current_database()")
        self.execute(f"ATTACH {quoted(path)} AS fresh")
        try:
            self.execute(f'COPY FROM DATABASE "{name}" TO fresh')
            self.execute("CHECKPOINT fresh")  # detaching would do it too, but may not tell of a full disk
        except BaseException:
            with suppress(duckdb.Error):  # or its error would hide the cause
                self.execute("DETACH fresh")
            raise
        self.execute("DETACH fresh")

    def rewrite(self) -> None:
        """Replaces the working file by a copy, so that deleted text is gone from its bytes."""
        fresh = self.path.with_suffix(".fresh")
        try:
            self.copy_to(fresh)
            self.execute("CHECKPOINT")
        except BaseException:
            for half in (fresh, fresh.with_name(fresh.name + ".wal")):  # which may be what fills the disk
                with suppress(OSError):
                    half.unlink()
            raise
        self.twin = None
        with self._closed():
            fresh.replace(self.path)

    def clone_to(self, path: Path) -> None:
        """Copies the file as it is, which is many times quicker than `copy_to`."""
        self.execute("CHECKPOINT")
        with self._closed():
            shutil.copyfile(self.path, path)

    @contextmanager
    def _closed(self) -> Iterator[None]:
        self.connection.close()
        try:
            yield
        finally:
            self.connection = _connect(self.path)


def _frame(rows: Rows) -> "pl.DataFrame":
    """A frame whose column types come from all rows; a column with no value at all is text."""
    import polars as pl  # slow, and a reader needs none of it

    if isinstance(rows, pl.DataFrame):
        return rows
    frame = pl.DataFrame(rows, infer_schema_length=None)
    untyped = {pl.Null(): pl.String(), pl.List(pl.Null()): pl.List(pl.String())}
    return frame.cast({name: untyped[dtype] for name, dtype in frame.schema.items() if dtype in untyped})


@contextmanager
def locked(home: Home, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Takes the home's lock, waiting for another run if there is one."""
    home.key  # noqa: B018 - the key must exist before the store does
    lock = FileLock(home.path / "run.lock", thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        on_wait()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextmanager
def open_store(home: Home, on_wait: Callable[[], None] = lambda: None) -> Iterator[Store]:
    """Takes the home's lock, and brings the store's format up to date."""
    with locked(home, on_wait):
        home.sweep()
        if is_store_lost(home):
            raise DamagedStoreError(
                f"{home.store_file} is missing. {_REPAIR} To start anew instead, delete {home.snapshots} too."
            )
        try:
            store = Store(home.store_file, home.snapshot_file)
            with closing(store):
                if not store.twin and store.is_cut_short():
                    store.read_everything()
                store.migrate()
                yield store
        except duckdb.Error as error:
            if is_damage(error) and not is_sound(home.store_file):
                raise DamagedStoreError(f"{home.store_file} is damaged. {_REPAIR}") from None
            raise


def is_store_lost(home: Home) -> bool:
    """An empty store in its place would be published over the snapshot, which is then the only copy."""
    return not home.store_file.exists() and (home.snapshots / "CURRENT").exists()


def is_in_use(home: Home) -> bool:
    return is_held(home.path / "run.lock")


def is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


def _connect(path: Path) -> duckdb.DuckDBPyConnection:
    try:
        if not path.exists():
            # Killed while creating a file, DuckDB leaves one that it cannot open again.
            fresh = path.with_suffix(".fresh")
            fresh.unlink(missing_ok=True)
            duckdb.connect(fresh, config=OFFLINE).close()
            fresh.replace(path)
        connection = duckdb.connect(path, config=OFFLINE)
    except duckdb.Error as error:
        if is_damage(error) or is_disk_full(error):
            raise
        in_use = re.search(r"\block\b|another process", str(error), re.IGNORECASE)
        cause = "another program has it open" if in_use else f"it cannot be read or written ({describe(error)})"
        raise OnrecordError(f"Cannot open {path}: {cause}.") from None
    connection.execute(f"SET enable_progress_bar = false; SET memory_limit = '{_MEGABYTES}MB'")
    return connection


class _Stream:
    """Hides a frame's type from DuckDB, which would otherwise import pyarrow (186 MB) to read it."""

    def __init__(self, frame: "pl.DataFrame") -> None:
        self.frame = frame

    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object:
        return self.frame.__arrow_c_stream__(requested_schema)
