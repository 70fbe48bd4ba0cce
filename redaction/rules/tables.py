"""Values whose label stands far from them: at the head of their column, or in the question that they answer."""

import re
from collections.abc import Iterator

from ..spans import Rule, Span, rejudged
from . import codes, fields, numbers, phrases, prose
from .labels import PASSWORD_WORDS, sense_of

_LABELLED_RULES = (*phrases.RULES, *fields.RULES, *prose.RULES, *codes.RULES, *numbers.RULES)
_LABELS = rf"{PASSWORD_WORDS}|pass|secret|token|api[ _]?key|pin|otp|cvv|aa?dhaa?r|phone|mobile|account|card"
_NUMBER_LABEL = re.compile(rf"(?i)(?:\w+[ _])?(?:{numbers.LABELS})(?:[ _]?(?:no\.?|num|number))?")


def _under(label: str, view: str, start: int, end: int) -> Iterator[Span]:
    """What the rules find in a stretch when the label is put right before it."""
    shift = start - len(label)
    for span in rejudged(label + view[start:end], _LABELLED_RULES):
        if span.start >= len(label):
            yield span._replace(start=span.start + shift, end=span.end + shift)


def _private_columns(names: list[str]) -> dict[int, str]:
    names = [name.strip(" \t\r*`\"'[]") for name in names]
    if not all(re.fullmatch(r"[\w ./#()-]{0,30}", name) for name in names):
        return {}
    return {place: name for place, name in enumerate(names) if sense_of(name) or _NUMBER_LABEL.fullmatch(name)}


_CELLS = {mark: re.compile(rf"""(?: *"[^"\n]*"|[^{mark}\n])*""") for mark in "|,\t;"}
_RULED = re.compile(r"\n[ |+:]*[-=]{2}")
_LINE = re.compile(r"[^\n\0]{0,2000}")


def _cells(view: str, start: int, end: int, mark: str) -> list[tuple[int, int]]:
    cells = []
    while start <= end and (cell := _CELLS[mark].match(view, start, end)):
        cells.append(cell.span())
        start = cell.end() + 1
    return cells


def _table(view: str, start: int, end: int) -> Iterator[Span]:
    """A table in Markdown, CSV or a database's output. The gate matched its whole first line."""
    start += view[start] in "\n\0"
    end -= 1
    if end - start > 600:
        return
    mark = max("|,\t;", key=view[start:end].count)
    header = _cells(view, start, end, mark)
    columns = _private_columns([view[first:last] for first, last in header])
    if mark in ",;" and view[start:end].rstrip().endswith(mark):
        return  # a list in code
    if mark == "|" and view[max(0, start - 3) : start].rstrip().endswith("|") and not _RULED.match(view, end):
        return  # a row in the midst of a table
    while columns and view[end : end + 1] == "\n" and (line := _LINE.match(view, end + 1)) and line[0].strip():
        end = line.end()
        if not line[0].strip("|+-=: \r"):
            continue
        cells = _cells(view, *line.span(), mark)
        if len(cells) != len(header) or _private_columns([view[a:b] for a, b in cells]) == columns:
            return
        for place, name in columns.items():
            yield from _under(f"{name}: ", view, *cells[place])


_INSERT = re.compile(r"(?i)\(([^()]{1,600})\)\s*values\s*")
_ITEM = re.compile(r"""\s*('(?:[^'\0]|''){0,400}'|"[^"\0]{0,400}"|[^,()'"\0]{0,80}(?:\([^()\0]{0,200}\))?)\s*([,)])""")
_ROW = re.compile(r"\s*,?\s*\(")


def _insert(view: str, start: int, end: int) -> Iterator[Span]:
    statement = _INSERT.match(view, end - 1)
    if not statement:
        return
    columns = _private_columns(re.sub(r"\s+", " ", statement[1]).split(","))
    position = statement.end()
    while columns and (row := _ROW.match(view, position, position + 80)):
        position, place = row.end(), 0
        while item := _ITEM.match(view, position, position + 600):
            if place in columns:
                yield from _under(f"{columns[place]}: ", view, *item.span(1))
            position, place = item.end(), place + 1
            if item[2] == ")":
                break


_ASKS = re.compile(
    rf"""(?ix) \b(?:what(?:'s|[ ]is|[ ]was)?|which|send|give|provide|paste|enter|share|tell|need|have|know|confirm)\b
    [^.?!\n]{{0,50}}? \b({_LABELS}|key|credentials|(?:seed|recovery)[ ]phrase|mnemonic|(?:backup|recovery)[ ]codes?)\b
    (?:[ ](?:number|for|of|on|to|so|do|did|should|you|that|here|please|and)\b[^?!\n]{{0,80}}|[*`]*) (?:[?:.]|\Z)"""
)
_OPENING = re.compile(
    r"(?i)(?:(?:sure|ok|okay|yes|yeah|oh|here|it's|its|it|is|use|try|you|go|that's|please)\b[\s,.:!-]*)*"
)


def answered(question: str, answer: str) -> Iterator[Span]:
    """The private value in a short reply to a turn that asked for one. Both are views."""
    asked = [match[1] for match in _ASKS.finditer(question[-400:])]
    opening = _OPENING.match(answer, 0, 60)
    if asked and opening:
        yield from _under(f"{asked[-1]} is ", answer, opening.end(), len(answer))


_SEPARATOR = r"""["*` ]*[|,\t;]["*` ]*"""
_NAME = rf"(?:\w+[ _])?(?:{_LABELS})(?:[ _]?\w+)?"
RULES = (
    Rule(
        rf"""(?i)(?:\A|[\n\x00])(?:[^\n\x00]*{_SEPARATOR}{_NAME}["*` \r]*(?:[|,\t;][^\n\x00]*)?|"""
        rf"""["*` ]*{_NAME}{_SEPARATOR}[^\n\x00]*)\n""",
        _table,
    ),
    Rule(r"(?i)insert\s+into\s+[^\s(]+\s*\(", _insert),
)
