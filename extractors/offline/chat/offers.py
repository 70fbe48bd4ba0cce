"""What an assistant's turn puts to the user: a proposal, or options to choose from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ....text.terms import chat_terms
from ..written import LEANS_BACK
from .acts import SHORT_TURN, Response, responding
from .dialogue import Sentence, phrase
from .doubts import is_chore, is_small_talk
from .phrasing import claim_and_reason

_RECOMMENDS = phrase(
    r"I(?:'d| would)? (?:strongly |also )?(?:suggest|recommend|propose)(?! against| not)"
    r"|my (?:recommendation|suggestion|proposal|advice)|(?:might|may|would) be worth \w+ing|you (?:might|may) want to"
    r"|have you considered|I(?:'d| would) advise|I(?:'d| would) (?:go with|use|keep|move|store|switch|put|pick|set up"
    r"|add|split|replace|host|build)|^\W*(?:recommendation|proposal)(?=\W{0,3}:)"
)
_FLOATS = phrase(
    r"(?:shall|should) (?:I|we)|want me to|would you like me to|how about|what about|(?:we|you) (?:could|should)"
    r"|I (?:can|could) (?:also )?(?!see|tell)\w+|let'?s (?:use|go with|switch|move|store)"
    r"|(?:best|better|(?:simpl|clean|saf|easi)e(?:r|st)) (?:option|approach|way|fix|choice|design) (?:is|would be)"
    r"|one option is|^consider|would be a (?:good|better) (?:fit|choice)"
)
_POINTS_BACK = phrase(r"go ahead|proceed|(?:do|make|apply|implement|set|try|add|build) (?:it|that|this|the[ms]e?|so)")
_COURTESY = phrase(
    r"any(?:thing)? (?:else|other|more|further)|let me know|more (?:details?|help|examples?)"
    r"|help (?:you )?with|an example"
)
_ALTERNATIVES = phrase(
    r"options?|approach(?:es)?|alternatives?|choices?|ways|either|which|choose|pick|prefer|possibilities|routes"
)
_NAMES_AN_OPTION = re.compile(r"(?:(?i:option|approach) |(?:with|recommend|suggest) \W{0,3})#?([A-F1-6])\b")
_LAST_SENTENCES = 14
_SURE_ACT, _FAINT_ACT = 0.6, 0.15


@dataclass(frozen=True, slots=True)
class Offer:
    proposal: Sentence | None
    firm: bool  # the assistant recommends it, and does not merely float it
    question: Sentence | None  # the turn's last question
    awaits_yes: bool  # a "yes" or "no" could be about nothing but the proposal
    options: tuple[Sentence, ...]
    topic: Sentence | None  # the question that the options answer
    ideas: tuple[Sentence, ...] = ()  # all that it recommends or floats


def offer_in(turn: Sequence[Sentence]) -> Offer | None:
    questions = [
        s for s in turn[-_LAST_SENTENCES:] if s.text.rstrip("*").endswith("?") and not _COURTESY.search(s.text)
    ]
    question = questions[-1] if questions else None
    if turn[0].act == "question":
        listed = tuple(s for s in turn if s.passage.marker)
        return Offer(None, False, question, False, listed, next((s for s in turn if s.text.endswith("?")), turn[0]))
    options = _options(turn)
    prose = [s for s in turn if s.passage.kind == "prose"]
    firm = [s for s in prose if (_RECOMMENDS.search(s.text) or _does(s, "recommends")) and _has_substance(s)]
    floated = [s for s in turn[-_LAST_SENTENCES:] if _FLOATS.search(s.text) or _does(s, "offers", "recommends")]
    ideas = tuple(s for s in turn if (s in firm or s in floated) and not _asks_leave(s.text))
    floated = [s for s in floated if _has_substance(s)]
    proposal = (firm or floated or [None])[-1]
    if question and question in floated and not (proposal and chat_terms(question.text) & chat_terms(proposal.text)):
        proposal = question
    if not proposal and not options and question and question.position and _does(question, "checks"):
        before = turn[question.position - 1]  # "… OK to make that change?" proposes whatever it follows
        advises = responding(before.text, "recommends", "offers") > _FAINT_ACT or _POINTS_BACK.search(question.text)
        adjoins = before.passage.line == question.passage.line
        proposal = before if adjoins and advises and _has_substance(before) else None
    if not proposal and not options:
        return None
    recommended = proposal in firm
    if proposal and (named := _NAMES_AN_OPTION.search(proposal.text)):
        # "I'd go with option 2" proposes what option 2 says.
        meant = next((option for option in options if option.passage.marker.lower() == named[1].lower()), None)
        return Offer(meant, recommended, question, len(firm) <= 1, options, _topic(turn)) if meant else None
    either_or = proposal is not None and proposal.text.endswith("?") and " or " in proposal.text
    about_it = (
        question is None
        or question is proposal
        or bool(
            _asks_leave(question.text)
            or (proposal and question in floated and chat_terms(question.text) & chat_terms(proposal.text))
        )
    )
    near_the_end = proposal is not None and proposal.siblings - proposal.position <= _LAST_SENTENCES
    awaits_yes = about_it and near_the_end and not either_or and len(firm) <= 2 and (recommended or not options)
    return Offer(proposal, recommended, question, awaits_yes, options, _topic(turn), ideas)


def _does(sentence: Sentence, *acts: Response) -> bool:
    short = sentence.siblings <= SHORT_TURN and not sentence.listed
    comments = LEANS_BACK.match(sentence.text) and not sentence.text.endswith("?")
    return short and not comments and responding(sentence.text, *acts) > _SURE_ACT


def _asks_leave(text: str) -> bool:
    return bool(_POINTS_BACK.search(text)) or responding(text, "checks") > _SURE_ACT


def _topic(turn: Sequence[Sentence]) -> Sentence | None:
    asking = (s for s in turn if s.text.endswith("?") and not _ALTERNATIVES.search(s.text[:40]))
    return next((s for s in asking if len(chat_terms(s.text)) >= 2), None)


def _has_substance(sentence: Sentence) -> bool:
    claim, _ = claim_and_reason(sentence)
    if _NAMES_AN_OPTION.search(sentence.text):
        return True
    points_back = len(claim.split()) <= 6 and _asks_leave(sentence.text)
    empty = len(chat_terms(claim)) < 2 or claim.endswith(":") or points_back
    return not (empty or _COURTESY.search(claim) or is_chore(claim) or _is_errand(claim) or is_small_talk(claim))


def _is_errand(claim: str) -> bool:
    return bool(
        re.match(r"(?:checking|trying|testing|reading|reviewing|looking|starting|committing|restarting)\b", claim)
    )


def _options(turn: Sequence[Sentence]) -> tuple[Sentence, ...]:
    """The last list in the turn that holds alternatives, and not steps, findings or several questions."""
    named = [
        s for s in turn if s.passage.marker and re.match(r"[\W\d]*(?:option|approach) \w\b", s.text, re.IGNORECASE)
    ]
    if len({s.passage.marker for s in named}) >= 2:
        return tuple({s.passage.marker: s for s in reversed(named)}.values())[::-1]
    lists: list[list[Sentence]] = []
    labelled = any(s.passage.marker not in ("", "-") for s in turn)
    for sentence in turn:
        marker = sentence.passage.marker
        if marker and (marker != "-") == labelled:
            follows = lists and (marker not in "1Aa" if labelled else sentence.under == lists[-1][-1].under)
            if follows:
                lists[-1].append(sentence)
            else:
                lists.append([sentence])
    for items in reversed(lists):
        around = [s.text for s in turn if s.position > items[-1].position and s.text.endswith("?")]
        before = turn[items[0].position - 1].text if 0 < items[0].position <= len(turn) else ""
        choosing = items[0].passage.marker.isalpha() or any(map(_ALTERNATIVES.search, (before, *around)))
        if 2 <= len(items) <= 6 and choosing and not any(s.text.endswith("?") for s in items):
            return tuple(items)
    return ()
