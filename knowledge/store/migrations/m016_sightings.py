"""Every input in which a chat without an id has been seen."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        CREATE TABLE sightings (conversation_id VARCHAR NOT NULL, input_key VARCHAR NOT NULL);
        INSERT INTO sightings SELECT id, input_key FROM conversations
            WHERE starts_with(id, source || '-') AND regexp_matches(id, '-[0-9a-f]{8,16}$') AND input_key IS NOT NULL;
    """)
