"""A linear classifier of single sentences, over words and static word vectors. See `training/fit_intents.py`."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from ....models.embeddings.static import DIMENSIONS, embed
from ...entities.technologies import technologies_in
from .model import numbers_in, pack, unpack, worded
from .wording import tokens

CLAUSE_END = re.compile(r"[,;:.!?]+(?:\s+|$)|\s[—–-]+\s|—")
_NEGATION = re.compile(r"no|not|never|nothing|\w+n't|(?:do|ca|wo|is|did|would)nt")
_DENSE_WEIGHTS = np.array([[0.6], [0.3]], np.float32)

Features = Callable[[str], set[str]]


@dataclass(frozen=True)
class Classifier:
    labels: Sequence[str]
    phrases: Mapping[str, int]
    weights: np.ndarray  # phrases, then the dense features, then the bias; a column for each label
    phrases_of: Features

    def chances(self, texts: Sequence[str]) -> np.ndarray:
        odds = worded(self.weights, [numbers_in(self.phrases, self.phrases_of(text)) for text in texts])
        odds += dense_features(texts) @ self.weights[len(self.phrases) : -1] + self.weights[-1]
        weights = np.exp(odds - odds.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)

    def save(self, name: str) -> None:
        weights = self.weights.astype(np.float16)
        np.savez_compressed(_file(name), labels=pack(self.labels), phrases=pack(list(self.phrases)), weights=weights)


@cache
def load(name: str, phrases_of: Features) -> Classifier:
    with np.load(_file(name)) as arrays:
        phrases = {phrase: number for number, phrase in enumerate(unpack(arrays["phrases"]))}
        return Classifier(unpack(arrays["labels"]), phrases, arrays["weights"].astype(np.float32), phrases_of)


def _file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.npz")


def statement_phrases(text: str) -> set[str]:
    words = [word.replace("'", "") for word in tokens(text)]
    found = {
        *words,
        *map(" ".join, pairwise(["^", *words, "$"])),
        *(f"{a} _ {b}" for a, b in zip(words, words[2:], strict=False)),
    }
    found |= {f"-{word[-3:]}" for word in words if len(word) > 5} | {f"^_ {word}" for word in words[1:2]}
    return found | ({"_technology"} if technologies_in(text) else set())


def reply_phrases(text: str) -> set[str]:
    """Adds what matters in a few words: the opening clause, what is negated, symbols, and stems that survive a typo."""
    clauses = [words for clause in CLAUSE_END.split(text) if (words := tokens(clause))] or [[]]
    found = statement_phrases(text) | {sign for sign in text if sign >= "☀"}
    found |= {f"1:{pair}" for pair in map(" ".join, pairwise(["^", *clauses[0][:6], "$"]))}
    for words in clauses:
        denial = next((n for n, word in enumerate(words) if _NEGATION.fullmatch(word)), len(words))
        found |= {f"~{word}" for word in words[denial + 1 : denial + 5]} | {f"{word[:4]}-" for word in words}
        found |= {"~"} if denial < len(words) else set()
        found |= {"=" + " ".join(words)} if len(words) <= 3 else set()
    return found


def dense_features(texts: Sequence[str]) -> np.ndarray:
    """The meaning of the whole, and of its first words, where the verb usually is."""
    texts = [text.lower().rstrip(".") for text in texts]
    meanings = embed([part for text in texts for part in (text, " ".join(text.split(None, 3)[:3]))])
    return (meanings.reshape(len(texts), 2, DIMENSIONS) * _DENSE_WEIGHTS).reshape(len(texts), 2 * DIMENSIONS)
