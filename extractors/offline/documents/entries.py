"""One entry of a hand-kept list, with its fields and its marks, as a candidate."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ....knowledge.conversation import Conversation
from ....knowledge.records import STATUSES, Candidate, Kind, Status
from ..written import (
    ACTION,
    BULLET,
    Sentence,
    as_statement,
    candidate,
    cues,
    given_up,
    labelled,
    plain,
    reason_strength,
    split_reason,
    unmarked,
)
from ..written.labels import KIND_OF_LABEL, LEAD_OF_LABEL, REASON_LABELS, is_nothing, status_in
from ..written.reasons import best_reason, weight_as_reason
from .groups import Group
from .outline import Node
from .wording import COMMITS, SETTLES, deciding_sentence, title_of, worded_decision

Role = Literal[
    "decision", "question", "reason", "status", "options", "advice", "answer", "overtaken", "replaces", "by", "other"
]

_ROLES: dict[Role, str] = {
    "decision": "decision, decided, choice, chosen, chosen option, decision made, what",
    "question": "question",
    "reason": ", ".join(REASON_LABELS),
    "status": "status, state",
    "options": "options, choices, alternatives, options considered, alternatives considered, candidates",
    "advice": "recommendation, recommended, recommend, leaning, lean, suggestion, suggested, proposal, default",
    "answer": "answer, a, answered, resolution, resolved, closed, unblocked",
    "overtaken": "superseded by, replaced by, superseded, reversed",
    "replaces": "supersedes, replaces",
    "by": "by, decided by, decider, deciders, made by, who, author",
    "other": "context, background, consequences, date, owner, impact, rejected, trade-offs, tradeoffs, trade-off, notes"
    ", note, source, priority, raised, asked, due, deadline, blocks, see, related, links, revisit"
    ", revisit if, pros, cons"
    ", implications, evidence, scope, why it matters, needed by, problem, acceptance, acceptance criteria, id, #, no",
}
ROLE_OF_LABEL: dict[str, Role] = {label: role for role, labels in _ROLES.items() for label in labels.split(", ")}

_STRUCK = re.compile(r"~~(.+?)~~|<(?:s|del|strike)>(.+?)</\w+>", re.DOTALL)
_STATUS = (
    r"super[sc]eded|deprecated|obsolete|replaced|reversed|rejected|dropped|withdrawn|proposed|pending|draft|tentative"
    r"|accepted|resolved|answered|closed|done|unblocked|open"
)
# A status in brackets, in capitals, or set off before or after the entry. A mere word of its sentence is none.
_TAG = re.compile(
    rf"\s*[\[(](?i:status: )?(?i:{_STATUS})(?:[,:]? (?:by|on|in|see|\d)[^\])]*|: [^\])]*)?[\])]:?"
    rf"|^(?i:{_STATUS})(?: ?\([^)]*\)| [\d-]{{10}})?(?::| [—–-]) |\b(?:{_STATUS.upper()})\b(?::.*| (?:by|on) .*|$)"
    rf"|(?: [—–-]+|[.?;,](?=\s)) +(?i:(?!open|draft){_STATUS})(?:(?:[:,] | by | on | \(| \d).*|\.?$)"
)
_ARROW = re.compile(r"\?[*_~]*\s*(?:→|->|=>|⇒)\s*(?=\S)")
_TICKED = re.compile(r"[✅✔☑]")
_RECOMMENDED = re.compile(r"\s*(?:[(\[]|[—–←-] ?)(?:recommended|preferred)[)\]]?", re.IGNORECASE)
_OPTION_NAME = re.compile(r"(?:option \w\b|\(?[A-Z][.):])[\s:.)—–-]*", re.IGNORECASE)
_AGENT = cues(r"assistant|agent|claude|codex|copilot|gemini|chatgpt|cursor|AI")
_PERSON = cues(r"user|human|confirmed|approved|and|with")
_WAITING: tuple[Kind, ...] = ("open_question", "promise", "blocker")


@dataclass(slots=True)
class Entry:
    node: Node
    head: Sentence  # the words that name it
    group: Group
    fields: dict[Role, list[Sentence]] = field(default_factory=dict)
    body: list[Sentence] = field(default_factory=list)  # whatever is in no field
    points: list[Sentence] = field(default_factory=list)  # the first sentences of the bullets under it

    def add(self, role: Role, content: Sequence[Sentence]) -> None:
        self.fields.setdefault(role, []).extend(s for s in content if not is_nothing(s.text))

    def take(self, node: Node) -> None:
        """Sorts a node that belongs to the entry into its fields or its body."""
        if role := ROLE_OF_LABEL.get(node.label):
            listed = [child.head for child in node.children if child.shape in ("item", "heading")]
            if role == "options" and listed:
                self.add(role, listed)
            else:
                first = [labelled(node.own[0])[1]] if node.shape != "heading" else []
                self.read(
                    [*first, *node.own[1:], *node.content()[len(node.own) - 1 + bool(first and first[0].text) :]], role
                )
            return
        if node.shape == "item" or _OPTION_NAME.match(plain(node.head.text)):
            self.points.append(node.head)
        self.read(node.own if node.shape in ("item", "paragraph") else [])
        for child in node.children:
            self.take(child)

    def read(self, said: Sequence[Sentence], role: Role | None = None) -> None:
        """Fields may follow one another on one line: `Use X. Why: it is fast. Status: accepted.`"""
        for sentence in said:
            label, rest = labelled(sentence)
            if label in ROLE_OF_LABEL:
                role, sentence = ROLE_OF_LABEL[label], rest
            elif arrow := re.match(r"(?:→|->|=>|⇒) *", sentence.text):
                role, sentence = ("answer", sentence.after(arrow.end())) if "?" in self.head.text else (role, sentence)
            if role:
                self.add(role, [sentence])
            else:
                self.body.append(sentence)

    def first(self, role: Role) -> Sentence | None:
        return next(iter(self.fields.get(role, ())), None)


def candidates_of(conversation: Conversation, entry: Entry) -> Iterator[Candidate]:
    kind, words = entry.group.kind, entry.head
    label, rest = labelled(words)
    lead = entry.group.lead
    if label in KIND_OF_LABEL or label == "q":
        kind, words, lead = KIND_OF_LABEL.get(label, "open_question"), rest, LEAD_OF_LABEL.get(label, "")
    struck = _STRUCK.search(words.text)
    if struck and title_of(words.text[: struck.start()]).strip("*[] "):
        struck = None  # only a detail was corrected
    arrow = _ARROW.search(words.text)
    if arrow:
        entry.add("answer", [words.after(arrow.end())])
    said = words.between(words.start, words.start + arrow.start() + 1) if arrow else words
    if struck:
        said = words.between(*(words.start + at for at in struck.span(struck.lastindex or 0)))
    claim, reason = _claim_and_reason(said)
    title = title_of(_TAG.sub(lambda tag: "?" * tag[0].startswith("?"), title_of(_STRUCK.sub("", claim))))
    if not kind or is_nothing(title):
        return
    if (
        kind == "decision"
        and title.endswith("?")
        and not (entry.first("decision") or entry.first("answer") or entry.body)
    ):
        kind = "open_question"
    status, verdict = _status(entry, kind, bool(struck))
    if status == "closed" and not verdict and entry.body:
        verdict = entry.body[0]  # the answer, as a rule
    quotes, confidence = [entry.node.own[0]], 0.8
    statement = lead + title.replace(" | ", ": ")
    if kind == "open_question":
        statement, quotes = _question(entry, title)
    elif kind == "decision" or entry.node.shape == "heading":
        if found := _spelled_out(entry, title):
            statement, quotes, reason = found[0], [*found[1], *quotes], found[2] or reason
        elif entry.node.shape == "heading" and not ACTION.match(title) and len(title.split()) < 4:
            confidence = 0.4  # a topic, with nothing that says what holds for it
    if entry.group.topic and len(statement.split()) < 4 and kind != "promise":
        statement = f"{entry.group.topic}: {statement}"
    reason = entry.first("reason") or reason
    if not reason and kind in ("decision", "requirement", "preference"):
        reason = best_reason(statement, [s for s in entry.body if s not in quotes])
    fields = _choices(entry) if kind == "open_question" else {}
    if kind == "decision" and status in ("accepted", "superseded"):
        named = [name for s in entry.fields.get("replaces", ()) for name in re.split(r", | and ", plain(s.text))]
        fields["replaces"] = tuple(name.rstrip(".") for name in named) or given_up(statement)
        verdict = entry.first("replaces") if status == "accepted" and named else verdict
    if (by := entry.first("by")) and _AGENT.search(by.text) and not _PERSON.search(by.text):
        fields["by"] = "assistant"
    yield candidate(
        conversation, kind, statement, quotes, confidence, status=status, reason=reason, verdict=verdict, **fields
    )
    if kind == "open_question" and (choice := entry.first("decision")):
        statement, quotes, reason = worded_decision(title, choice, None)
        yield candidate(
            conversation,
            "decision",
            statement,
            [*quotes, entry.node.own[0]],
            0.8,
            reason=entry.first("reason") or reason,
        )
    elif kind == "decision" and struck and (successor := _successor(words.after(struck.end()))):
        claim, reason = split_reason(successor)
        yield candidate(conversation, kind, claim, [successor], 0.7, reason=reason, replaces=(title,))


def _claim_and_reason(said: Sentence) -> tuple[str, Sentence | None]:
    """After a dash comes a reason only if it is worded as one: `Auth — Clerk` has none."""
    if "?" in said.text:
        return said.text, None
    dash = re.search(r"\s(?:[—–]|--?)\s+(?=\S+ \S+)", said.text)
    claim, rest = (said.text[: dash.start()], said.after(dash.end())) if dash else ("", said)
    if len(title_of(claim).split()) > 2 and (reason_strength(rest.text) or weight_as_reason(rest.text) > 0):
        return claim, rest
    return split_reason(said)


def _successor(rest: Sentence) -> Sentence | None:
    """The `Use Postgres` of `~~Use SQLite~~ → Use Postgres`."""
    gap = re.match(r"[\s*.:—–→>=-]*", rest.text)
    rest = rest.after(gap.end() if gap else 0)
    return rest if ACTION.match(rest.text) else None


def _status(entry: Entry, kind: Kind, struck: bool) -> tuple[Status, Sentence | None]:
    """The entry's own marks come before what its heading says."""
    line = entry.node.own[0]
    waits = kind in _WAITING
    ended: Status = "closed" if waits else "superseded"
    closing = entry.first("answer") or entry.first("decision") if waits else None
    closing = closing or entry.first("overtaken")
    stated = [(s.text, s) for s in entry.fields.get("status", ())]
    stated += [(tag[0], line) for tag in _TAG.finditer(title_of(entry.head.text))]
    stated += [
        (s.text, s) for s in entry.body if re.match(r"\W*(?:Super[sc]eded|Replaced|Resolved|Answered)\b", s.text)
    ]
    found: list[tuple[Status, Sentence]] = [
        (status, quote) for text, quote in stated if (status := status_in(plain(text)))
    ]
    if entry.first("overtaken"):
        return _fitted("superseded", kind), closing
    if found and not (struck and found[0][0] in ("accepted", "open", "proposed")):
        status = _fitted(found[0][0], kind)
        return status, (closing if status == "closed" else None) or found[0][1]
    box = BULLET.match(line.text)
    ticked = (box and box[1] and box[1] != " ") or _TICKED.search(line.text)
    if struck or (waits and (ticked or closing)):
        return ended, closing
    if kind == "decision" and box and box[1] == " ":
        return "proposed", None
    return (_fitted(entry.group.status, kind) if entry.group.status else STATUSES[kind][0]), None


def _fitted(status: Status, kind: Kind) -> Status:
    """The nearest status that the kind can have. A requirement that is done still holds."""
    if status in STATUSES[kind]:
        return status
    if kind in _WAITING:
        return "open" if status == "proposed" else "closed"
    if status == "open" and kind == "decision":
        return "proposed"
    return "superseded" if status == "rejected" else "accepted"


def _question(entry: Entry, title: str) -> tuple[str, list[Sentence]]:
    line = entry.node.own[0]
    asked = entry.first("question") or next((s for s in entry.body[:4] if plain(s.text).endswith("?")), None)
    if "?" in title or not asked:
        return title, [line]
    statement, quotes, _ = worded_decision(title, asked, None)
    return statement, [*quotes, line]


def _spelled_out(entry: Entry, title: str) -> tuple[str, list[Sentence], Sentence | None] | None:
    """What an entry's text says, where its title may only name the topic."""
    if stated := entry.fields.get("decision") or entry.fields.get("answer"):
        sentence = deciding_sentence(stated, title, least=-9) or stated[0]
    else:
        is_title = entry.node.shape == "heading" or re.fullmatch(r"\*\*[^*]+\*\*[.:]?|[^?]+\?\W*", entry.head.text)
        says_it = ACTION.match(title) or SETTLES.search(title) or COMMITS.search(title)
        sentence = deciding_sentence(entry.body, title) if is_title and not says_it else None
        if sentence and len(title.split()) > 3 and not title.endswith("?") and not SETTLES.search(sentence.text):
            return None  # `Sessions live in Redis` is a statement, and what follows explains it
    return worded_decision(title, sentence, entry.node) if sentence else None


def _choices(entry: Entry) -> dict[str, object]:
    listed = entry.fields.get("options") or [
        point for point in entry.points if len(entry.points) > 1 and not point.text.endswith("?")
    ]
    texts = [plain(unmarked(option).text) for option in listed]
    if len(texts) == 1:
        texts = re.split(r"\s*(?:;|,? or |,| / | vs\.? |(?=\([a-zA-Z]\) ))\s*", texts[0])
    options = [as_statement(_RECOMMENDED.sub("", text)).removesuffix(",") for text in texts if text]
    advice = " ".join(unmarked(sentence).text for sentence in entry.fields.get("advice", ())[:2])
    marked = next((_RECOMMENDED.sub("", text) for text in texts if _RECOMMENDED.search(text)), "")
    return {"options": tuple(options), "recommendation": as_statement(advice or marked) or None}
