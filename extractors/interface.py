"""What every extractor is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from ..knowledge.conversation import Conversation, Skip
from ..knowledge.records import Candidate


@dataclass(frozen=True, slots=True)
class Extraction:
    """All that an extractor has for one conversation. It replaces what the same extractor gave before."""

    conversation_id: str
    candidates: tuple[Candidate, ...]
    covered: frozenset[str] = frozenset()  # anchors of the turns for which it replaces the offline extractor
    complete: bool = True  # False leaves the conversation on the next run's list
    skips: tuple[Skip, ...] = ()


class Extractor(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """Changes whenever the same conversation could give other candidates."""
        ...

    def extract(self, conversations: Sequence[Conversation]) -> Iterator[Extraction]: ...
