"""How a cached answer points at text without holding any: by anchor and passage, with keyed marks to notice change."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..text.passages import Passage
from .conversation import Conversation, Turn
from .hashing import keyed

_TAG = re.compile(r"\[[A-Z][A-Z0-9_]*_[0-9a-f]{6,}\]")
# Redaction can part a few words from their neighbours; a turn that gained more than this has grown.
_SLACK = 20


class Place(NamedTuple):
    """A passage that was shown."""

    anchor: str
    position: int  # among the turn's pieces
    mark: str

    @classmethod
    def of(cls, key: bytes, turn: Turn, position: int, passage: Passage) -> "Place":
        return cls(turn.anchor, position, _mark(key, passage.text))

    def find(self, key: bytes, passages: Sequence[Passage]) -> Passage | None:
        """The passage with the same text, wherever it has moved; if redaction changed it, the nearest with a tag."""
        nearest = [passages[at] for at in sorted(range(len(passages)), key=lambda at: abs(at - self.position))]
        same = next((passage for passage in nearest if _mark(key, passage.text) == self.mark), None)
        return same or next((passage for passage in nearest[:7] if _TAG.search(passage.text)), None)


class Span(NamedTuple):
    """Passages of one turn that were read, and what the turn was like then."""

    anchor: str
    first: int
    last: int | None  # None: to the end of the turn
    mark: str
    tags: str
    words: int

    @classmethod
    def of(cls, key: bytes, turn: Turn, first: int, last: int | None) -> "Span":
        return cls(turn.anchor, first, last, _whole_mark(key, turn.text), *_outline(key, turn.text))

    def holds(self, key: bytes, turn: Turn) -> bool:
        """Whether the turn still says what was read. New redaction changes its tags, and that is no new text."""
        if _whole_mark(key, turn.text) == self.mark:
            return True
        tags, words = _outline(key, turn.text)
        return tags != self.tags and words <= self.words + _SLACK


class Coverage:
    """The passages of a conversation, as it stands now, that some spans cover."""

    def __init__(self, key: bytes, conversation: Conversation, spans: Iterable[Span] = ()) -> None:
        self.key = key
        self.turns = {turn.anchor: turn for turn in conversation.turns}
        self.spans: dict[str, list[Span]] = {}
        self.add(spans)

    def add(self, spans: Iterable[Span]) -> None:
        for span in spans:
            if span.anchor in self.turns and span.holds(self.key, self.turns[span.anchor]):
                self.spans.setdefault(span.anchor, []).append(span)

    def has(self, anchor: str, at: int) -> bool:
        return any(s.first <= at and (s.last is None or at <= s.last) for s in self.spans.get(anchor, ()))

    def whole(self, anchor: str) -> bool:
        reached = 0
        for span in sorted(self.spans.get(anchor, ()), key=lambda span: span.first):
            if span.first > reached:
                return False
            if span.last is None:
                return True
            reached = max(reached, span.last + 1)
        return False


def _mark(key: bytes, text: str) -> str:
    return keyed(key, "read", text, length=8)


# A long turn has many spans, one after the other.
_whole_mark = lru_cache(1)(_mark)


@lru_cache(1)
def _outline(key: bytes, text: str) -> tuple[str, int]:
    return _mark(key, "".join(_TAG.findall(text))), len(text.split())
