"""What consolidation has done, the pairs that it is unsure of, a model's verdicts and the user's corrections."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        CREATE TABLE consolidations (
            project VARCHAR NOT NULL,
            fingerprint VARCHAR NOT NULL,  -- hash of all that the project's records were made from
            nominated BOOLEAN NOT NULL     -- its nominations are up to date; they are made only when a model asks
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
        CREATE TABLE corrections (
            conversation_id VARCHAR NOT NULL,  -- the correction as a turn
            project VARCHAR NOT NULL,          -- where its record is now
            file VARCHAR NOT NULL,             -- keyed hash of the path of its file
            position INTEGER NOT NULL,
            digest VARCHAR NOT NULL,           -- keyed hash of the line and of the redactor's rules
            body VARCHAR NOT NULL              -- the line, redacted
        );
    """)
