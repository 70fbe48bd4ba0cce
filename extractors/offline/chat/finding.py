"""What the rules and the model both yield, before it becomes a candidate."""

from dataclasses import dataclass

from ....knowledge.conversation import Conversation, Role
from ....knowledge.records import STATUSES, Candidate, Kind, Purpose, Status
from ...citing import cite
from ..written import as_statement, given_up
from .dialogue import Sentence, phrase

# How far the wording alone can be trusted.
EXPLICIT = 0.85  # "we decided", "open question"
LIKELY = 0.65  # "use X", or "yes" to an offer: among the many instructions of an agent log, the model must agree
DOUBTFUL = 0.4

_EVERYWHERE = phrase(
    r"(?:all|every|any|each|across) (?:of )?(?:my |our |the )?(?:other |future )?(?:projects?|repos?|repositor\w+"
    r"|codebases?)"
)

Quote = tuple[Sentence, Purpose]


@dataclass(frozen=True, slots=True)
class Finding:
    kind: Kind
    statement: str
    quotes: tuple[Quote, ...]  # most telling first
    confidence: float
    by: Role = "user"
    status: Status | None = None  # by default, the one that is current for its kind
    rationale: str | None = None
    options: tuple[str, ...] = ()
    recommendation: str | None = None
    replaces: tuple[str, ...] = ()
    signal: bool = False

    @property
    def keys(self) -> set[tuple[int, int]]:
        return {sentence.key for sentence, _ in self.quotes}

    @property
    def settles(self) -> bool:
        return self.kind in ("decision", "requirement", "preference") and self.status in (None, "accepted")


def quoting(purpose: Purpose, *sentences: Sentence | None) -> tuple[Quote, ...]:
    return tuple((sentence, purpose) for sentence in sentences if sentence)


def as_candidate(conversation: Conversation, finding: Finding) -> Candidate:
    quotes: dict[tuple[int, int], Quote] = {}
    for quote in finding.quotes:
        quotes.setdefault(quote[0].key, quote)
    statement = as_statement(finding.statement)
    return Candidate(
        kind=finding.kind,
        status=finding.status or STATUSES[finding.kind][0],
        by=finding.by,
        statement=statement,
        rationale=finding.rationale,
        extractor="offline",
        confidence=round(finding.confidence, 2),
        evidence=tuple(cite(conversation, s.turn, s.passage, purpose) for s, purpose in quotes.values()),
        options=tuple(map(as_statement, finding.options)),
        recommendation=finding.recommendation and as_statement(finding.recommendation),
        scope="global" if finding.settles and finding.by == "user" and _EVERYWHERE.search(statement) else "project",
        replaces=tuple(dict.fromkeys((*finding.replaces, *given_up(statement)))) if finding.settles else (),
        signal=finding.signal,
    )
