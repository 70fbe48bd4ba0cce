"""The long pages: what holds first, history last."""

import calendar
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from ..knowledge.records import Kind, Record
from .entries import PAGE_OF, Entry, assumed, entry, link
from .markdown import Markdown
from .page import Project, Values

# Past this many entries a section is divided by month, and the page gets a list of contents.
_LONG = 30


@dataclass(frozen=True, slots=True)
class _Part:
    title: str
    holds: Callable[[Record], bool]
    note: str = ""


@dataclass(frozen=True, slots=True)
class Listing:
    """A long page. Each record of its kinds goes to the first part that holds it."""

    title: str
    parts: tuple[_Part, ...]
    always: bool = False  # written even when empty

    def load(self, project: Project) -> Iterator[Values]:
        others, renderer = {record.id: record for record in project.records}, project.renderer
        own = newest_first([record for record in project.records if LISTINGS.get(PAGE_OF[record.kind]) is self])
        if own or self.always:
            yield {
                "title": self.title,
                "extractors": extractors_of(own or project.records),
                "confirmed": sum(record.reviewed for record in own),
                "total": len(own),
                "contents": len(own) > _LONG,
                "conflicts": [
                    [link(record, renderer, PAGE_OF[pair[0].kind], 110) for record in pair]
                    for pair in conflicts(own, others)
                ],
                "sections": list(_sections(self.parts, [entry(record, others, renderer) for record in own])),
            }


def _current(kind: Kind) -> Callable[[Record], bool]:
    return lambda record: record.kind == kind and record.current


_SUPERSEDED = _Part("Superseded", lambda r: r.status == "superseded", "These no longer hold.")
LISTINGS = {
    "DECISIONS.md": Listing(
        "decisions",
        (
            _Part("In force", lambda r: r.current and not assumed(r)),
            _Part(
                "Assumed by the assistant",
                lambda r: r.current,
                "The assistant made these choices alone. They stand until you veto them with `onrecord review`.",
            ),
            _Part("Proposed, not decided", lambda r: r.status == "proposed", "Nobody took these up."),
            _Part("Rejected", lambda r: r.status == "rejected", "These were turned down."),
            _SUPERSEDED,
        ),
        always=True,
    ),
    "REQUIREMENTS.md": Listing(
        "requirements",
        (_Part("Requirements", _current("requirement")), _Part("Preferences", _current("preference")), _SUPERSEDED),
    ),
    "OPEN-QUESTIONS.md": Listing(
        "open questions",
        (
            _Part("Blockers", _current("blocker")),
            _Part("Open questions", _current("open_question")),
            _Part("Promises", _current("promise")),
            _Part("Closed", lambda r: r.status == "closed"),
        ),
        always=True,
    ),
    "LEGACY.md": Listing("hosts, paths and jobs", (_Part("Known", _current("legacy_fact")), _SUPERSEDED)),
    "SOURCES.md": Listing("data sources", (_Part("In use", _current("data_source")), _SUPERSEDED)),
    "LEARNINGS.md": Listing(
        "learnings",
        (_Part("Learnings", _current("learning")), _Part("Outcomes", _current("outcome")), _SUPERSEDED),
    ),
}


def newest_first(records: Sequence[Record]) -> list[Record]:
    return sorted(records, key=lambda record: (record.as_of or "", record.id), reverse=True)


def extractors_of(records: Sequence[Record]) -> list[str]:
    return sorted({record.extractor for record in records if record.kind != "script"}) or ["offline"]


def conflicts(records: Sequence[Record], others: dict[str, Record]) -> list[tuple[Record, Record]]:
    pairs: dict[frozenset[str], tuple[Record, Record]] = {}
    for record in records:
        for id in record.linked("conflicts_with"):
            if id in others and record.current and others[id].current:
                pairs.setdefault(frozenset((record.id, id)), (record, others[id]))
    return list(pairs.values())


def _sections(parts: Sequence[_Part], entries: Sequence[Entry]) -> Iterator[Values]:
    for number, part in enumerate(parts):
        own = [e for e in entries if next(p for p in parts if p.holds(e.record)) is part]
        months = groupby(own, key=lambda e: (e.record.as_of or "")[:7] if len(own) > _LONG else None)
        for position, (month, members) in enumerate(months):
            title = part.title if month is None else f"{part.title}: {_month_name(month)}"
            anchor = Markdown(f"part-{number}-{month}" if month else f"part-{number}")
            note = Markdown("" if position else part.note)
            yield {"title": title, "note": note, "anchor": anchor, "entries": list(members)}


def _month_name(month: str) -> str:
    return f"{calendar.month_name[int(month[5:])]} {month[:4]}" if month else "undated"
