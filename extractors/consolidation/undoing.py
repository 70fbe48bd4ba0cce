"""What a commit's message says that it undoes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ...knowledge.conversation import Conversation
from ...knowledge.records import Citation, Record
from ...text.echo import RECORD_ID
from ...text.passages import split
from ...text.terms import NOTHING, Terms, numbers, plain, share, stems, terms
from ...text.wordlists import NEGATIONS
from ..citing import cite
from .judges.rules.gist import Gist, gist_of
from .judges.rules.rivals import OPTIONS, families

_LONGEST_MESSAGE = 5000
_NAMED = 0.75  # of the words with which a message names a decision, in the record
_COVERED = 0.3  # of the record's, among those: a long statement has any few words by chance
_VERB = (
    r"revers(?:e[sd]?|ing)|revert(?:s|ed|ing)?|und(?:o|oes|oing|id|one)|overturn(?:s|ed|ing)?|overrul(?:e[sd]?|ing)"
    r"|supersed(?:e[sd]?|ing)|(?:go|goes|going|went) back on|(?:walk|roll)(?:s|ed|ing)? back|abandon(?:s|ed|ing)?"
)
_DECISION = (
    r"(?:decision|choice|agreement)(?= (?:to|not|never|that|of|on|about|for|from|in|we|i|made|taken)\b|[.,;:)]| \(|$)"
)
_DECLARES = re.compile(
    rf"\b(?:{_VERB}) (?P<before>(?:[^\s,;:]+ ){{0,6}}?)"
    rf"(?:{_DECISION}|what (?:we|was) (?:had )?(?:decided|agreed))(?P<after>.*)"
)
_DECLARES_OF_IT = re.compile(
    r"\b(?:the|that|our) (?P<before>(?:[^\s,;:]+ ){0,4}?)(?:decision|choice)(?P<after>(?: [^,;:]{1,120}?)??)"
    r" (?:is|has been) (?:now |hereby )?(?:reversed|reverted|undone|overturned|superseded)\b(?! (?:if|when|unless)\b)"
)
_GOES_BACK = re.compile(
    rf"\b(?:{_VERB}|back to|brings? back|restor(?:e[sd]?|ing)|re-?(?:introduc|instat|enabl)\w+|after all)\b"
)
_HEDGED = re.compile(
    rf"\b(?:{NEGATIONS}|without|would|could|should|will|may|might|if|whether|partly|partially|can|accident\w*)\b|\?"
)
_BY_ID = re.compile(
    rf"^(?:(?:undoes|reverses):|this (?:\w+ )?(?:undoes|reverses)(?: the)?(?: decision)?)"
    rf"((?:[ ,`]*(?:and )?{RECORD_ID.pattern})+)",
    re.IGNORECASE | re.MULTILINE,
)
_WHAT = re.compile(r"(?:\b(?:to|that|about|on|for)\b|^ of\b|:) (?!\d{4}-)(.+?)(?=[,;:(]| (?:because|since|as we)\b|$)")
_WHEN = re.compile(r"\b(?:from|in|of|on) (?:the |our |a |an )?(?:\w+ )?(?:chat|conversation|meeting|\d{4}-\d\d-\d\d)\b")
_NOT_TO = re.compile(r"\b(?:not|never) to\b")
_WHENCE = stems("""
    earlier previous prior old original last recent week month year chat conversation meeting team taken deliberately
    january february march april june july august september october november december
""")
_PREFIX = re.compile(r"^\w+(?:\([^)]*\))?!?: ")


@dataclass(frozen=True)
class Undoing:
    quote: Citation  # the sentence that says so, or else the subject
    ids: tuple[str, ...]
    goes_back: bool  # it speaks of going back on anything
    declares: bool  # it says that it reverses a decision
    what: str  # the words in which it names that decision
    subject: str
    words: Terms  # of the whole message


def ids_undone(message: str) -> tuple[str, ...]:
    """Returns the records that a message names as undone."""
    return tuple(id for listed in _BY_ID.findall(message) for id in RECORD_ID.findall(listed))


def may_declare(commit: Conversation) -> bool:
    """A quick look, for the many old commits whose changes are not read."""
    text = commit.turns[0].text.lower()
    return any(word in text for word in ("deci", "choice", "agree", "undoes", "reverses"))


def undoing_in(commit: Conversation) -> Undoing | None:
    """Returns None for a commit with no words of its own."""
    text = commit.turns[0].text[:_LONGEST_MESSAGE]
    own = [passage for passage in split(text) if passage.kind in ("prose", "heading")]
    if not own or commit.turns[0].act == "automated":
        return None
    sentences = [(passage, plain(passage.text).rstrip(".")) for passage in own]
    declared = [(p, found) for p, said in sentences if (found := _declaration(said)) and not _hedged(found)]
    back = [p for p, said in sentences if (found := _GOES_BACK.search(said)) and not _hedged(found)]
    what = ""
    for _, found in declared[:1]:
        after = _WHAT.search(_NOT_TO.sub("to never", _WHEN.sub("", found["after"])))
        what = after[1] if after else found["before"]
    return Undoing(
        cite(commit, 0, declared[0][0] if declared else (back or own)[0], "supersedes"),
        ids_undone(commit.turns[0].text),
        bool(declared or back),
        bool(declared),
        what,
        _PREFIX.sub("", commit.title),
        terms(plain(text)),
    )


def named_by(undoing: Undoing, records: Sequence[Record]) -> Record | None:
    """Returns the one record that a message which declares a reversal is plainly about, if there is just one."""
    what, subject = gist_of(undoing.what), gist_of(undoing.subject)
    gists = [(record, gist_of(record.statement)) for record in records]
    if what.held - _WHENCE:
        gists = [(record, gist) for record, gist in gists if _describes(what, gist)]
    if len(gists) > 1 or not what.held - _WHENCE:
        gists = [(record, gist) for record, gist in gists if _contradicts(subject, gist)]
    return gists[0][0] if len(gists) == 1 and not restates(undoing, gists[0][0]) else None


def restates(undoing: Undoing, record: Record) -> bool:
    """Whether the commit's subject says what a record does, so that the commit carries it out."""
    subject, gist = gist_of(undoing.subject), gist_of(record.statement)
    if subject.negative != gist.negative or _declaration(plain(undoing.subject)):
        return False
    return bool(subject.value) and subject.value <= gist.held and not subject.against & gist.held


def _declaration(sentence: str) -> re.Match[str] | None:
    return _DECLARES.search(sentence) or _DECLARES_OF_IT.search(sentence)


def _hedged(found: re.Match[str]) -> bool:
    return bool(_HEDGED.search(found.string[: found.start()].rpartition(",")[2])) or found.string.endswith("?")


def _describes(what: Gist, gist: Gist) -> bool:
    words = what.held - _WHENCE
    if what.negative and not gist.negative:  # "not to use X" is also what "use Y instead of X" says
        return bool(what.value) and what.value <= gist.against and share(words, gist.words) >= _NAMED
    telling = len(words & gist.held) >= 2 or bool(words & gist.held & OPTIONS)
    telling &= share(gist.held, words) >= _COVERED
    particulars = (what.value - _WHENCE) | numbers(words) | (words & OPTIONS)
    return what.negative == gist.negative and telling and share(words, gist.held) >= _NAMED and particulars <= gist.held


def _contradicts(subject: Gist, gist: Gist) -> bool:
    """On one matter, it gives up what the record chose, or takes what that gave up, a rival, or another amount."""
    taken, chosen = (NOTHING if one.negative else one.held for one in (subject, gist))
    banned = gist.against | (gist.value if gist.negative else NOTHING)
    turned = (subject.against & chosen) | (taken & banned)
    rivals = families((taken - gist.held) & OPTIONS) & families((chosen - subject.held) & OPTIONS)
    amounts = subject.quantity and gist.quantity and subject.quantity.isdisjoint(gist.quantity)
    shared = (subject.held & gist.held) - turned
    if turned and share(subject.held, gist.words) >= _NAMED:
        return len(shared | turned) >= 2
    return bool(turned or rivals or amounts) and len(shared) >= (1 if turned & OPTIONS or rivals else 2)
