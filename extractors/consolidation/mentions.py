"""A candidate in its place: its id, its time, who stands behind it, and the words around it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ...knowledge.conversation import COMMIT, CORRECTION, DOCUMENT, HOST, Conversation
from ...knowledge.records import AFTERMATH, STATUSES, SURE, Candidate, Citation, Kind
from ...text.terms import NOTHING, Terms, plain, terms
from ..offline.chat.acts import replying
from ..offline.chat.classifier import CLAUSE_END
from .ids import record_id
from .judges.rules.gist import Gist, gist_of
from .judges.rules.rivals import asked_for, families

# How many turns before a cited one are read for what it answers.
LOOK_BACK = 2

# In `Candidate.replaces`, a decision record's number or a commit's hash, and no option's name.
REFERENCE = re.compile(r"adr:(?P<adr>\d{1,9})|(?P<commit>[0-9a-f]{7,64})")

_NEARBY = 240
_SURE_ACT = 0.6
_FAMILIES: dict[Kind, str] = {
    "decision": "rule",
    "requirement": "rule",
    "preference": "rule",
    "legacy_fact": "fact",
    "data_source": "fact",
}
WAITING: tuple[Kind, ...] = ("open_question", "promise", "blocker")


def family(kind: Kind) -> str:
    """Kinds that extractors mix up, and so may restate or replace one another."""
    return _FAMILIES.get(kind, kind)


@dataclass(eq=False)
class Mention:
    id: str  # the id of the record, if this is its earliest mention
    candidate: Candidate
    conversation: Conversation

    @cached_property
    def gist(self) -> Gist:
        gist = gist_of(self.candidate.statement)
        named = [reference for reference in self.candidate.replaces if not REFERENCE.fullmatch(reference)]
        replaced = terms(plain(" ".join(named))) - gist.subject - (NOTHING if gist.negative else gist.held)
        return replace(gist, dropped=gist.dropped | replaced, changes=True) if replaced else gist

    @cached_property
    def family(self) -> str:
        return family(self.candidate.kind)

    @cached_property
    def own(self) -> tuple[Citation, ...]:
        evidence = self.candidate.evidence
        return tuple(citation for citation in evidence if citation.purpose not in AFTERMATH) or evidence[:1]

    @cached_property
    def last(self) -> Citation:
        """Its most telling citation in its latest turn: the reply that settled it, if it took one."""
        return max(self.own, key=lambda citation: citation.turn)

    @property
    def at(self) -> str | None:
        return self.last.at

    @cached_property
    def order(self) -> tuple[bool, str, str, int, int, bool, str]:
        """Undated mentions come last. What a passage turns down comes before what it takes."""
        last, taken = self.last, self.candidate.status == "accepted"
        return self.at is None, self.at or "", last.conversation_id, last.turn, last.start, taken, self.id

    @property
    def sure(self) -> bool:
        return self.candidate.confidence >= SURE and not self.candidate.signal

    @property
    def by_user(self) -> bool:
        """Whether its status is the user's word."""
        if self.candidate.status == "rejected":
            return self.candidate.by == "user" or self.last.role == "user"
        return self.candidate.by == "user" and self.candidate.status != "proposed"

    @property
    def from_commit(self) -> bool:
        return self.conversation.source == COMMIT

    @property
    def from_host(self) -> bool:
        return self.conversation.source == HOST

    @property
    def is_note(self) -> bool:
        """Whether an agent put it on record itself."""
        return self.conversation.source == CORRECTION and self.last.role == "assistant"

    @property
    def from_dialogue(self) -> bool:
        return self.conversation.source not in (COMMIT, DOCUMENT)

    @cached_property
    def nearby(self) -> str:
        """The last quote with its neighbours in the paragraph. In a list or a document, neighbours are unrelated."""
        last = self.last
        if not self.from_dialogue or last.role != "user":
            return last.quote
        text = self.conversation.turns[last.turn].text
        before = text[max(0, last.start - _NEARBY) : last.start].rpartition("\n")[2]
        return before + last.quote + text[last.end : last.end + _NEARBY].partition("\n")[0]

    @cached_property
    def takes_back(self) -> bool:
        """Whether the words around it withdraw something."""
        return any(replying(clause, "undoes") > _SURE_ACT for clause in self._clauses)

    @cached_property
    def turns_back(self) -> bool:
        """Whether they withdraw or change something."""
        return any(replying(text, "undoes", "amends") > _SURE_ACT for text in (self.last.quote, *self._clauses))

    @property
    def _clauses(self) -> list[str]:
        spoken = self.from_dialogue and self.last.role == "user"
        return [clause for clause in CLAUSE_END.split(self.nearby) if clause] if spoken else []

    @cached_property
    def setting(self) -> Terms:
        """What the talk was about: the title, the quotes, and what the user said just before."""
        turn = self.last.turn
        before = self.conversation.turns[max(0, turn - LOOK_BACK) : turn] if self.from_dialogue else ()
        texts = [self.conversation.title, self.nearby, *(citation.quote for citation in self.own)]
        return terms(plain(" ".join([*texts, *(t.text[-2 * _NEARBY :] for t in before if t.role == "user")])))

    @cached_property
    def keys(self) -> Terms:
        """What it is found by in an index."""
        gist, candidate = self.gist, self.candidate
        said = gist.words if candidate.kind in (*WAITING, "outcome") else gist.held | gist.against
        if candidate.kind == "open_question":
            said |= terms(plain(" ".join([*candidate.options, *(citation.quote for citation in self.own[:3])])))
            said |= asked_for(said)
        elif gist.changes or self.from_dialogue:
            said |= families(gist.value)
        # Whole sets as keys find an old mention even when each of its terms is common.
        return said | {f"={' '.join(sorted(part))}" for part in (gist.held, gist.subject) if part}

    def same_chat(self, other: "Mention") -> bool:
        return self.conversation.id == other.conversation.id

    def same_turn(self, other: "Mention") -> bool:
        return self.last.place[:2] == other.last.place[:2]

    def surely_after(self, other: "Mention") -> bool:
        if self.same_chat(other) and self.from_dialogue:
            return (self.last.turn, self.last.start) > (other.last.turn, other.last.start)
        return bool(self.at and other.at and self.at > other.at)


def mentions_of(candidates: Iterable[Candidate], conversations: Mapping[str, Conversation]) -> list[Mention]:
    """Numbers the candidates that share a passage by what holds first, and never by their wording."""

    def rank(candidate: Candidate) -> tuple[object, ...]:
        status = STATUSES[candidate.kind].index(candidate.status)
        spans = [(citation.anchor, citation.start, citation.end) for citation in candidate.evidence]
        return candidate.signal, candidate.status == "proposed", candidate.status == "rejected", spans, status

    taken: Counter[tuple[object, ...]] = Counter()
    mentions = []
    for candidate in sorted(candidates, key=rank):
        kind, place = candidate.kind, candidate.evidence[0].place
        mentions.append(Mention(record_id(kind, place, taken[kind, place]), candidate, conversations[place[0]]))
        taken[kind, place] += 1
    return mentions
