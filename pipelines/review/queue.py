"""What waits for the user's review, most valuable first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from ...knowledge.conversation import COMMIT
from ...knowledge.records import Kind, Record
from ...knowledge.store.database import Database
from ...knowledge.store.records import records_of

# In the order of the queue. An agent obeys what holds, so a wrong record costs more than a missing one.
Reason = Literal["conflict", "backwards", "assumed", "pending", "unconfirmed"]
REASONS: tuple[Reason, ...] = get_args(Reason)

_WEIGHTS: dict[Kind, int] = {"decision": 3, "requirement": 3, "blocker": 3, "open_question": 2, "preference": 2}


@dataclass(frozen=True)
class Item:
    reason: Reason
    record: Record
    other: Record | None = None  # the earlier side of a conflict, or what a record goes back to


def queue(database: Database, project: str | None = None, only: Reason | None = None) -> list[Item]:
    records, pending = (
        [record for record in records_of(database, project, table) if record.kind != "script"]
        for table in ("records", "pending")
    )
    items = [*_of_records(records), *(Item("pending", record) for record in pending)]
    items = [item for item in items if only in (None, item.reason)]
    items.sort(key=lambda item: item.record.as_of or "", reverse=True)
    return sorted(items, key=_rank)


def _of_records(records: list[Record]) -> Iterator[Item]:
    by_id = {record.id: record for record in records}
    position = {record.id: n for n, record in enumerate(records)}
    for record in records:
        rivals = record.linked("conflicts_with")
        yield from (Item("conflict", record, by_id[id]) for id in rivals if position[id] < position[record.id])
        if rivals or record.reviewed or not (record.current or record.status == "proposed"):
            continue
        if revived := record.linked("revives"):
            yield Item("backwards", record, by_id[revived[0]])
        elif record.kind == "decision" and record.current and record.by == "assistant":
            yield Item("assumed", record)
        elif record.current:
            yield Item("unconfirmed", record)


def _rank(item: Item) -> tuple[object, ...]:
    """Of candidates, the likeliest come first; of records, the most repeated, and then the least sure."""
    record = item.record
    likely = round(record.confidence, 1) * (1 if item.reason == "pending" else -1)
    from_commit = record.evidence[0].source == COMMIT
    return REASONS.index(item.reason), from_commit, -_WEIGHTS.get(record.kind, 1), -record.seen_in, -likely
