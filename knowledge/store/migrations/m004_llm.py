"""What a model was asked and what it said. Unlike candidates, its answers cost money and cannot be rebuilt."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        CREATE TABLE readings (
            conversation_id VARCHAR NOT NULL, request VARCHAR NOT NULL,
            sequence INTEGER NOT NULL,     -- of two readings of one passage, the later one holds
            extractor VARCHAR NOT NULL, model VARCHAR NOT NULL,
            outcome VARCHAR NOT NULL,
            retired BOOLEAN NOT NULL,      -- it holds until its turns are read again, as the user has asked
            spans VARCHAR NOT NULL,        -- JSON: which passages were read
            findings VARCHAR NOT NULL      -- JSON: what the model said of them, redacted
        );
        CREATE TABLE issued (              -- requests in a file or a batch job, whose answers come in a later run
            request VARCHAR NOT NULL, task VARCHAR NOT NULL,
            conversation_id VARCHAR NOT NULL,
            body VARCHAR NOT NULL          -- JSON: what the numbers in the request stand for; no text
        );
        CREATE TABLE batches (
            label VARCHAR NOT NULL,        -- the display name, chosen and stored before the job is submitted
            job VARCHAR,                   -- the service's name for it, once known
            model VARCHAR NOT NULL, requests VARCHAR[] NOT NULL,
            ceiling DOUBLE NOT NULL        -- the most that it can cost
        );
    """)
