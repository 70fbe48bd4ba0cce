"""The `report` views gain authors and `stated_at`. No table changes: this only has old snapshots made again."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    pass
