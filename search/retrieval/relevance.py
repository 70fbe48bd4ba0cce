"""Whether a text is about a query's subject at all. A ranking always has a first place, even when nothing fits.

`relevant` judges with the built-in vectors, so that its bar means the same whichever model does the ranking.
"""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from ...knowledge.errors import OnrecordError
from ...models.embeddings import static
from ...models.embeddings.embedders import DEFAULT
from ...text.terms import Word, index_terms
from .catalog import Catalog
from .ranking import PARTS_WEIGHT, Query, Scores

_UNKNOWN = 1.5  # the weight of a word that occurs nowhere, which is the best sign of a subject that never came up
_UNKNOWN_PAIR = 0.3  # but an unknown pair of signs mostly just straddles two words
_TELLING = (6, 24)  # the lengths of the vectors of the dullest and of the most telling words
_UNRELATED, _SYNONYM = 0.3, 0.8  # cosines between two words
_READ_CLOSELY = 5  # synonyms are slow to find, so only the best texts are searched for them
_AGAINST_BEST = 0.5
# Cosines of the default model: of a record that may follow a relevant one, and of one that answers a long question.
_NEAR, _ANSWERS = 0.3, 0.36
_FEW = 40  # records, among which chance brings no near one
_AS_GOOD = 0.7  # of the best score
_QUESTION, _LONG_QUESTION = 3, 5  # words of the subject
_PLAIN_WORD = re.compile(r"[A-Za-z]{3,30}")


def relevant(query: Query, scores: Scores, places: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """A mask over `texts`, which are those of the entries at `places` in `scores`."""
    if not texts:
        return np.zeros(0, bool)
    values = _relevance(query.subject or query.words, scores, texts)
    fits = values >= max(_bar(scores.size), _AGAINST_BEST * values.max())
    least = scores.embedder and scores.embedder.settings.min_similarity
    if least:
        fits |= scores.similarity[places] >= least
    return fits


def relevant_records(
    catalog: Catalog, query: Query, scores: Scores, places: np.ndarray, texts: Sequence[str]
) -> np.ndarray:
    """Like `relevant`. For a question, the default model need only show that the subject came up: no word is required.

    A long question is far from any one statement, and has words that nobody used. So only an unknown name counts
    against it.
    """
    few = len(scores.total) <= _FEW
    if scores.embedder is not DEFAULT or len(query.subject) < _QUESTION - few or not texts:
        return relevant(query, scores, places, texts)
    cosines, totals = scores.similarity[places], scores.total[places]
    names = {word.term for word in query.subject if word.text[0].isupper() and not query.text.startswith(word.text)}
    came_up = (
        (cosines >= DEFAULT.settings.min_similarity).any()
        or (
            (few or len(query.subject) >= _LONG_QUESTION)
            and (cosines >= _ANSWERS).any()
            and names <= catalog.shelf("turns").postings(catalog.database, names).keys()
        )
        or relevant(query, scores, places[:_READ_CLOSELY], texts[:_READ_CLOSELY]).any()
    )
    return ((cosines >= _NEAR) | (totals >= _AS_GOOD * totals.max())) & came_up


def _bar(words: int) -> float:
    """The more text is searched, the better is the best match that chance alone brings."""
    return min(max(0.02 + 0.07 * math.log10(words + 1), 0.2), 0.5)


def _relevance(subject: list[Word], scores: Scores, texts: Sequence[str]) -> np.ndarray:
    """Half is the share of the subject's words that a text has, or has a synonym of; half is the cosine of the two."""
    held = np.array([[_holds(own, word) for word in subject] for own in map(index_terms, texts)], float)
    weights = np.array([_weight(word, scores.rarity[word]) for word in subject])
    # The vectors know English words. To them, any two numbers, or any two texts in another script, look alike.
    plain = np.array([bool(_PLAIN_WORD.fullmatch(word.text)) for word in subject])
    if 2 * plain.sum() >= len(subject):
        with suppress(OnrecordError):
            vectors = static.totals([word.text for word in subject])
            weights *= np.clip(np.linalg.norm(vectors, axis=1), *_TELLING)
            first = slice(_READ_CLOSELY)
            held[first] = np.maximum(held[first], _synonyms(static.unit(vectors), texts[first]) * plain)
            cosines = static.embed(texts) @ static.unit(vectors.sum(axis=0))
            return (held @ weights / weights.sum() + cosines.clip(0)) / 2
    return held @ weights / weights.sum()


def _holds(own: set[str], word: Word) -> float:
    return 1 if word.term in own else PARTS_WEIGHT * (bool(word.parts) and own.issuperset(word.parts))


def _weight(word: Word, rarity: float) -> float:
    return rarity if rarity < 1 else _UNKNOWN_PAIR if word.pair else _UNKNOWN


def _synonyms(subject: np.ndarray, texts: Sequence[str]) -> np.ndarray:
    """For each text and each word of the subject, from 0 to 1, how near the text's nearest word is."""
    numbers: dict[str, int] = {}
    own = [[numbers.setdefault(word, len(numbers)) for word in _PLAIN_WORD.findall(text)] for text in texts]
    cosines = np.einsum("ij,kj->ik", static.embed(list(numbers)), subject)
    nearest = np.array([cosines[rows].max(axis=0, initial=0) for rows in own])
    return ((nearest - _UNRELATED) / (_SYNONYM - _UNRELATED)).clip(0, 1)
