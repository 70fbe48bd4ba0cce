"""Finds conversations that open with the same words, and so may be one."""

from collections.abc import Sequence

from ..conversation import IMPORTED
from .database import Database, among


def opening_with(database: Database, digests: Sequence[str], sources: Sequence[str]) -> list[str]:
    """Returns the conversations of these sources whose first turn has one of the digests."""
    (opens, first), (is_from, second) = among("t.digest", digests), among("source", sources)
    sql = "SELECT id FROM conversations JOIN turns t ON conversation_id = id WHERE turn = 0"
    return database.column(f"{sql} AND {opens} AND {is_from} ORDER BY id", [*first, *second])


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
