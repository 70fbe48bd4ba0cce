"""What one sentence of the user's does, whatever its wording: decide, promise, report a blocker, or nothing of note.

Set phrases are precise but miss most ways of saying a thing. This linear model, trained on invented sentences, catches
many of the rest, and doubts a set phrase that is used of lunch.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....knowledge.records import Kind
from .classifier import load, statement_phrases
from .dialogue import Sentence

SETTLING: tuple[Kind, ...] = ("decision", "requirement", "preference")
KINDS: tuple[Kind, ...] = (
    *SETTLING, "open_question", "promise", "blocker", "legacy_fact", "data_source", "learning", "outcome",
)  # fmt: skip
# Measured with each writer's sentences held out in turn; docs/measurements.md has the figures.
SURE_INTENT = 0.7
# Long prompts are specifications and pasted text, which the model has not been taught.
_LONGEST_PROMPT = 12


@dataclass(frozen=True, slots=True)
class Intent:
    kind: Kind  # the likeliest, if the sentence is anything at all
    chance: float  # of that kind; the three settling kinds count as one
    nothing: float  # the chance that it is of no note


def intents(chapter: Sequence[Sentence]) -> dict[tuple[int, int], Intent]:
    own = [s for s in chapter if s.user and s.passage.kind == "prose" and s.siblings <= _LONGEST_PROMPT]
    if not own:
        return {}
    found = {}
    for sentence, row in zip(own, load("intents", statement_phrases).chances([s.text for s in own]), strict=True):
        pooled = row[:-1].copy()
        pooled[: len(SETTLING)] = 0
        pooled[np.argmax(row[: len(SETTLING)])] = row[: len(SETTLING)].sum()
        found[sentence.key] = Intent(KINDS[np.argmax(pooled)], float(pooled.max()), float(row[-1]))
    return found
