"""Other programs' SQLite files: inputs, which are opened read-only, and Dagster's history."""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path


def is_database(head: bytes) -> bool:
    return head.startswith(b"SQLite format 3\0")


def write_ahead_log(path: Path) -> Path:
    """Returns the file that holds a database's latest changes while its program runs."""
    return path.with_name(f"{path.name}-wal")


def open_file(path: Path, head: bytes) -> sqlite3.Connection:
    # SQLite would create a missing write-ahead log even to read, and could not remove it again.
    at_rest = head[18:19] == b"\2" and not write_ahead_log(path).exists()
    return sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={at_rest:d}", uri=True)


def open_bytes(data: bytes) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:")
    connection.deserialize(data[:18] + b"\1\1" + data[20:])  # the header must not ask for a write-ahead log
    connection.execute("PRAGMA query_only = ON")
    return connection


def tables(connection: sqlite3.Connection) -> frozenset[str]:
    return frozenset(name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'"))


def rewrite(path: Path, columns: Mapping[str, str], cleaned: Callable[[str | None], str | None]) -> None:
    """Changes a column of each table, and leaves none of its old bytes."""
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
        database.create_function("cleaned", 1, cleaned)
        for table, column in columns.items():
            if table in tables(database):
                database.execute(f"UPDATE {table} SET {column} = cleaned({column}) WHERE {column} <> cleaned({column})")
        database.execute("VACUUM")
        if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise sqlite3.OperationalError("a reader holds the log")
