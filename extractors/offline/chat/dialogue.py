"""A chat as the offline extractor sees it: sentences, each knowing who said it, under what, and in reply to what."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....knowledge.conversation import Act, Turn
from ....text.passages import Passage, split
from ....text.patterns import caseless

# Work on a chapter is quadratic in its sentences, so longer chats are cut; consolidation joins what they repeat.
_CHAPTER = 2500
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")


@dataclass(frozen=True, slots=True)
class Sentence:
    turn: int
    passage: Passage
    text: str  # the passage on one line, without link targets, and with plain apostrophes
    user: bool
    act: Act
    exchange: int  # counts the user's prompts: a prompt and all replies to it share a number
    last_word: bool  # in the assistant's last turn before the user speaks again
    under: str  # the heading, or the line ending in a colon, that it stands under
    opens_line: bool
    listed: bool  # in a list item
    position: int  # among the sentences of its turn
    siblings: int  # the number of those
    beside_code: bool  # its turn holds code, logs or pasted text

    @property
    def key(self) -> tuple[int, int]:
        return self.turn, self.passage.index


def phrase(pattern: str) -> re.Pattern[str]:
    """Matches any of the alternatives as whole words of a `Sentence.text`, in any case."""
    return caseless(rf"(?<!\w)(?:{pattern})(?!\w)")


def sentences(turns: Sequence[Turn]) -> list[Sentence]:
    spoken = []
    for number, turn in enumerate(turns):
        passages = split(turn.text)
        if own := [p for p in passages if p.kind in ("prose", "heading", "table")]:
            spoken.append((number, turn, own, len(own) < len(passages)))
    found: list[Sentence] = []
    exchange = 0
    for place, (number, turn, own, beside_code) in enumerate(spoken):
        user = turn.role == "user"
        exchange += user and (place == 0 or spoken[place - 1][1].role != "user")
        last_word = not user and (place + 1 == len(spoken) or spoken[place + 1][1].role == "user")
        heading = lead_in = ""
        line, listed = -1, False
        for position, passage in enumerate(own):
            text = " ".join(_LINK_TARGET.sub("]", passage.text[:600]).replace("’", "'").split())
            opens_line, line = passage.line != line, passage.line
            if opens_line:
                listed = bool(passage.marker)
                lead_in = lead_in if listed or passage.kind == "table" else ""
            found.append(
                Sentence(
                    number, passage, text, user, turn.act, exchange, last_word, lead_in or heading, opens_line, listed,
                    position, len(own), beside_code,
                )
            )  # fmt: skip
            if passage.kind == "heading":
                heading, lead_in = text, ""
            elif text.rstrip("*").endswith(":") and not listed:
                lead_in = text
    return found


def chapters(all_sentences: Sequence[Sentence]) -> Iterator[Sequence[Sentence]]:
    """Cut where the user begins a new exchange, if there is such a place."""
    start = 0
    while len(all_sentences) - start > _CHAPTER:
        stop = start + _CHAPTER
        breaks = (
            n
            for n in range(stop, start + _CHAPTER // 2, -1)
            if all_sentences[n].exchange != all_sentences[n - 1].exchange
        )
        stop = next(breaks, stop)
        yield all_sentences[start:stop]
        start = stop
    if start < len(all_sentences):
        yield all_sentences[start:]
