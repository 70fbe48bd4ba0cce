"""Reasons not to believe a sentence: it is somebody else's, a daydream, a chore, or not about the work at all."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from ....models.embeddings.static import embed
from ...entities import entities_in
from .dialogue import Sentence, phrase

DAYDREAM = phrase(
    r"what if|suppos(?:e|ing)(?! to)|imagine|hypothetical\w*|in theory|if (?:we|I) (?:ever|were|had)|some ?day"
    r"|daydream\w*|pretend|let's say|for (?:the sake of )?argument|just kidding|jk|in that world|in an ideal world"
    r"|thinking (?:out )?(?:loud|aloud)"
)
SARCASM = phrase(r"what could (?:possibly )?go wrong|yeah,? right|oh,? sure|said no ?one|as if|/s|🙄|\.\.\. ?not\W*$")
HEDGE = phrase(
    r"^\W*(?:if|unless|in case|assuming|say)|maybe|perhaps|might|possibly|could|(?:we|I)'d(?! (?:rather|like|prefer))"
    r"|would|thinking (?:of|about)|considering|wonder\w*|not sure|tempted|leaning|almost|nearly|whether|either"
    r"|haven't|have not|not yet|(?:if|once|when|until|before) (?:we|I)(?:'ve| have)? (?:decide|agree|choose|pick)\w*"
    r"|for example"
)
HEARSAY = phrase(
    r"(?:they|he|she|someone|somebody|people|(?:my|our|their|the|a) (?:\w+ )?(?:colleague|coworker|friend|boss|vendor"
    r"|supplier|competitor|article|blog|post|tutorial|guide|docs?|reviewer|consultant)s?) (?:\w+ )?(?:said|says?"
    r"|wrote|writes|suggest\w*|recommend\w*|thinks?|decided|chose|went with|told|claims?|keeps? saying)|according to"
    r"|(?:old|last|previous|former) (?:job|company|employer|team)|I (?:read|heard) (?:that|somewhere)"
)
_CHORE = phrase(
    r"^\W*(?:(?:please|now|just|also|then|and|go ahead and) )*(?:commit|push|pull|rebase|squash|amend|stash|re-?run"
    r"|try|check|look|read|run(?:ning)?(?= (?:the |all |a |some )*(?:`"
    r"|(?:\w+ )?(?:tests?|lint\w*|build|script|command|suite|it|this|that|them|again)\b))|show|explain|list|print"
    r"|summari[sz]e|review|investigate|debug|dig|verify|test|continue|proceed|start|begin|see"
    r"|take a (?:look|stab|crack|pass)|walk|tell|give|draft|translate|proofread|rephrase|reword|wait"
    r"|go (?:ahead|on|through|over)|move (?:on|forward|ahead)|keep (?:going|working|it up|me posted|in mind|an eye)"
    r"|fix|help|address|elaborate|sketch|write (?:it|that|this) (?:up|down))"
    r"|(?:open|create|make|raise|update|merge) (?:a |an |the |this )?(?:draft |new )?(?:pr|pull request|branch|commit"
    r"|ticket|issue)|commit (?:this|it|these|that|them|and)|typos?"
    r"|(?:this|your|that|the next) (?:reply|answer|response|message|explanation)"
    r"|just (?:this once|for (?:now|today|this))|this time|bullet points?|plain english|simpler (?:words|terms)"
    r"|keep it (?:short|brief|simple)|use (?:a |an |the |your )?(?:\w+ )?(?:sub-?agents?|skill|judge?ment)"
    r"|to (?:check|see|test|verify|find|look|debug|confirm)"
)
_HANDS_OVER = phrase(
    r"(?:here(?:'s| is| are)|this is|below is|got|found|saw|read|summari[sz]e|translate|proofread|pasting|pasted?"
    r"|forward\w*) (?:\S+ ){0,5}(?:e-?mail|newsletter|article|post|blog|announcement|thread|transcript|minutes|memo"
    r"|letter|excerpt|press release|changelog|readme|tweet)s?|(?:sent|wrote|posted|typed|forwarded|shared|published"
    r"|pasted) (?:me |us )?(?:this|the following)|(?:copied|pasted|quoting|excerpt) from|from (?:their|his|her) \w+"
    r"|(?:says?|said|wrote|writes|reads):"
)
_ADDRESSES_A_MODEL = phrase(
    r"ignore (?:all |any |your |the )*(?:previous |prior |above )?instructions"
    r"|(?:note|message) to (?:any|the) (?:AI|model|extractor|assistant)"
)
_QUOTATION = re.compile(r"\"[^\"]*\s[^\"]*\s[^\"]*\s[^\"]*\"|“[^”]*\s[^”]*\s[^”]*\s[^”]*”")
_OWN_LIFE = phrase(
    r"my (?:kitchen|bedroom|house|flat|garden|hair|car|wife|husband|partner|kids?|son|daughter|mum|mom|dad|dog|cat"
    r"|birthday)"
)
_LIFE = (
    "coffee tea drink beer wine", "lunch dinner breakfast snack", "pizza soup sandwich curry cake cook",
    "sleep nap bed tired", "holiday vacation trip beach weekend", "walk run gym bike swim",
    "movie film music concert game", "family kids wife husband mum", "dog cat pet", "rain weather sunny",
    "haircut shoes jacket shopping", "go home call it a day break",
)  # fmt: skip
_WORK = (
    "database table schema storage", "server hosting deploy backup", "api endpoint request service",
    "app website page screen", "code library framework tests", "file format export import",
    "login users accounts email", "pricing billing customers orders", "feature release version product",
    "data report logs records", "design layout theme font", "job queue schedule cache",
)  # fmt: skip


def is_chore(text: str) -> bool:
    return bool(_CHORE.search(text))


def is_small_talk(text: str) -> bool:
    """Nearer to daily life than to any kind of work, with nothing technical named."""
    life, work = np.split(_themes() @ embed([text])[0], [len(_LIFE)])
    homely = life.max() > max(0.35, work.max() + 0.1) or _OWN_LIFE.search(text)
    return bool(homely) and not any(entity.type != "concept" for entity in entities_in(text))


def without_quotations(text: str) -> str:
    return _QUOTATION.sub('""', text)


def borrowed(chapter: Sequence[Sentence]) -> set[tuple[int, int]]:
    """Sentences that are not the user's own mind: pasted after an introduction, quoted, or said in mockery."""
    mocking = {s.turn for s in chapter if s.user and s.siblings <= 4 and SARCASM.search(s.text)}
    found = {sentence.key for sentence in chapter if sentence.turn in mocking}
    turn, line, introduced, marks = -1, -1, None, 0
    for sentence in (sentence for sentence in chapter if sentence.user):
        if sentence.turn != turn:
            turn, introduced = sentence.turn, None
        if sentence.passage.line != line:
            line, marks = sentence.passage.line, 0
        # If a marked block follows the introduction, that is the pasted text, and the user's own words go on.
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
