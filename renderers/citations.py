"""How a citation is printed on a page, and read back for `onrecord verify`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..knowledge.conversation import HOST
from ..knowledge.records import Citation
from .markdown import Markdown, block, inline, shorten

_TIME_ORDERED_UUID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}(?=-7[0-9a-f]{3}-)")
_PRINTED = re.compile(
    r"— (?P<role>user|assistant|host)(?: \(.*\))?, \*(?P<title>.*)\*, (?P<day>\d{4}-\d\d-\d\d|undated), "
    r"`(?P<id>[^`]+)`(?: turn (?P<turn>\d+))?(?: · [^`]*)?$"
)
_TITLE_WIDTH = 60
_FENCE = re.compile(r"`{3,}(?=[^`]*$)")


@dataclass(frozen=True, slots=True)
class Printed:
    """A citation as a page shows it. `id` is the start of a conversation's id, or None for a quote with no source."""

    line: int
    quote: str | None
    id: str | None = None
    turn: int | None = None
    role: str = ""
    title: str = ""
    day: str = ""


def day(at: str | None) -> str:
    return at[:10] if at else "undated"


def short_id(id: str) -> str:
    """The start of an id: enough to tell it from others, and nothing that could end a code span."""
    found = _TIME_ORDERED_UUID.match(id) or re.match(r"[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-|[0-9a-f]{8})", id)
    found = found or re.match(r"[^`<\]\s]{1,100}", id)
    return found[0] if found else "?"


def source_line(
    role: str, title: str, at: str | None, conversation_id: str, turn: int | None, author: str | None = None
) -> Markdown:
    """It must end its line. `turn` is None for what belongs to no turn, such as a file that a subagent wrote."""
    who = f"{role} ({inline(shorten(author, 40))})" if author else role
    position = "" if turn is None else f" turn {turn}"
    return Markdown(f"— {who}, *{inline(title) or 'Untitled'}*, {day(at)}, `{short_id(conversation_id)}`{position}")


def cited(citation: Citation, title_width: int = _TITLE_WIDTH) -> Markdown:
    title = shorten(citation.title, title_width)
    author = citation.author if citation.role == "user" and title_width >= _TITLE_WIDTH else None
    role = HOST if citation.source == HOST else citation.role
    line = source_line(role, title, citation.at, citation.conversation_id, citation.turn, author)
    return Markdown(f"{line} · since edited out of its source") if citation.abandoned else line


def quoted(citation: Citation) -> Markdown:
    """A block quote with its source below it, to be put at the start of a line."""
    if citation.source == HOST:
        lines = (f"> {line}".rstrip() for line in block(citation.quote, "").split("\n"))
        return Markdown("\n".join([*lines, "", cited(citation)]))
    return Markdown(f"> {inline(citation.quote.removeprefix('- '))}\n\n{cited(citation)}")


def read_back(page: str) -> Iterator[Printed]:
    quote: Printed | None = None
    fence = ""
    for number, line in enumerate(page.split("\n"), start=1):
        line = line.rstrip()
        if fence:
            fence = "" if line == fence else fence
        elif opening := _FENCE.match(line):
            fence = opening[0]
        elif line.startswith(">"):
            quote = Printed(number, (quote.quote or "" if quote else "") + line[1:])
        elif found := _last_citation(line):
            turn = int(found["turn"]) if found["turn"] else None
            role = "assistant" if found["role"] == HOST else found["role"]
            yield Printed(number, quote and quote.quote, found["id"], turn, role, found["title"], found["day"])
            quote = None
        elif line and quote:
            yield quote
            quote = None
    if quote:
        yield quote


def _last_citation(line: str) -> re.Match[str] | None:
    """A citation ends its line, whatever the text before it imitates."""
    for start in reversed([found.start() for found in re.finditer("— ", line)]):
        if found := _PRINTED.match(line, start):
            return found
    return None
