"""Splits a turn into numbered passages: sentences and list items, apart from code, logs and pasted text.

Extractors cite passages, models are shown their numbers, and record ids hang on them. A change to the splitting moves
ids, which then live on as aliases.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from . import echo

PassageKind = Literal[
    "prose",
    "heading",
    "table",  # one row
    "quoted",  # a block quote, or a paragraph within quotation marks: somebody else's words
    "log",  # lines that look like code or program output, though nothing marks them so
    "code",  # a whole fenced block
    "machine",  # a whole block of tool output, reasoning or other text that a program put inline
    "attachment",
    "echo",  # onrecord's own output
]

LONGEST = 450

_MACHINE_TAGS = (
    r"tool-use|tool_use_error|tool_result|function_results|think|thinking|antThinking|details|analysis|persisted-output"
    r"|task-notification|system-reminder|local-command-\w+|command-(?:name|message|args)|bash-\w+|ide_\w+"
)
_BLOCK = re.compile(
    rf"^[ \t]*(?:(?P<fence>`{{3,}}(?=[^`\n]*$)|~{{3,}})|<(?P<tag>attachment|{_MACHINE_TAGS})[ >]"
    rf"|(?P<page>{echo.PAGE_START}))",
    re.MULTILINE,
)
# Whole turns that an agent's harness writes in the user's name, and that pasted logs show as speech.
_MACHINE_TURN = re.compile(
    r"\s*(?:\[Request interrupted|\[SUGGESTION MODE|This session is being continued from|Base directory for this skill"
    r"|Caveat: The messages below|API Error:|Stop hook|# AGENTS\.md instructions|## Context\n\n- Current )"
)
_LINE = re.compile(r"(\S(?:[^\n]*\S)?)")
_MARKER = re.compile(
    r"(?:[-*+•] +(?:\[[ xX-]\] +)?)?(?:#+ +)?(?:\*\*)?"
    r"(?:(?i:option|approach) +(\w)\b|\(?(\d{1,2}|[A-Za-z])[.)](?=[ *]))|[-*+•] "
)
_HEADING = re.compile(r"#{1,6} |\*\*[^*]{1,80}\*\*:?$")
_LOG = re.compile(
    r"[$❯➜⎿⏺│┌└├╭╰] ?|\d+[→|]|\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d|\[?\d\d:\d\d:\d\d|at \S+ \(|File \".*\", line \d"
    r"|(?:---|===) [A-Z]{3,}|@@ |diff --git|[\w./-]+\.\w+:\d+:|\"[\w.-]+\": |//|[{}\[\]()<>;,]+$"
    r"|\[Image[: ]|</?[a-z][\w-]*[^<>]{0,200}>$"
    r"|\[?(?:INFO|WARN|WARNING|ERROR|DEBUG|TRACE|FAIL|PASS)\b|\w+=\S+(?: \w+=\S+|$)"
)
_FIELD = re.compile(r"\*\*[^*]{1,30}(?::\*\*|\*\*:)|[A-Z][\w-]{1,30}: ")
_WORD = re.compile(r"\w")
_SENTENCE_END = re.compile(r"(?:[.!?][\"”’)*_]{0,3}\s+|[。！？।]\s*)(?=\S)")
_NO_END = re.compile(r"(?:\b(?:e\.g|i\.e|vs|etc|cf|approx|incl|Mr|Mrs|Dr)|\.\.|^\W*\w)$")


@dataclass(frozen=True, slots=True)
class Passage:
    index: int
    start: int
    end: int
    kind: PassageKind
    text: str
    line: int  # passages of one paragraph or list item share it
    marker: str = ""  # how the list item or option that it opens is labelled: "-", "2", "B"


def split(text: str) -> list[Passage]:
    passages: list[Passage] = []
    for line, (start, end, kind) in enumerate(_units(text)):
        found = _MARKER.match(text, start, end) if kind in ("prose", "heading") else None
        marker = (found[1] or found[2] or "-") if found else ""
        for a, b in _sentences(text, start, end) if kind in ("prose", "quoted") else [(start, end)]:
            passages.append(Passage(len(passages), a, b, kind, text[a:b], line, marker if a == start else ""))
    return _mark_echoes(passages) if echo.is_possible(text) else passages


def last_sentence(line: str) -> str:
    """The last sentence of a line of prose."""
    *_, (start, end) = _sentences(line, 0, len(line))
    return line[start:end]


def _units(text: str) -> Iterator[tuple[int, int, PassageKind]]:
    if _MACHINE_TURN.match(text):
        yield 0, len(text), "machine"
        return
    position = 0
    while block := _BLOCK.search(text, position):
        yield from _paragraphs(text, position, block.start())
        position, kind = _block_end(text, block)
        yield block.start(), position, kind
    yield from _paragraphs(text, position, len(text))


def _block_end(text: str, block: re.Match[str]) -> tuple[int, PassageKind]:
    """A block that is never closed runs to the end of the turn."""
    if fence := block["fence"]:
        closing = re.compile(rf"\n[ \t]*{fence}{fence[0]}*(?=\s|$)|{fence}[ \t]*(?=\r?\n|$)").search(text, block.end())
        return closing.end() if closing else len(text), "code"
    closer = f"</{block['tag']}>" if block["tag"] else echo.PAGE_END
    end = text.find(closer, block.end())
    kind = "echo" if block["page"] else "attachment" if block["tag"] == "attachment" else "machine"
    return end + len(closer) if end >= 0 else len(text), kind


def _paragraphs(text: str, start: int, end: int) -> Iterator[tuple[int, int, PassageKind]]:
    """One unit a line, except that hard-wrapped prose and runs of log lines are joined."""
    unit: tuple[int, int, PassageKind] | None = None
    previous = ""
    for match in _LINE.finditer(text, start, end):
        line, (a, b) = match[1], match.span(1)
        kind = _kind(line)
        if unit and kind == unit[2] and _continues(previous, line, kind, text.count("\n", unit[1], a)):
            unit = (unit[0], b, kind)
        else:
            if unit:
                yield unit
            unit = (a, b, kind) if kind == "log" or _WORD.search(line) else None
        previous = line
    if unit:
        yield unit


def _kind(line: str) -> PassageKind:
    if line[0] == ">" or (line[0] in '"“' and line[-1] in '"”' and len(line) > 60 and line.count('"') <= 2):
        return "quoted"
    if line[0] == "|":
        return "table"
    if _HEADING.match(line):
        return "heading"
    dense = len(line) > 200 and line.count(" ") < len(line) / 25 and line.isascii()
    return "log" if dense or _LOG.match(line) or line.endswith(("{", ");", "},", "};")) else "prose"


def _continues(previous: str, line: str, kind: PassageKind, breaks: int) -> bool:
    if kind == "log":
        return True
    if kind != "prose" or breaks > 1 or _MARKER.match(line) or _FIELD.match(line) or previous[-1] == ":":
        return False
    wrapped = 55 <= len(previous) <= 120 or (len(previous) >= 30 and len(previous) + len(line.split()[0]) >= 68)
    return len(previous) <= 120 and (wrapped or (len(previous) >= 40 and line[0].islower()))


def _sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    begin = start
    for gap in _SENTENCE_END.finditer(text, start, end):
        stop = gap.start()
        abbreviated = text[stop] == "." and _NO_END.search(text[max(start, stop - 8) : stop])
        in_code = stop - begin < LONGEST and text.count("`", begin, stop) % 2
        if not abbreviated and not in_code:
            yield from _bounded(text, begin, stop + len(gap[0].rstrip()))
            begin = gap.end()
    yield from _bounded(text, begin, end)


def _bounded(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cuts a sentence that never ends, at a clause if there is one."""
    while end - start > LONGEST:
        window = (start + LONGEST // 2, start + LONGEST)
        cut = next((at + len(gap) - 1 for gap in ("; ", ", ", " ") if (at := text.rfind(gap, *window)) > 0), None)
        yield start, cut or window[1]
        start = cut + 1 if cut else window[1]
    yield start, end


def _mark_echoes(passages: list[Passage]) -> list[Passage]:
    """A record's id marks its paragraph. An entry's byline marks the title above it and all down to its citation."""
    lines: dict[int, str] = {}
    for passage in passages:
        if passage.kind not in ("machine", "attachment", "code"):
            lines[passage.line] = f"{lines.get(passage.line, '')[:2000]} {passage.text}"
    marked: set[int] = set()
    for number, line in lines.items():
        if echo.ANSWER in line:
            marked.update(range(number, passages[-1].line + 1))
            break
        if echo.BYLINE.match(line):
            cited = (n for n in range(number, number + 12) if echo.CITATION.match(lines.get(n, "")))
            marked.update(range(number - 1, max(cited, default=number) + 1))
        elif echo.RECORD_ID.search(line) or echo.CITATION.match(line):
            marked.add(number)
    return [replace(p, kind="echo") if p.line in marked else p for p in passages] if marked else passages
