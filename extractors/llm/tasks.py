"""The tasks that a model is given, and the types of their answers."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ValidationError, field_validator, model_validator

from ...knowledge.readings import Finding, Item, Sheet
from ...models.provider import Reply, Request, Task
from ...redaction import RedactionError
from ..consolidation import Relation
from . import prompts

E = TypeVar("E", bound=BaseModel)


class Answer(BaseModel, Generic[E]):
    """An item that does not fit becomes None, so that it cannot void the others."""

    entry: ClassVar[type[BaseModel]]
    items: list[E | None]

    @field_validator("items", mode="before")
    @classmethod
    def _one_by_one(cls, given: Any) -> list[BaseModel | None]:
        if not isinstance(given, list):
            raise ValueError("it is no list")
        items = [cls._fitted(value) for value in given]
        if items and not any(items):
            raise ValueError("no item fits the schema")
        return items

    @classmethod
    def _fitted(cls, value: Any) -> BaseModel | None:
        with suppress(ValidationError):
            return cls.entry.model_validate(value)
        return None

    @classmethod
    def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
        """Asks for every field, in the part of JSON Schema that Gemini, OpenAI's strict mode and llama.cpp share."""
        schema = cls.entry.model_json_schema()
        return _object({"items": {"type": "array", "items": _strict(schema, schema.get("$defs", {}))}})


def _strict(schema: dict[str, Any], models: dict[str, Any]) -> dict[str, Any]:
    schema = models[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    if "properties" in schema:
        return _object({name: _strict(field, models) for name, field in schema["properties"].items()})
    kept = {key: value for key, value in schema.items() if key not in ("title", "default")}
    return kept | {"items": _strict(kept["items"], models)} if "items" in kept else kept


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


class Lenient(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, value: Any) -> Any:
        return {name: given for name, given in value.items() if given is not None} if isinstance(value, dict) else value


class Amendment(Lenient):
    earlier: list[int]
    later: int
    rule: str = ""


class Consolidated(Lenient):
    topic: int
    name: str = ""
    same: list[list[int]] = []
    replaces: list[list[int]] = []
    amends: list[Amendment] = []
    closes: list[list[int]] = []
    unrelated: list[list[int]] = []
    grade5: list[int] = []
    grade4: list[int] = []
    grade3: list[int] = []
    grade2: list[int] = []
    grade1: list[int] = []

    @property
    def by_grade(self) -> list[list[int]]:
        return [self.grade1, self.grade2, self.grade3, self.grade4, self.grade5]


class Topics(Answer[Consolidated]):
    entry = Consolidated


class Judgement(BaseModel):
    pair: int
    relation: Relation


class Items(Answer[Item]):
    entry = Item


class Judgements(Answer[Judgement]):
    entry = Judgement


def pair_task(name: str, instructions: str) -> Task[Judgements]:
    """Returns a task that asks for the relation within each numbered pair."""
    return Task(name, instructions, Judgements, lambda text: 20 * (text.count("\n\nPAIR ") + 1))


CHAT = Task("chat", prompts.CHAT, Items, lambda text: 60 + len(text) // 35)
COMMITS = Task("commits", prompts.COMMITS, Items, lambda text: 60 + len(text) // 12)
TOPICS = Task("topics", prompts.TOPICS, Topics, lambda text: 70 * (text.count("\nTOPIC ") + 1) + 9 * text.count("\n["))
PAIRS = pair_task("pairs", "")  # never asked, but a home may hold such requests, whose answers are still taken in


@dataclass(frozen=True)
class NumberedRequest(Request):
    """Its text numbers passages, records or pairs, and its sheets say what the numbers stand for."""

    sheets: tuple[Sheet, ...]

    def findings_in(self, reply: Reply, redact: Callable[[str], str]) -> list[list[Finding]] | None:
        """Returns each sheet's findings, or None if there is no answer. An item goes to the sheet it cites first."""
        if (answer := self.task.answer_in(reply)) is None:
            return None
        owner_of = {sheet.first + n: at for at, sheet in enumerate(self.sheets) for n in range(len(sheet.places))}
        found: list[list[Finding]] = [[] for _ in self.sheets]
        found[0] += [Finding(None, fault="fields that do not fit the schema")] * answer.items.count(None)
        for item in filter(None, answer.items):
            if not item.evidence or not owner_of.keys() >= set(item.evidence):
                found[0].append(Finding(None, fault="a passage that was not shown" if item.evidence else "no quote"))
                continue
            sheet = self.sheets[owner := owner_of[item.evidence[0]]]
            places = tuple(sheet.places[n - sheet.first] for n in dict.fromkeys(item.evidence) if owner_of[n] == owner)
            try:
                found[owner].append(Finding(item.rewritten(redact), places))
            except RedactionError:
                found[owner].append(Finding(None, fault="words that could not be redacted"))
        return found

    def relations_in(self, reply: Reply) -> dict[Sheet, Relation]:
        """Returns the relation that a reply gives to each of its pairs, leaving out those that it does not judge."""
        answer = self.task.answer_in(reply)
        given = {item.pair: item.relation for item in answer.items if item} if answer else {}
        return {sheet: given[sheet.first] for sheet in self.sheets if sheet.first in given}


def pair_request(task: Task[Judgements], pairs: Sequence[tuple[str, str, str]]) -> NumberedRequest:
    """Returns a request about pairs, each given as its key, its conversation's id and its text."""
    middle = len(pairs) // 2
    return NumberedRequest(
        task.cache_key([key for key, _, _ in pairs]),
        task,
        "\n\n".join(f"PAIR {number}\n{text}" for number, (_, _, text) in enumerate(pairs, 1)),
        tuple(Sheet(id, number, pair=key) for number, (key, id, _) in enumerate(pairs, 1)),
        halves=lambda: [pair_request(task, half) for half in (pairs[:middle], pairs[middle:]) if middle],
    )
