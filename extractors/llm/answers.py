"""The shape of a model's answer: as a schema to send, and as a parser that forgives what it safely can."""

import json
from collections.abc import Callable
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from ...knowledge.conversation import Role
from ..consolidation import Relation

ItemKind = Literal[
    "decision", "requirement", "preference", "open_question", "promise", "blocker", "legacy_fact", "data_source",
    "learning", "outcome", "resolution",
]  # fmt: skip


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, value: Any) -> Any:
        return {name: given for name, given in value.items() if given is not None} if isinstance(value, dict) else value


class Item(Entry):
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

    def rewritten(self, change: Callable[[str], str]) -> Self:
        """With `change` applied to all that the model typed."""
        texts = {name: change(getattr(self, name)) for name in ("statement", "rationale", "recommendation")}
        lists = {name: tuple(map(change, getattr(self, name))) for name in ("options", "replaces")}
        return self.model_copy(update=texts | lists)


class Judgement(Entry):
    pair: int
    relation: Relation


E = TypeVar("E", bound=Entry)


def schema(entry: type[Entry]) -> dict[str, Any]:
    """`{"items": [entry, ...]}` in the part of JSON Schema that Gemini, OpenAI's strict mode and llama.cpp share."""
    fields = {
        name: {key: value for key, value in field.items() if key not in ("title", "default")}
        for name, field in entry.model_json_schema()["properties"].items()
    }
    return _object({"items": {"type": "array", "items": _object(fields)}})


def parse(text: str, entry: type[E]) -> tuple[list[E], int] | None:
    """The entries that fit and the number that do not, or None if this is no answer at all."""
    listed = _items(text)
    if listed is None:
        return None
    entries = []
    for value in listed:
        try:
            entries.append(entry.model_validate(value))
        except ValidationError:
            continue
    return (entries, len(listed) - len(entries)) if entries or not listed else None


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _items(text: str) -> list[Any] | None:
    """Models without a JSON mode wrap the answer in a fence or a sentence, or think aloud before it."""
    for attempt in (text, text.rpartition("</think>")[2]):
        try:
            value, _ = json.JSONDecoder(strict=False).raw_decode(attempt, max(attempt.find("{"), 0))
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict) and isinstance(value.get("items"), list):
            return value["items"]
    return None
