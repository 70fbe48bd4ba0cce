"""Project assignment: the user's moves, and each conversation's terms, kept so that one more chat costs little."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        CREATE TABLE moves (conversation_id VARCHAR NOT NULL, project VARCHAR NOT NULL);
        CREATE TABLE conversation_terms (
            conversation_id VARCHAR NOT NULL,
            fingerprint VARCHAR NOT NULL,  -- the conversation's digest and the version of the method
            terms VARCHAR NOT NULL         -- a JSON object of term to weight
        );
    """)
