"""Fits the model of what one sentence does, to `sentences.tsv` and to real prompts that no label cites."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from corpus import Chat
from fit import sparse
from scipy.sparse import hstack
from sklearn.linear_model import LogisticRegression

from onrecord.extractors.offline.chat.dialogue import sentences
from onrecord.extractors.offline.chat.intents import KINDS, IntentModel, dense_features, phrases_of

LABELS = (*KINDS, "none")
_REAL_PROMPTS = 1200


def invented() -> list[tuple[str, str]]:
    lines = Path(__file__).with_name("sentences.tsv").read_text(encoding="utf-8").splitlines()
    return [(label, text) for label, text in (line.split("\t") for line in lines)]


def everyday(chats: Sequence[Chat]) -> list[tuple[str, str]]:
    """Sentences of short prompts in which nothing was labelled."""
    found = set()
    for chat in chats:
        cited = {turn for label in chat.labels for turn, _, _ in label.evidence}
        found |= {
            s.text for s in sentences(chat.conversation.turns) if s.user and s.siblings <= 5 and s.turn not in cited
        }
    return [("none", text) for text in random.Random(0).sample(sorted(found), _REAL_PROMPTS)]


def fit(examples: Sequence[tuple[str, str]]) -> IntentModel:
    texts = [text for _, text in examples]
    own = [phrases_of(text) for text in texts]
    counts = Counter(phrase for phrases in own for phrase in phrases)
    numbers = {phrase: n for n, phrase in enumerate(sorted(phrase for phrase in counts if counts[phrase] >= 2))}
    rows = [sorted(numbers[phrase] for phrase in phrases if phrase in numbers) for phrases in own]
    x = hstack([sparse(rows, len(numbers)), dense_features(texts)], format="csr")
    learner = LogisticRegression(C=40, max_iter=500).fit(x, [LABELS.index(label) for label, _ in examples])
    return IntentModel(numbers, np.vstack([learner.coef_.T, learner.intercept_]).astype(np.float32))
