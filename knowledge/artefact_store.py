"""PLACEHOLDER for its owner to fill."""

from collections.abc import Iterator

from .database import Database, Row


def export(database: Database, project: str | None = None) -> Iterator[Row]:
    yield from ()
