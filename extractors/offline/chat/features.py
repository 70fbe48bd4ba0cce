"""What the model's later stages read: where a sentence stands in the dialogue, and what else speaks of its subject.

A decision leaves a pattern: an offer, a reply, and a report that it was carried out, all on one subject. So each
sentence is described by the first stage's scores of the sentences before and after it that share its terms.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ....text.terms import chat_terms
from .dialogue import Sentence
from .wording import shared_subjects

_ASSENT = re.compile(
    r"\W*(?:y[eua]+[spah]+|ok(?:ay)?|sure|go\b|do\b|agree|sounds|proceed|let'?s|option|#?\d|[a-d]\b)", re.I
)
_DISSENT = re.compile(r"\W*(?:no+\b|nah|nope|don'?t|wait|stop|but\b|hm+|actually)", re.I)
_MARKS = [
    re.compile(pattern) for pattern in (r"\?\W*$", r":\W*$", r"`", r"\*\*", r"\.\w{1,4}\b(?::\d+)?", r"\d", r"^[a-z]")
]
_BLOCK = 64  # sentences that are compared with all the others at a time, so that the work stays in the CPU's cache


@dataclass(frozen=True)
class Layout:
    """A chapter as arrays, one row a sentence."""

    user: np.ndarray
    turn: np.ndarray
    line: np.ndarray
    exchange: np.ndarray
    last_word: np.ndarray
    group: np.ndarray  # sentences under one heading share it
    listed: np.ndarray
    words: np.ndarray
    reply: np.ndarray  # of the next prompt: 1 if it opens with assent, -1 with dissent
    alike: np.ndarray  # sentence by sentence: shared terms
    close: np.ndarray  # sentence by sentence: closeness in meaning
    shape: np.ndarray  # all that can be said of a sentence without scores


def lay_out(chapter: Sequence[Sentence], meanings: np.ndarray) -> Layout:
    def column(values: object, kind: type = np.int32) -> np.ndarray:
        return np.array(values, kind)

    user, turn = column([s.user for s in chapter], bool), column([s.turn for s in chapter])
    exchange = column([s.exchange for s in chapter])
    exchange -= exchange[0]
    words = column([s.text.count(" ") + 1 for s in chapter])
    prompts = {int(exchange[n]): chapter[n].text for n in reversed(np.flatnonzero(user))}
    stance = column(
        [bool(_ASSENT.match(text := prompts.get(n, ""))) - bool(_DISSENT.match(text)) for n in range(exchange[-1] + 2)]
    )
    prompt_words = np.bincount(exchange, words * user, len(stance))
    answer_turns = np.bincount(exchange, ~user & column([s.position == 0 for s in chapter], bool), len(stance))
    asks = np.bincount(exchange, user & column(["?" in s.text for s in chapter], bool), len(stance)) > 0
    position, siblings = column([s.position for s in chapter]), column([s.siblings for s in chapter])
    texts = [s.text for s in chapter]
    flags = [
        (
            s.user, s.last_word, s.opens_line, s.listed, s.beside_code, bool(s.under), s.position == 0,
            s.passage.kind == "heading", s.passage.kind == "table", s.passage.marker not in ("", "-"),
        )
        for s in chapter
    ]  # fmt: skip
    own = [
        column(flags, bool), position / siblings, np.log1p(position), np.log1p(siblings - position),
        np.log1p([len(chat_terms(text)) for text in texts]),
        *(column(list(map(bool, map(mark.search, texts))), bool) for mark in _MARKS),
    ]  # fmt: skip
    sizes = [
        words,
        prompt_words[exchange],
        prompt_words[exchange + 1],
        answer_turns[exchange],
        answer_turns[exchange + 1],
    ]
    around = [
        stance[exchange],
        stance[exchange + 1],
        asks[exchange],
        asks[exchange + 1],
        exchange == 0,
        exchange == exchange[-1],
    ]
    alike, close = shared_subjects(texts), meanings @ meanings.T
    np.fill_diagonal(alike, 0)
    np.fill_diagonal(close, 0)
    return Layout(
        user=user,
        turn=turn,
        line=_runs([(s.turn, s.passage.line) for s in chapter]),
        exchange=exchange,
        last_word=column([s.last_word for s in chapter], bool),
        group=_runs([(s.turn, s.under) for s in chapter]),
        listed=column([s.listed for s in chapter], bool),
        words=words,
        reply=stance[exchange + 1],
        alike=alike,
        close=close,
        shape=np.column_stack([*own, *map(np.log1p, sizes), *around]).astype(np.float32),
    )


def sentence_features(layout: Layout, scores: Mapping[str, np.ndarray], rows: np.ndarray) -> np.ndarray:
    """`scores` are the first stage's log odds."""
    chance = sigmoid(scores["settled"])
    columns = [score[rows] for score in scores.values()]
    for head in ("settled", "open"):
        p = sigmoid(scores[head])
        padded = np.pad(p, 1)
        columns += [np.sqrt(padded[rows]), np.sqrt(padded[rows + 2])]
        for groups in (layout.line, layout.group, layout.turn):
            best, mean = _best_and_mean(p, groups)
            columns += [np.sqrt(best[groups[rows]]), np.sqrt(mean[groups[rows]]), p[rows] / best[groups[rows]]]
    for said_by in (layout.user, ~layout.user):
        best, _ = _best_and_mean(chance * said_by, layout.exchange + 1)
        columns += [np.sqrt(np.pad(best, (0, 1))[layout.exchange[rows] + shift]) for shift in (0, 1, 2)]
    roots = [np.sqrt(sigmoid(scores[head])) for head in ("open", "undecided", "learning")]
    blocks = (rows[first : first + _BLOCK] for first in range(0, len(rows) or 1, _BLOCK))
    echoes = np.vstack([_echoes(layout, chance, roots, block) for block in blocks])
    return np.column_stack([layout.shape[rows], *columns, echoes]).astype(np.float32)


def _echoes(layout: Layout, chance: np.ndarray, roots: Sequence[np.ndarray], rows: np.ndarray) -> np.ndarray:
    """For each of `rows`, how much each region of the dialogue speaks of its subject."""
    alike, root = layout.alike[rows], np.sqrt(chance)
    # A region is made of whole turns, so only the best of each turn counts.
    firsts = np.flatnonzero(np.diff(layout.turn, prepend=-1))
    matrices = (alike, alike * root, np.clip(layout.close[rows] - 0.3, 0, 1) * root)
    best = np.stack([np.maximum.reduceat(matrix, firsts, axis=1) for matrix in matrices])
    ahead = layout.exchange[firsts] - layout.exchange[rows, None]
    later = layout.turn[firsts] - layout.turn[rows, None]
    user, assistant = layout.user[firsts], ~layout.user[firsts]
    columns: list[np.ndarray] = []
    for region in (
        later == 0,
        user & (ahead == 0) & (later != 0),
        user & (ahead == 1),
        user & (ahead > 1),
        assistant & (ahead == -1),
        assistant & (ahead == 0) & (later < 0),
        assistant & (ahead == 0) & (later > 0),
        assistant & (ahead == 1),
        assistant & (ahead > 1),
        ahead < -1,
    ):
        columns.extend((best * region).max(axis=2))
    elsewhere = np.clip(alike - 0.15, 0, 1)
    elsewhere *= layout.turn != layout.turn[rows, None]
    columns += [np.log1p(elsewhere.sum(axis=1)), np.log1p(elsewhere @ chance * 5)]
    return np.column_stack([*columns, *((alike * other).max(axis=1) for other in roots)])


def pair_features(layout: Layout, chance: np.ndarray, seeds: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For telling whether each of `others` is evidence for the same item as the seed beside it."""
    a, b = seeds, others
    ahead, later = layout.exchange[b] - layout.exchange[a], layout.turn[b] - layout.turn[a]
    reply = layout.last_word[a] & layout.user[b] & (ahead == 1)
    offer = layout.user[a] & layout.last_word[b] & (ahead == -1)
    rows, places = np.unique([a, b], return_inverse=True)
    own_a, own_b = places.reshape(2, -1)
    # Two sentences with no term in common may both be like a third.
    shared = np.clip(layout.alike[rows], 0, 1)
    second_hand = ((shared**2 * chance) @ shared.T)[own_a, own_b]
    per_exchange = np.bincount(layout.exchange, chance)
    alike, best = layout.alike[a, b], layout.alike[rows].max(axis=1) + 0.05
    each = (layout.user, layout.last_word, layout.listed, np.log(layout.words))
    columns = [
        alike, layout.close[a, b], np.sqrt(second_hand), np.sqrt(chance[a]), np.sqrt(chance[b]),
        alike / best[own_a], alike / best[own_b],
        later == 0, later > 0, ahead == 0, ahead == 1, ahead == -1, np.log1p(abs(ahead)), np.log1p(abs(later)),
        np.log1p(abs(b - a)), b - a == 1, a - b == 1,
        layout.line[a] == layout.line[b], layout.group[a] == layout.group[b],
        reply, offer, reply * layout.reply[a], offer * layout.reply[b], np.log1p(per_exchange[layout.exchange[a]]),
        *(values[side] for side in (a, b) for values in each),
    ]  # fmt: skip
    return np.column_stack(columns).astype(np.float32)


def sigmoid(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.minimum(np.maximum(odds, -30), 30)))


def _runs(keys: Sequence[object]) -> np.ndarray:
    return np.cumsum([n > 0 and key != keys[n - 1] for n, key in enumerate(keys)])


def _best_and_mean(values: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    best = np.full(groups.max() + 1, 1e-9, np.float32)
    np.maximum.at(best, groups, values)
    return best, np.bincount(groups, values) / np.maximum(np.bincount(groups), 1)
