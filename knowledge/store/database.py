"""Queries that work alike on the working store and on a snapshot."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import duckdb
from duckdb import DuckDBPyConnection

from ..errors import is_damage

# DuckDB would otherwise download an extension the first time a query mentions one.
OFFLINE: dict[str, Any] = {"autoinstall_known_extensions": False}

T = TypeVar("T")
Row = dict[str, Any]
Parameters = Sequence[object] | dict[str, Any]


class Database:
    def __init__(self, connection: DuckDBPyConnection) -> None:
        self.connection = connection
        self._answers: dict[object, Any] = {}
        self._remembering = False

    @contextmanager
    def cursor(self) -> Iterator[DuckDBPyConnection]:
        yield self.connection

    def query(self, ask: Callable[[DuckDBPyConnection], T]) -> T:
        with self.cursor() as cursor:
            return ask(cursor)

    def once(self, question: object, answer: Callable[[], T]) -> T:
        """Remembers an answer until something is written."""
        if question not in self._answers:
            self._answers[question] = answer()
        return self._answers[question]

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Treats every query like `once`. For work that asks the same small questions again and again."""
        self._remembering = True
        try:
            yield
        finally:
            self._remembering = False

    def tuples(self, sql: str, parameters: Parameters = ()) -> list[tuple[Any, ...]]:
        ask = partial(self.query, lambda cursor: cursor.execute(sql, parameters).fetchall())
        return list(self.once((sql, repr(parameters)), ask)) if self._remembering else ask()

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        def ask(cursor: DuckDBPyConnection) -> list[Row]:
            result = cursor.execute(sql, parameters)
            names = [column[0] for column in result.description]
            return [dict(zip(names, values, strict=True)) for values in result.fetchall()]

        return self.query(ask)

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [values[0] for values in self.tuples(sql, parameters)]

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        return next(iter(self.column(sql, parameters)), None)

    def mapping(self, sql: str, parameters: Parameters = ()) -> dict[Any, Any]:
        return {values[0]: values[1] for values in self.tuples(sql, parameters)}

    def lookup(self, table: str, key: str, keys: Sequence[str], column: str) -> dict[str, Any]:
        condition, parameters = among(key, keys)
        return self.mapping(f"SELECT {key}, {column} FROM {table} WHERE {condition}", parameters)

    def stretch(self, table: str, condition: str, parameters: Parameters = ()) -> str:
        """Returns a condition on row numbers that holds for all these rows, and spares a query the others' text.

        Rows lie in the order of their loading, so those of one conversation or project are in a few runs.
        """
        runs = self.tuples(
            f"SELECT min(rowid), max(rowid) FROM {table} WHERE {condition} GROUP BY rowid // 4096", parameters
        )
        return f"({' OR '.join(f'rowid BETWEEN {first} AND {last}' for first, last in sorted(runs)) or 'false'})"

    def count(self, table: str) -> int:
        return self.value(f"SELECT count(*) FROM {table}")

    def read_everything(self) -> None:
        """Raises if the file is damaged anywhere: DuckDB compares a block with its checksum only when it reads it."""
        for table in self.column(
            "SELECT schema_name || '.' || table_name FROM duckdb_tables() WHERE database_name = current_database()"
        ):
            self.value(f"SELECT max(hash(whole)) FROM {table} whole")

    def state(self, key: str) -> str | None:
        return self.once("state", lambda: self.mapping("SELECT key, value FROM state")).get(key)

    @property
    def revision(self) -> str:
        """Changes with every transaction."""
        return self.state("revision") or ""


@contextmanager
def atomic(connection: DuckDBPyConnection) -> Iterator[None]:
    connection.begin()
    try:
        yield
        connection.commit()
    except BaseException:
        with suppress(duckdb.Error):
            connection.rollback()
        raise


def is_sound(path: Path) -> bool:
    """Reads all of a database file, and changes nothing. A fault that is not damage, such as a lock, is raised."""
    with closing(duckdb.connect(":memory:", config={**OFFLINE, "memory_limit": "400MB"})) as connection:
        try:
            connection.execute(f"SET enable_progress_bar = false; ATTACH {quoted(path)} AS file (READ_ONLY); USE file")
            Database(connection).read_everything()
        except duckdb.Error as error:
            if not is_damage(error):
                raise
            return False
    return True


def among(column: str, values: Sequence[str]) -> tuple[str, list[object]]:
    """A condition and its parameter. One joined string binds far faster than a long Python list."""
    if not values:
        return "false", []
    return f"{column} IN (SELECT unnest(string_split(?, chr(0))))", ["\0".join(values)]


def quoted(text: object) -> str:
    """A string literal, for the statements that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"
