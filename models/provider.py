"""The contract of a model provider: what it is asked, what it gives back, and what it may offer besides.

A provider is a subclass of `Provider`, registered under `onrecord.providers`. The core does the last redaction check,
the budget, pacing, retries and the cache. Neither this module nor a provider's may load an SDK on import.
"""

import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, Literal, NamedTuple, Protocol, Self, TypeVar, runtime_checkable

from pydantic import BaseModel

from ..knowledge import registry
from ..knowledge.errors import OnrecordError
from ..knowledge.hashing import digest
from ..knowledge.settings.llm import LlmSettings
from ..knowledge.settings.search import EmbeddingSettings
from ..knowledge.settings.section import Section

A = TypeVar("A", bound=BaseModel)

Ending = Literal[
    "complete",
    "too_long",  # the answer was cut off, or the request does not fit the model
    "blocked",  # by a content filter
    "busy",  # not answered and not billed; another attempt may work
    "lost",  # no answer came, but it may have been billed
    "refused",  # the provider will not take this request
]


class Usage(NamedTuple):
    input: int
    output: int
    thinking: int = 0


class Price(NamedTuple):
    """Which model answers, and its price in US dollars for a million tokens."""

    model: str
    input: float = 0
    output: float = 0

    def cost(self, usage: Usage) -> float:
        return (usage.input * self.input + (usage.output + usage.thinking) * self.output) / 1e6


@dataclass(frozen=True, slots=True)
class Reply:
    ending: Ending
    text: str = ""
    usage: Usage | None = None  # none: an attempt that may have been billed is charged at its ceiling
    cause: str = ""  # a status code or a class name, never the server's words, which may quote the request
    delay: float | None = None  # seconds that the server asked for
    answer: BaseModel | None = None  # the text as the task's answer type, if the provider has validated it

    @property
    def failed(self) -> bool:
        """Says whether the service failed, which tells nothing about the request's text."""
        return self.ending in ("busy", "lost", "refused")


@dataclass(frozen=True)
class Task(Generic[A]):
    """One kind of thing that a model is asked."""

    name: str
    instructions: str
    answer: type[A]
    output_tokens: Callable[[str], int]  # a guess from a request's text, for `plan`'s price. No limit rests on it

    @cached_property
    def schema(self) -> dict[str, Any]:
        return self.answer.model_json_schema()

    def cache_key(self, subject: object) -> str:
        """Returns the id of a request. Instructions and model are no part of it, so changing them costs nothing."""
        return f"{self.name}-{digest(subject, length=20)}"

    def answer_in(self, reply: Reply) -> A | None:
        """Returns the reply's validated answer, or None if it has none."""
        if isinstance(reply.answer, self.answer):
            return reply.answer
        # Models without a JSON mode wrap the answer in a fence or a sentence, or think aloud before it.
        for text in (reply.text, reply.text.rpartition("</think>")[2]):
            with suppress(ValueError, RecursionError):
                value, _ = json.JSONDecoder(strict=False).raw_decode(text, max(text.find("{"), 0))
                return self.answer.model_validate(value)
        return None


@dataclass(frozen=True)
class Request:
    id: str
    task: Task[Any]
    text: str
    halves: Callable[[], Sequence[Self]] = field(default=tuple, compare=False, kw_only=True)  # none: it cannot be split

    @property
    def characters(self) -> int:
        return len(self.task.instructions) + len(json.dumps(self.task.schema)) + len(self.text)

    @property
    def input_tokens(self) -> int:
        """An estimate that errs upward: prose runs to four characters a token, other scripts to one or two."""
        wide = len(self.text) - len(self.text.encode("ascii", "ignore"))
        return math.ceil((self.characters - wide) / 3.6 + wide)


class Offer(NamedTuple):
    """What a user should know before choosing a provider. Its texts are whole sentences."""

    missing: str = ""  # what to do before it can be used on this machine; empty if nothing is known to be missing
    payment: Literal["dollars", "plan", "free"] = "dollars"  # at `price()`; from a subscription; on the user's machine
    notice: str = ""  # what the user must be told before the first request

    @property
    def available(self) -> bool:
        return not self.missing


class RefusedError(OnrecordError):
    """The service turned a call down, so that it is known to have done nothing."""


class UsageLimitError(OnrecordError):
    """An allowance is used up. Sending stops, the run does not fail, and a later one goes on."""


class Provider(ABC):
    Settings: ClassVar[type[Section]] = Section  # the model of its table, `[llm.NAME]`
    default_limits: ClassVar[Mapping[str, Any]] = {}  # its own values for keys of `[llm]` that the user has not set

    def __init__(self, settings: Any, limits: LlmSettings) -> None:
        self.settings = settings
        own = {key: value for key, value in self.default_limits.items() if key not in limits.model_fields_set}
        # It must keep to `max_output_tokens`, on which the budget rests, and to `timeout`.
        self.limits = limits.model_copy(update=own)

    @abstractmethod
    def price(self) -> Price:
        """Returns the model and its price, with no key and no connection."""

    def offer(self) -> Offer:
        """Says whether it can be used here, and on what terms. It opens no connection and starts no program."""
        return Offer()

    def connect(self) -> None:
        """Gets ready to send, or raises `OnrecordError` to say what is missing. `plan` never calls it."""
        if missing := self.offer().missing:
            raise OnrecordError(missing)

    @abstractmethod
    def send(self, request: Request) -> Reply:
        """Makes one attempt and never a second, since each is charged. Several threads call it at once.

        Raises `OnrecordError` when no request can succeed, as with a wrong key. Any other error is a lost reply.
        """


@runtime_checkable
class Batching(Protocol):
    """A provider that also takes requests now and answers them later."""

    batch_share: float  # of the usual price

    def submit(self, label: str, requests: Sequence[Request]) -> str:
        """Starts a job and returns its name. Raises `RefusedError` if it is certain that none was started."""
        ...

    def find(self, label: str) -> str | None:
        """Returns the name of the job that was submitted under a label, if it arrived."""
        ...

    def collect(self, name: str, ids: Sequence[str]) -> dict[str, Reply] | None:
        """Returns a job's replies by request id, or None while it runs. Those of a failed job may be missing."""
        ...


class Embedding(Protocol):
    """A provider's class that also serves `[search.embedding]`. Its `embedding_needs` may name required settings."""

    @staticmethod
    def embed(settings: EmbeddingSettings, texts: list[str], query: bool, timeout: float) -> Sequence[Any]:
        """Returns a vector for each text, in one attempt. Raises `retries.TransientError` if another may work."""
        ...


def provider_named(name: str, settings: LlmSettings) -> Provider:
    """Returns a registered provider, not yet connected."""
    return registry.load("providers", name)(settings.table(name), settings)


def offer_of(name: str, settings: LlmSettings) -> Offer:
    """Returns a registered provider's offer. One that lacks a setting, or cannot be loaded, has that as `missing`."""
    try:
        provider = provider_named(name, settings)
        provider.price()
        return provider.offer()
    except OnrecordError as error:
        return Offer(str(error))
