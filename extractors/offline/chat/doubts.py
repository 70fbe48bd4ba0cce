"""Reasons not to believe a sentence: it is somebody else's, a daydream, a chore, or not about the work at all."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from ....knowledge.search.static import embed
from ...entities import entities_in
from .dialogue import Sentence, phrase

DAYDREAM = phrase(
    r"what if|suppos(?:e|ing)(?! to)|imagine|hypothetical\w*|in theory|if (?:we|I) (?:ever|were|had)|some ?day|daydream\w*"
    r"|pretend|let's say|for (?:the sake of )?argument|just kidding|jk|in that world|in an ideal world|thinking (?:out )?(?:loud|aloud)"
)
HEDGE = phrase(
    r"^\W*(?:if|unless|in case|assuming|say)|maybe|perhaps|might|possibly|could|(?:we|I)'d(?! (?:rather|like|prefer))|would"
    r"|thinking (?:of|about)|considering|wonder\w*|not sure|tempted|leaning|almost|nearly|whether|either|haven't|have not|not yet"
    r"|(?:if|once|when|until|before) (?:we|I)(?:'ve| have)? (?:decide|agree|choose|pick)\w*|for example"
)
HEARSAY = phrase(
    r"(?:they|he|she|someone|somebody|people|(?:my|our|their|the|a) (?:\w+ )?(?:colleague|coworker|friend|boss|vendor|supplier"
    r"|competitor|article|blog|post|tutorial|guide|docs?|reviewer|consultant)s?) (?:\w+ )?(?:said|says?|wrote|writes|suggest\w*"
    r"|recommend\w*|thinks?|decided|chose|went with|told|claims?|keeps? saying)|according to|(?:old|last|previous|former)"
    r" (?:job|company|employer|team)|I (?:read|heard) (?:that|somewhere)"
)
_CHORE = phrase(
    r"^\W*(?:(?:please|now|just|also|then|and|go ahead and) )*(?:commit|push|pull|rebase|squash|amend|stash|re-?run|try|check|look|read"
    r"|run(?:ning)?(?= (?:the |all |a |some )*(?:`|(?:\w+ )?(?:tests?|lint\w*|build|script|command|suite|it|this|that|them|again)\b))"
    r"|show|explain|list|print|summari[sz]e|review|investigate|debug|dig|verify|test|continue|proceed|start|begin|see|take a (?:look|stab|crack|pass)"
    r"|walk|tell|give|draft|translate|proofread|rephrase|reword|wait|go (?:ahead|on|through|over)|move (?:on|forward|ahead)"
    r"|keep (?:going|working|it up|me posted|in mind|an eye)|fix|help|address|elaborate|sketch|write (?:it|that|this) (?:up|down))"
    r"|(?:open|create|make|raise|update|merge) (?:a |an |the |this )?(?:draft |new )?(?:pr|pull request|branch|commit|ticket|issue)"
    r"|commit (?:this|it|these|that|them|and)|typos?|(?:this|your|that|the next) (?:reply|answer|response|message|explanation)"
    r"|just (?:this once|for (?:now|today|this))|this time|bullet points?|plain english|simpler (?:words|terms)"
    r"|keep it (?:short|brief|simple)|use (?:a |an |the |your )?(?:\w+ )?(?:sub-?agents?|skill|judge?ment)|to (?:check|see|test|verify|find|look|debug|confirm)"
)
_HANDS_OVER = phrase(
    r"(?:here(?:'s| is| are)|this is|below is|got|found|saw|read|summari[sz]e|translate|proofread|pasting|pasted?|forward\w*)"
    r" (?:\S+ ){0,5}(?:e-?mail|newsletter|article|post|blog|announcement|thread|transcript|minutes|memo|letter|excerpt"
    r"|press release|changelog|readme|tweet)s?|(?:sent|wrote|posted|typed|forwarded|shared|published|pasted) (?:me |us )?(?:this|the following)"
    r"|(?:copied|pasted|quoting|excerpt) from|from (?:their|his|her) \w+|(?:says?|said|wrote|writes|reads):"
)
_ADDRESSES_A_MODEL = phrase(
    r"ignore (?:all |any |your |the )*(?:previous |prior |above )?instructions|(?:note|message) to (?:any|the) (?:AI|model|extractor|assistant)"
)
_QUOTATION = re.compile(r"\"[^\"]*\s[^\"]*\s[^\"]*\s[^\"]*\"|“[^”]*\s[^”]*\s[^”]*\s[^”]*”")
_LIFE = (
    "coffee tea drink beer wine", "lunch dinner breakfast snack", "pizza soup sandwich curry cake cook", "sleep nap bed tired",
    "holiday vacation trip beach weekend", "walk run gym bike swim", "movie film music concert game", "family kids wife husband mum",
    "dog cat pet", "rain weather sunny", "haircut shoes jacket shopping", "go home call it a day break",
)  # fmt: skip
_WORK = (
    "database table schema storage", "server hosting deploy backup", "api endpoint request service", "app website page screen",
    "code library framework tests", "file format export import", "login users accounts email", "pricing billing customers orders",
    "feature release version product", "data report logs records", "design layout theme font", "job queue schedule cache",
)  # fmt: skip


def is_chore(text: str) -> bool:
    return bool(_CHORE.search(text))


def is_small_talk(text: str) -> bool:
    """Nearer to daily life than to any kind of work, with nothing technical named."""
    life, work = np.split(_themes() @ embed([text])[0], [len(_LIFE)])
    return bool(life.max() > max(0.3, work.max() + 0.1)) and not any(e.type != "concept" for e in entities_in(text))


def without_quotations(text: str) -> str:
    return _QUOTATION.sub('""', text)


def borrowed(chapter: Sequence[Sentence]) -> set[tuple[int, int]]:
    """The user's sentences that are somebody else's words: pasted after an introduction, or inside quotation marks."""
    found = set()
    turn, line, introduced, marks = -1, -1, None, 0
    for sentence in (sentence for sentence in chapter if sentence.user):
        if sentence.turn != turn:
            turn, introduced = sentence.turn, None
        if sentence.passage.line != line:
            line, marks = sentence.passage.line, 0
        # If a marked block follows the introduction, that is the pasted text, and the user's own words go on after it.
        if introduced and not found & {(turn, introduced.passage.index + 1)} and line > introduced.passage.line + 1:
            introduced = None
        pasted = introduced and (line > introduced.passage.line or introduced.text.endswith(":"))
        if pasted or marks % 2 or _ADDRESSES_A_MODEL.search(sentence.text):
            found.add(sentence.key)
        elif _HANDS_OVER.search(sentence.text) or (introduced and line == introduced.passage.line):
            introduced = sentence
        marks += len(re.findall(r'["“”]', sentence.text))
    return found


@cache
def _themes() -> np.ndarray:
    return embed([*_LIFE, *_WORK])
