"""Tells from their turns whether two chats without ids are one. The rules are in docs/architecture.md.

Programs word a long reply differently each time, so equal replies say much. Equal openings say little: people reuse
prompts, and change only a number in them.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import IntEnum
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from ...knowledge.conversation import Conversation, Turn
from ...knowledge.hashing import keyed
from ...redaction.view import TAG

_OPENING = 2  # turns
_NEAR = 0.5  # the share of word pairs that an edited turn keeps
# In characters: equal replies that no two chats have, a prompt or a reply that is unlikely to come twice.
_UNMISTAKABLE, _TELLING_PROMPT, _TELLING_REPLY = 600, 40, 200
# What is kept of a forgotten chat's words: four bits for each of so many, in so many turns.
_BLURRED_WORDS, _BLURRED_TURNS = 24, 8

_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|\d+|[^\W\d\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")

# Where the known chat was read: in this input, in another that is still there, or in one that this run did not see.
Place = Literal["here", "beside", "unseen"]
Pair = tuple[int, int]


class Kinship(IntEnum):
    NONE = 0
    EDITED = 1
    CONTINUED = 2  # one is the start of the other


class Sketch(NamedTuple):
    """A redacted turn, as far as comparing needs it."""

    role: str
    anchor: str
    mark: str
    size: int
    tags: int
    numbers: str
    words: str | list[str]  # when blurred, a character for each


@dataclass(frozen=True, slots=True)
class Outline:
    turns: list[Sketch]
    at: str = ""  # of the first turn
    url: str = ""

    @classmethod
    def of(cls, key: bytes, chat: Conversation) -> "Outline":
        at = chat.turns[0].at if chat.turns else None
        at_mark, url_mark = (keyed(key, "outline", text, length=12) if text else "" for text in (at, chat.url))
        return cls([_sketch(key, turn) for turn in chat.turns], at_mark, url_mark)

    def blurred(self, key: bytes) -> "Outline":
        """Returns it with too little of each word to read it from."""
        turns = []
        for n, turn in enumerate(self.turns):
            words = turn.words[: _BLURRED_WORDS if n < _BLURRED_TURNS else 0]
            hints = "".join(keyed(key, "word", word, length=1) for word in words)
            turns.append(turn._replace(anchor=keyed(key, "anchor", turn.anchor, length=8), words=hints))
        return Outline(turns, self.at, self.url)


def kinship(known: Outline, read: Outline, place: Place) -> tuple[Kinship, float]:
    """Returns how `read` stands to `known`, and the share of their text that is equal."""
    old, new, pairs = known.turns, read.turns, aligned(known, read)
    equal = [(i, j) for i, j in pairs if _is_equal(old[i], new[j])]
    share = 2 * _size(new[j] for _, j in equal) / max(_size((*old, *new)), 1)
    # A stored chat also holds the turns that its later versions dropped.
    continued = equal[: len(old)] == [(n, n) for n in range(len(old))] or (
        len(equal) == len(new) and all(i == j for i, j in equal[:_OPENING])
    )
    if known.url and read.url:
        return Kinship.CONTINUED if known.url == read.url else Kinship.NONE, share
    if not pairs:
        return Kinship.NONE, 0
    if known.at and read.at and known.at != read.at:  # unless the date was mended, or is read differently now
        return Kinship.EDITED if continued and place == "here" else Kinship.NONE, share
    if continued:
        return Kinship.CONTINUED, share
    edited = (
        _is_unmistakable(new, equal, dated=bool(read.at and known.at))
        or (place == "here" and _is_edit_in_place(old, new, pairs, equal))
        or (place != "beside" and _is_edited_copy(old, new, pairs, equal))
    )
    return Kinship.EDITED if edited else Kinship.NONE, share


def aligned(known: Outline, read: Outline) -> list[Pair]:
    """Returns the positions of the turns that are the same or were edited, in order."""
    old, new = known.turns, read.turns
    matcher = SequenceMatcher(None, [turn.mark for turn in old], [turn.mark for turn in new], autojunk=False)
    pairs: list[Pair] = []

    def is_near(pair: Pair) -> bool:
        return _is_near(old[pair[0]], new[pair[1]])

    for step, i, i_end, j, j_end in matcher.get_opcodes():
        ahead = list(zip(range(i, i_end), range(j, j_end), strict=False))
        if step == "equal" or i_end - i == j_end - j:
            pairs += ahead if step == "equal" else filter(is_near, ahead)
        else:
            first = list(takewhile(is_near, ahead))
            behind = zip(range(i + len(first), i_end)[::-1], range(j + len(first), j_end)[::-1], strict=False)
            pairs += [*first, *sorted(takewhile(is_near, behind))]
    # Where the two part for good, a prompt that was asked again in other words is a turn of its own.
    while pairs and pairs[-1][0] < len(old) - 1 and pairs[-1][1] < len(new) - 1:
        if _is_equal(old[pairs[-1][0]], new[pairs[-1][1]]):
            break
        pairs.pop()
    return pairs


def _is_unmistakable(new: Sequence[Sketch], equal: list[Pair], dated: bool) -> bool:
    replies = [new[j] for _, j in equal if new[j].role == "assistant"]
    if len(replies) > 1 and _size(replies) >= _UNMISTAKABLE:
        return True
    return dated and equal[:_OPENING] == [(0, 0), (1, 1)]  # as branches do: in the same second, with the same words


def _is_edit_in_place(old: Sequence[Sketch], new: Sequence[Sketch], pairs: list[Pair], equal: list[Pair]) -> bool:
    """A file may also be used again for another chat."""
    unpaired = min(len(old), len(new)) - len(pairs)
    if unpaired + len(pairs) - len(equal) > 1 and _renumbered(old, new, pairs[:1]):
        return False
    if not unpaired:
        return True
    prompts, replies = (_size(new[j] for _, j in equal if new[j].role == role) for role in ("user", "assistant"))
    if prompts >= _TELLING_PROMPT and len(equal) >= min(len(old), len(new)) / 2:
        return True
    # One turn was written anew.
    alone = unpaired == 1 and (len(pairs) > _OPENING or replies >= _TELLING_REPLY)
    return alone and 2 * _size(new[j] for _, j in pairs) >= min(_size(old), _size(new))


def _is_edited_copy(old: Sequence[Sketch], new: Sequence[Sketch], pairs: list[Pair], equal: list[Pair]) -> bool:
    whole = len(pairs) == min(len(old), len(new)) and not _renumbered(old, new, pairs)
    later = [new[j] for i, j in equal if max(i, j) >= _OPENING]
    return whole and len(pairs) - len(equal) <= 1 and len(later) > 1 and _size(later) >= _TELLING_PROMPT


def _renumbered(old: Sequence[Sketch], new: Sequence[Sketch], pairs: list[Pair]) -> bool:
    return any(old[i].numbers != new[j].numbers and not _is_equal(old[i], new[j]) for i, j in pairs)


def _is_equal(old: Sketch, new: Sketch) -> bool:
    """Anchors are made from raw text, so they show where only more or less was masked, or dropped as markup."""
    return old.mark == new.mark or (old.anchor == new.anchor and (old.tags, old.size) != (new.tags, new.size))


def _is_near(old: Sketch, new: Sketch) -> bool:
    if _is_equal(old, new):
        return True
    if old.role != new.role or not (old.words and new.words):
        return False
    if len(old.words) == len(new.words) == 2:  # too short for pairs to tell
        return old.words[0] == new.words[0] or old.words[1] == new.words[1]
    before, after = (Counter(pairwise(["", *turn.words, ""])) for turn in (old, new))
    return 2 * (before & after).total() >= _NEAR * (before.total() + after.total())


def _size(turns: Iterable[Sketch]) -> int:
    return sum(turn.size for turn in turns)


def _sketch(key: bytes, turn: Turn) -> Sketch:
    text = " ".join(unicodedata.normalize("NFC", turn.text).split())
    bare, tags = TAG.subn("[]", text)
    words = _WORD.findall(bare.casefold())
    numbers = keyed(key, "numbers", *filter(str.isdigit, words), length=3)
    return Sketch(
        turn.role, turn.anchor, keyed(key, "turn", turn.role, text, length=16), len(text), tags, numbers, words
    )
