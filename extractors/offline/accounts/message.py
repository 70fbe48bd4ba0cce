"""Takes a commit message apart into the changes that it describes."""

import re
from dataclasses import dataclass, field

from ..written import ACTION, Sentence, labelled, plain, sentences, split_reason, unmarked

_MERGE = re.compile(r"Merge (?:pull request|(?:remote-tracking )?branch|tag|commit|[0-9a-f]{7,} into|\S+ into \S+$)")
_TRAILER = re.compile(
    r"[\w-]+-(?:by|id|to|url|on|session|checkpoint):|\[[^\]]+\]:|\W*(?:generated|made) with |\(cherry picked from"
    r"|(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|refs?|see(?: also)?|related(?: to)?|part of):? +(?:#|http|[A-Z]+-\d)"
    r"|(?:trello|jira|story|ticket|card|issue|pr|cc|tested|test plan|conflicts)(?: card)?:|\W*https?://\S+$|# "
    r"|this reverts commit [0-9a-f]+(?:\.$|,|$)",
    re.IGNORECASE,
)
_TYPES = "feat|feature|fix|bugfix|hotfix|docs?|style|refactor|perf|tests?|build|ci|chore|revert|release|deps|security"
_PREFIX = re.compile(
    r"(?:\[[^\]_]{1,24}\]:? *|[A-Z]{2,10}-\d+:? +|[A-Z][a-z]+-\d+: +|#\d+:? +)*"
    rf"(?:(?P<type>(?i:{_TYPES}))(?:\((?P<scope>[^)]{{1,40}})\))?(?P<breaking>!)?: *)?"
)
_SUFFIX = re.compile(r"(?: *(?:\([#!]\d+\)|\[(?:skip ci|ci skip|[A-Z]+-\d+)\]))+\.?$")
_VAGUE_SCOPES = frozenset({"deps", "core", "all", "app", "misc", "*"})


@dataclass(slots=True)
class Change:
    """A commit's subject, or one bullet of its list of changes, with the sentences that belong to it."""

    head: Sentence
    subject: str  # without type, ticket numbers and any reason
    reason: Sentence | None  # given in the head itself
    type: str = ""  # of a Conventional Commit
    scope: str = ""
    breaking: bool = False
    listed: bool = False  # a bullet
    body: list[Sentence] = field(default_factory=list)

    @property
    def statement(self) -> str:
        """The scope is kept where the subject would not say what it is about."""
        unsaid = self.scope and self.scope not in _VAGUE_SCOPES and self.scope.lower() not in self.subject.lower()
        return f"{self.subject} ({self.scope})" if unsaid else self.subject


def changes_in(message: str) -> list[Change]:
    """The first is the commit as a whole. A merge is read from the title of its pull request on."""
    subject, _, rest = message.lstrip().partition("\n")
    found = sentences(message)
    if _MERGE.match(subject):
        subject, _, rest = rest.lstrip().partition("\n")
    end = len(message) - len(rest)
    lines = [sentence for sentence in found if sentence.start < end]
    if not subject.strip() or not lines or _TRAILER.match(subject):
        return []
    start = message.rindex(subject, 0, end)
    first = next((sentence for sentence in lines if sentence.end > start), None)
    if first is None or first.kind in ("code", "machine", "attachment"):
        return []
    # A subject that was wrapped like a paragraph goes on to the end of its sentence.
    wrapped = lines[-1].end > end and rest.lstrip(" ")[:1].islower()
    changes = [_change(first.between(start, lines[-1].end if wrapped else start + len(subject.rstrip())))]
    body = found[len(lines) :]
    if lines[-1].end > end and not wrapped:
        body.insert(0, lines[-1].between(end + len(rest) - len(rest.lstrip()), lines[-1].end))
    owner, squashed, previous = changes[0], False, changes[0].head
    for sentence in body:
        new_paragraph = previous.gap_to(sentence).count("\n") > 1
        previous = sentence
        if sentence.kind not in ("prose", "heading") or _TRAILER.match(sentence.text):
            continue
        if sentence.marker and _is_change(sentence):
            owner = _change(sentence, listed=True)
            changes.append(owner)
            squashed = new_paragraph and sentence.text.startswith("* ")
            continue
        if not squashed and (new_paragraph or sentence.marker):
            owner = changes[0]
        if squashed and new_paragraph:
            owner.listed = False  # a squashed commit, with a body of its own
        owner.body.append(sentence)
    return changes


def _is_change(bullet: Sentence) -> bool:
    text = unmarked(bullet).text
    prefix = _PREFIX.match(text)
    past = re.match(r"(?:Add|Remov|Replac|Switch|Updat|Fix|Mov|Chang|Us|Migrat|Disabl|Dropp|Pinn)ed\b", text)
    return bool((prefix and prefix["type"]) or past or (ACTION.match(text) and not labelled(bullet)[0]))


def _change(head: Sentence, listed: bool = False) -> Change:
    words = unmarked(head)
    words = words.after(len(words.text) - len(re.sub(r"^(?::\w+:|[^\w`\"'\[.#(/$@-])+", "", words.text)))
    prefix = _PREFIX.match(words.text)
    assert prefix  # every part of it is optional
    subject, reason = split_reason(words.after(prefix.end()))
    type, scope = (prefix["type"] or "").lower(), prefix["scope"] or ""
    return Change(head, _SUFFIX.sub("", plain(subject)), reason, type, scope, bool(prefix["breaking"]), listed)
