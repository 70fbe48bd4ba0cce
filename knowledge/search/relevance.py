"""Whether a text is about a query's subject at all. A ranking always has a first place, even when nothing fits.

It always judges with the built-in vectors, so that its bar means the same whichever model does the ranking.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from .catalog import Catalog
from .documents import Corpus
from .ranking import Query, Scores
from .terms import Word, terms

BAR = 0.5


def relevance(query: Query, rarity: Mapping[Word, float], texts: Sequence[str]) -> np.ndarray:
    subject = query.subject or query.words
    weights = np.array([rarity[word] for word in subject])
    held = np.array([[_holds(own, word) for word in subject] for own in map(terms, texts)]).reshape(-1, len(subject))
    return held @ weights / weights.sum()


def _holds(own: set[str], word: Word) -> float:
    return float(word.term in own or (bool(word.parts) and own.issuperset(word.parts)))


def relevant(
    catalog: Catalog, corpus: Corpus, query: Query, scores: Scores, places: np.ndarray, texts: Sequence[str]
) -> np.ndarray:
    return relevance(query, scores.rarity, texts) >= BAR
