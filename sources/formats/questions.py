"""Questions that an agent asks through a tool, and the answers that come back as a later message."""

import re
from collections.abc import Iterable
from typing import Any

from .draft import UNKNOWN_BLOCK, Draft
from .values import Json, first_string, mapping, objects, parsed, sequence, string

REPLY = "<send_user_message_question_reply>"

_PAIR = re.compile(r"^Q: ((?:(?!\nQ: ).)+?)\nA: ?(.*?)(?=\n+Q: |\n\n|\Z)", re.MULTILINE | re.DOTALL)
_HINT = re.compile(r" \([^()]*\)\Z")  # such as how many may be picked


def wording(question: Json) -> str:
    message = question.get("message")
    return string(question.get("question")) or string(message) or first_string(message, "value") or _title(question)


def options_of(question: Json) -> list[tuple[str, str]]:
    """Returns each option's label and description. An option may be a bare string."""
    options = sequence(question.get("options"))
    labels = (string(option) or first_string(option, "label", "title", "value") for option in options)
    return [(label, first_string(o, "description")) for label, o in zip(labels, options, strict=True) if label]


def pose(draft: Draft, questions: Any, anchor: str, at: Any) -> None:
    for number, question in enumerate(objects(questions)):
        draft.pose(wording(question), options_of(question), f"{anchor}-{number}", at)


def add_replies(draft: Draft, envelope: str, anchor: str, at: Any) -> str:
    """Adds the answers in Codex's reply envelope, and returns any words that follow it."""
    body, _, rest = envelope.removeprefix(REPLY).partition(REPLY.replace("<", "</"))
    replies = objects(parsed(body)) or objects([parsed(body)])
    draft.skipped[UNKNOWN_BLOCK] += not replies
    answers = []
    for reply in replies:
        item = reply.get("questionItemId")
        posed = "-".join(map(str, sequence(parsed(item))[1:]))
        question = string(reply.get("question")) or draft.posed_under(posed)
        answers.append((question, string(reply.get("answer")) or ", ".join(map(string, sequence(reply.get("answer"))))))
    _add(draft, answers, anchor, at)
    return rest.strip()


def add_pairs(draft: Draft, text: str, anchor: str, at: Any) -> str | None:
    """Adds the `Q:` and `A:` lines that a form wrote for open questions. Returns the other words, if it did."""
    answers = []

    def taken(pair: re.Match[str]) -> str:
        asked = next((q for q in (pair[1].strip(), _HINT.sub("", pair[1].strip())) if q in draft.open_questions), None)
        if asked is None:
            return pair[0]
        answers.append((asked, "" if pair[2].strip() == "[No preference]" else pair[2].strip()))
        return ""

    rest = _PAIR.sub(taken, text).strip() if draft.open_questions else text
    if not answers:
        return None
    _add(draft, answers, anchor, at)
    return rest


def _add(draft: Draft, answers: Iterable[tuple[str, str]], anchor: str, at: Any) -> None:
    """The first answer stands for the message that brought them all."""
    draft.withhold(anchor, at, reason=None)
    for number, (question, answer) in enumerate(answers):
        draft.answer(question, answer, f"{anchor}-{number}" if number else anchor, at)


def _title(question: Json) -> str:
    return first_string(mapping(question), "title", "header")
