"""Fits the model's four stages. Each learns from what the stage before it says of chats that it has not seen."""

import warnings
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from corpus import SETTLED, Chat, Label, matches
from scipy.sparse import csr_matrix, hstack, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from onrecord.extractors.offline.chat import grouping, headings
from onrecord.extractors.offline.chat.dialogue import Sentence, chapters, sentences
from onrecord.extractors.offline.chat.features import Layout, lay_out, pair_features, sentence_features
from onrecord.extractors.offline.chat.model import (
    CONTEXT_WEIGHT,
    FIRST_HEADS,
    HEADS,
    Model,
    Network,
    Vocabulary,
    phrase_weight,
)
from onrecord.extractors.offline.chat.wording import context_phrases, own_phrases, tokens
from onrecord.models.embeddings.static import embed

FOLDS = 4
_TARGETS: dict[str, Callable[[Label], bool]] = {
    "settled": lambda label: label.kind in SETTLED,
    "lead": lambda label: label.kind in SETTLED,
    "open": lambda label: label.kind == "open_question",
    "undecided": lambda label: label.kind == "not_decided",
    "learning": lambda label: label.kind == "learning",
    "alone": lambda label: label.by == "assistant",
    "rule": lambda label: label.kind in ("requirement", "preference"),
}


@dataclass(frozen=True)
class Example:
    """A chapter of a chat, with the sentences that are evidence of each label."""

    chat: Chat
    chapter: Sequence[Sentence]
    layout: Layout
    items: Sequence[tuple[Label, list[int]]]

    @property
    def fold(self) -> int:
        return zlib.crc32(self.chat.conversation.id.encode()) % FOLDS

    @property
    def settled(self) -> list[tuple[Label, list[int]]]:
        return [item for item in self.items if item[0].kind in SETTLED]

    def targets(self) -> np.ndarray:
        truth = np.zeros((len(self.chapter), len(HEADS)), bool)
        for column, head in enumerate(HEADS):
            for label, rows in self.items:
                truth[rows[:1] if head == "lead" else rows, column] |= _TARGETS[head](label)
        return truth


def examples_of(chats: Iterable[Chat]) -> list[Example]:
    examples = []
    for chat in chats:
        for chapter in chapters(sentences(chat.conversation.turns)):
            items = [(label, rows) for label in chat.labels if (rows := _rows_of(label, chapter))]
            examples.append(Example(chat, chapter, lay_out(chapter, embed([s.text for s in chapter])), items))
    return examples


def fit(examples: Sequence[Example]) -> Model:
    vocabulary = _vocabulary(examples)
    linear, first = _first_stage(examples, vocabulary)

    rows = [grouping.shortlist(e.layout, scores) for e, scores in zip(examples, first, strict=True)]
    features = [sentence_features(e.layout, scores, r) for e, scores, r in zip(examples, first, rows, strict=True)]
    targets = [e.targets()[r] for e, r in zip(examples, rows, strict=True)]
    sentence, unseen = _stage(examples, features, targets, width=96, epochs=12, copies=4)
    chances = [
        grouping.second_scores(unseen[e.fold], e.layout, scores) for e, scores in zip(examples, first, strict=True)
    ]

    features, targets = zip(*(_pairs(e, c["settled"]) for e, c in zip(examples, chances, strict=True)), strict=True)
    pair, unseen = _stage(examples, features, targets, width=48, epochs=25, copies=2)

    groups = [list(grouping.group(unseen[e.fold], e.layout, c)) for e, c in zip(examples, chances, strict=True)]
    features = np.array([g.features for own in groups for g in own])
    right, by_user = np.array([v for e, own in zip(examples, groups, strict=True) for v in _judge(e, own)]).T
    known = by_user >= 0
    item = _side_by_side(_linear(features, right), _linear(features[known], by_user[known]))
    return Model(vocabulary, linear, _headings(examples, vocabulary), sentence, pair, item)


def _rows_of(label: Label, chapter: Sequence[Sentence]) -> list[int]:
    rows = (
        row
        for turn, start, end in label.evidence
        for row, s in enumerate(chapter)
        if s.turn == turn
        and min(end, s.passage.end) - max(start, s.passage.start) > 0.4 * min(end - start, len(s.passage.text))
    )
    return list(dict.fromkeys(rows))


def _vocabulary(examples: Sequence[Example]) -> Vocabulary:
    """Only what several teams say, so that the model learns how people decide and not what one project is about."""

    def shared(used: Iterable[set[str]], chats: int, teams: int) -> list[str]:
        counts, users = Counter[str](), defaultdict[str, set[str]](set)
        for example, own in zip(examples, used, strict=True):
            counts.update(own)
            users[example.chat.team] |= own
        return sorted(k for k, n in counts.items() if n >= chats and sum(k in own for own in users.values()) >= teams)

    def phrases_in(chapter: Sequence[Sentence]) -> set[str]:
        own = [tokens(sentence.text, words) for sentence in chapter]
        return set[str]().union(*map(own_phrases, chapter, own), *context_phrases(chapter, own, words))

    words = frozenset(shared(({word for s in e.chapter for word in tokens(s.text)} for e in examples), 8, 3))
    phrases = shared((phrases_in(e.chapter) for e in examples), 6, 2)
    return Vocabulary(words, {phrase: number for number, phrase in enumerate(phrases)})


def _first_stage(examples: Sequence[Example], vocabulary: Vocabulary) -> tuple[np.ndarray, list[dict[str, np.ndarray]]]:
    numbered = [row for example in examples for row in vocabulary.rows(example.chapter)]
    own, context = (sparse([row[side] for row in numbered], len(vocabulary.phrases)) for side in (0, 1))
    both = own + context * CONTEXT_WEIGHT
    truth = np.vstack([example.targets() for example in examples])
    folds = np.concatenate([[example.fold] * len(example.chapter) for example in examples])
    weights, unseen = [], np.zeros((len(truth), len(FIRST_HEADS)), np.float32)
    for column, head in enumerate(FIRST_HEADS):
        x, y = (own, truth[:, 0]) if head == "own" else (both, truth[:, column])
        learner = LogisticRegression(C=2, solver="liblinear", dual=True, tol=0.01, max_iter=500, random_state=0)
        for fold in range(FOLDS):
            unseen[folds == fold, column] = learner.fit(x[folds != fold], y[folds != fold]).decision_function(
                x[folds == fold]
            )
        learner.fit(x, y)
        weights.append(np.append(learner.coef_[0], learner.intercept_))
    parts = np.split(unseen, np.cumsum([len(example.chapter) for example in examples])[:-1])
    return np.array(weights, np.float32).T, [dict(zip(FIRST_HEADS, part.T, strict=True)) for part in parts]


def _headings(examples: Sequence[Example], vocabulary: Vocabulary) -> np.ndarray:
    weights = []
    for kind in headings.KINDS:
        graded = []
        for example in examples:
            grades = {(turn, start): grade for turn, start, _, grade in example.chat.headings.get(kind, ())}
            graded += [
                (s, grades[s.turn, s.passage.start]) for s in example.chapter if (s.turn, s.passage.start) in grades
            ]
        phrases, others = headings.describe(vocabulary, [sentence for sentence, _ in graded])
        x = hstack([sparse(phrases, len(vocabulary.phrases)), others], format="csr")
        # Each sentence counts twice, so that the middle grade is half a yes.
        y = [grade > bar for bar in (0, 1) for _, grade in graded]
        learner = LogisticRegression(C=3, solver="liblinear", random_state=0).fit(vstack([x, x]), y)
        weights.append(np.append(learner.coef_[0], learner.intercept_))
    return np.array(weights, np.float32).T


def sparse(rows: Sequence[list[int]], width: int) -> csr_matrix:
    lengths = [len(row) for row in rows]
    values = np.repeat([phrase_weight(length) for length in lengths], lengths)
    columns = np.fromiter((number for row in rows for number in row), np.int32)
    return csr_matrix((values, columns, np.cumsum([0, *lengths])), shape=(len(rows), width))


def _pairs(example: Example, chance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Learnt from sentences that are both evidence of something: the question is only whether of the same thing."""
    member = np.zeros((len(example.chapter), len(example.settled)), bool)
    for column, (_, rows) in enumerate(example.settled):
        member[rows, column] = True
    _, a, b = grouping.pairs(example.layout, chance)
    known = member[a].any(axis=1) & member[b].any(axis=1)
    a, b = a[known], b[known]
    return pair_features(example.layout, chance, a, b), (member[a] & member[b]).any(axis=1)


def _judge(example: Example, groups: Sequence[grouping.Group]) -> list[tuple[int, int]]:
    """For each group: whether it is the first to find a label, and whether the user settled that (-1: unknown)."""
    waiting = [label for label, _ in example.settled]
    verdicts = []
    for group in groups:
        quotes = [example.chapter[row].passage.text for row in group.members]
        found = next((label for label in waiting if matches(quotes, example.chat.quotes(label))), None)
        if found:
            waiting.remove(found)
        verdicts.append((1, int(found.by != "assistant")) if found else (0, -1))
    return verdicts


def _stage(
    examples: Sequence[Example], features: Sequence[np.ndarray], targets: Sequence[np.ndarray], **size: int
) -> tuple[Network, list[Network]]:
    """A network fitted to all examples, and for each fold a smaller one that has not seen it."""

    def without(fold: int, width: int, epochs: int, copies: int) -> Network:
        kept = [n for n, example in enumerate(examples) if example.fold != fold]
        x, y = np.vstack([features[n] for n in kept]), np.concatenate([targets[n] for n in kept])
        mean, spread = x.mean(axis=0), x.std(axis=0) + 1e-3
        layers = []
        for seed in range(copies if fold < 0 else copies // 2):
            learner = MLPClassifier((width,), alpha=0.02, max_iter=epochs, batch_size=256, random_state=seed)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # stopping early is the point
                learner.fit((x - mean) / spread, y)
            (hidden, output), (hidden_bias, output_bias) = learner.coefs_, learner.intercepts_
            layers.append((hidden / spread[:, None], hidden_bias - (mean / spread) @ hidden, output, output_bias))
        return Network(*(np.array(part, np.float32) for part in zip(*layers, strict=True)))

    return without(-1, **size), [without(fold, **size) for fold in range(FOLDS)]


def _linear(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Logistic regression's weights, then its bias."""
    mean, spread = x.mean(axis=0), x.std(axis=0) + 1e-3
    learner = LogisticRegression(C=0.3, max_iter=1000).fit((x - mean) / spread, y)
    weights = learner.coef_[0] / spread
    return np.append(weights, learner.intercept_[0] - mean @ weights)


def _side_by_side(*outputs: np.ndarray) -> Network:
    """Linear models in the form of a network: a unit for the positive part of each, and one for the negative."""
    linear, identity = np.array(outputs).T, np.eye(len(outputs))
    hidden = np.hstack([linear, -linear])
    parts = (hidden[:-1], hidden[-1], np.vstack([identity, -identity]), np.zeros(len(outputs)))
    return Network(*(part[None].astype(np.float32) for part in parts))
