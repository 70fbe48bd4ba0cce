"""What waits for the user's review, with what would do most harm if wrong first."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from ...knowledge.conversation import COMMIT
from ...knowledge.records import Kind, Record
from ...knowledge.store import projects
from ...knowledge.store.database import Database
from ...knowledge.store.records import records_of
from ...renderers.project import current_page

# Why an item is asked about. An agent obeys what holds, so a wrong record costs more than a missing one.
Reason = Literal["conflict", "backwards", "ruled_out", "assumed", "pending", "unconfirmed"]
REASONS: tuple[Reason, ...] = get_args(Reason)
# What a mistake in it would do: mislead every reader of CURRENT.md, or put a choice in the user's mouth.
Harm = Literal["current", "approval"]
Group = Literal[Reason, Harm]

_WEIGHTS: dict[Kind, int] = {"decision": 3, "requirement": 3, "blocker": 3, "open_question": 2, "preference": 2}
# These groups take turns, so that a long one hides no other. Each gives one item in so many rounds.
_EVERY: dict[Group, int] = {"conflict": 2, "backwards": 2, "approval": 1, "current": 1, "ruled_out": 2}


class Item(NamedTuple):
    reason: Reason
    record: Record
    other: Record | None = None  # the earlier side of a conflict, or what a record goes back to
    harms: tuple[Harm, ...] = ()

    @property
    def groups(self) -> tuple[Group, ...]:
        return self.reason, *self.harms


def queue(database: Database, project: str | None = None, only: Group | None = None) -> list[Item]:
    records, pending = records_of(database, project), records_of(database, project, "pending")
    names = [project] if project else projects.names(database)
    pages = (current_page(database, name, [record for record in records if record.project == name]) for name in names)
    shown = [id for page in pages for id in page.ids]
    return [item for item in in_order(records, pending, shown) if only in (None, *item.groups)]


def in_order(records: Sequence[Record], pending: Sequence[Record], shown: Collection[str]) -> list[Item]:
    """`records` come oldest first, and `shown` has the ids on CURRENT.md."""
    items = [*_of_records(records, set(shown)), *(Item("pending", record) for record in pending)]
    items = [item for item in items if item.record.kind != "script" and not item.record.collected]
    items.sort(key=lambda item: item.record.as_of or "", reverse=True)
    items.sort(key=_rank)
    members: dict[Group, list[int]] = defaultdict(list)
    for n, item in enumerate(items):
        for group in item.groups:
            members[group].append(n)
    turns = []
    for at, (group, every) in enumerate(_EVERY.items()):
        order = _doubt if group == "approval" else _weight
        own = sorted((order(items[n]), n) for n in members[group])
        turns += [(place * every, at, n) for place, (_, n) in enumerate(own)]
    ordered = (items[n] for n in dict.fromkeys([*(n for _, _, n in sorted(turns)), *range(len(items))]))
    # What is confirmed has kept its turn until here, so that the rest stay in their order as review goes on.
    return [item for item in ordered if item.reason == "conflict" or not item.record.reviewed]


def _of_records(records: Sequence[Record], shown: set[str]) -> Iterator[Item]:
    by_id = {record.id: record for record in records}
    position = {record.id: n for n, record in enumerate(records)}
    for record in records:
        harms: tuple[Harm, ...] = ("current",) if record.id in shown else ()
        if record.holds and record.approved:
            harms = (*harms, "approval")
        rivals = [id for id in record.linked("conflicts_with") if id in by_id]
        yield from (Item("conflict", record, by_id[id], harms) for id in rivals if position[id] < position[record.id])
        if rivals:
            continue
        if not (record.current or record.status == "proposed"):
            if record.status == "rejected" or record.id in shown:
                yield Item("ruled_out", record, None, harms)
        elif revived := [id for id in record.linked("revives") if id in by_id]:
            yield Item("backwards", record, by_id[revived[0]], harms)
        elif record.kind == "decision" and record.current and record.by == "assistant":
            yield Item("assumed", record, None, harms)
        elif record.current:
            yield Item("unconfirmed", record, None, harms)


def _weight(item: Item) -> float:
    """Lowest for the most important. An open item tells nobody what to do, so it comes after the others."""
    return (item.record.status == "open") - item.record.importance


def _doubt(item: Item) -> float:
    """Lowest for a weighty, unsure approval that was read from the user's words. A button leaves little doubt."""
    record = item.record
    by_button = all(citation.role == "assistant" for citation in record.evidence if citation.source != COMMIT)
    return by_button + record.confidence - record.importance - ("current" in item.harms) / 2


def _rank(item: Item) -> tuple[object, ...]:
    """Of candidates, the likeliest come first; of records, the most repeated, and then the least sure."""
    record = item.record
    likely = round(record.confidence, 1) * (1 if item.reason == "pending" else -1)
    from_commit = record.evidence[0].source == COMMIT
    return REASONS.index(item.reason), from_commit, -_WEIGHTS.get(record.kind, 1), -record.seen_in, -likely
