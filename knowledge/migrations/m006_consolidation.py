"""What consolidation has done, the pairs that it is unsure of, and what a model said of them."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        CREATE TABLE consolidations (
            project VARCHAR NOT NULL,
            fingerprint VARCHAR NOT NULL  -- hash of all that the project's records were made from
        );
        CREATE TABLE nominations (
            key VARCHAR NOT NULL, project VARCHAR NOT NULL,
            conversation_id VARCHAR NOT NULL,  -- of the later claim
            rank INTEGER NOT NULL,             -- within the project, best first
            body VARCHAR NOT NULL              -- the pair as JSON
        );
        CREATE TABLE verdicts (
            key VARCHAR NOT NULL,
            conversation_id VARCHAR,           -- of the later claim; null if the pair was no longer nominated
            relation VARCHAR NOT NULL, judge VARCHAR NOT NULL
        );
    """)
