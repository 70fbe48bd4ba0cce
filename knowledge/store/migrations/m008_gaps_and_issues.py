"""What the docs lack, and what went to a tracker or came back from one. None of it holds a chat's or a doc's words."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        CREATE TABLE gaps (                    -- as the last comparison left them
            record_id VARCHAR NOT NULL, conversation_id VARCHAR NOT NULL, project VARCHAR NOT NULL,
            state VARCHAR NOT NULL
        );
        CREATE TABLE gap_verdicts (
            key VARCHAR NOT NULL,              -- hash of the record's and the doc's redacted words
            conversation_id VARCHAR NOT NULL, relation VARCHAR NOT NULL, judge VARCHAR NOT NULL
        );
        CREATE TABLE issues (
            tracker VARCHAR NOT NULL,          -- keyed hash of its address
            kind VARCHAR NOT NULL,             -- gap, question or decision
            record_id VARCHAR NOT NULL, conversation_id VARCHAR NOT NULL,
            state VARCHAR NOT NULL,            -- open, closed, gone, or sent while no answer has come
            "at" VARCHAR, number INTEGER, url VARCHAR
        );
        CREATE TABLE issue_replies (           -- those that were taken in, so that an undone one stays undone
            key VARCHAR NOT NULL, conversation_id VARCHAR NOT NULL
        );
    """)
