"""What a search gives."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from .dates import DateHint
from .ranking import Query, Scores

T = TypeVar("T")


@dataclass(frozen=True)
class Found(Generic[T]):
    results: list[T]
    hint: DateHint | None = None
    reason: str | None = None  # why there are none
    warnings: list[str] = field(default_factory=list)


def nothing(noun: str, query: Query, scores: Scores) -> Found:
    """Names the words that are nowhere, so that the asker can tell a misspelling from a subject that never came up."""
    unknown = [
        word.text for word in query.subject if scores.rarity[word] == 1 and word.text.isalpha() and not word.pair
    ]
    detail = f" None has the word{'s' * (len(unknown) > 1)} {', '.join(unknown[:5])}." if unknown else ""
    return Found([], query.hint, f"No {noun} is about this subject.{detail}", scores.warnings)
