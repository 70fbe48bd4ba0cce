"""A plan that was dismissed with no words has no verdict. Its log may have expired, so it is not simply read again."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    wordless = """act = 'rejected_plan' AND (conversation_id, turn + 1) NOT IN (
        SELECT (conversation_id, turn) FROM turns WHERE act = 'rejection')"""
    connection.execute(f"""
        UPDATE extractions SET fingerprint = ''
        WHERE conversation_id IN (FROM turns SELECT conversation_id WHERE {wordless});
        UPDATE turns SET act = 'plan' WHERE {wordless};
    """)
