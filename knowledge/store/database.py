"""Queries that work alike on the working store and on a snapshot."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from duckdb import DuckDBPyConnection

# DuckDB would otherwise download an extension the first time a query mentions one.
OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}

Row = dict[str, Any]
Parameters = Sequence[object] | dict[str, Any]


class Database:
    def __init__(self, connection: DuckDBPyConnection) -> None:
        self.connection = connection

    @contextmanager
    def cursor(self) -> Iterator[DuckDBPyConnection]:
        yield self.connection

    def tuples(self, sql: str, parameters: Parameters = ()) -> list[tuple[Any, ...]]:
        with self.cursor() as cursor:
            return cursor.execute(sql, parameters).fetchall()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with self.cursor() as cursor:
            result = cursor.execute(sql, parameters)
            names = [column[0] for column in result.description]
            return [dict(zip(names, values, strict=True)) for values in result.fetchall()]

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [values[0] for values in self.tuples(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        return next(iter(self.column(sql, parameters)), None)

    def mapping(self, sql: str, parameters: Parameters = ()) -> dict[Any, Any]:
        return {values[0]: values[1] for values in self.tuples(sql, parameters)}

    def lookup(self, table: str, key: str, keys: Sequence[str], column: str) -> dict[str, Any]:
        condition, parameters = among(key, keys)
        return self.mapping(f"SELECT {key}, {column} FROM {table} WHERE {condition}", parameters)

    def count(self, table: str) -> int:
        return self.value(f"SELECT count(*) FROM {table}")

    def state(self, key: str) -> str | None:
        return self.value("SELECT value FROM state WHERE key = ?", [key])

    @property
    def revision(self) -> str:
        """Changes with every transaction."""
        return self.state("revision") or ""


def among(column: str, values: Sequence[str]) -> tuple[str, list[object]]:
    """A condition and its parameter. One joined string binds far faster than a long Python list."""
    if not values:
        return "false", []
    return f"{column} IN (SELECT unnest(string_split(?, chr(0))))", ["\0".join(values)]


def quoted(text: object) -> str:
    """A string literal, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"
