"""The commits on Entire's own branches were read as a person's. They are no longer read, so nothing else mends them."""

from duckdb import DuckDBPyConnection

# Its subjects for checkpoints, and the trailers that only its snapshots of work in progress have.
_ENTIRE = (
    r"^(?:Finalize transcript for )?Checkpoint: (?:[0-9a-f]{12}|[0-9A-Z]{26})(?:\n|$)"
    r"|^Update (?:checkpoint summary for|summary for checkpoint) (?:[0-9a-f]{12}|[0-9A-Z]{26})\b"
    r"|\nEntire-Metadata(?:-Task)?: "
)


def apply(connection: DuckDBPyConnection) -> None:
    commits = f"""FROM turns JOIN conversations ON id = conversation_id SELECT id
        WHERE source = 'git' AND role = 'user' AND regexp_matches(text, '{_ENTIRE}')"""
    connection.execute(f"""
        UPDATE conversations SET digest = md5(digest) WHERE id IN ({commits});
        UPDATE turns SET role = 'assistant', act = 'automated' WHERE conversation_id IN ({commits});
    """)
