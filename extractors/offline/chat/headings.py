"""How well a sentence would do as the heading of an entry, with nothing around it.

Finding where something was settled is one thing, and finding the sentence that says so is another: most evidence is a
"yes", a remark or a detail. A linear model, trained on graded sentences, tells them apart.
"""

from collections.abc import Sequence

import numpy as np

from ....knowledge.records import Kind
from ....models.embeddings.static import embed
from ....text.terms import chat_terms
from .dialogue import Sentence
from .features import sigmoid
from .model import Model, Vocabulary, phrase_weight
from .phrasing import bare, faults, unframed
from .wording import own_phrases, tokens

KINDS: tuple[Kind, ...] = ("decision", "open_question", "learning")


def describe(vocabulary: Vocabulary, some: Sequence[Sentence]) -> tuple[list[list[int]], np.ndarray]:
    """Each sentence's numbered phrases, and its other features."""
    texts = [bare(sentence.text) for sentence in some]
    phrases = [
        vocabulary.numbers(own_phrases(sentence, tokens(text, vocabulary.words)))
        for sentence, text in zip(some, texts, strict=True)
    ]
    shapes = [
        (
            *(present for present, _ in faults(s)), s.user, s.last_word, s.listed, s.opens_line, unframed(text) != text,
            *(len(chat_terms(text)) > size for size in (2, 3, 5, 7, 10, 15, 22)),
        )
        for s, text in zip(some, texts, strict=True)
    ]  # fmt: skip
    return phrases, np.column_stack([0.3 * np.array(shapes, np.float32), 0.7 * embed(texts)])


def clarity(model: Model, kind: Kind, some: Sequence[Sentence]) -> list[float]:
    """The expected grade of each, from 0 (useless) to 1 (clear alone)."""
    if not some:
        return []
    weights, count = model.headings[:, KINDS.index(kind)], len(model.vocabulary.phrases)
    phrases, others = describe(model.vocabulary, some)
    worded = np.array([weights[numbers].sum() * phrase_weight(len(numbers)) for numbers in phrases])
    return sigmoid(worded + others @ weights[count:-1] + weights[-1]).tolist()
