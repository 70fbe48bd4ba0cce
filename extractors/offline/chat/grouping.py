"""From scored sentences to items: each a few sentences that are evidence of one thing, and no thing twice."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....models.embeddings.static import embed
from .dialogue import Sentence
from .features import Layout, lay_out, pair_features, sentence_features, sigmoid
from .model import HEADS, Model

_WORTH_A_SECOND_LOOK = 0.012
_WORTH_PAIRING = 0.07
_MOST_PAIRED = 500
_SAME_ITEM = 0.2
_COMPANIONS = 3

Predict = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Group:
    members: tuple[int, ...]  # sentences, the surest first
    belonging: Mapping[int, float]  # the members and further sentences, each with the chance that it belongs
    voice: int | None  # the user's sentence that most likely belongs to it, whether or not it is a member
    features: np.ndarray


@dataclass(frozen=True)
class Reading:
    """What the model makes of a chapter."""

    layout: Layout
    chances: Mapping[str, np.ndarray]  # by head, for each sentence
    groups: Sequence[Group]
    settled: Sequence[float]  # for each group
    by_user: Sequence[float]


def read(model: Model, chapter: Sequence[Sentence]) -> Reading:
    layout = lay_out(chapter, embed([sentence.text for sentence in chapter]))
    chances = second_scores(model.sentence, layout, model.first_scores(chapter))
    groups = list(group(model.pair, layout, chances))
    verdicts = model.item(np.array([g.features for g in groups])) if groups else np.zeros((0, 2))
    return Reading(layout, chances, groups, verdicts[:, 0].tolist(), verdicts[:, 1].tolist())


def shortlist(layout: Layout, first: Mapping[str, np.ndarray]) -> np.ndarray:
    best = sigmoid(np.max([first[head] for head in ("settled", "open", "learning")], axis=0))
    return np.flatnonzero((best > _WORTH_A_SECOND_LOOK) | layout.user)


def second_scores(predict: Predict, layout: Layout, first: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    chances = np.zeros((len(layout.user), len(HEADS)), np.float32)
    if len(rows := shortlist(layout, first)):
        chances[rows] = predict(sentence_features(layout, first, rows))
    return dict(zip(HEADS, chances.T, strict=True))


def pairs(layout: Layout, chance: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sentences worth grouping, and the two sides of each pair of them that is near in place or in subject."""
    best = np.sort(np.argsort(-chance, kind="stable")[:_MOST_PAIRED])
    likely = best[chance[best] > _WORTH_PAIRING]
    a, b = np.repeat(likely, len(likely)), np.tile(likely, len(likely))
    near = (a != b) & ((abs(layout.exchange[a] - layout.exchange[b]) <= 2) | (layout.alike[a, b] > 0.15))
    return likely, a[near], b[near]


def group(predict: Predict, layout: Layout, chances: Mapping[str, np.ndarray]) -> Iterator[Group]:
    """Takes the likeliest sentence with its companions, discounts all that speak of the same, and goes on."""
    likely, a, b = pairs(layout, chances["settled"])
    same = np.zeros((len(likely), len(likely)), np.float32)
    if len(a):
        verdicts = predict(pair_features(layout, chances["settled"], a, b))[:, 0]
        same[np.searchsorted(likely, a), np.searchsorted(likely, b)] = verdicts
    same = (same + same.T) / 2
    kin = same * (same > _SAME_ITEM)
    chance, user, exchange = chances["settled"][likely], layout.user[likely], layout.exchange[likely]
    unclaimed = np.ones(len(likely), np.float32)
    seeds: list[int] = []
    while len(likely):
        left = chance * unclaimed
        support = left + kin @ left
        seed = int(np.argmax(left * np.sqrt(support)))
        if left[seed] < 0.08:
            return
        pull = kin[seed] * left
        companions = [int(n) for n in np.argsort(-pull, kind="stable")[:_COMPANIONS] if pull[n] > 0.04]
        members = [seed, *companions]
        belonging = np.average(same[members], axis=0, weights=left[members])
        belonging[members] = np.maximum(same[seed, members], np.equal(members, seed))
        voices = belonging * np.sqrt(chance) * user
        features = [
            left[seed], chance[seed], unclaimed[seed], np.log1p(support[seed]),
            *np.pad(pull[companions], (0, _COMPANIONS - len(companions))),
            user[seed], user[members].any(), voices.max(), len(set(layout.turn[likely[members]])),
            layout.reply[likely[members]].max(), np.log1p(np.sum(exchange[seeds] == exchange[seed])),
            *(np.sqrt(chances[head][likely[members]].mean()) for head in HEADS),
        ]  # fmt: skip
        voice = int(likely[np.argmax(voices)]) if voices.max() > 0.08 else None
        further = [
            n for n in np.argsort(-pull, kind="stable")[: 3 * _COMPANIONS] if same[seed, n] > 0.5 and left[n] > 0.1
        ]
        chances_of_belonging = {int(likely[n]): float(belonging[n]) for n in (*members, *further)}
        yield Group(tuple(likely[members].tolist()), chances_of_belonging, voice, np.array(features, np.float32))
        seeds.append(seed)
        unclaimed *= (1 - np.maximum(same[seed], belonging)) ** 1.5
        unclaimed[members] = 0
