"""The long pages: what holds first, history last."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..knowledge.records import Kind, Record
from .citations import day
from .entries import PAGE_OF, entry, link, made_by
from .markdown import Markdown
from .page import Project, Renderer, Values
from .selection import by_topic, ranked

_LONG = 12  # past this many entries, a page gets a list of contents


@dataclass(frozen=True, slots=True)
class _Part:
    title: str
    holds: Callable[[Record], bool]


@dataclass(frozen=True, slots=True)
class Listing:
    """A long page. Each record of its kinds goes to the first part that holds it, or with no parts to its topic."""

    title: str
    parts: tuple[_Part, ...] = ()
    always: bool = False  # written even when empty

    def load(self, project: Project) -> Iterator[Values]:
        others, renderer = {record.id: record for record in project.records}, project.renderer
        own = ranked(record for record in project.records if LISTINGS.get(PAGE_OF[record.kind]) is self)
        sections = [
            {
                "title": title,
                "entries": [entry(record, others, renderer) for record in standing],
                "past": [entry(record, others, renderer) for record in past],
                "stories": list(_stories(past, others, renderer)),
            }
            for title, standing, past in (self._parts(own) if self.parts else _topics(own))
        ]
        if own or self.always:
            yield {
                "title": self.title,
                "made_by": made_by(own or project.records),
                "confirmed": sum(record.reviewed for record in own),
                "total": len(own),
                "contents": len(own) > _LONG and len(sections) > 1,
                "conflicts": [
                    [link(record, renderer, PAGE_OF[pair[0].kind], 110) for record in pair]
                    for pair in conflicts(own, others)
                ],
                "sections": sections,
            }

    def _parts(self, records: Sequence[Record]) -> Iterator[tuple[str, list[Record], list[Record]]]:
        for part in self.parts:
            if own := [record for record in records if next(p for p in self.parts if p.holds(record)) is part]:
                yield part.title, own, []


def _current(kind: Kind) -> Callable[[Record], bool]:
    return lambda record: record.kind == kind and record.current and record.in_code != "gone"


_PAST = _Part("No longer holds", lambda record: True)
LISTINGS = {
    "DECISIONS.md": Listing("decisions", always=True),
    "REQUIREMENTS.md": Listing(
        "requirements",
        (_Part("Requirements", _current("requirement")), _Part("Preferences", _current("preference")), _PAST),
    ),
    "OPEN-QUESTIONS.md": Listing(
        "open questions",
        (
            _Part("Blockers", _current("blocker")),
            _Part("Open questions", _current("open_question")),
            _Part("Promises", _current("promise")),
            _Part("Closed", lambda record: True),
        ),
        always=True,
    ),
    "LEGACY.md": Listing("hosts, paths and jobs", (_Part("Known", _current("legacy_fact")), _PAST)),
    "SOURCES.md": Listing("data sources", (_Part("In use", _current("data_source")), _PAST)),
    "LEARNINGS.md": Listing(
        "learnings", (_Part("Learnings", _current("learning")), _Part("Outcomes", _current("outcome")), _PAST)
    ),
}


def conflicts(records: Sequence[Record], others: dict[str, Record]) -> list[tuple[Record, Record]]:
    pairs: dict[frozenset[str], tuple[Record, Record]] = {}
    for record in records:
        for id in record.linked("conflicts_with"):
            if id in others and record.holds and others[id].holds:
                pairs.setdefault(frozenset((record.id, id)), (record, others[id]))
    return list(pairs.values())


def _topics(records: Sequence[Record]) -> Iterator[tuple[str, list[Record], list[Record]]]:
    topics = by_topic(sorted(records, key=lambda record: not record.holds))
    for topic, own in topics.items():
        past = sorted((record for record in own if not record.holds), key=lambda record: (_began(record), record.id))
        yield topic or ("Other" if len(topics) > 1 else "In force"), [record for record in own if record.holds], past


def _stories(past: Sequence[Record], others: Mapping[str, Record], renderer: Renderer) -> Iterator[Markdown]:
    """Yields a line for each chain of replacements, from what was tried first to where it ended."""
    later = {record.superseded_by for record in past}
    for first in (record for record in past if record.superseded_by in others and record.id not in later):
        chain = [first]
        while (successor := others.get(chain[-1].superseded_by or "")) and successor not in chain:
            chain.append(successor)
        words = ["Tried", *["then"] * (len(chain) - 2), "settled on" if chain[-1].holds else "then"]
        steps = (
            f"{word} {link(record, renderer, PAGE_OF[first.kind], 90)} ({day(_began(record))})"
            for word, record in zip(words, chain, strict=True)
        )
        yield Markdown(", ".join(steps))


def _began(record: Record) -> str:
    return (record.history[0].at if record.history else record.as_of) or ""
