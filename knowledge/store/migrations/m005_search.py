"""The search index. It is keyed by the hash of each text, so it names no conversation and no project."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        CREATE TABLE search_documents (
            doc INTEGER NOT NULL,
            corpus VARCHAR NOT NULL,  -- turns or records
            digest VARCHAR NOT NULL,  -- hash of the text; equal texts share a document
            prose INTEGER NOT NULL,   -- lengths in terms: of the prose, and of code, logs and quotes
            other INTEGER NOT NULL
        );
        CREATE TABLE search_postings (
            term BIGINT NOT NULL,     -- a hash, so there is no vocabulary to clean; each load is sorted by it
            doc INTEGER NOT NULL,
            prose UTINYINT NOT NULL,  -- how often the term occurs
            other UTINYINT NOT NULL
        );
        CREATE TABLE search_vectors (
            doc INTEGER NOT NULL,
            model VARCHAR NOT NULL,
            chunks INTEGER NOT NULL,
            vectors BLOB NOT NULL     -- one row of signed bytes for each chunk of prose
        );
    """)
