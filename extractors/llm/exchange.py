"""What goes to a model and what comes back, whichever service carries it."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple, Protocol

from ...knowledge.errors import OnrecordError
from . import prompts
from .answers import Entry, Item, Judgement, schema
from .spans import Place, Span

Task = Literal["chat", "commits", "pairs"]
_TASKS: dict[Task, tuple[str, type[Entry]]] = {
    "chat": (prompts.CHAT, Item),
    "commits": (prompts.COMMITS, Item),
    "pairs": (prompts.PAIRS, Judgement),
}

Ending = Literal[
    "complete",
    "too_long",  # the answer was cut off, or the request does not fit the model
    "blocked",  # by a content filter
    "busy",  # not answered and not billed; another attempt may work
    "lost",  # no answer came, but it may have been billed
    "refused",  # the server will not take this request
]


class Sheet(NamedTuple):
    """One conversation's share of a request: its passages are numbered from `first`."""

    conversation_id: str
    first: int
    places: tuple[Place, ...] = ()
    spans: tuple[Span, ...] = ()  # what is to be read; other places are context
    pair: str = ""  # in a request for verdicts, the key of pair number `first`


@dataclass(frozen=True, slots=True)
class Request:
    id: str
    task: Task
    text: str
    sheets: tuple[Sheet, ...]
    halves: Callable[[], Sequence["Request"]] = field(default=tuple, compare=False)  # none if it cannot be split

    @property
    def instructions(self) -> str:
        return _TASKS[self.task][0]

    @property
    def schema(self) -> dict[str, Any]:
        return schema_for(self.task)

    @property
    def characters(self) -> int:
        return len(self.instructions) + len(json.dumps(self.schema)) + len(self.text)

    @property
    def input_tokens(self) -> int:
        """An estimate that errs upward: prose runs to four characters a token, other scripts to one or two."""
        wide = len(self.text) - len(self.text.encode("ascii", "ignore"))
        return math.ceil((self.characters - wide) / 3.6 + wide)

    @property
    def output_tokens(self) -> int:
        """A guess, for the price that `plan` shows. No limit rests on it."""
        if self.task == "pairs":
            return 20 * len(self.sheets)
        return 60 + len(self.text) // (35 if self.task == "chat" else 12)


class Usage(NamedTuple):
    input: int
    output: int
    thinking: int = 0


@dataclass(frozen=True, slots=True)
class Reply:
    ending: Ending
    text: str = ""
    usage: Usage | None = None
    cause: str = ""  # a status code or a class name, never the server's words, which may quote the request
    delay: float | None = None  # seconds that the server asked for


@dataclass(frozen=True, slots=True)
class Tariff:
    """Which model answers, and its price in US dollars for a million tokens."""

    extractor: str
    model: str
    input_price: float = 0
    output_price: float = 0

    def cost(self, usage: Usage) -> float:
        return (usage.input * self.input_price + (usage.output + usage.thinking) * self.output_price) / 1e6


class RefusedError(OnrecordError):
    """The service turned a call down, so that it is known to have done nothing."""


class Client(Protocol):
    def send(self, request: Request) -> Reply:
        """One attempt. Raises OnrecordError when no request can succeed, as with a wrong key or a retired model."""
        ...


@cache
def schema_for(task: Task) -> dict[str, Any]:
    return schema(_TASKS[task][1])
