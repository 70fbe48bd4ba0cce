"""The trained model at run time, in numpy alone. `training/train.py` makes its weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from .dialogue import Sentence
from .features import sigmoid
from .numbering import Numbering
from .wording import context_phrases, tokens

WEIGHTS = Path(__file__).with_name("weights.npz")

# What a sentence may be evidence of. `lead`: the sentence that best states a settled item; `alone`: an item that the
# assistant settled by itself; `rule`: a requirement or preference.
HEADS = ("settled", "lead", "open", "undecided", "learning", "alone", "rule")
# The first stage also scores `settled` from a sentence's own words alone.
FIRST_HEADS = (*HEADS, "own")
CONTEXT_WEIGHT = 0.6


@dataclass(frozen=True)
class Network:
    """One hidden layer; several such networks are averaged. The first axis of each array counts them."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        inner = np.maximum(features @ self.hidden + self.hidden_bias[:, None], 0)
        return sigmoid(inner @ self.output + self.output_bias[:, None]).mean(axis=0)


@dataclass(frozen=True)
class Vocabulary:
    words: frozenset[str]
    phrases: Mapping[str, int]

    def rows(self, chapter: Sequence[Sentence]) -> list[tuple[list[int], list[int]]]:
        """For each sentence, the numbers of its own phrases and of its context's."""
        words = [tokens(sentence.text, self.words) for sentence in chapter]
        own, counts = self.numbering([sentence.user for sentence in chapter], words)
        contexts, places = self.contexts(chapter, words)
        return [(part.tolist(), contexts[n]) for part, n in zip(np.split(own, counts.cumsum()), places, strict=False)]

    def contexts(self, chapter: Sequence[Sentence], words: Sequence[list[str]]) -> tuple[list[list[int]], list[int]]:
        """Returns the numbers of each context, which neighbours share, and for each sentence which is its own."""
        contexts = context_phrases(chapter, words, self.words)
        distinct = {id(context): context for context in contexts}
        places = {key: place for place, key in enumerate(distinct)}
        return list(map(self.numbers, distinct.values())), [places[id(context)] for context in contexts]

    def numbers(self, phrases: set[str]) -> list[int]:
        return numbers_in(self.phrases, phrases)

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.words, self.phrases)


def numbers_in(known: Mapping[str, int], phrases: set[str]) -> list[int]:
    """Returns the numbers of the phrases that are known, in order."""
    return sorted([number for number in map(known.get, phrases) if number is not None])


def worded(weights: np.ndarray, numbers: Sequence[Sequence[int]], factor: float = 1) -> np.ndarray:
    """Returns a row for each text: the sum of the rows of `weights` that its phrases number, by `phrase_weight`."""
    flat = np.fromiter(chain.from_iterable(numbers), np.intp)
    return _summed(weights, flat, np.fromiter(map(len, numbers), np.intp), factor)


def _summed(weights: np.ndarray, numbers: np.ndarray, counts: np.ndarray, factor: float = 1) -> np.ndarray:
    sums, filled = np.zeros((len(counts), weights.shape[1]), weights.dtype), counts > 0
    sums[filled] = np.add.reduceat(weights[numbers], (counts.cumsum() - counts)[filled])
    return sums * np.array([factor * phrase_weight(count) for count in counts.tolist()], weights.dtype)[:, None]


def phrase_weight(count: int) -> float:
    """Keeps a long sentence from scoring high by its length alone."""
    return (count + 10) ** -0.5


@dataclass(frozen=True)
class Model:
    vocabulary: Vocabulary
    linear: np.ndarray  # phrases by FIRST_HEADS; the last row is the bias
    headings: np.ndarray  # likewise, for `headings.clarity`
    sentence: Network  # HEADS, from a sentence's place in the dialogue
    pair: Network  # whether two sentences are evidence of one item
    item: Network  # whether a group of sentences is a settled item that no earlier group took, and if the user's

    def first_scores(self, chapter: Sequence[Sentence]) -> dict[str, np.ndarray]:
        words = [tokens(sentence.text, self.vocabulary.words) for sentence in chapter]
        own = _summed(self.linear, *self.vocabulary.numbering([sentence.user for sentence in chapter], words))
        contexts, places = self.vocabulary.contexts(chapter, words)
        odds = self.linear[-1] + (own + worded(self.linear, contexts, CONTEXT_WEIGHT)[places])
        return dict(zip(FIRST_HEADS, odds.T, strict=True))

    def save(self, path: Path) -> None:
        arrays = {
            "words": pack(sorted(self.vocabulary.words)),
            "phrases": pack(list(self.vocabulary.phrases)),
            "linear": self.linear.astype(np.float16),
            "headings": self.headings.astype(np.float16),
            **{f"{name}.{part}": array for name in _NETWORKS for part, array in vars(getattr(self, name)).items()},
        }
        np.savez_compressed(path, allow_pickle=False, **arrays)


_NETWORKS = ("sentence", "pair", "item")


@cache
def load() -> Model:
    with np.load(WEIGHTS) as arrays:
        phrases = {phrase: number for number, phrase in enumerate(unpack(arrays["phrases"]))}
        networks = (Network(*(arrays[f"{name}.{part}"] for part in Network.__annotations__)) for name in _NETWORKS)
        vocabulary = Vocabulary(frozenset(unpack(arrays["words"])), phrases)
        linear = arrays["linear"].astype(np.float32, order="C")
        return Model(vocabulary, linear, arrays["headings"].astype(np.float32), *networks)


def pack(lines: Sequence[str]) -> np.ndarray:
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def unpack(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().split("\n")
