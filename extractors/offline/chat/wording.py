"""The words of a sentence and of its surroundings, as the model's first stage reads them."""

import re
import zlib
from collections import Counter
from collections.abc import Container, Sequence
from itertools import chain, pairwise

import numpy as np

from ....text.terms import chat_terms
from .dialogue import Sentence

# The space and the lookahead only save time: most words are plain, and trying each shape of code on them is slow.
_TOKEN = re.compile(
    r" ?(?:(?![A-Za-z][a-z]*+[.,:]?(?: |\Z))"
    r"(`[^`]*`|\S*[/_@]\S*\w|\w+\.\w[\w.]*|--\w[\w-]*|[A-Za-z]*[a-z][A-Z]\w*)|(\d+)"
    r"|([^\W\d]+(?:'\w+)?|\*\*|[?:!,;(—→✅❌⚠|]))"
)
SPEAKERS = ("a:", "u:")  # how the phrases of the assistant and of the user are marked
_DIMENSIONS = 1024
_CONTEXT = 24


def tokens(text: str, known: Container[str] | None = None) -> list[str]:
    """Code, numbers and words outside `known` become placeholders, so that "use _code" is learnt, not one project."""
    words = ["_code" if code else "_num" if number else word.lower() for code, number, word in _TOKEN.findall(text)]
    return words if known is None else [word if word in known else "_word" for word in words]


def word_phrases(words: Sequence[str]) -> set[str]:
    """Each word, each two neighbours, and the opening."""
    return {*words, *map(" ".join, pairwise(["^", *words, "$"])), "^ " + " ".join(words[:2])}


def own_phrases(sentence: Sentence, words: Sequence[str]) -> set[str]:
    """Each counts once for anybody, and once for who said it."""
    phrases = word_phrases(words)
    return phrases | {SPEAKERS[sentence.user] + phrase for phrase in phrases}


def context_phrases(
    chapter: Sequence[Sentence], words: Sequence[Sequence[str]], known: Container[str]
) -> list[set[str]]:
    """The heading above a sentence, the prompt that it answers, the reply that it got, and how its turn began."""
    opening: dict[int, list[str]] = {}
    prompt: dict[int, list[str]] = {}
    answer: dict[int, list[str]] = {}
    for sentence, own in zip(chapter, words, strict=True):
        opening.setdefault(sentence.turn, list(own[:8]))
        start = (prompt if sentence.user else answer).setdefault(sentence.exchange, [])
        start += own[: _CONTEXT - len(start)]

    def marked(mark: str, some: Sequence[str]) -> set[str]:
        return {mark + phrase for phrase in (*some, *map(" ".join, pairwise(["^", *some[:6]])))}

    shared: dict[tuple[int, str], set[str]] = {}
    for s in chapter:
        if (s.turn, s.under) not in shared:
            found = marked("h:", tokens(s.under, known)[:10]) | marked("o:", opening[s.turn])
            if s.user:
                found |= marked("r:", answer.get(s.exchange, [])) | marked("t:", prompt[s.exchange])
            else:
                found |= marked("p:", prompt.get(s.exchange, []))
                found |= marked("n:", prompt.get(s.exchange + 1, [])) if s.last_word else set()
            shared[s.turn, s.under] = found
    return [shared[s.turn, s.under] for s in chapter]


def shared_subjects(texts: Sequence[str]) -> np.ndarray:
    """For each two sentences, how much of their rarer terms they share: the product of their hashed term vectors."""
    own = [chat_terms(text) for text in texts]
    counts = Counter(chain.from_iterable(own))
    codes = np.array([zlib.crc32(term.encode()) for term in counts], np.int64)
    weights = np.log((len(texts) + 50) / np.array(list(counts.values()))) * np.where(codes >> 31, 1, -1)
    numbers = {term: number for number, term in enumerate(counts)}
    terms = np.array([numbers[term] for found in own for term in sorted(found)], np.intp)
    owners = np.repeat(np.arange(len(texts)), list(map(len, own)))
    # A vector is nearly all zeros, so only its other entries are worked with.
    entries, entry_of = np.unique(owners * _DIMENSIONS + codes[terms] % _DIMENSIONS, return_inverse=True)
    (rows, dimensions), values = np.divmod(entries, _DIMENSIONS), np.bincount(entry_of, weights[terms])
    # The constant keeps a sentence of one or two terms from matching others fully.
    values = (values / np.sqrt(np.bincount(rows, values**2) + 12)[rows]).astype(np.float32)
    vectors = np.zeros((_DIMENSIONS, len(texts)), np.float32)
    vectors[dimensions, rows] = values
    products = np.zeros((len(texts), len(texts)), np.float32)
    for row, (start, end) in enumerate(pairwise(np.searchsorted(rows, np.arange(len(texts) + 1)).tolist())):
        np.dot(values[start:end], vectors.take(dimensions[start:end], axis=0), out=products[row])
    return products
