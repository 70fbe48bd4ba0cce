"""A record in the making: the mentions that state it, and what has happened to it since."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...knowledge.conversation import COMMIT, CORRECTION, DOCUMENT, Conversation, Role
from ...knowledge.records import (
    AFTERMATH,
    STATUSES,
    Change,
    Citation,
    Kind,
    Link,
    LinkType,
    Placement,
    Purpose,
    Record,
    Status,
)
from ...text.terms import chat_terms
from ..entities import entities_of
from ..offline.accounts.grader import load
from .mentions import Mention
from .work import Work

_MOST_PATHS = 50
_FULL = 12  # terms, past which a statement says no more by being longer
_QUOTES_READ = 3  # for entities


@dataclass(eq=False)
class Thread:
    mentions: list[Mention]  # oldest first
    history: list[Change] = field(default_factory=list)
    aftermath: list[Citation] = field(default_factory=list)
    links: list[tuple[LinkType, "Thread"]] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)
    successor: "Thread | None" = None
    # What the user's review made of it.
    statement: str | None = None
    rationale: str | None = None
    placement: Placement | None = None
    adopted: bool = False
    reviewed: bool = False

    @classmethod
    def opened_by(cls, mention: Mention) -> "Thread":
        thread = cls([mention])
        thread._follow(mention)
        return thread

    def join(self, mention: Mention) -> None:
        stood = self.sure
        self.mentions.append(mention)
        if mention.sure and not stood:
            self.history.clear()
        if mention.sure and (mention.candidate.status != "proposed" or not stood):
            self._follow(mention)

    def _follow(self, mention: Mention) -> None:
        candidate = mention.candidate
        if candidate.status in ("superseded", "closed"):
            if not self.history:
                self.become(STATUSES[candidate.kind][0], mention.at)
            ended = [citation.at for citation in candidate.evidence if citation.purpose in AFTERMATH]
            self.become(candidate.status, max(filter(None, ended), default=mention.at))
        else:
            self.become(candidate.status, mention.at)

    def become(self, status: Status, at: str | None) -> None:
        if not self.history or self.status != status:
            before = self.history[-1].at if self.history else None
            self.history.append(Change(at=max(filter(None, (at, before)), default=None), status=status))

    def end(self, status: Status, by: Mention, purpose: Purpose) -> None:
        """Takes a status on the word of a later mention, and quotes it."""
        self.become(status, by.at)
        self.quote(by, purpose)

    def quote(self, mention: Mention, purpose: Purpose) -> None:
        """A bare "yes" shows nothing without the offer that it answers, so both are quoted."""
        shown = dict.fromkeys([mention.own[0], mention.last, *(c for c in mention.own[:2] if c.purpose == "proposes")])
        self.aftermath += [citation.model_copy(update={"purpose": purpose}) for citation in shown]

    def link(self, type: LinkType, other: "Thread") -> None:
        if other is not self and (type, other) not in self.links:
            self.links.append((type, other))

    def linked(self, type: LinkType) -> list["Thread"]:
        return [other for kind, other in self.links if kind == type]

    def supersede(self, old: "Thread") -> bool:
        """Becomes its successor, unless that would close a circle."""
        if any(thread is old for thread in self.line()):
            return False
        old.successor = self
        return True

    def line(self) -> list["Thread"]:
        """Itself and its successors."""
        line: list[Thread] = [self]
        while successor := line[-1].successor:
            line.append(successor)
        return line

    @property
    def status(self) -> Status:
        return self.history[-1].status

    @property
    def sure(self) -> bool:
        return any(mention.sure for mention in self.mentions)

    @property
    def founder(self) -> Mention:
        return next((mention for mention in self.mentions if mention.sure), self.mentions[0])

    @property
    def kind(self) -> Kind:
        return self.founder.candidate.kind

    @property
    def current(self) -> bool:
        return self.status == STATUSES[self.kind][0]

    @property
    def by_user(self) -> bool:
        return self.adopted or any(mention.by_user and mention.sure for mention in self.mentions)

    def ranked(self) -> list[Mention]:
        """Most telling first: what gave it its status, in the user's words, with a reason, at the earliest."""
        turned_down = self.status == "rejected"

        def rank(mention: Mention) -> tuple[bool, ...]:
            status, source = mention.candidate.status, mention.conversation.source
            return (
                not mention.sure,
                status == "proposed" or (status == "rejected") != turned_down,
                mention.last.abandoned,
                not mention.by_user,
                source == COMMIT,
                mention.candidate.rationale is None,
            )

        return sorted(self.mentions, key=rank)

    def record(self, project: str, conversations: Mapping[str, Conversation], work: Work) -> Record:
        ranked = self.ranked()
        lead, claims = ranked[0], [mention.candidate for mention in ranked]
        by: Role = "user" if self.adopted else lead.candidate.by
        stated = [mention for mention in ranked if mention.sure and mention.candidate.status != "proposed"] or ranked
        if lead.by_user:  # an agent's note lends no words, reason or date to what the user said
            stated = [mention for mention in stated if not mention.is_note] or stated
        worded = _clearest([m for m in stated if m.candidate.status == lead.candidate.status] or [lead])
        commits = [m.conversation.id for m in ranked if m.from_commit]
        written = next((m.conversation for m in ranked if m.conversation.source in (COMMIT, DOCUMENT)), None)
        sha = next(iter([*commits, *self.commits]), None)
        origin = written or (conversations[sha] if sha else lead.conversation)
        done = [work.at(mention.conversation.id, mention.last.turn) for mention in stated]
        edited = [path for one in done for path in one.paths]
        paths = [file.target for file in origin.activities] if written or sha else edited
        reasons = (self.rationale, *(mention.candidate.rationale for mention in (worded, *stated)))
        # A host that prints the same again adds no turn.
        again = [m.conversation.updated_at for m in stated if m.from_host and self.current]
        record = Record(
            id=self.founder.id,
            project=project,
            kind=self.kind,
            status=self.status,
            by=by,
            statement=self.statement or worded.candidate.statement,
            rationale=next(filter(None, reasons), None),
            extractor=worded.candidate.extractor,
            model=worded.candidate.model,
            confidence=max(claim.confidence for claim in claims),
            evidence=self._evidence(list(dict.fromkeys([lead, worded, *ranked]))),
            options=next((claim.options for claim in claims if claim.options), ()),
            recommendation=next((claim.recommendation for claim in claims if claim.recommendation), None),
            scope="global" if any(m.candidate.scope == "global" for m in stated) else "project",
            as_of=max(filter(None, [self.history[-1].at, *again, *(mention.at for mention in stated)]), default=None),
            superseded_by=self.successor.founder.id if self.successor else None,
            reviewed=self.reviewed,
            placement=self.placement,
            seen_in=len({m.conversation.id for m in ranked if m.conversation.source != CORRECTION}) or 1,
            history=tuple(self.history),
            links=(
                *(Link(type=type, target=other.founder.id) for type, other in self.links),
                *(Link(type="implemented_by", target=commit) for commit in self.commits),
            ),
            sha=sha,
            paths=tuple(dict.fromkeys(paths))[:_MOST_PATHS],
            landed_in=tuple(dict.fromkeys(commit for one in done for commit in one.commits)),
            ref_url=lead.conversation.url or origin.url,
        )
        # Not from the aftermath: a successor's quote names what the record is not about.
        stating = record.model_copy(update={"evidence": lead.own[:_QUOTES_READ]})
        return record.model_copy(update={"entities": entities_of(stating)})

    def _evidence(self, ranked: list[Mention]) -> tuple[Citation, ...]:
        citations = list(ranked[0].own)
        for mention in ranked[1:]:
            purpose = "proposes" if mention.candidate.status == "proposed" else "restates"
            purpose = "implements" if mention.conversation.id in self.commits else purpose
            citations += [
                c.model_copy(update={"purpose": purpose}) if c.purpose == "states" else c for c in mention.own
            ]
        ended = self.status in ("superseded", "closed")
        citations += [c for m in ranked for c in m.candidate.evidence if c not in m.own and ended]
        unique: dict[tuple[object, ...], Citation] = {}
        for citation in [*citations, *self.aftermath]:
            turning = citation.purpose in ("supersedes", "closes")
            unique.setdefault((citation.place, citation.start, turning), citation)
        return tuple(sorted(unique.values(), key=lambda citation: citation.purpose in AFTERMATH))


def _clearest(mentions: Sequence[Mention]) -> Mention:
    """Returns the one whose statement best stands alone and says most, unless a correction or a document leads."""
    if mentions[0].conversation.source in (CORRECTION, DOCUMENT) or len({m.candidate.statement for m in mentions}) == 1:
        return mentions[0]
    # The assistant's "I" would head a choice of the user's with the wrong speaker.
    mentions = [m for m in mentions if m.by_user == mentions[0].by_user or not m.candidate.statement.startswith("I ")]
    statements = [mention.candidate.statement for mention in mentions]
    grades = load().statements(statements)
    fullness = [min(len(chat_terms(statement)), _FULL) for statement in statements]
    return mentions[int((grades["choice"] * grades["weight"] ** 0.5 * fullness).round(2).argmax())]
