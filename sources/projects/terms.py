"""The words, identifiers and file names that set a conversation apart."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...knowledge.conversation import Conversation
from ...models.embeddings import static
from ...text.terms import is_common

VERSION = 1  # changing how terms are chosen means changing this
KEPT = 80

# A word vector's length says how telling the word is in general English: "because" has 5, "recipe" 18.
_ORDINARY = 10.0
_TURN_CHARACTERS = 4_000
_CHARACTERS = 60_000
_FILES = 40
_LETTER = r"[\w\u0900-\u0dff]"  # `\w` leaves out the vowel signs of Indian scripts
_TERM = re.compile(rf"\[[A-Z_]+_[0-9a-f]+\]|{_LETTER}+(?:[.-]{_LETTER}+)*")

Terms = dict[str, float]


def terms_of(conversations: Sequence[Conversation]) -> list[Terms]:
    """For each, its heaviest terms with their weights."""
    counts = [_counts(conversation) for conversation in conversations]
    telling = how_telling(sorted(term for term in set().union(*counts) if not is_common(term)))
    weighted = (
        sorted((-round((1 + math.log(n)) * telling[term], 2), term) for term, n in count.items() if telling.get(term))
        for count in counts
    )
    return [{term: -weight for weight, term in terms[:KEPT]} for terms in weighted]


def how_telling(words: Sequence[str]) -> dict[str, float]:
    """From 0 for everyday words to 10 for rare ones."""
    lengths: list[float] = []
    for start in range(0, len(words), 20_000):
        lengths += np.linalg.norm(static.totals(words[start : start + 20_000]), axis=1).tolist()
    return {word: min(max(length - _ORDINARY, 0), 10) for word, length in zip(words, lengths, strict=True)}


def _counts(conversation: Conversation) -> Counter[str]:
    speech = "\n".join(turn.text[:_TURN_CHARACTERS] for turn in conversation.turns)[:_CHARACTERS]
    touched = (a.target for a in conversation.activities if a.kind in ("write", "edit", "read"))
    paths = list(dict.fromkeys((*(artefact.name for artefact in conversation.artefacts), *touched)))[:_FILES]
    names = (re.split(r"[\\/]", path)[-1] for path in paths)
    found = Counter(_TERM.findall("\n".join((conversation.title, speech, *names))))
    counts: Counter[str] = Counter()
    for written, n in found.items():
        term = written.lower()
        if 3 <= len(term) <= 50 and term[0].isalpha():
            counts[term] += n
    return counts
