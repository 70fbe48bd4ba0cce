"""What checking records against the code has worked out so far. It holds keyed hashes, line numbers and commit ids."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("CREATE TABLE code_cache (project VARCHAR NOT NULL, key VARCHAR NOT NULL, value BLOB NOT NULL)")
