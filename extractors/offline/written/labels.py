"""What the labels, headings and column names that people put on their notes mean."""

import re

from ....knowledge.records import Kind, Status
from . import cues, plain

_LABELS: dict[Kind, str] = {
    "decision": "decision, decided, decision made, choice, chosen, we decided",
    "requirement": "requirement, constraint, invariant, rule",
    "preference": "preference, convention",
    "open_question": "question, open question, unresolved, undecided, tbd",
    "promise": "todo, to do, follow-up, follow up, followup, next, next step, next steps, action item",
    "blocker": "blocker, blockers, blocked, blocked by, blocked on, waiting on, waiting for",
    "legacy_fact": "legacy, legacy system",
    "data_source": "data source",
    "learning": "learning, learned, learnt, lesson, lesson learned, gotcha, til, finding, pitfall, root cause",
    "outcome": "outcome, measured, benchmark",
}
KIND_OF_LABEL: dict[str, Kind] = {label: kind for kind, labels in _LABELS.items() for label in labels.split(", ")}
# Labels without which the rest of the line would not be a statement.
LEAD_OF_LABEL = {
    label: f"{label.capitalize()} " for label in ("blocked by", "blocked on", "waiting on", "waiting for", "we decided")
} | {"root cause": "Root cause: "}
REASON_LABELS = frozenset(
    {"why", "reason", "reasons", "rationale", "reasoning", "because", "motivation", "justification"}
)

_STATUS_WORDS: tuple[tuple[Status, re.Pattern[str]], ...] = (
    ("accepted", cues(r"part(?:ial)?ly (?:super[sc]eded|replaced)|super[sc]eded in part")),
    ("proposed", cues(r"not (?:yet )?(?:accepted|approved|decided|agreed)")),
    ("superseded", cues(r"super[sc]eded|deprecated|obsolete|replaced|retired|reversed|reverted|outdated")),
    ("rejected", cues(r"rejected|declined|withdrawn|abandoned|dropped|cancell?ed|won't (?:do|fix)")),
    ("accepted", cues(r"accepted|approved|adopted|decided|agreed|implemented|active|final|locked|confirmed|amended")),
    (
        "proposed",
        cues(r"proposed|proposal|pending|draft|(?:in|under) (?:review|discussion)|wip|tentative|deferred|on hold"),
    ),
    ("closed", cues(r"resolved|answered|closed|done|completed?|fixed|unblocked|shipped|delivered|settled")),
    ("open", cues(r"open|unresolved|undecided|tbd|todo|blocked|in progress|waiting")),
)
_NOTHING = re.compile(
    r"\W*(?:none|nothing|n/?a|tbd|tbc|todo|empty|no (?:\w+ ){0,2}(?:blockers?|questions?|decisions?|issues?))?"
    r"(?: (?:yet|so far|currently|right now|at (?:the moment|present|this time)|for now|known|recorded|today))*\W*$"
    r"|\W*(?:\{[^}]*\}|<[^>]*>|\[[a-zA-Z ,/|.']*\])\W*$|none\s*[.(—–,-]",
    re.IGNORECASE,
)


def status_in(text: str) -> Status | None:
    """The first status word decides, so `Accepted, replaces the rejected draft` is accepted."""
    found = [(match.start(), n) for n, (_, words) in enumerate(_STATUS_WORDS) if (match := words.search(text))]
    return _STATUS_WORDS[min(found)[1]][0] if found else None


def is_nothing(text: str) -> bool:
    """`None yet`, and the placeholders of a template."""
    return bool(_NOTHING.match(plain(text)))
