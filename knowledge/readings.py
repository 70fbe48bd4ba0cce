"""What a model said of a conversation, as it is cached.

A reading hangs on anchors: it outlives new redaction rules, another project, another prompt and another model. It
holds no chat text, only what the model typed, redacted before it was stored.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, model_validator

from .conversation import Role
from .spans import Place, Span

# The name under which all models' candidates are stored, so that a turn never has two sets of them.
EXTRACTOR = "llm"
UNNAMED = "unnamed"  # the model of a reply from a file that names none

Outcome = Literal[
    "answered",
    "too_long",  # from now on its halves are sent
    "malformed",  # no usable answer in one run; the next run tries again
    "blocked",  # this and the next are not sent again
    "unreadable",
]
GIVEN_UP: tuple[Outcome, ...] = ("blocked", "unreadable")

ItemKind = Literal[
    "decision", "requirement", "preference", "open_question", "promise", "blocker", "legacy_fact", "data_source",
    "learning", "outcome", "resolution",
]  # fmt: skip


class Item(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: ItemKind
    evidence: tuple[int, ...]
    status: Literal["accepted", "proposed", "rejected", "superseded", "open"] = "accepted"
    by: Role
    statement: str
    rationale: str = ""
    options: tuple[str, ...] = ()
    recommendation: str = ""
    replaces: tuple[str, ...] = ()
    scope: Literal["project", "global"] = "project"
    confidence: Literal["high", "medium", "low"] = "medium"

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, value: Any) -> Any:
        return {name: given for name, given in value.items() if given is not None} if isinstance(value, dict) else value

    def rewritten(self, change: Callable[[str], str]) -> Self:
        """Returns it with `change` applied to all that the model typed."""
        texts = {name: change(getattr(self, name)) for name in ("statement", "rationale", "recommendation")}
        lists = {name: tuple(map(change, getattr(self, name))) for name in ("options", "replaces")}
        return self.model_copy(update=texts | lists)


class Sheet(NamedTuple):
    """One conversation's share of a request: its passages are numbered from `first`."""

    conversation_id: str
    first: int
    places: tuple[Place, ...] = ()
    spans: tuple[Span, ...] = ()  # what is to be read; other places are context
    pair: str = ""  # in a request for verdicts, the key of pair number `first`
    # In a request about topics, a record has a sheet for each conversation that states it.
    record: str = ""  # the id of record number `first`
    topic: int = 0
    context: bool = False  # it is shown for comparison only
    loose: bool = False  # it has no topic or another one, and takes no name from this


class Finding(NamedTuple):
    item: Item | None
    places: tuple[Place, ...] = ()  # what the numbers in `item.evidence` stood for
    fault: str = ""  # why there is no item


@dataclass(frozen=True, slots=True)
class Reading:
    """What came of one request, for one conversation."""

    conversation_id: str
    request: str
    extractor: str
    model: str
    outcome: Outcome
    spans: tuple[Span, ...]
    findings: tuple[Finding, ...] = ()
    retired: bool = False
