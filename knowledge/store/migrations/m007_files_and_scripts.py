"""What became of the files made in chat, and the commands worth keeping. All of it is redacted or a keyed hash."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        CREATE TABLE artefact_states (
            conversation_id VARCHAR NOT NULL, project VARCHAR NOT NULL, name VARCHAR NOT NULL,
            version VARCHAR NOT NULL,  -- identifies what was compared
            path VARCHAR NOT NULL,     -- the name, relative to the project's folder where that can be told
            place VARCHAR NOT NULL,    -- where the chat put it: chat, project, elsewhere
            state VARCHAR,             -- null for a file that is set aside
            aside VARCHAR,             -- why it would be no loss
            worth DOUBLE NOT NULL,
            basis VARCHAR,             -- from here on, the copy that was found: content, earlier, similarity, name
            saved_path VARCHAR,
            saved_commit VARCHAR,      -- null for a copy in the working tree
            saved_file VARCHAR,        -- a key of repository_files
            saved_root VARCHAR,        -- keyed hash of the repository's path
            likeness DOUBLE
        );
        CREATE TABLE artefact_checks (
            project VARCHAR NOT NULL,
            stamp VARCHAR NOT NULL,    -- of the project's artefacts and repositories when they were last compared
            repository VARCHAR NOT NULL  -- read, unreadable or none
        );
        CREATE TABLE repository_files (
            project VARCHAR NOT NULL,
            file VARCHAR NOT NULL,     -- keyed hash of the path with the blob id, or with the size and time
            digest VARCHAR NOT NULL    -- keyed hash of the content; empty if it is not text
        );
        CREATE TABLE scripts (
            conversation_id VARCHAR NOT NULL, anchor VARCHAR NOT NULL, passage INTEGER NOT NULL,
            span INTEGER[] NOT NULL, "at" VARCHAR, program VARCHAR NOT NULL,
            fold VARCHAR NOT NULL,     -- the same for repeats of one command
            topic VARCHAR NOT NULL, purpose VARCHAR NOT NULL, worth DOUBLE NOT NULL,
            steps VARCHAR NOT NULL,    -- JSON: each command with its host, outcome and effect
            problem VARCHAR,           -- of a runbook: the error that its steps cleared
            chosen BOOLEAN NOT NULL    -- stands for its repeats in the project's library
        );
    """)
