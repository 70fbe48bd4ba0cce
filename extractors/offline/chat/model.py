"""The trained model at run time, in numpy alone. `training/train.py` makes its weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from .dialogue import Sentence
from .features import sigmoid
from .wording import SPEAKERS, context_phrases, tokens, word_phrases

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
        contexts = context_phrases(chapter, words, self.words)
        numbered = {key: self.numbers(context) for key, context in {id(c): c for c in contexts}.items()}
        return [
            (self.own_numbers(sentence, own), numbered[id(context)])
            for sentence, own, context in zip(chapter, words, contexts, strict=True)
        ]

    def numbers(self, phrases: set[str]) -> list[int]:
        return numbers_in(self.phrases, phrases)

    def own_numbers(self, sentence: Sentence, words: Sequence[str]) -> list[int]:
        """The numbers of `own_phrases`, without spelling each phrase out again for its speaker."""
        plain, spoken = self.numbers(word_phrases(words)), self._spoken[sentence.user]
        return sorted([*plain, *(spoken[number] for number in plain if number in spoken)])

    @cached_property
    def _spoken(self) -> list[dict[int, int]]:
        """For each speaker, from a phrase's number to that of its marked form, which is never the more common."""
        return [
            {self.phrases[phrase[2:]]: number for phrase, number in self.phrases.items() if phrase[:2] == mark}
            for mark in SPEAKERS
        ]


def numbers_in(known: Mapping[str, int], phrases: set[str]) -> list[int]:
    """Returns the numbers of the phrases that are known, in order."""
    return sorted([number for number in map(known.get, phrases) if number is not None])


def worded(weights: np.ndarray, numbers: Sequence[Sequence[int]], factor: float = 1) -> np.ndarray:
    """Returns a row for each text: the sum of the rows of `weights` that its phrases number, by `phrase_weight`."""
    counts = [len(own) for own in numbers]
    sums = np.zeros((len(numbers), weights.shape[1]), weights.dtype)
    if filled := [row for row, count in enumerate(counts) if count]:
        starts = list(accumulate(filter(None, counts), initial=0))
        sums[filled] = np.add.reduceat(weights[np.fromiter(chain(*numbers), np.intp)], starts[:-1])
    return sums * np.array([[factor * phrase_weight(count)] for count in counts], weights.dtype)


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
        rows = self.vocabulary.rows(chapter)
        contexts = {id(context): context for _, context in rows}  # neighbours share theirs
        places = {key: place for place, key in enumerate(contexts)}
        around = worded(self.linear, list(contexts.values()), CONTEXT_WEIGHT)[[places[id(c)] for _, c in rows]]
        odds = self.linear[-1] + (worded(self.linear, [own for own, _ in rows]) + around)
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
