"""Finds the mentions that tell of one decision in the course of one piece of work: its chat, plan, commit and merge.

Likeness alone would join a rule with its reversal. So two mentions must also be tied by what happened: they come from
the same plan or exchange, the commit took in that chat's edits, or two commits changed the same files within days.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import combinations, product
from math import log

from ...knowledge.records import SURE, WEAK
from ...models.embeddings.static import embed
from ...text.terms import LIGHT, chat_terms, numbers
from .mentions import Mention
from .pairs import Relation, pair_key
from .work import Work

# The likeness that two mentions need, by their tie.
_ONE_PASSAGE, _LANDED, _ONE_EXCHANGE, _NEARBY = 0.5, 0.45, 0.55, 0.66
_NEARLY_SURE = 0.4
_DAYS = timedelta(days=3)
_MOST_NEARBY = 40


def corroborate(mentions: Sequence[Mention], work: Work) -> None:
    """Settles doubtful offline readings by the commits.

    What was read both in a chat and in the commit of its edits is a record. Where there are commits to ask, a weak
    reading of a chat that none bears out waits for review, unless it is the best account of some edits.
    """
    own = [m for m in mentions if m.family == "rule" and m.candidate.status == "accepted" and not m.candidate.signal]
    own = [m for m in own if m.candidate.confidence >= _NEARLY_SURE and m.candidate.extractor == "offline"]
    landed = [(a, b) for a, b, needed in _ties(own, work) if needed == _LANDED]
    likeness = _Likeness([mention.candidate.statement for mention in own] if landed else [])
    agreed = {n for a, b in landed if likeness(a, b) >= _LANDED and _compatible(own[a], own[b]) for n in (a, b)}
    best: dict[tuple[str, int], Mention] = {}
    spoken = {m: (m.conversation.id, work.exchange(m.conversation.id, m.last.turn)) for m in own if m.from_dialogue}
    for mention in sorted(spoken, key=lambda mention: mention.candidate.confidence):
        best[spoken[mention]] = mention
    for n, mention in enumerate(own):
        confidence = mention.candidate.confidence
        if n in agreed:
            confidence = max(confidence, SURE)
        elif work.has_commits and mention in spoken and SURE <= confidence < WEAK:
            done = work.at(mention.conversation.id, mention.last.turn).paths
            confidence = confidence if done and confidence > SURE and best[spoken[mention]] is mention else _NEARLY_SURE
        mention.candidate = mention.candidate.model_copy(update={"confidence": confidence})


def twins(mentions: Sequence[Mention], work: Work) -> dict[str, Relation]:
    """Returns `same` verdicts, at most one for each later mention. `mentions` are in the order of their saying."""
    own = [m for m in mentions if m.sure and m.family == "rule" and m.candidate.status in ("accepted", "proposed")]
    ties: dict[tuple[int, int], float] = {}
    for a, b, needed in _ties(own, work):
        pair = min(a, b), max(a, b)
        ties[pair] = min(needed, ties.get(pair, 1))
    if not ties:
        return {}
    likeness = _Likeness([mention.candidate.statement for mention in own])
    fits = [(likeness(a, b) - needed, a, b) for (a, b), needed in ties.items() if _compatible(own[a], own[b])]
    verdicts: dict[str, Relation] = {}
    joined, taken = set[int](), set[tuple[int, str, int]]()
    for margin, a, b in sorted(fits, reverse=True):
        # What one message lists as two choices stays two, unless each is plainly the earlier one.
        place = (a, own[b].conversation.id, own[b].last.turn)
        if margin >= 0 and b not in joined and (place not in taken or likeness(a, b) >= _NEARBY):
            joined.add(b)
            taken.add(place)
            verdicts[pair_key(own[a].id, own[b].id)] = "same"
    return verdicts


def _ties(mentions: Sequence[Mention], work: Work) -> Iterator[tuple[int, int, float]]:
    groups: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for n, mention in enumerate(mentions):
        chat, turn = mention.conversation, mention.last.turn
        if mention.from_commit:
            groups["commit", chat.id].append(n)
        elif mention.from_dialogue:
            groups["exchange", chat.id, work.exchange(chat.id, turn)].append(n)
            for commit in work.at(chat.id, turn).commits:
                groups["landed", commit].append(n)
            # Approving a plan may start a new log, which opens with the plan.
            if chat.turns[(lead := mention.own[0]).turn].act.endswith("plan"):
                groups["passage", chat.turns[lead.turn].text, lead.passage].append(n)
    for (tie, *key), members in groups.items():
        if tie == "landed":
            yield from ((a, b, _LANDED) for a, b in product(members, groups.get(("commit", *key), ())))
        elif tie != "commit":
            pairs = combinations(members[:_MOST_NEARBY], 2)
            needed = _ONE_PASSAGE if tie == "passage" else _ONE_EXCHANGE
            yield from (
                (a, b, needed) for a, b in pairs if mentions[a].own[0].place[:2] != mentions[b].own[0].place[:2]
            )
    files = [_files(mention, work) for mention in mentions]
    for b, later in enumerate(mentions):
        for a in range(max(0, b - _MOST_NEARBY), b):
            earlier = mentions[a]
            # Within one chat, a second word on the same thing is as likely to change it.
            if not earlier.same_chat(later) and files[a] & files[b] and _close_in_time(earlier, later):
                yield a, b, _NEARBY


def _files(mention: Mention, work: Work) -> set[str]:
    if mention.from_commit:
        return {file.target for file in mention.conversation.activities}
    return set(work.at(mention.conversation.id, mention.last.turn).paths)


def _close_in_time(earlier: Mention, later: Mention) -> bool:
    return bool(
        earlier.at and later.at and datetime.fromisoformat(later.at) - datetime.fromisoformat(earlier.at) <= _DAYS
    )


def _compatible(earlier: Mention, later: Mention) -> bool:
    """Says that neither turns the other round, nor gives another value."""
    a, b = earlier.gist, later.gist
    values = numbers(a.held), numbers(b.held)
    if all(values) and values[0].isdisjoint(values[1]):
        return False
    # A later word that names what it gives up may be giving up the earlier one, unless it only commits that.
    commits_it = later.from_commit and not earlier.from_commit
    if b.against & (a.value - b.value) and (b.against & a.value if commits_it else b.against) - a.against:
        return False
    return a.negative == b.negative


class _Likeness:
    """The mean of two cosines: of the statements' meanings, and of their words, with rare ones counting most."""

    def __init__(self, statements: Sequence[str]) -> None:
        self.meaning = embed(statements)
        self.words = [chat_terms(statement) - LIGHT for statement in statements]
        counts = Counter(word for own in self.words for word in own)
        self.weights = {word: log((len(statements) + 20) / count) for word, count in counts.items()}
        self.sizes = [sum(sorted(map(self.weights.__getitem__, own))) for own in self.words]

    def __call__(self, a: int, b: int) -> float:
        shared = sum(sorted(map(self.weights.__getitem__, self.words[a] & self.words[b])))
        return round(
            (shared / ((self.sizes[a] * self.sizes[b]) ** 0.5 or 1) + float(self.meaning[a] @ self.meaning[b])) / 2, 3
        )
