"""Conversations to browse: their headers, and a stretch of one with its tool calls."""

from collections import defaultdict

from ...knowledge.conversation import COMMIT, CORRECTION, DOCUMENT
from ...knowledge.store.database import Row, among
from ..retrieval.catalog import Catalog

GLIMPSE, WINDOW = 1500, 20_000  # characters shown of a turn, and of the one that was asked for
MOST_CALLS = 40  # after one turn


def headers(catalog: Catalog) -> dict[str, Row]:
    """Returns every conversation by its id, newest first."""
    sql = """
        SELECT id, title, source, project, reason, url, coalesce(started_at, updated_at) AS "at",
               coalesce(turns, 0) AS turns
        FROM conversations JOIN assignments ON conversation_id = id
        LEFT JOIN (SELECT conversation_id, count(*) AS turns FROM turns GROUP BY 1) USING (conversation_id)
        ORDER BY "at" DESC NULLS LAST, id"""
    return catalog.once("headers", lambda: {row["id"]: row for row in catalog.database.rows(sql)})


def chats(catalog: Catalog) -> list[Row]:
    """Returns the conversations that are dialogue, each with the `opening` of its first turn."""

    def load() -> list[Row]:
        openings = catalog.database.mapping("SELECT conversation_id, left(text, 240) FROM turns WHERE turn = 0")
        spoken = (row for row in headers(catalog).values() if row["source"] not in (COMMIT, DOCUMENT, CORRECTION))
        return [row | {"opening": openings.get(row["id"], "")} for row in spoken]

    return catalog.once("openings", load)


def stretch(catalog: Catalog, id: str, turns: range, asked: int | None, offset: int) -> list[Row]:
    """Returns turns cut to a glimpse, but the asked one to a window from `offset`, each with the `calls` after it."""
    rows = catalog.database.rows(
        f"""SELECT turn, anchor, role, author, "at", act, abandoned, length(text) AS length,
                   if(turn = $4, $5, 0) AS "offset",
                   substring(text, "offset" + 1, if(turn = $4, {WINDOW}, {GLIMPSE})) AS text
            FROM turns WHERE conversation_id = $1 AND turn BETWEEN $2 AND $3 ORDER BY turn""",
        [id, turns.start, turns.stop - 1, -1 if asked is None else asked, offset],
    )
    condition, parameters = among("turn_anchor", [row["anchor"] for row in rows])
    calls: dict[str, list[Row]] = defaultdict(list)
    for call in catalog.database.rows(
        f"""SELECT turn_anchor, kind, left(target, 600) AS target, outcome, left(output, {GLIMPSE}) AS output,
                   count(*) OVER (PARTITION BY turn_anchor) AS total
            FROM activities WHERE conversation_id = ? AND {condition}
            QUALIFY row_number() OVER (PARTITION BY turn_anchor ORDER BY position) <= {MOST_CALLS} ORDER BY position""",
        [id, *parameters],
    ):
        calls[call["turn_anchor"]].append(call)
    return [row | {"calls": calls[row["anchor"]]} for row in rows]
