"""Finds the accounts in a conversation, and lays each out as lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ....knowledge.conversation import Conversation
from ..chat.phrasing import bare
from ..written import Sentence, sentences
from .message import Change

Form = Literal["commit", "plan", "exchange"]

PLAN_ACTS = ("plan", "approved_plan", "rejected_plan")
_MOST_LINES = {"commit": 40, "plan": 80, "prompt": 10, "report": 25}
_LONGEST_TURN = 30_000  # characters that are read
_WORD = re.compile(r"[^\W\d]{2,}")


@dataclass(frozen=True, slots=True)
class Line:
    sentence: Sentence
    text: str  # on one line, without Markdown or labels; of a commit's subject, also without its type and ticket
    under: str = ""  # the heading, lead-in or squashed commit that it stands under
    user: bool = False  # in a prompt
    title: bool = False
    subject: bool = False  # of a commit, squashed or not


@dataclass(frozen=True, slots=True)
class Account:
    form: Form
    lines: tuple[Line, ...]
    type: str = ""  # of a Conventional Commit
    paths: tuple[str, ...] = ()  # the files that it changed


def of_commit(commit: Conversation, changes: Sequence[Change]) -> Account:
    lines = []
    for n, change in enumerate(changes):
        lines.append(Line(change.head, change.statement, title=not n, subject=not change.listed))
        under = change.subject if n else ""
        lines += [Line(s, _text(s), under) for s in change.body if _says_something(s)]
    lines.sort(key=lambda line: line.sentence.start)
    paths = tuple(file.target for file in commit.activities)
    return Account("commit", tuple(lines[: _MOST_LINES["commit"]]), changes[0].type, paths)


def of_plan(chat: Conversation, turn: int) -> Account:
    return Account("plan", tuple(_lines(chat, turn, titled=True)[: _MOST_LINES["plan"]]))


def exchanges(chat: Conversation) -> Iterator[Account]:
    """Yields each prompt that the agent answered by changing files, with the report that ended its answer."""
    starts = [n for n, turn in enumerate(chat.turns) if turn.role == "user" or turn.act == "approved_plan"]
    for start, stop in zip(starts, [*starts[1:], len(chat.turns)], strict=False):
        prompt, report = chat.turns[start], chat.turns[stop - 1]
        paths = edited(chat, start, stop)
        if paths and prompt.role == "user" and report.role == "assistant" and report.act == "speech":
            lines = (*_lines(chat, start)[: _MOST_LINES["prompt"]], *_lines(chat, stop - 1)[: _MOST_LINES["report"]])
            yield Account("exchange", lines, paths=paths)


def edited(chat: Conversation, start: int, stop: int) -> tuple[str, ...]:
    """Returns the files that the agent changed during these turns."""
    anchors = {turn.anchor for turn in chat.turns[start:stop]}
    edits = (a for a in chat.activities if a.turn_anchor in anchors and a.kind in ("write", "edit", "delete"))
    return tuple(dict.fromkeys(edit.target for edit in edits if edit.outcome in (None, "ok")))


def _lines(chat: Conversation, turn: int, titled: bool = False) -> list[Line]:
    lines: list[Line] = []
    heading = lead_in = ""
    for sentence in sentences(chat.turns[turn].text[:_LONGEST_TURN], turn):
        text = _text(sentence)
        lead_in = lead_in if sentence.marker else ""
        if _says_something(sentence):
            title = titled and not lines and sentence.kind == "heading"
            lines.append(Line(sentence, text, lead_in or heading, chat.turns[turn].role == "user", title))
        if sentence.kind == "heading":
            heading = "" if lines and lines[-1].title and lines[-1].sentence is sentence else text
        elif text.endswith(":") and not sentence.marker:
            lead_in = text
    return lines


def _says_something(sentence: Sentence) -> bool:
    return sentence.kind in ("prose", "heading") and len(_WORD.findall(sentence.text)) >= 3


def _text(sentence: Sentence) -> str:
    return bare(" ".join(sentence.text.split()))
