"""Records other than decisions, from single sentences that plainly hold one."""

import re
from collections.abc import Iterator, Sequence

from ....knowledge.conversation import Conversation
from ....knowledge.records import Candidate, Kind
from ...entities import entities_in
from . import LEANS_BACK, Sentence, as_statement, candidate, cues, labelled, plain, split_reason, unmarked
from .labels import KIND_OF_LABEL, LEAD_OF_LABEL, is_nothing

_LABELLED = 0.75
_WORDED = 0.55
_LEANING = 0.4  # it may be worth keeping, but somebody has to say what "this" was

_POINTS_ELSEWHERE = cues(
    r"this|these|those|here|above|below|that (?:one|way)|them|(?:remove|drop|fix|do|add|change|revert|delete) it|I|my"
)
_FOUND_OUT = re.compile(
    r"(?:(?:However|But|Unfortunately),? )?(?:(?:It|it) turn(?:s|ed) out|Turns out|(?:We|we|I)(?:'ve| have)? "
    r"(?:found out|discovered|learn(?:ed|t)|reali[sz]ed)(?= that)|Learn(?:ed|t)(?= that)),? (?:that )?(.+)"
)
_CANNOT = re.compile(
    r"(?:Unfortunately,? )?((?:[A-Z`][\w.`-]* ){1,3})(?:does not|doesn['’]t|do not|don['’]t|only|cannot"
    r"|can['’]t|won['’]t)"
    r" (?:currently |yet )?(?:support|allow|accept|handle|work with)"
)
_FIGURE = (
    r"(?:~|about |around |over |under )?\d[\d,.]* ?(?:ms|s|secs?|(?:milli)?seconds?|min(?:ute)?s?|h|hours?|[KMG]i?B|%)"
)
_MEASURED = re.compile(rf"\bfrom {_FIGURE} (?:down )?to {_FIGURE}")
_GAINED = cues(r"took|takes|went|drop(?:s|ped)|fell|cuts?|speeds?|faster|quicker|smaller|brings?|latency|run ?time")
_WORDINGS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    (
        "blocker",
        cues(
            r"(?:is|are|remains?) (?:still |currently )?blocked (?:on|until)|^(?:still )?blocked (?:on|by|until)"
            r"|^(?:still )?waiting (?:on|for)"
        ),
    ),
    (
        "open_question",
        cues(
            r"(?:still|not yet|haven't|have not|yet to|still need to) (?:un)?decided? (?:on|if|wh\w+|how)"
            r"|open question"
        ),
    ),
    ("requirement", cues(r"must (?:never|always)|(?:legally|by law|contractually) (?:required|obliged)")),
    ("promise", cues(r"(?:we|I)(?:'ll| will) .{10,200} in a follow[ -]?up(?! commit)")),
)
_ORIGIN = cues(
    r"(?:data(?:set)?|list|figures|rates|prices|records|ranges|codes)(?: \S+){0,4} (?:comes?|came|(?:is|are|was|were)"
    r" (?:taken|sourced|downloaded|exported|pulled|fetched|imported)) from"
)
_OLD_SYSTEM = cues(
    r"(?:legacy|old) (?:\S+ ){1,4}(?:still )?(?:runs|lives|is hosted|is stored|listens|sits) (?:on|at|in)"
)


def remarks(conversation: Conversation, subject: str, body: Sequence[Sentence]) -> Iterator[Candidate]:
    """`subject` is what the sentences are about, and is added to a statement that would not say so."""
    for sentence in body:
        label, rest = labelled(sentence)
        kind = KIND_OF_LABEL.get(label)
        if kind and kind != "decision":
            if len(rest.text.split()) >= 3 and not is_nothing(rest.text):
                claim, reason = split_reason(rest)
                claim = LEAD_OF_LABEL.get(label, "") + claim
                leans = label == "root cause" or _POINTS_ELSEWHERE.search(claim)
                statement = _about(claim, subject) if leans else claim
                yield candidate(conversation, kind, statement, [sentence], _LABELLED, reason=reason)
        elif found := _worded(plain(unmarked(sentence).text)):
            kind, statement = found
            if 4 <= len(statement.split()) <= 45 and not statement.endswith(":"):
                leans = LEANS_BACK.match(statement.capitalize()) or _POINTS_ELSEWHERE.search(statement)
                sure = not leans or (subject and kind in ("outcome", "promise", "blocker"))
                statement = _about(statement, subject) if leans or kind == "outcome" else statement
                yield candidate(conversation, kind, statement, [sentence], _WORDED if sure else _LEANING)


def _about(claim: str, subject: str) -> str:
    return f"{as_statement(claim)} ({subject})" if subject else claim


def _worded(sentence: str) -> tuple[Kind, str] | None:
    if sentence.endswith("?") or sentence.startswith(("If ", "When ", "Previously")):
        return None
    if found := _FOUND_OUT.match(sentence):
        return ("learning", found[1]) if _names(sentence) else None
    if (found := _CANNOT.match(sentence)) and _names(found[1], "technology"):
        return "learning", sentence
    if _MEASURED.search(sentence) and _GAINED.search(sentence):
        return "outcome", sentence
    if _ORIGIN.search(sentence) and _names(sentence, "url", "host", "file"):
        return "data_source", sentence
    if _OLD_SYSTEM.search(sentence) and _names(sentence, "url", "host", "file"):
        return "legacy_fact", sentence
    return next(((kind, sentence) for kind, wording in _WORDINGS if wording.search(sentence)), None)


def _names(text: str, *types: str) -> bool:
    """Whether the text names something of one of the types, or anything at all if none is given."""
    return any(not types or entity.type in types for entity in entities_in(text))
