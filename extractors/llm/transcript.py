"""A conversation as the model sees it: speech whole and numbered, bulk cut to stubs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ...knowledge.conversation import Act, Conversation, Turn
from ...text.passages import LONGEST, Passage, split

_SPEECH = ("prose", "heading", "table", "quoted")
_ACTS: dict[Act, str] = {
    "question": "asks, with options",
    "answer": "answers that question",
    "plan": "a plan, with no verdict recorded",
    "approved_plan": "a plan that the user approved",
    "rejected_plan": "a plan that the user sent back with feedback",
    "rejection": "refuses what the assistant was about to do",
    "command": "arguments of a command",
    "automated": "a bot",
    "notice": "a program's notice",
}
# How much of a block's beginning is shown, for the user and for the assistant.
_HEAD = {"code": (400, 160), "log": (400, 120), "attachment": (1500, 200), "machine": (120, 0), "echo": (0, 0)}
_NAMES = {"machine": "tool output", "echo": "onrecord's own output"}
_ROW = re.compile(rf"(?<!\S)\S[^\n]{{0,{LONGEST - 2}}}\S(?!\S)")
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*[.,;:!?]*")


@dataclass(frozen=True, slots=True)
class Line:
    turn: int
    position: int  # among the turn's pieces
    passage: Passage
    shown: str
    citable: bool
    ends_turn: bool

    @property
    def size(self) -> int:
        return len(self.shown) + 7 if self.shown else 0


def pieces(turn: Turn) -> list[Passage]:
    """A turn's passages, each long block of the user's followed by those of its rows that read as prose.

    People go on talking after a fence that they never closed, and between the lines of a pasted log. A turn with no
    passage gets a blank one, so that it too can be marked as read.
    """
    found = []
    for passage in split(turn.text):
        found.append(passage)
        if turn.role == "user" and passage.kind in ("code", "log") and not _citable(passage):
            rows = {row[0]: row for row in _ROW.finditer(turn.text, passage.start, passage.end)}.values()
            found += (
                replace(passage, start=row.start(), end=row.end(), kind="prose", text=row[0])
                for row in rows
                if _reads_as_prose(row[0])
            )
    return found or [Passage(0, 0, 0, "echo", "", 0)]


def lines_of(conversation: Conversation) -> list[Line]:
    lines = []
    for number, turn in enumerate(conversation.turns):
        passages = [] if turn.abandoned else pieces(turn)
        for position, passage in enumerate(passages):
            shown = _one_line(passage.text) if _citable(passage) else _stub(passage, turn)
            lines.append(Line(number, position, passage, shown, _citable(passage), passage is passages[-1]))
    return lines


def render(conversation: Conversation, lines: Sequence[Line], numbers: Iterator[int], *, speakers: bool = True) -> str:
    """Every row starts with a speaker, a number or a stub's bracket, so that chat text cannot pose as a speaker."""
    named = len({turn.author for turn in conversation.turns if turn.role == "user" and turn.author}) > 1
    rows: list[str] = []
    speaker, previous = None, None
    for line in lines:
        if not line.shown or (not line.citable and rows and rows[-1] == line.shown):
            continue
        heading = _speaker(conversation.turns[line.turn], named)
        if speakers and heading != speaker:
            rows.append(speaker := heading)
        text = f"[{next(numbers)}] {line.shown}" if line.citable else line.shown
        paragraph = (line.turn, line.passage.line)
        if paragraph == previous:
            rows[-1] += f" {text}"
        else:
            rows.append(text)
        previous = paragraph
    return "\n".join(rows)


def _speaker(turn: Turn, named: bool) -> str:
    name = _one_line(turn.author or "") if named and turn.role == "user" else ""
    notes = ", ".join(filter(None, (name, _ACTS.get(turn.act))))
    return f"{turn.role.upper()} ({notes}):" if notes else f"{turn.role.upper()}:"


def _stub(passage: Passage, turn: Turn) -> str:
    if not passage.text:
        return ""
    name, room = _NAMES.get(passage.kind, passage.kind), _HEAD[passage.kind][turn.role != "user"]
    if not room:
        return f"‹{name}›"
    if len(passage.text) <= room:
        return f"‹{name}: {_one_line(passage.text)}›"
    # Cut between words: half a tag would be no use, and the last redaction check might not know it for one.
    head = re.sub(r"\S*\Z", "", passage.text[:room])
    return f"‹{name}: {_one_line(head)} …›"


def _citable(passage: Passage) -> bool:
    return passage.kind in _SPEECH or (passage.kind == "log" and len(passage.text) <= LONGEST)


def _reads_as_prose(row: str) -> bool:
    words = row.split()
    return len(words) >= 4 and sum(bool(_PLAIN_WORD.fullmatch(word)) for word in words) >= 0.7 * len(words)


def _one_line(text: str) -> str:
    return " ".join(text.split())
