"""What extraction yields: candidates from one conversation, and the records that they are consolidated into."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from .conversation import COMMIT, CORRECTION, DOCUMENT, HOST, Role

Kind = Literal[
    "decision",
    "requirement",
    "preference",
    "open_question",
    "promise",
    "blocker",
    "legacy_fact",
    "data_source",
    "learning",
    "outcome",
    "script",
]
Status = Literal["accepted", "proposed", "rejected", "superseded", "open", "closed"]
Purpose = Literal[
    "states", "proposes", "accepts", "rejects", "explains", "restates", "supersedes", "closes", "implements",
    "corrects", "amended",
]  # fmt: skip
LinkType = Literal["supersedes", "refines", "conflicts_with", "implemented_by", "revives", "settled_by"]
Placement = Literal["pinned", "dropped"]
InCode = Literal["present", "gone", "unknown"]
EntityType = Literal[
    "file", "function", "class", "error", "technology", "package", "command", "url", "variable", "host", "concept"
]

_HOLDS: tuple[Status, ...] = ("accepted", "superseded")
_WAITS: tuple[Status, ...] = ("open", "closed")
# The statuses that each kind can have; the first is the one of a record that is current.
STATUSES: dict[Kind, tuple[Status, ...]] = {
    "decision": ("accepted", "proposed", "rejected", "superseded"),
    "requirement": _HOLDS,
    "preference": _HOLDS,
    "open_question": _WAITS,
    "promise": _WAITS,
    "blocker": _WAITS,
    "legacy_fact": _HOLDS,
    "data_source": _HOLDS,
    "learning": _HOLDS,
    "outcome": _HOLDS,
    "script": ("accepted",),
}

# Quotes of these purposes tell what became of a record later, so their speakers did not state it.
AFTERMATH: tuple[Purpose, ...] = ("supersedes", "closes", "implements", "corrects", "amended")
_WRITTEN = (COMMIT, DOCUMENT, CORRECTION)

OTHER = "Other"  # the topic of the records that fit none

# Extractors scale their confidence to this bar. A candidate below it is no record: it waits for review.
SURE = 0.5
WEAK = 0.55  # below it, an offline reading of an agent's log gives way to a better account of the same work


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Citation(Value):
    """A slice of a stored turn: `turn.text[start:end] == quote`. Build one with `extractors.citing.cite`."""

    conversation_id: str
    turn: int  # a position for display; identity rests on `place`
    role: Role
    quote: str
    anchor: str
    passage: int
    start: int
    end: int
    purpose: Purpose = "states"
    at: str | None = None
    title: str = ""
    source: str = ""
    author: str | None = None
    abandoned: bool = False

    @property
    def place(self) -> tuple[str, str, int]:
        return self.conversation_id, self.anchor, self.passage


class Link(Value):
    type: LinkType
    target: str  # a record id; for `implemented_by`, a commit hash


class Entity(Value):
    type: EntityType
    name: str


class Change(Value):
    """A record took this status at this time."""

    at: str | None
    status: Status


class CodeSpan(Value):
    """Lines of a file at HEAD, counted from 1, both ends included."""

    path: str
    start: int
    end: int


class Claim(Value):
    """What candidates and records have in common."""

    kind: Kind
    status: Status
    by: Role
    statement: str
    rationale: str | None = None  # a slice of a cited turn, or a model's wording that the gate has checked
    extractor: str
    model: str | None = None  # the one that worded it
    confidence: float = Field(ge=0, le=1)
    evidence: tuple[Citation, ...]  # most telling first
    options: tuple[str, ...] = ()  # of an open question
    recommendation: str | None = None
    scope: Literal["project", "global"] = "project"


class Candidate(Claim):
    """What an extractor found in one conversation. Its first citation is the anchor of the record's id."""

    # What its own words say that it replaces: a reverted commit's hash, a decision record's number, an option's name.
    replaces: tuple[str, ...] = ()
    # Never a record nor worth a review: only a remark that may close a question, a promise or a blocker.
    signal: bool = False


class Record(Claim):
    id: str
    project: str
    as_of: str | None = None  # when it was last stated or changed
    superseded_by: str | None = None
    reviewed: bool = False
    seen_in: int = 1  # the number of conversations that state it
    history: tuple[Change, ...] = ()  # oldest first
    links: tuple[Link, ...] = ()
    entities: tuple[Entity, ...] = ()
    sha: str | None = None
    paths: tuple[str, ...] = ()  # that its commit changed, or else that its exchange edited
    ref_url: str | None = None
    landed_in: tuple[str, ...] = ()  # commits that took in the edits of its exchange, which may be about more than it
    in_code: InCode = "unknown"
    code: tuple[CodeSpan, ...] = ()
    removed_in: str | None = None  # the commit that took its code out; None for one that is gone: it never landed
    topic: str | None = None
    importance: float = 0  # from 0 to 1: how much a newcomer needs it
    placement: Placement | None = None  # a person's word on whether CURRENT.md shows it

    @property
    def current(self) -> bool:
        return self.status == STATUSES[self.kind][0]

    @property
    def holds(self) -> bool:
        return self.status == "accepted" and self.in_code != "gone"

    @property
    def live(self) -> bool:
        """It holds, or is still open."""
        return self.current and self.in_code != "gone"

    @property
    def collected(self) -> bool:
        """A host printed it. Only that host or a person can end it, and no extractor or judge reads it."""
        return any(first.source == HOST for first in self.evidence[:1])

    @property
    def approved(self) -> bool:
        """It is put down to the user, but the assistant worded it: the user is taken to have agreed."""
        own = (c for c in self.evidence if c.purpose in ("states", "proposes", "restates") and c.source not in _WRITTEN)
        return self.by == "user" and {citation.role for citation in own} == {"assistant"}

    @property
    def undoing(self) -> Citation | None:
        """The words of the commit that undid it, if it was not merely taken out of the code."""
        ending = (c for c in self.evidence if c.purpose == "supersedes" and c.conversation_id == self.removed_in)
        return next(ending, None) if self.status == "accepted" else None

    def status_on(self, at: str) -> Status | None:
        """The status that held at a time, or None if the record did not exist yet."""
        past = [change for change in self.history if (change.at or "") <= at]
        return past[-1].status if past else None

    def linked(self, type: LinkType) -> list[str]:
        return [link.target for link in self.links if link.type == type]
