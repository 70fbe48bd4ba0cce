"""What one sentence of the user's does, whatever its wording: decide, promise, report a blocker, or nothing of note.

Set phrases are precise but miss most ways of saying a thing. This linear model, trained on invented sentences, catches
many of the rest, and doubts a set phrase that is used of lunch.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from ....knowledge.records import Kind
from ....models.embeddings.static import embed
from ...entities.technologies import technologies_in
from .dialogue import Sentence
from .model import pack, phrase_weight, unpack
from .wording import tokens

WEIGHTS = Path(__file__).with_name("intents.npz")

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


@dataclass(frozen=True)
class IntentModel:
    phrases: Mapping[str, int]
    weights: np.ndarray  # phrases, then the dense features, then the bias; a column for each kind and one for none

    def chances(self, texts: Sequence[str]) -> np.ndarray:
        numbers = [sorted(self.phrases[p] for p in phrases_of(text) if p in self.phrases) for text in texts]
        odds = np.array([self.weights[own].sum(axis=0) * phrase_weight(len(own)) for own in numbers])
        odds += dense_features(texts) @ self.weights[len(self.phrases) : -1] + self.weights[-1]
        weights = np.exp(odds - odds.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, phrases=pack(list(self.phrases)), weights=self.weights.astype(np.float16))


def phrases_of(text: str) -> set[str]:
    words = [word.replace("'", "") for word in tokens(text)]
    found = {
        *words,
        *map(" ".join, pairwise(["^", *words, "$"])),
        *(f"{a} _ {b}" for a, b in zip(words, words[2:], strict=False)),
    }
    found |= {f"-{word[-3:]}" for word in words if len(word) > 5} | {f"^_ {word}" for word in words[1:2]}
    return found | ({"_technology"} if technologies_in(text) else set())


def dense_features(texts: Sequence[str]) -> np.ndarray:
    """The meaning of the whole, and of its first words, where the verb usually is."""
    return np.column_stack([0.6 * embed(texts), 0.3 * embed([" ".join(text.lower().split()[:3]) for text in texts])])


def intents(chapter: Sequence[Sentence]) -> dict[tuple[int, int], Intent]:
    own = [s for s in chapter if s.user and s.passage.kind == "prose" and s.siblings <= _LONGEST_PROMPT]
    if not own:
        return {}
    found = {}
    for sentence, row in zip(own, _load().chances([sentence.text for sentence in own]), strict=True):
        pooled = row[:-1].copy()
        pooled[: len(SETTLING)] = 0
        pooled[np.argmax(row[: len(SETTLING)])] = row[: len(SETTLING)].sum()
        found[sentence.key] = Intent(KINDS[np.argmax(pooled)], float(pooled.max()), float(row[-1]))
    return found


@cache
def _load() -> IntentModel:
    with np.load(WEIGHTS) as arrays:
        phrases = {phrase: number for number, phrase in enumerate(unpack(arrays["phrases"]))}
        return IntentModel(phrases, arrays["weights"].astype(np.float32))
