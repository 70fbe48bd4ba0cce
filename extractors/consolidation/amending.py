"""Applies the user's corrections: some to the mentions before the sweep, the rest to threads at their time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

from ...knowledge.conversation import Conversation
from ...knowledge.corrections import Correction, Target
from ...knowledge.records import STATUSES, Candidate, Citation, Kind, Purpose
from ...text.passages import Passage, split
from ..citing import cite
from .identity import Finder, Trace
from .ids import record_id
from .mentions import WAITING, Mention, family
from .sweep import Sweep
from .threads import Thread

REVIEW = "review"  # the `extractor` of a record that rests on a correction alone


@dataclass(frozen=True)
class Amendment:
    """A correction, and the ids of the mentions that it is about."""

    correction: Correction
    said: Mention  # its own turn
    ids: tuple[str, ...]
    other_ids: tuple[str, ...]


class Amendments:
    def __init__(
        self,
        project: str,
        mentions: Sequence[Mention],
        corrections: Sequence[Correction],
        conversations: Mapping[str, Conversation],
        same: Sequence[tuple[str, str]] = (),
    ) -> None:
        """`corrections` has those of other projects too, if they take a record away from this one.

        `same` has the ids that a model has ruled to be one record. Like those that the user merged, they need share
        no word.
        """
        same = [
            *same,
            *((c.record.id, c.other.id) for c in corrections if c.action == "merge" and c.record and c.other),
        ]
        self.conversations = conversations
        self._same = [*same, *((second, first) for first, second in same)]
        self._by_id = {mention.id: mention for mention in mentions}
        self._finder = Finder((m.id, _trace(m)) for m in mentions if corrections and not m.candidate.signal)
        self._found: dict[str, tuple[str, ...]] = {}
        self.due: list[Amendment] = []
        kept = {id for id, m in self._by_id.items() if m.conversation.project == project}
        for correction in corrections:
            conversation = conversations.get(correction.conversation_id)
            if conversation is None or conversation.project != project:
                if correction.record and correction.action in ("reassign", "reject"):
                    kept -= self._all_of(correction.record)
            elif correction.record and correction.action == "reject":
                kept -= self._all_of(correction.record)
            else:
                amendment = self._amendment(correction, conversation)
                kept |= {*amendment.ids, *amendment.other_ids}
                kept |= {amendment.said.id} if correction.action in ("add", "answer") else set()
                self.due.append(amendment)
        self.mentions = [mention for id, mention in self._by_id.items() if id in kept]

    @property
    def pinned(self) -> dict[str, str]:
        return {id: a.correction.at or "~" for a in self.due if a.correction.action == "restore" for id in a.ids}

    @property
    def apart(self) -> frozenset[frozenset[str]]:
        unlinked = [a for a in self.due if a.correction.action == "unlink"]
        return frozenset(frozenset(pair) for a in unlinked for pair in product(a.ids, a.other_ids))

    def _find(self, target: Target) -> tuple[str, ...]:
        """What was found for a record stays found, though a correction has since reworded it."""
        found = self._finder.find(Trace(target.kind, target.status, target.statement, target.anchors))
        found = self._with_twins(target, found)
        added = [id for id in [target.id] if id in self._by_id and self._by_id[id].candidate.extractor == REVIEW]
        self._found[target.id] = tuple(dict.fromkeys([*self._found.get(target.id, ()), *found, *added]))
        return self._found[target.id]

    def _all_of(self, target: Target) -> set[str]:
        """Adds its other wordings, such as its commit's. Another extractor may mean something else by the same id."""
        parts = (self._by_id[id] for id in target.parts or () if id in self._by_id)
        return {*self._find(target), *(part.id for part in parts if part.candidate.extractor == target.extractor)}

    def _with_twins(self, target: Target, found: Sequence[str]) -> list[str]:
        """Adds what was merged into the record, whose wording may be that of any one of them."""
        ids = list(found)
        seen = [*ids, *([target.id] if any(target.id == one for one, _ in self._same) else [])]
        for id in seen:  # which grows meanwhile
            twins = (other for pair in self._same if pair[0] == id for other in pair if other in self._by_id)
            for twin in map(self._by_id.__getitem__, twins):
                # A commit is quoted as carrying a record out, which makes it none of the record's anchors.
                places = (*target.anchors, *(_trace(twin).places if twin.from_commit else ()))
                new = [one for one in self._finder.find(_trace(twin)._replace(places=places)) if one not in ids]
                ids += new
                seen += new
        return ids

    def _amendment(self, correction: Correction, conversation: Conversation) -> Amendment:
        said = _said(correction, conversation)
        if correction.action in ("add", "answer"):
            self._by_id[said.id] = said
        ids, other_ids = (
            self._vouch(target, said) if target else () for target in (correction.record, correction.other)
        )
        return Amendment(correction, said, ids if correction.record else (said.id,), other_ids)

    def _vouch(self, target: Target, said: Mention) -> tuple[str, ...]:
        """The target's mentions, made sure; or a stand-in, if no extractor gives it any more."""
        if not self._find(target):
            stand_in = self._stand_in(target, said)
            self._by_id[stand_in.id] = stand_in
            self._found[target.id] = (stand_in.id,)
        ids = self._found[target.id]
        if not any(self._by_id[id].sure for id in ids):
            mention = self._by_id[ids[0]]
            self._by_id[ids[0]] = replace(mention, candidate=mention.candidate.model_copy(update={"confidence": 1.0}))
        return ids

    def _stand_in(self, target: Target, said: Mention) -> Mention:
        cited = [citation for place in target.anchors if (citation := self._cite(*place))]
        evidence = tuple(c for c in cited if c.conversation_id == cited[0].conversation_id) or said.own[:1]
        candidate = Candidate(
            kind=target.kind,
            status=target.status,
            by=target.by,
            statement=target.statement,
            extractor=REVIEW,
            confidence=1,
            evidence=evidence,
        )
        id = target.id if target.id not in self._by_id else record_id(target.kind, said.last.place, len(self._found))
        return Mention(id, candidate, self.conversations[evidence[0].conversation_id])

    def _cite(self, conversation_id: str, anchor: str, passage: int) -> Citation | None:
        conversation = self.conversations.get(conversation_id)
        for n, turn in enumerate(conversation.turns if conversation else ()):
            if conversation and turn.anchor == anchor:
                found = [p for p in split(turn.text) if p.index == passage and p.kind != "echo"]
                return cite(conversation, n, found[0]) if found else None
        return None


def _trace(mention: Mention) -> Trace:
    claim = mention.candidate
    return Trace(claim.kind, claim.status, claim.statement, tuple(citation.place for citation in mention.own))


def _said(correction: Correction, conversation: Conversation) -> Mention:
    """The correction's turn as a mention. It becomes a record for `add` and `answer`, and is only quoted otherwise."""
    text = conversation.turns[0].text
    why = correction.why if correction.why and text.endswith(f"\n\n{correction.why}") else None
    end = len(correction.text) if correction.text and text.startswith(correction.text) else len(text)
    evidence = [cite(conversation, 0, Passage(0, 0, end, "prose", text[:end], 0))]
    if why:
        evidence.append(cite(conversation, 0, Passage(1, len(text) - len(why), len(text), "prose", why, 1), "explains"))
    kind: Kind = correction.kind or "decision"
    statement = " ".join(text[:end].split())
    if correction.action == "answer" and correction.record:
        statement = f"{correction.record.statement} — {statement}"  # "B" or "eight years" says nothing alone
    candidate = Candidate(
        kind=kind,
        status=STATUSES[kind][0],
        by=correction.by or "user",
        statement=statement,
        rationale=why,
        extractor=REVIEW,
        confidence=1,
        evidence=tuple(evidence),
    )
    return Mention(record_id(kind, evidence[0].place), candidate, conversation)


def amend(sweep: Sweep, amendment: Amendment) -> None:
    others = _threads(sweep, amendment.other_ids)
    for thread in _threads(sweep, amendment.ids):
        _amend(sweep, amendment, thread, others[0] if others else None)


def _threads(sweep: Sweep, ids: Sequence[str]) -> list[Thread]:
    threads = [sweep.thread_of[id] for id in ids if id in sweep.thread_of]
    return [thread for thread in dict.fromkeys(threads) if thread.sure]


def _amend(sweep: Sweep, amendment: Amendment, thread: Thread, other: Thread | None) -> None:
    correction, said = amendment.correction, amendment.said
    target, action, waits = correction.record, correction.action, thread.kind in WAITING
    purpose: Purpose = "corrects"
    if action == "unlink" or correction.by:  # an agent's note confirms nothing
        return
    if target and action == "reassign":
        if target.status in ("closed", "superseded") and target.status in STATUSES[thread.kind]:
            thread.become(target.status, said.at)  # what ended it stays behind in the other project
        thread.quote(said, purpose)
        return
    if action == "drop":  # which says nothing of whether it is true
        thread.placement = "dropped"
        return
    if action == "merge":
        if other and correction.other:
            _merge(sweep, thread, other, correction.other.statement, said)
        return
    thread.reviewed = True
    if target and action == "pin":
        thread.statement, thread.placement = target.statement, "pinned"
    elif action == "explain":
        thread.rationale = said.candidate.statement
    elif target and action in ("accept", "restore"):
        thread.statement = target.statement  # the words that were confirmed, whatever a later extractor writes
        if action == "restore" or (thread.status == "proposed" and target.status != "rejected"):
            _restore(thread, said)
        thread.adopted = thread.adopted or (family(thread.kind) == "rule" and thread.status == "accepted")
    elif action == "reword":
        thread.statement = said.candidate.statement
    elif action in ("close", "answer") and waits:
        purpose = "closes"
        thread.become("closed", said.at)
        if answer := sweep.thread_of.get(said.id):
            answer.reviewed = True
            thread.links = [link for link in thread.links if link[0] != "settled_by"]
            thread.link("settled_by", answer)
    elif action == "veto" and thread.kind == "decision" and thread.status != "superseded":
        purpose = "rejects"
        thread.become("rejected", said.at)
    elif action in ("veto", "supersede") and "superseded" in STATUSES[thread.kind]:
        purpose = _give_way(thread, other, said)
    if action != "add":
        thread.aftermath = [c for c in thread.aftermath if c.place != said.last.place]
        thread.quote(said, purpose)


def _merge(sweep: Sweep, thread: Thread, kept: Thread, statement: str, said: Mention) -> None:
    """The kept record has the last word on the status, unless the other is what came after it."""
    if thread is not kept:
        later = thread in kept.line()
        if later and thread.status not in STATUSES[kept.kind]:
            return
        sweep.absorb(kept, thread, thread if later else kept)
    kept.statement, kept.reviewed = statement, True
    if all(citation.place != said.last.place for citation in kept.aftermath):
        kept.quote(said, "corrects")


def _restore(thread: Thread, said: Mention) -> None:
    thread.become(STATUSES[thread.kind][0], said.at)
    thread.successor = None
    thread.links = [link for link in thread.links if link[0] != "settled_by"]
    thread.aftermath = [c for c in thread.aftermath if c.purpose not in ("supersedes", "closes", "rejects")]


def _give_way(thread: Thread, other: Thread | None, said: Mention) -> Purpose:
    if other and other is not thread:
        if other.status == "proposed" or thread in other.line():
            _restore(other, said)
        other.reviewed = True
        other.adopted = other.adopted or (family(other.kind) == "rule" and other.current)
        other.quote(said, "corrects")
        if thread.status in ("proposed", "rejected"):
            thread.become("rejected", said.at)
            thread.link("settled_by", other)
            return "rejects"
        other.supersede(thread)
    thread.become("superseded", said.at)
    return "supersedes"
