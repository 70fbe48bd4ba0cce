"""What a model said of each topic. What it has consolidated in pairs is not paid for again."""

from duckdb import DuckDBPyConnection


def apply(connection: DuckDBPyConnection) -> None:
    connection.execute("""
        CREATE TABLE rulings (
            conversation_id VARCHAR NOT NULL,  -- the first of `conversations`
            sequence INTEGER NOT NULL,         -- they are applied in this order
            relation VARCHAR NOT NULL, record VARCHAR NOT NULL, earlier VARCHAR NOT NULL,
            text VARCHAR NOT NULL, grade INTEGER,
            conversations VARCHAR[] NOT NULL,
            retired BOOLEAN NOT NULL,
            model VARCHAR NOT NULL
        );
        CREATE TABLE judged_in_pairs (         -- their records make no topic due, until they are read again
            conversation_id VARCHAR NOT NULL
        );
        INSERT INTO judged_in_pairs SELECT conversation_id FROM assignments WHERE project IN (
            SELECT project FROM readings JOIN assignments USING (conversation_id) WHERE outcome = 'answered'
            EXCEPT SELECT project FROM nominations ANTI JOIN verdicts USING (key)
                WHERE key NOT IN (SELECT request FROM readings)
                AND NOT EXISTS (FROM issued WHERE task = 'pairs' AND contains(body, key))
        );
    """)
