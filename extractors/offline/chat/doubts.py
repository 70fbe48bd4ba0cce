"""Reasons not to believe a sentence: it is somebody else's, a daydream, a chore, or not about the work at all."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from ....models.embeddings.static import embed
from ....text.terms import chat_terms
from ...entities import entities_in
from .acts import SHORT_TURN, replying
from .dialogue import Sentence, phrase

DAYDREAM = phrase(r"what if|suppos(?:e|ing)(?! to)|imagine|hypothetical\w*|in theory|if (?:we|I) (?:ever|were|had)")
HEDGE = phrase(
    r"^\W*(?:if|unless|in case|assuming|say)|maybe|perhaps|might|possibly|could|(?:we|I)'d(?! (?:rather|like|prefer))"
    r"|would|thinking (?:of|about)|considering|wonder\w*|not sure|tempted|leaning|almost|nearly|whether|either"
    r"|haven't|have not|not yet|(?:if|once|when|until|before) (?:we|I)(?:'ve| have)? (?:decide|agree|choose|pick)\w*"
    r"|for example"
)
_OWN_VIEW = re.compile(r"\b(?:but|so) (?=(?:I|we|let'?s)\b)", re.IGNORECASE)
_CHORE = phrase(
    r"^\W*(?:(?:please|now|just|also|then|and|go ahead and) )*(?:commit|push|pull|rebase|squash|amend|stash|re-?run"
    r"|try|check|look|read|run(?:ning)?(?= (?:the |all |a |some )*(?:`"
    r"|(?:\w+ )?(?:tests?|lint\w*|build|script|command|suite|it|this|that|them|again)\b))|show|explain|list|print"
    r"|summari[sz]e|review|investigate|debug|dig|verify|test|continue|proceed|start|begin|see"
    r"|take a (?:look|stab|crack|pass)|walk|tell|give|draft|translate|proofread|rephrase|reword|wait"
    r"|go (?:ahead|on|through|over)|move (?:on|forward|ahead)|keep (?:going|working|it up|me posted|in mind|an eye)"
    r"|fix|help|address|elaborate|sketch|write (?:it|that|this) (?:up|down))"
    r"|(?:open|create|make|raise|update|merge) (?:a |an |the |this )?(?:draft |new )?(?:pr|pull request|branch|commit"
    r"|ticket|issue)|commit (?:this|it|these|that|them|and)"
    r"|(?:this|your|that|the next) (?:answer|response|message|explanation|example|once|time)"
    r"|just for (?:now|today|this)"
    r"|keep it (?:short|brief|simple)|use (?:a |an |the |your )?(?:\w+ )?(?:sub-?agents?|skill|judge?ment)"
    r"|to (?:check|see|test|verify|find|look|debug|confirm)"
)
_HANDS_OVER = phrase(
    r"(?:here(?:'s| is| are)|this is|below is|got|found|saw|read|summari[sz]e|translate|proofread|pasting|pasted?"
    r"|forward\w*) (?:\S+ ){0,5}(?:e-?mail|article|post|blog|announcement|thread|transcript|minutes|memo|\w*letter"
    r"|excerpt|press release|changelog|readme|tweet)s?|(?:copied|pasted|quoting|excerpt) from"
    r"|^from \S.{0,50}(?=:$)|from (?:their|his|her) \w+|(?:got|had) this from|(?:says?|said|wrote|writes|reads):"
    r"|(?<!\bI )(?<!\bwe )(?:\w+ed|sent|wrote) (?:me |us )?(?:this|the following)(?=\W*$|[,:]| (?:in|on|to)\w* )"
)
_QUOTATION = re.compile(r"\"[^\"]*\s[^\"]*\s[^\"]*\s[^\"]*\"|“[^”]*\s[^”]*\s[^”]*\s[^”]*”")
_SURE_ACT, _CHATTY = 0.6, 0.4
_LIFE = (
    "tea drink beer wine", "lunch dinner breakfast snack", "pizza sandwich curry cake cook",
    "sleep nap bed tired", "holiday vacation trip beach weekend", "walk run gym bike swim",
    "movie film music concert game", "family kids wife husband mum", "dog cat pet", "weather sunny",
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
    homely = life.max() > (work.max() if replying(text, "chats") > _CHATTY else max(0.35, work.max() + 0.1))
    return bool(homely) and not any(entity.type != "concept" for entity in entities_in(text))


def is_hearsay(text: str) -> bool:
    """Whether it gives another's view, and does not go on to the user's own."""
    return not _OWN_VIEW.search(text) and replying(text, "reports") > _SURE_ACT


def without_quotations(text: str) -> str:
    return _QUOTATION.sub('""', text) if '"' in text or "“" in text else text


def borrowed(chapter: Sequence[Sentence]) -> set[tuple[int, int]]:
    """Sentences that are not the user's own mind: pasted after an introduction, quoted, or said in mockery."""
    short = (s for s in chapter if s.user and s.siblings <= SHORT_TURN and s.act != "answer")
    found = {sentence.key for sentence in short if replying(sentence.text, "jokes") > _SURE_ACT}
    # "Oh sure, another server. What could go wrong": the mockery at the end of a line covers its start.
    for sentence, after in pairwise(chapter):
        if after.key in found and after.turn == sentence.turn and len(chat_terms(after.text)) <= 2:
            found.add(sentence.key)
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
        opens_quotation = len(re.findall(r'["“”]', sentence.text)) % 2 and re.search(r'[:,] ["“]', sentence.text)
        if pasted or marks % 2 or opens_quotation:
            found.add(sentence.key)
        elif _HANDS_OVER.search(sentence.text) or (introduced and line == introduced.passage.line):
            introduced = sentence
        marks += len(re.findall(r'["“”]', sentence.text))
    return found


@cache
def _themes() -> np.ndarray:
    return embed([*_LIFE, *_WORK])
