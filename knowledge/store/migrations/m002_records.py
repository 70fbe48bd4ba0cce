"""What was found. Everything here but the aliases can be rebuilt from turns, cached replies and corrections."""

from duckdb import DuckDBPyConnection

_RECORD = """
    id VARCHAR NOT NULL, project VARCHAR NOT NULL, kind VARCHAR NOT NULL, status VARCHAR NOT NULL,
    "by" VARCHAR NOT NULL, statement VARCHAR NOT NULL, rationale VARCHAR, as_of VARCHAR, superseded_by VARCHAR,
    extractor VARCHAR NOT NULL, confidence DOUBLE NOT NULL, reviewed BOOLEAN NOT NULL, seen_in INTEGER NOT NULL,
    scope VARCHAR NOT NULL,
    body VARCHAR NOT NULL  -- the whole record as JSON; the other columns repeat its fields for queries
"""


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute(f"""
        CREATE TABLE extractions (
            conversation_id VARCHAR NOT NULL, extractor VARCHAR NOT NULL,
            fingerprint VARCHAR NOT NULL,  -- the conversation's digest and the extractor's version; empty if unfinished
            covered VARCHAR[] NOT NULL,    -- anchors of the turns that a model has read
            digest VARCHAR NOT NULL        -- hash of the result
        );
        CREATE TABLE candidates (
            conversation_id VARCHAR NOT NULL, extractor VARCHAR NOT NULL, position INTEGER NOT NULL,
            body VARCHAR NOT NULL
        );
        CREATE TABLE records ({_RECORD});
        CREATE TABLE pending ({_RECORD});
        CREATE TABLE aliases (alias VARCHAR NOT NULL, id VARCHAR NOT NULL);
    """)
