"""Which records stand for a project, and in what order. CURRENT.md and the briefing both ask here."""

from collections.abc import Iterable, Sequence
from statistics import median

from ..knowledge.attention import FEW, still_waits
from ..knowledge.records import OTHER, Record
from ..text.terms import Terms, likeness, plain, terms

_SETTLING = ("decision", "requirement", "preference")
_WAITING = ("blocker", "open_question", "promise")
_WEIGHTY_LEARNING = 0.6
_SAME_THING, _REPEATS = 0.6, 0.4  # shares of their terms that two statements have in common
_COMPARED = 150


def ranked(records: Iterable[Record]) -> list[Record]:
    """Returns what a person pinned, then confirmed, then blockers, then the rest by importance.

    Recency only breaks ties.
    """
    return sorted(
        records, key=lambda r: (pinned(r), r.reviewed, r.kind == "blocker", r.importance, r.as_of or "", r.id)
    )[::-1]


def pinned(record: Record) -> bool:
    return record.placement == "pinned" and record.live


def undropped(records: Iterable[Record]) -> list[Record]:
    return [record for record in records if record.placement != "dropped"]


def holding(records: Sequence[Record]) -> list[Record]:
    """Returns the choices and rules that hold, with the learnings that matter as much.

    One that says much the same as a higher one, or as one that a person turned down, comes after all the others.
    """
    own = ranked(r for r in records if r.holds and (r.kind in _SETTLING or r.scope == "global" or _weighty(r)))
    said: list[Terms] = []
    vetoed = [terms(plain(r.statement)) for r in records if r.reviewed and r.status == "rejected"]
    repeats = set()
    for record in own[:_COMPARED]:
        words = terms(plain(record.statement))
        again = any(likeness(words, other) >= _REPEATS for other in said)
        if not record.reviewed and (again or any(likeness(words, other) >= _SAME_THING for other in vetoed)):
            repeats.add(record.id)
        said.append(words)
    return sorted(own, key=lambda record: record.id in repeats)


def _weighty(record: Record) -> bool:
    return pinned(record) or (record.kind == "learning" and record.importance >= _WEIGHTY_LEARNING)


def ruled_out(records: Sequence[Record]) -> list[Record]:
    """Returns what was turned down or replaced, unless it is in the code, came back, or is what another record says."""
    live = [record for record in records if record.holds]
    by_id = {record.id: record for record in records}
    revived = {id for record in live for id in record.linked("revives")}
    wordings = [(record.id, terms(plain(record.statement))) for record in live]

    def stands(dead: Record) -> bool:
        own, rivals = terms(plain(dead.statement)), {dead.superseded_by, *dead.linked("settled_by")}
        return any(likeness(own, theirs) >= _SAME_THING for id, theirs in wordings if id not in rivals)

    dead = (r for r in records if r.kind == "decision" and r.in_code != "present" and r.id not in revived)
    least = median([record.importance for record in live] or [0]) if len(live) > FEW else 0
    dead = (record for record in dead if record.importance >= least or record.reviewed)
    return ranked(r for r in dead if _given_up(r, by_id.get(r.superseded_by or "")) and not stands(r))


def _given_up(record: Record, successor: Record | None) -> bool:
    """Says whether all of it was. An amended rule lives on in its successor, and an undone revert was no choice."""
    if record.status != "superseded":
        return record.status == "rejected"
    if successor is None:
        return record.in_code == "gone" or any(c.purpose == "supersedes" and c.role == "user" for c in record.evidence)
    quoted = {citation.place for citation in successor.evidence if citation.purpose in ("amended", "explains")}
    undone = successor.linked("revives") or record.evidence[0].quote.startswith("Revert")
    return not undone and quoted.isdisjoint(citation.place for citation in record.evidence[:3])


def last_change(records: Iterable[Record]) -> str | None:
    """Returns when the project last moved. Asking a host does not move it, nor make its open questions old."""
    return max((record.as_of for record in records if record.as_of and not record.collected), default=None)


def waiting(records: Sequence[Record]) -> list[Record]:
    """Returns what is open and not long forgotten."""
    last = last_change(records)
    return ranked(r for r in records if r.current and r.kind in _WAITING and still_waits(r, last))


def by_topic(records: Iterable[Record]) -> dict[str | None, list[Record]]:
    """Groups ranked records. Topics come in the order of their first record, and those with none last."""
    topics: dict[str | None, list[Record]] = {}
    for record in records:
        topics.setdefault(None if record.topic == OTHER else record.topic, []).append(record)
    return dict(sorted(topics.items(), key=lambda topic: topic[0] is None))
