"""Issues: their titles and bodies, in which chat text can call on nobody, and the marker by which they are known."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..knowledge.attention import VETO_HOURS
from ..knowledge.records import Record
from ..text.echo import PAGE_END, PAGE_START, RECORD_ID
from .entries import entry
from .gaps import Gap
from .markdown import Markdown, inline, shorten
from .page import Renderer

IssueKind = Literal["gap", "question", "decision"]

LONGEST_TITLE = 250  # GitLab takes 255 characters, and GitHub 256
LONGEST_BODY = 60_000  # bytes; GitHub takes 65,536 characters, and GitLab more
_LEFT_OUT = "*Too long for an issue; `onrecord export records` has it.*"
_IDS_IN_A_MARKER = 20
_OPTIONS = 12
_MARKER = re.compile(
    rf"\s*{PAGE_START}[^\n]*\n\s*(<!-- onrecord issue (gap|question|decision|incident) ([a-z0-9 -]+) -->)"
)
# After each of these a zero-width space makes plain text of a mention, a reference or a command. Code is no shelter,
# since bots look for their names in the raw text.
_LIVE = re.compile(
    r"@(?=[\w\"\\])|(?:[#!%$^]|&amp;|&)(?=\d)|[~%](?=[A-Za-z\"])|~(?=\d)|GH(?=-\d)"
    r"|(?:/|\[)(?:issues?|pull|merge_requests|work_items?|discussions|epics?)(?=[/:]\d)|^[ \t>*-]*(?=/[a-z])",
    re.IGNORECASE | re.MULTILINE,
)
_BREAK = "\u200b"


class Marker(NamedTuple):
    kind: str
    ids: list[str]  # the record's, then others that it may have in another home


@dataclass(frozen=True, slots=True)
class Draft:
    kind: IssueKind
    record: Record
    gap: Gap | None = None

    @property
    def summary(self) -> str:
        lead = {"question": "Question", "decision": f"Veto within {VETO_HOURS} hours"}.get(self.kind)
        if self.gap:
            lead = "Not in the docs" if self.gap.state == "missing" else "The docs contradict"
            lead = lead if self.record.current else "Turned down, but in the docs"
        return f"{lead}: {shorten(self.record.statement, 120)}"

    def title(self, markdown: bool = False) -> str:
        """The record's id marks it as an echo."""
        mark = f" ({self.record.id})"
        return defused(inline(self.summary) if markdown else self.summary)[: LONGEST_TITLE - len(mark)] + mark

    def body(self, other_ids: Sequence[str], replaced: Sequence[Record] = ()) -> str:
        """`replaced` are the records that it superseded."""
        record, renderer = self.record, Renderer(self.record.project)
        ids = list(dict.fromkeys([record.id, *other_ids]))[:_IDS_IN_A_MARKER]
        text = renderer.render(
            "issue.md.jinja",
            marker=Markdown(f"<!-- onrecord issue {self.kind} {' '.join(ids)} -->"),
            kind=self.kind,
            record=record,
            entry=entry(record, {}, renderer),
            gap=self.gap,
            options=record.options[:_OPTIONS],
            replaced=replaced,
            commits=list(dict.fromkeys(filter(None, [record.sha, *record.linked("implemented_by")]))),
            hours=VETO_HOURS,
        )
        return fitted(defused(text))


def fitted(body: str) -> str:
    """Leaves out the longest lines of a body that is too long. Half a line might misquote, or open a code span."""
    lines = body.split("\n")
    sizes = [len(line.encode(errors="replace")) for line in lines]
    excess = sum(sizes) + len(lines) - LONGEST_BODY
    content = range(2, len(lines) - 2)  # the marks are the first two lines and the last
    for n in sorted(content, key=lambda n: (sizes[n], n), reverse=True):
        if excess <= 0:
            break
        lines[n] = _LEFT_OUT if sizes[n] > 2 * len(_LEFT_OUT) else ""
        excess -= sizes[n] - len(lines[n])
    return "\n".join(lines)


def defused(text: str) -> str:
    return _LIVE.sub(lambda found: found[0] + _BREAK, text)


def marker_in(body: str) -> Marker | None:
    """Only at the very start, so that neither a chat's words nor a quoted issue can pass for one."""
    found = _MARKER.match(body)
    return Marker(found[2], RECORD_ID.findall(found[3])) if found else None


def options_in(body: str) -> list[str]:
    """The options as an issue lists them. A reply's number means these, though the record's may have changed since."""
    listing = re.search(r"(?m)^\*\*Options:\*\*\s+((?:^\d+\. .*\n)+)", body)
    lines = listing[1].replace(_BREAK, "").splitlines() if listing else []
    return [html.unescape(re.sub(r"\\(\W|_)", r"\1", line.partition(" ")[2])) for line in lines]


def withdrawn(body: str) -> str:
    """What is left of an issue whose source was forgotten: its marker, so that it is not filed again."""
    found = _MARKER.match(body)
    return f"{found[0] if found else PAGE_START + ' -->'}\n\nIts source was forgotten.\n\n{PAGE_END}"
