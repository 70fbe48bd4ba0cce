"""What a comment settles. Only a set form counts, since "let me think about it" must never become a decision."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_MAIL_TAIL = re.compile(r"(?ms)^(?:On [^\n]*\n?[^\n]*wrote:$|-- ?$|Sent from my |Get Outlook for ).*")
_HIDDEN = re.compile(r"(?ms)<!--.*?-->|^[ \t]*>[^\n]*")
_ANSWER = re.compile(r"(?is)(?:/answer\b:?|[*`]*answer[*`]*\s*:[*]*)\s*(\S.*)")
_VETO = re.compile(
    r"(?is)/veto\b\W*(.*)|[*`]*veto(?:ed)?[*`]*(?:[ \t]*(?:[:.,!\n—–]|- |$)|\s+(?=because\b))[*]*\s*(.*)"
)
_APPROVAL = re.compile(r"(?i)[/*`]*(?:approved?|confirm(?:ed)?)[*`.!]*")
_OPTION = re.compile(r"(?i)(?:option +)?\(?([a-z]|[0-9]{1,2})[.)]?")


@dataclass(frozen=True, slots=True)
class Reply:
    action: Literal["answer", "veto", "accept"]
    text: str = ""  # raw


def read_reply(comment: str, kind: str, options: Sequence[str] = ()) -> Reply | None:
    """`kind` is that of the issue. `options` are those that it listed, numbered from 1."""
    text = _HIDDEN.sub("", _MAIL_TAIL.sub("", comment.replace("\r\n", "\n"))).strip()
    if kind == "question":
        answer = _ANSWER.fullmatch(text)
        said = answer[1] if answer else text
        if (option := _OPTION.fullmatch(said)) and (chosen := _chosen(option[1], options)):
            return Reply("answer", chosen)
        return Reply("answer", said) if answer else None
    if kind != "decision":
        return None
    if veto := _VETO.fullmatch(text):
        return Reply("veto", veto[1] or veto[2] or "")
    return Reply("accept") if _APPROVAL.fullmatch(text) else None


def _chosen(label: str, options: Sequence[str]) -> str | None:
    """A letter counts only for an option that bears it: "y" and "k" are no choices."""
    if label.isdigit():
        return options[int(label) - 1] if 0 < int(label) <= len(options) else None
    return next((option for option in options if re.match(rf"(?i)\W*(?:option +)?{label}[.):]", option)), None)
