"""A batch job names its provider. Until now there was only one that took them."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("ALTER TABLE batches ADD COLUMN provider VARCHAR DEFAULT 'gemini'")
