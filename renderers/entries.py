"""What a page says about one record, in words that tell who settled it and where it stands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..knowledge.attribution import labelled_days, stated_at
from ..knowledge.conversation import COMMIT, DOCUMENT, HOST
from ..knowledge.readings import UNNAMED
from ..knowledge.records import Citation, Kind, LinkType, Purpose, Record
from .citations import day
from .markdown import Markdown, code, inline, shorten, skeleton
from .page import Renderer

PAGE_OF: dict[Kind, str] = {
    "decision": "DECISIONS.md",
    "requirement": "REQUIREMENTS.md",
    "preference": "REQUIREMENTS.md",
    "open_question": "OPEN-QUESTIONS.md",
    "promise": "OPEN-QUESTIONS.md",
    "blocker": "OPEN-QUESTIONS.md",
    "legacy_fact": "LEGACY.md",
    "data_source": "SOURCES.md",
    "learning": "LEARNINGS.md",
    "outcome": "LEARNINGS.md",
    "script": "SCRIPTS.md",
}
_VERBS: dict[Kind, str] = {
    "decision": "Decided",
    "requirement": "Required",
    "preference": "Preferred",
    "open_question": "Raised",
    "promise": "Promised",
    "blocker": "Reported",
}
_LINKS: dict[LinkType, str] = {
    "supersedes": "replaces",
    "refines": "refines",
    "revives": "**goes back to**",
    "conflicts_with": "**may conflict with**",
    "settled_by": "settled by",
}
# A quote that changed where a record stands is always shown, with the reason why it is there.
_TURNING_POINTS: dict[Purpose, str] = {
    "supersedes": "Replaced by this:",
    "closes": "Closed by this:",
    "corrects": "Said in review:",
    "amended": "The rule that it amends:",
}
_HEADING_WIDTH = 170
_QUOTES = 3
_LINKS_OF_A_TYPE = 3
_PLACES = 2
_NEVER = "**never reached the code**"


@dataclass(frozen=True, slots=True)
class Entry:
    record: Record
    heading: str
    statement: str | None  # only when neither the heading nor a quote holds all of it
    byline: Markdown
    quotes: tuple[tuple[str | None, Citation], ...]
    more_quotes: int


def entry(record: Record, others: Mapping[str, Record], renderer: Renderer) -> Entry:
    heading = shorten(record.statement, _HEADING_WIDTH)
    own = [citation for citation in record.evidence if citation.purpose not in _TURNING_POINTS]
    # A commit that only carried it out is named in the byline.
    own = [c for c in own if c.purpose != "implements" or _letters(c.quote)[:30] in _letters(record.statement)] or own
    turning = [citation for citation in record.evidence if citation.purpose in _TURNING_POINTS]
    # A second source, such as the commit, gets a quote too. Within a chat, an offer reads best before its reply.
    elsewhere = [citation for citation in own if citation.conversation_id != own[0].conversation_id][:1]
    first = [citation for citation in own if citation not in elsewhere][: _QUOTES - len(elsewhere)]
    shown = sorted(
        [*first, *elsewhere], key=lambda c: (c.conversation_id != own[0].conversation_id, c.at or "", c.turn, c.start)
    )
    told = heading == record.statement or _letters(record.statement) in _letters(*(c.quote for c in shown))
    return Entry(
        record=record,
        heading=heading,
        statement=None if told else record.statement,
        byline=Markdown(" · ".join(_byline(record, others, renderer))),
        quotes=(*((_script_label(c), c) for c in _run_together(shown)), *((_label(record, c), c) for c in turning)),
        more_quotes=len(own) - len(shown),
    )


def _script_label(citation: Citation) -> str | None:
    return "The script, whose output follows:" if (citation.source, citation.purpose) == (HOST, "explains") else None


def _label(record: Record, citation: Citation) -> str:
    return "Undone by this:" if citation == record.undoing else _TURNING_POINTS[citation.purpose]


def _letters(*texts: str) -> str:
    return "".join(filter(str.isalnum, skeleton(" ".join(texts)).lower()))


def _run_together(citations: Sequence[Citation]) -> list[Citation]:
    """Sentences that follow one another in a turn are shown as one quote."""
    joined: list[Citation] = []
    for citation in citations:
        last = joined[-1] if joined else None
        if (
            last
            and last.place[:2] == citation.place[:2]
            and citation.start - last.end == 1
            and not last.quote[-1].isalnum()
        ):
            joined[-1] = last.model_copy(update={"quote": f"{last.quote} {citation.quote}", "end": citation.end})
        else:
            joined.append(citation)
    return joined


def link(record: Record, renderer: Renderer, here: str | None = None, width: int = 70) -> Markdown:
    target = PAGE_OF[record.kind]
    return Markdown(
        f"[{inline(shorten(record.statement, width))}]({'' if target == here else renderer.file(target)}#{record.id})"
    )


def assumed(record: Record) -> bool:
    """A choice that the assistant made alone, and that nobody has confirmed."""
    return record.kind == "decision" and record.by == "assistant" and not record.reviewed


def made_by(records: Sequence[Record]) -> str:
    """Names the models and extractors that found these records."""
    names = {
        "a model" if record.model == UNNAMED else record.model or f"the {record.extractor} extractor"
        for record in records
        if record.kind != "script"
    }
    return " and ".join(sorted(names)) or "the offline extractor"


def _byline(record: Record, others: Mapping[str, Record], renderer: Renderer) -> list[str]:
    here = PAGE_OF[record.kind]
    stated = day(stated_at(record))
    parts = [_who(record), *(labelled_days(record.status, stated, day(record.as_of)) if record.current else [stated])]
    if record.collected:
        first, last = (f"{at[:10]} {at[11:16]} UTC" for at in (stated_at(record) or "", record.as_of or ""))
        parts[1:] = [first, *([f"the same on {last}"] if record.current and last != first else [])]
    if record.reviewed:
        parts.append("**confirmed by a person**")
    if record.status in ("superseded", "closed"):
        ended = f"**{record.status}** {day(record.history[-1].at if record.history else record.as_of)}"
        successor = others.get(record.superseded_by or "")
        parts.append(f"{ended} by {link(successor, renderer, here)}" if successor else ended)
    if record.in_code == "gone" and record.status == "accepted":
        how = "undone" if record.undoing else "removed from the code"
        parts.append(f"**{how}** in {code(record.removed_in[:8])}" if record.removed_in else _NEVER)
    elif record.in_code == "present" and not record.holds:
        parts.append("**but it is in the code**")
    for type, words in _LINKS.items():
        targets = [link(others[id], renderer, here) for id in record.linked(type) if id in others]
        if targets:
            parts.append(f"{words} {', '.join(targets[:_LINKS_OF_A_TYPE])}")
    if commits := record.linked("implemented_by"):
        parts.append("done in " + ", ".join(code(sha[:8]) for sha in commits[:_LINKS_OF_A_TYPE]))
    if record.code:
        parts.append("in " + ", ".join(code(f"{span.path}:{span.start}") for span in record.code[:_PLACES]))
    if record.seen_in > 1:
        parts.append(f"seen in {record.seen_in} sources")
    if record.scope == "global":
        parts.append("for all projects")
    return [*parts, code(record.id)]


def _who(record: Record) -> str:
    verb = record.status.capitalize() if record.status in ("proposed", "rejected") else _VERBS.get(record.kind, "Noted")
    source = record.evidence[0].source
    if record.collected:
        return f"Printed by the {inline(record.evidence[0].author or 'host')}"
    if source in (COMMIT, DOCUMENT):
        return f"{verb} in a {'commit' if source == COMMIT else 'document'}"
    if record.status == "rejected":
        refusal = next((citation for citation in record.evidence if citation.purpose == "rejects"), None)
        return f"Rejected by the {refusal.role if refusal else record.by}"
    if verb == "Decided" and record.by == "assistant":
        return "Chosen by the assistant alone"
    if verb == "Decided" and all(citation.role == "assistant" for citation in record.evidence[:2]):
        verb = "Approved"
    return f"{verb} by the {record.by}"
