"""One conversation: the turns around a citation, or a summary made of what is stored about it."""

import numpy as np

from ...knowledge.store.database import Row, among
from ...knowledge.store.exports import TURNS
from ..retrieval.excerpts import excerpt
from .answers import Answer, NothingFoundError, Scope, brief_row, packed, size, turn_row

_SHORTEST_PREFIX = 6
_LEAST_TEXT = 200
_MOST_FILES = 12


def turns_around(scope: Scope, head: Answer, id: str, turn: int, context: int, offset: int, max_tokens: int) -> Answer:
    """The asked turn has the first claim on the budget, then its neighbours, nearest first."""
    header = _header(scope, id)
    turns = _turns(scope, header, turn - context, turn + context)
    if turn not in turns:
        raise NothingFoundError(f"This conversation has {header['turns']} turns, numbered from 0.")
    head = head | {"conversation": header}
    nearest = sorted(turns.values(), key=lambda row: (abs(row["turn"] - turn), row["turn"]))
    starts = [min(offset, len(turns[turn]["text"])), *[0] * (len(nearest) - 1)]
    room = 4 * max_tokens - size(head) - 60 - sum(size(turn_row(row, 0, 0)) + 12 for row in nearest)
    rows = []
    for n, (row, start) in enumerate(zip(nearest, starts, strict=True)):
        others = sum(min(len(later["text"]), max(room, 0) // 2 // len(nearest)) for later in nearest[n + 1 :])
        share = max(room - others if n == 0 else room // (len(nearest) - n), _LEAST_TEXT)
        text = row["text"][start : start + share]
        text = text[: max(share - (size(text) - len(text)), share // 6)]  # JSON spells some characters at length
        rows.append(turn_row(row, start, start + len(text)))
        room -= size(text)
    answer = packed(head, {"results": rows}, max_tokens)
    answer["results"].sort(key=lambda row: row["turn"])
    return answer


def summary(scope: Scope, head: Answer, id: str, max_tokens: int) -> Answer:
    """How it began and ended, the records that cite it, and the files that it changed."""
    header = _header(scope, id)
    last = header["turns"] - 1
    ends = _turns(scope, header, 0, 0) | _turns(scope, header, last, last)
    bodies = scope.catalog.shelf("records").entries["body"]
    candidates = (scope.catalog.record(n) for n in np.flatnonzero([header["id"] in b for b in bodies]).tolist())
    records = [
        record
        for record in candidates
        if record.project in scope.readable and any(c.conversation_id == header["id"] for c in record.evidence)
    ]
    files = scope.catalog.database.column(
        """SELECT if(starts_with(name, cwd || '/') OR starts_with(name, cwd || '\\'), name[length(cwd) + 2:], name)
           FROM conversations, (
               SELECT target AS name FROM activities
               WHERE conversation_id = $1 AND kind IN ('write', 'edit', 'delete') AND coalesce(outcome, 'ok') = 'ok'
               UNION ALL SELECT name FROM artefacts WHERE conversation_id = $1 AND origin != 'mention'
           ) WHERE id = $1 GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT $2""",
        [header["id"], _MOST_FILES],
    )
    lists = {
        "results": [turn_row(row, *excerpt(row["text"], {})) for row in ends.values()],
        "records": map(brief_row, sorted(records, key=lambda record: (not record.live, record.as_of or ""))),
    }
    return packed(head | {"conversation": header, "files": files}, lists, max_tokens)


def _header(scope: Scope, id: str) -> Row:
    """Pages cite an id by its first characters, so those are enough."""
    condition, parameters = among("project", scope.readable)
    found = scope.catalog.database.rows(
        f"""SELECT id, title, source, project, started_at, updated_at, url
            FROM conversations JOIN assignments ON conversation_id = id
            WHERE {condition} AND (id = ? OR (? AND starts_with(id, ?))) ORDER BY id LIMIT 6""",
        [*parameters, id, len(id) >= _SHORTEST_PREFIX, id],
    )
    if not found:
        raise NothingFoundError("No conversation has this id. Take one from a citation or a search result.")
    if len(found) > 1 and found[0]["id"] != id:
        raise NothingFoundError(f"Several conversations start so: {', '.join(row['id'] for row in found)}.")
    turns = scope.catalog.database.value("SELECT count(*) FROM turns WHERE conversation_id = ?", [found[0]["id"]])
    return found[0] | {"turns": turns}


def _turns(scope: Scope, header: Row, first: int, last: int) -> dict[int, Row]:
    sql = f"{TURNS} WHERE t.conversation_id = ? AND t.turn BETWEEN ? AND ?"
    return {row["turn"]: row for row in scope.catalog.database.rows(sql, [header["id"], first, last])}


def around_record(scope: Scope, head: Answer, id: str, context: int, max_tokens: int) -> Answer:
    if not (record := scope.record(id)):
        return summary(scope, head, id, max_tokens)  # a source may give its conversations such ids too
    first = record.evidence[0]
    return turns_around(scope, head, first.conversation_id, first.turn, context, 0, max_tokens)
