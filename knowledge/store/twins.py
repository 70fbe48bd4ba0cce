"""Finds stored conversations that may repeat another, or what a tool printed."""

from collections.abc import Sequence

from ..conversation import IMPORTED
from .database import Database, among


def opening_with(database: Database, digests: Sequence[str], source: str) -> list[str]:
    """Returns the conversations of a source whose first turn has one of the digests."""
    opens, parameters = among("t.digest", digests)
    sql = "SELECT id FROM conversations JOIN turns t ON conversation_id = id WHERE turn = 0 AND source = ?"
    return database.column(f"{sql} AND {opens} ORDER BY id", [source, *parameters])


def transcripts_from(database: Database, input_keys: Sequence[str]) -> list[str]:
    condition, parameters = among("input_key", input_keys)
    return database.column(f"SELECT id FROM conversations WHERE source = 'transcript' AND {condition}", parameters)


def imports(database: Database) -> list[tuple[str, str]]:
    """Returns each imported chat with every chat of another tool that opens with the same prompt."""
    return database.tuples(
        """WITH openings AS (
               SELECT id, source, parent_id, t.digest FROM conversations JOIN turns t ON conversation_id = id
               WHERE turn = 0
           )
           SELECT copy.id, original.id FROM openings copy JOIN openings original USING (digest)
           WHERE copy.parent_id = $1 AND original.parent_id IS DISTINCT FROM $1 AND copy.source <> original.source
           ORDER BY ALL""",
        [IMPORTED],
    )
