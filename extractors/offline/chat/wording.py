"""The words of a sentence and of its surroundings, as the model's first stage reads them."""

import re
import zlib
from collections import Counter
from collections.abc import Container, Sequence
from itertools import pairwise

import numpy as np

from ....text.terms import chat_terms
from .dialogue import Sentence

_TOKEN = re.compile(
    r"(`[^`]*`|\S*[/_@]\S*\w|\w+\.\w[\w.]*|--\w[\w-]*|[A-Za-z]*[a-z][A-Z]\w*)|(\d+)"
    r"|([^\W\d]+(?:'\w+)?|\*\*|[?:!,;(—→✅❌⚠|])"
)
_DIMENSIONS = 1024
_CONTEXT = 24


def tokens(text: str, known: Container[str] | None = None) -> list[str]:
    """Code, numbers and words outside `known` become placeholders, so that "use _code" is learnt, not one project."""
    words = ["_code" if code else "_num" if number else word.lower() for code, number, word in _TOKEN.findall(text)]
    return words if known is None else [word if word in known else "_word" for word in words]


def own_phrases(sentence: Sentence, words: Sequence[str]) -> set[str]:
    """Each counts once for anybody, and once for who said it."""
    phrases = {*words, *map(" ".join, pairwise(["^", *words, "$"])), "^ " + " ".join(words[:2])}
    speaker = "u:" if sentence.user else "a:"
    return phrases | {speaker + phrase for phrase in phrases}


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


def subjects(texts: Sequence[str]) -> np.ndarray:
    """Unit rows whose products say how much of their rarer terms two sentences share."""
    vectors = np.zeros((len(texts), _DIMENSIONS), np.float32)
    own = [chat_terms(text) for text in texts]
    counts = Counter(term for found in own for term in found)
    weights = {term: np.log((len(texts) + 50) / count) for term, count in counts.items()}
    for row, found in enumerate(own):
        for term in sorted(found):
            code = zlib.crc32(term.encode())
            vectors[row, code % _DIMENSIONS] += weights[term] if code >> 31 else -weights[term]
    # The constant keeps a sentence of one or two terms from matching others fully.
    return vectors / np.sqrt((vectors**2).sum(axis=1, keepdims=True) + 12)
