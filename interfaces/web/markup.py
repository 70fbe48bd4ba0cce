"""Turns users' text into HTML. All of it is escaped; the only tags are those that are put around it here."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from ...knowledge.attribution import changed_at
from ...knowledge.records import Citation, Record
from ...redaction.view import TAG
from ...renderers.markdown import shorten
from ...renderers.page import count
from ...search.browsing import records
from ...text.terms import index_terms, words
from .. import choices

Span = tuple[int, int]
Style = Literal["line", "turn", "plain"]

_CODE = re.compile(r"`([^`\n]{1,200})`")
_BOLD = re.compile(r"(?<![\w/*])\*\*(?![\s/*])[^*\n]{1,200}(?<![\s/])\*\*")
_HEADING = re.compile(r"^#{1,6} .*", re.MULTILINE)
_FENCED = re.compile(r"^```.*?(?:^```[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_WORD = re.compile(r"\w+")
# They would reorder the page around them, or show as nothing.
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_TAGS = {
    "fence": ('<span class="fence">', "</span>"),
    "bold": ("<b>", "</b>"),
    "code": ("<code>", "</code>"),
    "quote": ('<mark class="quoted">', "</mark>"),
    "tag": ('<span class="tag">', "</span>"),
    "hit": ("<mark>", "</mark>"),
}


def text(said: str | None, query: str = "", quoted: Span | None = None, style: Style = "line") -> Markup:
    """Returns the text with its redaction tags, a quote and the words of a query set off.

    In a `line`, backticks and asterisks give way to code and bold type. A `turn` has that type too, but keeps every
    character, since it is the evidence as stored. `plain` is for code.
    """
    said = _CONTROL.sub("\ufffd", said or "")
    fences = _spans(_FENCED, said) if style == "turn" else []
    prose = "" if style == "plain" else _blanked(said, fences)
    codes = _spans(_CODE, prose)
    bolds = _spans(_BOLD, _blanked(prose, codes))
    spans = {
        "fence": fences,
        "bold": bolds + (_spans(_HEADING, prose) if style == "turn" else []),
        "code": codes,
        "quote": [(max(quoted[0], 0), max(quoted[1], 0))] if quoted else [],
        "tag": _spans(TAG, said),
        "hit": list(_hits(said, query)),
    }
    signs = [(start, start + n) for own, n in ((codes, 1), (bolds, 2)) for start, _ in own]
    signs += [(end - n, end) for own, n in ((codes, 1), (bolds, 2)) for _, end in own]
    changes: dict[int, Counter[str]] = defaultdict(Counter)
    for kind, own in (*spans.items(), ("sign", signs if style == "line" else [])):
        for start, end in own:
            changes[start][kind] += 1
            changes[end][kind] -= 1
    pieces, depth = [], Counter[str]()
    for start, end in pairwise(sorted({0, len(said), *changes})):
        depth.update(changes[start])
        if not depth["sign"] and start < len(said):
            pieces.append((said[start:end], tuple(kind for kind in spans if depth[kind] > 0)))
    return Markup("".join(_nested(pieces)))


def _spans(pattern: re.Pattern[str], said: str) -> list[Span]:
    return [found.span() for found in pattern.finditer(said)]


def _blanked(said: str, spans: list[Span]) -> str:
    letters = list(said)
    for start, end in spans:
        letters[start:end] = "x" * (end - start)
    return "".join(letters)


def _nested(pieces: Iterable[tuple[str, tuple[str, ...]]]) -> Iterator[str]:
    opened: list[str] = []
    for piece, kinds in (*pieces, ("", ())):
        while tuple(opened) != kinds[: len(opened)]:
            yield _TAGS[opened.pop()][1]
        yield from (_TAGS[kind][0] for kind in kinds[len(opened) :])
        yield escape(piece)
        opened = list(kinds)


def _hits(said: str, query: str) -> Iterator[Span]:
    if not (wanted := words(query)):
        return
    terms = {word.term for word in wanted}
    pairs = [word.text for word in wanted if word.pair]  # of a script without spaces
    for pair in pairs:
        yield from (found.span() for found in re.finditer(re.escape(pair), said))
    for word in _WORD.finditer(said):
        if not any(pair in word[0] for pair in pairs) and not terms.isdisjoint(index_terms(word[0])):
            yield word.span()


def matching_quote(record: Record, query: str) -> Citation | None:
    """Returns a quote with a word of the query, if the record's own wording has none."""
    if any(_hits(f"{record.statement} {record.rationale or ''}", query)):
        return None
    return next((citation for citation in record.evidence if any(_hits(citation.quote, query))), None)


def url(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value not in (None, "")}
    return f"{path}?{urlencode(given, quote_via=quote, safe=',')}" if given else path


def quote_url(citation: Citation) -> str:
    c = citation
    return url("/conversation", id=c.conversation_id, turn=c.turn, start=c.start, end=c.end)


def day(at: str | None) -> str:
    if not at:
        return "undated"
    when = date.fromisoformat(at[:10])
    return f"{when.day} {when:%b %Y}"


def spelt(name: str) -> str:
    return name.removeprefix("open_").replace("_", " ")


def outside(address: str | None) -> str | None:
    """Returns an address from a source if it is safe as a link."""
    return address if address and address.lower().startswith(("https://", "http://")) else None


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters.update(text=text, day=day, spelt=spelt, outside=outside, shorten=shorten, count=count)
    jinja.filters.update(matching_quote=matching_quote)
    jinja.filters.update(standing=records.standing_of, person=records.person, settled_at=records.settled_at)
    jinja.filters.update(changed_at=changed_at, quote_url=quote_url, done=choices.done, words=choices.words_of)
    jinja.globals.update(url=url, HEADINGS=choices.HEADINGS, HARMS=choices.HARMS)  # pyright: ignore[reportCallIssue, reportArgumentType]
    return jinja
