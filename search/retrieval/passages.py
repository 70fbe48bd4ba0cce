"""The few turns that go with a search of the records, for what no record says."""

from collections.abc import Sequence
from datetime import date
from itertools import islice

from ...knowledge.records import Record
from ...knowledge.store.database import Row
from .catalog import Catalog
from .turn_search import TurnFilter, search_turns

MOST = 3

_READ_FIRST = 3  # records
_QUOTED = 0.5  # of a passage


def passages_for(
    catalog: Catalog, text: str, filter: TurnFilter, records: Sequence[Record], today: date
) -> list[tuple[Row, list[str]]]:
    """Returns turns, each with the ids of the records that its passage states and that hold no longer.

    A passage is left out if the first records quote most of it, or if it repeats another, as a plan does in a new log.
    """
    found = search_turns(catalog, text, filter, MOST + bool(records), today, judged=0 if records else MOST)
    distinct: dict[str, Row] = {}
    for turn in found.results:
        cited = [c for r in records[:_READ_FIRST] for c in r.evidence if (c.conversation_id, c.turn) == _place(turn)]
        quoted = {n for c in cited for n in range(max(c.start, turn["start"]), min(c.end, turn["end"]))}
        if len(quoted) <= _QUOTED * (turn["end"] - turn["start"]):
            distinct.setdefault(turn["text"][turn["start"] : turn["end"]], turn)
    ended = catalog.once("ended", lambda: _ended(catalog))
    return [
        (turn, [id for id, start in ended.get(_place(turn), ()) if turn["start"] <= start < turn["end"]])
        for turn in islice(distinct.values(), MOST)
    ]


def _place(turn: Row) -> tuple[str, int]:
    return turn["conversation_id"], turn["turn"]


def _ended(catalog: Catalog) -> dict[tuple[str, int], list[tuple[str, int]]]:
    rows = catalog.database.tuples("""
        SELECT first ->> 'conversation_id', (first ->> 'turn')::INT, list((id, (first ->> 'start')::INT) ORDER BY id)
        FROM (SELECT id, body -> '$.evidence[0]' AS first FROM records
              WHERE status IN ('superseded', 'rejected') OR (body ->> 'in_code') = 'gone') GROUP BY ALL""")
    return {(chat, turn): own for chat, turn, own in rows}
