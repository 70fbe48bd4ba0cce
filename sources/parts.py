"""Inputs that hold many chats and change all the time: an agent's database, or the logs in a repository."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ..knowledge.conversation import Conversation, Skip


@dataclass(frozen=True, slots=True)
class Part:
    """One chat of such an input. A run does not read it again while its version is the one that was stored."""

    name: str  # unique within the input
    version: str  # far cheaper to find than the content
    read: Callable[[], Iterable[Conversation | Skip]]  # to be called before the next part is asked for


InParts = Iterator[Conversation | Skip | Part]


def opened(found: Iterable[Conversation | Skip | Part]) -> Iterator[Conversation | Skip]:
    """Yields what was found, with every part read in its place."""
    for item in found:
        yield from item.read() if isinstance(item, Part) else [item]
