"""The shapes in which turns and records leave onrecord: `export`, `search --json` and MCP share them."""

from collections.abc import Iterator

from ..conversation import UNASSIGNED
from .conversations import in_batches
from .database import Database, Row, among
from .records import load_records

# Add a WHERE clause over `t` (turns), `c` (conversations) and `a` (assignments).
TURNS = f"""
    SELECT t.conversation_id, c.title, c.source, coalesce(a.project, '{UNASSIGNED}') AS project, t.turn, t.role,
           t.author, t."at", t.text, t.anchor, t.act, t.abandoned
    FROM turns t JOIN conversations c ON c.id = t.conversation_id LEFT JOIN assignments a USING (conversation_id)
"""


def turns(database: Database, project: str | None = None) -> Iterator[Row]:
    ids = database.column(
        "SELECT conversation_id FROM assignments WHERE project = coalesce(?, project) ORDER BY 1", [project]
    )
    for batch in in_batches(database, ids):
        condition, parameters = among("t.conversation_id", batch)
        yield from database.rows(f"{TURNS} WHERE {condition} ORDER BY t.conversation_id, t.turn", parameters)


def records(database: Database, project: str | None = None) -> Iterator[Row]:
    for record in load_records(database, "project = coalesce(?, project)", [project]):
        yield {"id": record.id, "project": record.project} | record.model_dump(mode="json")
