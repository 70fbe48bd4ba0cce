"""Finds the sentences of the docs that come nearest to a statement, word by word and as a whole."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ...models.embeddings.static import embed
from ...text.terms import LIGHT, all_terms, plain
from ..entities.technologies import Technology, technologies_in
from .sentences import Sentence

_WORD = re.compile(r"\[[a-z_]+_[0-9a-f]{6}\]|\d+(?:[.:]\d+)*|[^\W\d_][^\W_]*[+#]*")
# The cosines between which another word counts from nothing up to `_SYNONYM` of the word itself.
_UNLIKE, _ALIKE, _SYNONYM = 0.05, 0.45, 0.9
_CONTEXT = 0.5  # what a word counts for in the heading or the sentence next door
_SHORT = 9  # telling words
_WHOLE = 0.3  # the share of the score that comes from the cosine of the two texts
_PRODUCT = 0.1  # added for naming the same technology, if few sentences do


@dataclass(frozen=True, slots=True)
class Match:
    sentence: Sentence
    score: float  # about 1 for the same words, and 0.2 for another subject


def words_of(text: str) -> dict[str, str]:
    """The telling words of a text, by their stems."""
    return {term: word for word in _WORD.findall(plain(text)) for term in all_terms(word)}


class Library:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        spellings: dict[str, str] = {}
        holders: dict[str, list[int]] = defaultdict(list)
        lengths = []
        self.products: dict[Technology, list[int]] = {}
        for n, sentence in enumerate(sentences):
            for technology in technologies_in(sentence.text):
                self.products.setdefault(technology, []).append(n)
            words = words_of(sentence.text)
            lengths.append(len(words))
            for term, word in words.items():
                spellings.setdefault(term, word)
                holders[term].append(n)
        self._holders = {term: np.array(rows) for term, rows in holders.items()}
        self._vocabulary = [term for term in spellings if term.isalpha()]
        self._word_vectors = embed([spellings[term] for term in self._vocabulary])
        self._vectors = embed([sentence.text for sentence in sentences])
        # A long sentence has something like any word.
        self._focus = np.sqrt(_SHORT / np.maximum(lengths, _SHORT))
        self._context = _context_rows(sentences)
        self._credit = lru_cache(maxsize=max(20_000_000 // (len(sentences) + 1), 50))(self._credit_for)

    def nearest(self, text: str, limit: int) -> list[Match]:
        words = words_of(text)
        if not words or not self.sentences:
            return []
        cosines = self._vectors @ embed([text])[0]
        scores = (1 - _WHOLE) * self.coverage(words) + _WHOLE * cosines
        for rows in filter(None, map(self.products.get, technologies_in(text))):
            scores[rows] += _PRODUCT / len(rows) ** 0.5
        best = np.argsort(-scores.round(4), kind="stable")[:limit]
        return [Match(self.sentences[n], round(float(scores[n]), 3)) for n in best]

    def names(self, identifier: str) -> bool:
        return identifier.lower() in self._text

    @cached_property
    def _text(self) -> str:
        return "\n".join(sentence.text for sentence in self.sentences).lower()

    def coverage(self, words: dict[str, str]) -> np.ndarray:
        """For each sentence, the share of these words that it or its context has, by how telling they are."""
        weighed = [self._credit(term, word) for term, word in words.items()]
        total = sum(weight for weight, _ in weighed) or 1
        return sum((weight * credit for weight, credit in weighed), np.zeros(len(self.sentences))) / total

    def holding(self, terms: Collection[str]) -> list[int]:
        """The sentences that have one of these stems."""
        return sorted({int(n) for term in terms for n in self._holders.get(term, ())})

    def _credit_for(self, term: str, word: str) -> tuple[float, np.ndarray]:
        credit = np.zeros(len(self.sentences), np.float32)
        if term.isalpha():
            likeness = self._word_vectors @ embed([word])[0]
            for n in np.argsort(likeness)[-40:]:
                share = np.clip((likeness[n] - _UNLIKE) / (_ALIKE - _UNLIKE), 0, 1)
                credit[self._holders[self._vocabulary[n]]] = _SYNONYM * share
        credit *= self._focus
        exact = self._holders.get(term, np.array([], int))
        credit[exact] = 1
        # A word counts by how few sentences of these docs have it.
        rarity = np.log((len(credit) + 2) / (len(exact) + 1)) / np.log(len(credit) + 2)
        weight = rarity * (0.3 if term in LIGHT else 1)
        return float(weight), np.maximum(credit, _CONTEXT * credit[self._context].max(axis=0))


def _context_rows(sentences: Sequence[Sentence]) -> np.ndarray:
    """For each sentence its heading and its two neighbours in the paragraph; itself, where there is none."""
    rows = np.tile(np.arange(len(sentences)), (3, 1))
    heading = 0
    for n, sentence in enumerate(sentences):
        heading = n if sentence.text == sentence.heading else heading
        rows[0, n] = heading if sentence.heading else n
        before = sentences[n - 1]
        if n and (before.path, before.paragraph) == (sentence.path, sentence.paragraph):
            rows[1, n], rows[2, n - 1] = n - 1, n
    return rows
