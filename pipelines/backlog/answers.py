"""Reads what an agent hands back: JSON objects, one after another or in a list, each naming its request."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_START = re.compile(r'\{\s*"request"\s*:\s*"([a-z]+-[0-9a-f]+)"|[{\[]')
_NEXT = re.compile(r'\{\s*"request"\s*:')
SHAPE = '{"request": "ID", "items": [...]}'


class Answer(NamedTuple):
    request: str  # empty if it names none
    items: list[Any] | None = None  # none: the request is to be set aside
    fault: str = ""


def answers_in(text: str) -> Iterator[Answer]:
    """A syntax error spoils only the answer that it is in."""
    decoder, at = json.JSONDecoder(strict=False), 0
    while start := _START.search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (json.JSONDecodeError, RecursionError) as error:
            following = _NEXT.search(text, start.end())
            at = following.start() if following else len(text)
            if start[0] != "[" or not following:
                yield Answer(start[1] or "", fault=f"it is not valid JSON{_place(error)}")
        else:
            yield from map(_answer, value if isinstance(value, list) else [value])


def _answer(value: Any) -> Answer:
    id = value.get("request") if isinstance(value, dict) else None
    if not isinstance(id, str) or not re.fullmatch(r"[a-z]+-[0-9a-f]+", id):
        return Answer("", fault=f"it does not name its request. Write {SHAPE}, with the id from the request's heading")
    if value.get("skip") is True:
        return Answer(id)
    if not isinstance(value.get("items"), list):
        return Answer(id, fault='it has no list of "items". Give [] if nothing was settled')
    return Answer(id, value["items"])


def _place(error: Exception) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return ""
    return f" ({error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno})"
