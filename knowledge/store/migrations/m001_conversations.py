"""What was read: inputs, what was skipped in them, and redacted conversations."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        CREATE TABLE state (key VARCHAR NOT NULL, value VARCHAR NOT NULL);
        INSERT INTO state VALUES ('revision', '');

        CREATE TABLE inputs (
            key VARCHAR NOT NULL,      -- keyed hash of the path
            label VARCHAR NOT NULL,    -- the path, redacted
            kind VARCHAR NOT NULL,
            stamp VARCHAR NOT NULL,    -- sizes and times: while it is the same, the content is not even hashed
            digest VARCHAR NOT NULL,   -- keyed hash of the content
            context VARCHAR NOT NULL,  -- keyed hash of what else the result depends on: readers, folder, --project
            conversations INTEGER NOT NULL
        );
        CREATE TABLE skips (
            stage VARCHAR NOT NULL,
            owner VARCHAR NOT NULL,    -- the input or conversation whose next pass replaces this row
            subject VARCHAR NOT NULL,
            reason VARCHAR NOT NULL,
            count INTEGER NOT NULL,
            warning BOOLEAN NOT NULL
        );
        CREATE TABLE conversations (
            id VARCHAR NOT NULL, source VARCHAR NOT NULL, title VARCHAR NOT NULL,
            started_at VARCHAR, updated_at VARCHAR, whole BOOLEAN NOT NULL, global_anchors BOOLEAN NOT NULL,
            parent_id VARCHAR, repository VARCHAR, cwd VARCHAR, remote VARCHAR, branch VARCHAR, url VARCHAR,
            collection VARCHAR, account VARCHAR,
            input_key VARCHAR,         -- where its latest version came from
            folder VARCHAR,            -- its first-level folder under PATH
            asked_project VARCHAR,     -- from --project
            raw_digest VARCHAR,        -- keyed hash of the version last read
            digest VARCHAR NOT NULL    -- hash of what is stored; later steps key their work on it
        );
        CREATE TABLE assignments (conversation_id VARCHAR NOT NULL, project VARCHAR NOT NULL, reason VARCHAR NOT NULL);
        CREATE TABLE turns (
            conversation_id VARCHAR NOT NULL, turn INTEGER NOT NULL, anchor VARCHAR NOT NULL, role VARCHAR NOT NULL,
            text VARCHAR NOT NULL, "at" VARCHAR, author VARCHAR, act VARCHAR NOT NULL, abandoned BOOLEAN NOT NULL,
            digest VARCHAR NOT NULL    -- hash of the text
        );
        CREATE TABLE activities (
            conversation_id VARCHAR NOT NULL, position INTEGER NOT NULL, anchor VARCHAR NOT NULL,
            kind VARCHAR NOT NULL, target VARCHAR NOT NULL, turn_anchor VARCHAR, "at" VARCHAR, tool VARCHAR,
            purpose VARCHAR, outcome VARCHAR, output VARCHAR, cwd VARCHAR
        );
        CREATE TABLE artefacts (
            conversation_id VARCHAR NOT NULL, position INTEGER NOT NULL, name VARCHAR NOT NULL,
            origin VARCHAR NOT NULL, content VARCHAR, turn_anchor VARCHAR, "at" VARCHAR, created BOOLEAN NOT NULL,
            deleted BOOLEAN NOT NULL, exact BOOLEAN NOT NULL, earlier VARCHAR[] NOT NULL, digest VARCHAR
        );
    """)
