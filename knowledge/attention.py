"""Which records are worth a person's time on the pages that ask for some: GAPS.md, ACTIONS.md and issues."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from .records import Record

IMPORTANT = 0.5
FEW = 20  # so many of a project's most important records count whatever their importance
VETO_HOURS = 48
_UNCOMMITTED = timedelta(days=14)  # for so long a choice that no commit has taken in is open to veto
_FORGOTTEN = timedelta(days=180)
_WEIGHED = ("decision", "requirement", "preference", "data_source", "legacy_fact")


def that_matter(records: Iterable[Record]) -> set[str]:
    """Returns the ids of the records that hold and are important, or that a person confirmed."""
    by_project: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        if record.holds and record.kind in _WEIGHED:
            by_project[record.project].append(record)
    return {
        record.id
        for own in by_project.values()
        for rank, record in enumerate(sorted(own, key=_weight, reverse=True))
        if rank < FEW or record.reviewed or record.importance >= IMPORTANT
    }


def open_to_veto(record: Record, now: str | None) -> bool:
    """Returns whether a choice is young enough to take back. `now` is the time of the latest chat or commit."""
    committed = record.sha or record.landed_in or record.linked("implemented_by")
    return record.holds and _age(record, now) <= (timedelta(hours=VETO_HOURS) if committed else _UNCOMMITTED)


def still_waits(record: Record, now: str | None) -> bool:
    """Returns whether an open record is a blocker, was confirmed, or was spoken of within half a year."""
    return record.kind == "blocker" or record.reviewed or _since(record.as_of, now) <= _FORGOTTEN


def _weight(record: Record) -> tuple[object, ...]:
    return record.importance, record.by == "user", record.seen_in, record.as_of or "", record.id


def _age(record: Record, now: str | None) -> timedelta:
    return _since(record.history[0].at if record.history else record.as_of, now)


def _since(then: str | None, now: str | None) -> timedelta:
    return datetime.fromisoformat(now) - datetime.fromisoformat(then) if then and now else timedelta(0)
