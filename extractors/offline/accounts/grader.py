"""The trained model of what a line of an account says, in numpy alone. `training/fit_grader.py` makes its weights.

A linear stage reads each line by itself. A small network then weighs that against the line's place and neighbours.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ....models.embeddings.static import embed
from ....text.terms import chat_terms, share
from ..chat.features import sigmoid
from ..chat.model import Network, numbers_in, unpack, worded
from ..chat.wording import tokens, word_phrases
from .reading import Account, Line
from .worth import SIDE_FILE, cues_in

WEIGHTS = Path(__file__).with_name("weights.npz")

# A line's role. `choice`: it says what holds, and needs nothing around it; `part`: the same, but it needs its
# surroundings; `step`: a low-level edit; `problem`: how things were before; `goal`: it names the work and no choice.
ROLES = ("choice", "part", "step", "problem", "reason", "goal")
# From a text's own words. `states`: it states a choice worth keeping; `heads`: it is the best line for one; `why`: it
# is the best reason for one; `weight`: as a statement, a newcomer needs it.
OWN = ("states", "heads", "why", "weight", *ROLES)
PLACED = ("states", "heads", "why", *ROLES)  # from its place in the account too
_FORMS = ("commit", "plan", "exchange")
_TYPES = (("feat", "feature"), ("fix", "bugfix", "hotfix"), ("docs", "doc", "test", "tests", "style"), ("refactor",))


@dataclass(frozen=True)
class Grades:
    """Chances, for each line of an account."""

    own: dict[str, np.ndarray]
    placed: dict[str, np.ndarray]
    same: np.ndarray  # for each two lines, that they are about one choice


@dataclass(frozen=True)
class Grader:
    words: frozenset[str]
    phrases: dict[str, int]
    linear: np.ndarray  # phrases, then the other features, then the bias, by OWN
    place: Network
    pair: Network

    def odds(self, texts: Sequence[str], under: Sequence[str], meaning: np.ndarray) -> np.ndarray:
        numbered = [self.numbers(text, heading) for text, heading in zip(texts, under, strict=True)]
        shaped = shapes(texts, meaning) @ self.linear[len(self.phrases) : -1]
        return worded(self.linear, numbered) + shaped + self.linear[-1]

    def numbers(self, text: str, under: str) -> list[int]:
        return numbers_in(self.phrases, phrases_of(text, under, self.words))

    def statements(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        """Returns the chances of OWN for texts that stand by themselves."""
        odds = self.odds(texts, [""] * len(texts), embed(texts)) if texts else np.zeros((0, len(OWN)))
        return dict(zip(OWN, sigmoid(odds).T, strict=True))

    def grade(self, account: Account) -> Grades:
        texts = [line.text for line in account.lines]
        meaning = embed(texts)
        odds = self.odds(texts, [line.under for line in account.lines], meaning)
        placed = self.place(place_features(account, odds, meaning))
        same = self.pair(pair_features(account, odds, meaning))[:, 0].reshape(len(texts), len(texts))
        return Grades(dict(zip(OWN, sigmoid(odds).T, strict=True)), dict(zip(PLACED, placed.T, strict=True)), same)


def phrases_of(text: str, under: str, known: frozenset[str] | None) -> set[str]:
    return word_phrases(tokens(text, known)) | {f"h:{word}" for word in tokens(under, known)[:6]}


def shapes(texts: Sequence[str], meaning: np.ndarray) -> np.ndarray:
    rows = [(*cues_in(text), *(len(chat_terms(text)) > size for size in (2, 3, 5, 7, 10, 15, 22))) for text in texts]
    return np.column_stack([0.2 * np.array(rows, np.float32), 0.8 * meaning])


def place_features(account: Account, odds: np.ndarray, meaning: np.ndarray) -> np.ndarray:
    lines, count, odds = account.lines, len(account.lines), odds / 3
    alike = meaning @ meaning.T - np.eye(count)
    whole = (
        *(account.form == form for form in _FORMS), *(account.type in types for types in _TYPES), count == 1,
        np.log(count) / 2, np.log1p(len(account.paths)) / 2,
        np.mean([bool(SIDE_FILE.search(path)) for path in account.paths] or [0]),
        *odds.max(axis=0), *odds.mean(axis=0), *odds[0],
    )  # fmt: skip
    own = [
        (
            line.title, line.user, n == 1, np.log1p(n) / 2, n / count, line.sentence.kind == "heading",
            bool(line.sentence.marker), bool(line.under), line.text.endswith(":"), line.text.endswith("?"),
            share(chat_terms(lines[0].text), chat_terms(line.text)),
        )
        for n, line in enumerate(lines)
    ]  # fmt: skip
    edge, ranks = -np.ones((1, odds.shape[1])), np.log1p((odds[None] > odds[:, None]).sum(axis=1)) / 2
    around = (
        np.vstack([edge, odds[:-1]]),
        np.vstack([odds[1:], edge]),
        alike[0],
        alike.max(axis=1),
        alike.mean(axis=1),
    )
    return np.column_stack([odds, ranks, own, *around, np.tile(np.array(whole), (count, 1))]).astype(np.float32)


def pair_features(account: Account, odds: np.ndarray, meaning: np.ndarray) -> np.ndarray:
    """Returns a row for each line with each line."""
    lines, count = account.lines, len(account.lines)
    words = [chat_terms(line.text) for line in lines]
    shared = np.array([[share(a, b) for b in words] for a in words])
    at = np.arange(count)

    def marks(line: Line) -> tuple[bool, ...]:
        return line.title, line.user, bool(line.sentence.marker), line.sentence.kind == "heading"

    own = np.column_stack([[marks(line) for line in lines], odds / 3]).astype(np.float32)
    between = np.dstack([
        meaning @ meaning.T, np.maximum(shared, shared.T), np.minimum(shared, shared.T),
        np.log1p(abs(at - at[:, None])), [[a.under == b.under for b in lines] for a in lines],
        [[a.sentence.line == b.sentence.line and a.user == b.user for b in lines] for a in lines],
        np.maximum(own, own[:, None]), np.minimum(own, own[:, None]),
    ]).reshape(count * count, -1)  # fmt: skip
    whole = (*(account.form == form for form in _FORMS), np.log(count))
    return np.column_stack([between, np.tile(whole, (count * count, 1))]).astype(np.float32)


@cache
def load() -> Grader:
    with np.load(WEIGHTS) as arrays:
        networks = (Network(*(arrays[f"{n}.{part}"] for part in Network.__annotations__)) for n in ("place", "pair"))
        phrases = {phrase: number for number, phrase in enumerate(unpack(arrays["phrases"]))}
        return Grader(frozenset(unpack(arrays["words"])), phrases, arrays["linear"].astype(np.float32), *networks)
