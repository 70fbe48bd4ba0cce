"""The values of a Kubernetes Secret, which are secret whatever their names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..spans import Rule, Span
from .values import placeholder, read_value

_REACH = 20_000  # a certificate or two may stand between the data and the word that marks it
_LINE = re.compile(r"[^\n\x0b]+")
# A line may be numbered, quoted or part of a diff. A list's dash counts as indentation.
_MARGIN = re.compile(r"(?: *\d{1,5}(?:[\t>|]|:(?= )))?(?:[+>]|-(?=\w|  ))?(?P<indent> *(?P<item>- +)?)")
_NAME = re.compile(r"""\\*["']?([\w.-]+)\\*["']? ?:[ \t]*""")
_DATA = re.compile(r"""(?<![\w.])(?:data|stringData)\\*"?:\s*\{(?!\{)""")
_PAIR = re.compile(r"""[\s,]*(?:\d{1,5}[\t>|]\s*)?\\*["']?[\w.-]+\\*["']?:\s*""")


class _Line(NamedTuple):
    start: int  # after the margin
    end: int
    depth: int
    item: bool


def _secret(view: str, start: int, end: int) -> Iterator[Span]:
    mark = view[start:end]
    first = max(0, start - _REACH, *(view.rfind(edge, max(0, start - _REACH), start) + 1 for edge in ("\0", mark)))
    edges = (view.find(edge, end, end + _REACH) for edge in ("\0", mark))
    last = min(len(view), end + _REACH, *(edge for edge in edges if edge >= 0))
    if view.find("ata", first, last) < 0:
        return
    lines = _same_object(view, list(_lines(view, first, last)), start)
    for place, line in enumerate(lines):
        name = _NAME.match(view, line.start, line.end)
        if name and name[1] in {"data", "stringData"} and view[name.end() : line.end].strip()[:1] in {"", "#"}:
            yield from _block(view, line.depth, lines[place + 1 :])
    for braces in _DATA.finditer(view, lines[0].start, lines[-1].end) if lines else ():
        yield from _in_braces(view, braces.end())


def _lines(view: str, first: int, last: int) -> Iterator[_Line]:
    for line in _LINE.finditer(view, first, last):
        margin = _MARGIN.match(view, *line.span())
        if margin and view[margin.end() : line.end()].strip():
            yield _Line(margin.end(), line.start() + len(line[0].rstrip()), len(margin["indent"]), bool(margin["item"]))


def _same_object(view: str, lines: list[_Line], position: int) -> list[_Line]:
    """The lines around a position, as far as they are at least as deep and no other object starts."""
    here = next((place for place, line in enumerate(lines) if line.end > position), None)
    if here is None:
        return []
    depth = lines[here].depth

    def outside(line: _Line) -> bool:
        return line.depth < depth or view.startswith(("---", "```"), line.start)

    def opens(line: _Line) -> bool:
        return line.item and line.depth == depth

    first, last = here, here + 1
    while first and not opens(lines[first]) and not outside(lines[first - 1]):
        first -= 1
    while last < len(lines) and not opens(lines[last]) and not outside(lines[last]):
        last += 1
    return lines[first:last]


def _block(view: str, depth: int, lines: list[_Line]) -> Iterator[Span]:
    for line in lines:
        if line.depth <= depth:
            return
        name = _NAME.match(view, line.start, line.end) if line.depth == lines[0].depth else None
        start = name.end() if name else line.start
        text = view[start : line.end].partition(" #")[0].rstrip()
        quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
        if not text.startswith("#") and _is_value(text[1:-1] if quoted else text):
            yield Span(start + quoted, start + len(text) - quoted, "SECRET", spreads=len(text) >= 12)


def _in_braces(view: str, position: int) -> Iterator[Span]:
    while (name := _PAIR.match(view, position)) and (value := read_value(view, name.end())):
        end = value.end
        if not value.quoted and (whole := re.compile(r"[\w+/=]*").match(view, value.start)):
            end = whole.end()
        if end > value.start and _is_value(view[value.start : end]):
            yield Span(value.start, end, "SECRET", spreads=end - value.start >= 12)
        position = end + len(view[end : end + 4]) - len(view[end : end + 4].lstrip("\\\"'"))


def _is_value(text: str) -> bool:
    return len(text) >= 4 and not placeholder(text) and not re.fullmatch(r"<.*>|\d+ bytes", text)


RULES = (Rule(r"""kind\\*"?: *\\*["']?Secret\b|type\\*"?: *\\*["']?Opaque\b""", _secret),)
