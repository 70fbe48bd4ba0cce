"""For a file made in chat, the turn in which the user had it deleted."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        ALTER TABLE artefact_states ADD COLUMN order_conversation VARCHAR;
        ALTER TABLE artefact_states ADD COLUMN order_anchor VARCHAR;
    """)
