"""Picks the pairs that are worth a model's judgement."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .mentions import WAITING, Mention
from .pairs import Pair, ids_in, pair_key
from .sweep import Sweep, can_close

Embed = Callable[[Sequence[str]], np.ndarray]

_FLOOR, _PER_RECORD, _CEILING = 30, 0.3, 600
_NEIGHBOURS = 3
_PER_MENTION = 6  # so that one vague question cannot use up the bound
_ALIKE = 0.5
_FEW = 12  # among so few mentions every pair is asked about, since a reversal may share no word with what it reverses
_BLOCK = 512


def nominate(sweep: Sweep, project: str, embed: Embed) -> list[Pair]:
    """Best first. Pairs already judged count against the bound, so that reruns do not work down an endless list."""
    scores: dict[tuple[Mention, Mention], float] = {}
    for earlier, later, judgement in sweep.doubts:
        if earlier.sure and (later.sure or later.candidate.signal):
            scores[earlier, later] = judgement.score + (judgement.relation not in ("unrelated", "refines"))
    for earlier, later, cosine in _alike(sweep, embed):
        scores[earlier, later] = max(scores.get((earlier, later), 0), cosine)
    judged = [ids_in(key) for key in sweep.verdicts]
    judged = [ids for ids in judged if all(id in sweep.mentions for id in ids)]
    asked = {_between(sweep, *ids) for ids in judged}
    room = min(_CEILING, _FLOOR + int(_PER_RECORD * len(sweep.threads))) - len(judged)
    times = Counter(earlier for earlier, _ in judged)
    pairs: list[Pair] = []

    def worth(pair: tuple[Mention, Mention]) -> tuple[float, str, str]:
        return (
            pair[0].from_commit + pair[1].from_commit / 2 - pair[0].by_user / 4 - scores[pair],
            pair[0].id,
            pair[1].id,
        )

    for earlier, later in sorted(scores, key=worth):
        between = _between(sweep, earlier.id, later.id)
        if len(pairs) < room and between not in asked and times[earlier.id] < _PER_MENTION:
            asked.add(between)
            times[earlier.id] += 1
            key = pair_key(earlier.id, later.id)
            pairs.append(Pair(key=key, project=project, earlier=earlier.candidate, later=later.candidate))
    return pairs


def _between(sweep: Sweep, *ids: str) -> frozenset[str]:
    """Two threads are asked about once, whichever of their mentions came up."""
    threads = frozenset(sweep.thread_of[id].founder.id if id in sweep.thread_of else id for id in ids)
    return threads if len(threads) > 1 else frozenset(ids)


def _alike(sweep: Sweep, embed: Embed) -> Iterator[tuple[Mention, Mention, float]]:
    """Pairs that are close in meaning, which shared terms alone would miss."""
    mentions = [m for m in sweep.mentions.values() if (m.sure or m.candidate.signal) and m.candidate.kind != "script"]
    mentions = [mention for mention in mentions if not mention.from_host]
    if len(mentions) < 2:
        return
    few = len(mentions) <= _FEW
    vectors = embed([mention.candidate.statement for mention in mentions])
    for start in range(0, len(mentions), _BLOCK):
        cosines = vectors[start : start + _BLOCK] @ vectors[: start + _BLOCK].T
        for n, row in enumerate(cosines, start):
            close = np.flatnonzero(row[:n] >= (-1 if few else _ALIKE))
            ranked = (int(i) for i in close[np.argsort(-row[close], kind="stable")][: 10 * _NEIGHBOURS])
            bearing = [i for i in ranked if _may_bear(sweep, mentions[i], mentions[n])]
            for i in bearing if few else bearing[:_NEIGHBOURS]:
                yield mentions[i], mentions[n], round(float(row[i]), 3)


def _may_bear(sweep: Sweep, earlier: Mention, later: Mention) -> bool:
    if earlier.candidate.signal or earlier.same_turn(later) or (earlier.from_commit and later.from_commit):
        return False
    old, new = sweep.thread_of[earlier.id], sweep.thread_of.get(later.id)
    if new and (
        old is new
        or old.successor is new
        or any(b is other for a, b in [(old, new), (new, old)] for _, other in a.links)
    ):
        return False
    if earlier.family == later.family:
        return new is not None
    return earlier.candidate.kind in WAITING and old.status == "open" and can_close(later)
