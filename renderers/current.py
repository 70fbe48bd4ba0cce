"""CURRENT.md: the short page that an agent reads first. It fits its budget whatever the size of the project."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping

from ..knowledge.records import Record
from ..knowledge.store.artefacts import lost_counts
from ..knowledge.store.records import pending_count
from . import selection
from .entries import PAGE_OF, assumed, made_by
from .markdown import Markdown, inline, one_line, shorten
from .page import Project, Renderer, Values

TEMPLATE = "current.md.jinja"
MOST_CHARACTERS = 8000

_MOST_LINES = 120  # more never fit
_STATEMENT, _WHY = 130, 70  # characters
_CLAUSE_END = re.compile(r"; | \((?=[A-Z][a-z]+:? )|(?<!e\.g)(?<!i\.e)\. |, (?:so|which|rather than|instead of) ")
_TITLED = re.compile(r"(.+) \(((?:[^()]|\([^()]*\)){12,})\)")
_STANDS_ALONE = 70  # characters
# The first lines have their reason whatever their length. A later one has it if both fit in so many characters.
_EXPLAINED, _WITH_WHY, _SHORTEST_WHY = 8, 150, 40
# When the page is full, it has one line of what is ruled out, and one of what is open, for so many of what holds.
_RULED_OUT_EVERY, _OPEN_EVERY = 16, 16


def load(project: Project) -> Iterator[Values]:
    records, others = project.records, {record.id: record for record in project.records}
    holds, dead, waiting = selection.holding(records), selection.ruled_out(records), selection.waiting(records)
    queues = ((holds, 1), (dead, _RULED_OUT_EVERY), (waiting, _OPEN_EVERY))
    turns = sorted(
        (-1 if selection.pinned(record) else n * every, at, n, record.id)
        for at, (queue, every) in enumerate(queues)
        for n, record in enumerate(queue)
    )
    few = len(turns) <= 3 * _EXPLAINED
    lines = {
        id: _line(others[id], others, project.renderer, few or place < _EXPLAINED)
        for place, _, _, id in turns[:_MOST_LINES]
    }
    common = {
        "lines": lines,
        "as_of": selection.last_change(records) or "",
        "made_by": made_by(records),
        "other_pages": [name for name in project.pages if "/" not in name],
        "lost": lost_counts(project.database).get(project.name, 0),
        "pending": pending_count(project.database, project.name),
    }

    def values(ids: list[str]) -> Values:
        shown = set(ids)
        return common | {
            "topics": selection.by_topic(record for record in holds if record.id in shown),
            "ruled_out": [record for record in dead if record.id in shown],
            "open": [record for record in waiting if record.id in shown and record.kind != "promise"],
            "next": [record for record in waiting if record.id in shown and record.kind == "promise"],
            "shown": ids,
            "left_out": len(turns) - len(ids),
        }

    def size(count: int) -> int:
        return len(project.renderer.render(TEMPLATE, **values(list(lines)[:count])))

    fitting = list(lines)[: bisect_right(range(1, len(lines) + 1), MOST_CHARACTERS, key=size)]
    # A dropped line keeps its room. A lesser one in its place would have to be reviewed in turn, without end.
    yield values([record.id for record in selection.undropped(others[id] for id in fitting)])


def _line(record: Record, others: Mapping[str, Record], renderer: Renderer, explained: bool) -> Markdown:
    statement = _shortened(_untitled(record), _STATEMENT)
    marks = {
        "✓": record.reviewed,
        "**Blocked:**": record.kind == "blocker",
        "**In conflict:**": record.current and record.linked("conflicts_with"),
    }
    parts = [*(mark for mark, due in marks.items() if due), inline(statement)]
    if record.holds and assumed(record):
        parts.append("(the assistant's choice)")
    if successor := others.get(record.superseded_by or ""):
        parts.append(f"→ now: {inline(_shortened(successor.statement, _WHY))}")
    elif record.rationale and (room := _WHY if explained else min(_WITH_WHY - len(statement), _WHY)) >= _SHORTEST_WHY:
        parts.append(f"· why: {inline(_shortened(record.rationale.removeprefix('because '), room))}")
    return Markdown(f"{' '.join(parts)} [{record.id}]({renderer.file(PAGE_OF[record.kind])}#{record.id})")


def _untitled(record: Record) -> str:
    """Returns a statement without the title of its plan or commit in brackets, if it is long enough to do without."""
    titled = _TITLED.fullmatch(record.statement)
    quoted = titled and any(
        titled[2] in citation.quote and titled[1][-20:] not in citation.quote for citation in record.evidence
    )
    return titled[1] if titled and quoted and len(titled[1]) >= _STANDS_ALONE else record.statement


def _shortened(text: str, room: int) -> str:
    """Returns the text, or its first clauses with a mark that more follows, or as much as nearly fits."""
    line = one_line(text).removesuffix(".")
    if len(line) <= room:
        return line
    if (parts := line.partition(" → "))[1] and parts[0].endswith("?"):  # a question, and the answer that settled it
        return f"{shorten(parts[0], 2 * room // 3)} → {shorten(parts[2], room // 2)}"
    ends = [end.start() for end in _CLAUSE_END.finditer(line) if _closed(line[: end.start()])]
    cut = max((end for end in ends if room // 3 <= end <= room), default=None)
    return f"{line[:cut]} …" if cut else shorten(line, room + room // 4)


def _closed(text: str) -> bool:
    return not text.count("`") % 2 and text.count("(") <= text.count(")")
