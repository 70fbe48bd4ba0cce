"""What the pipeline asks of sources: finding inputs, telling whether they changed, and reading them."""

from collections.abc import Container, Iterator

from ..knowledge.conversation import Conversation, Skip
from .discovery import discover
from .inputs import Input, content_hash, is_complete, stamp
from .parts import InParts, Part, opened
from .reader import reader_version

__all__ = [
    "Input",
    "Part",
    "content_hash",
    "discover",
    "is_complete",
    "read",
    "read_in_parts",
    "reader_version",
    "stamp",
]


def read(source: Input, known: Container[str] = ()) -> Iterator[Conversation | Skip]:
    """Streams what an input holds. Bad input gives skips, never an error. `known` commits are passed over."""
    return opened(read_in_parts(source, known))


def read_in_parts(source: Input, known: Container[str] = ()) -> InParts:
    """Does as `read`, but leaves it to the caller which parts are read."""
    # Imported only now: a run with nothing new needs no reader.
    if source.kind == "repository":
        from .git import commits

        return commits.read(source.path, known)
    from .reading import read_input

    return read_input(source)
