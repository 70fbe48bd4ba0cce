"""An offer and the reply that settles it: "B", "yes do it", "No. SQLite.", an answer given through a question tool."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from ....text.terms import chat_terms
from ...entities.technologies import Technology, technologies_in
from .dialogue import Sentence, phrase
from .doubts import DAYDREAM, HEDGE, is_chore, is_small_talk
from .finding import DOUBTFUL, EXPLICIT, LIKELY, Finding, Quote
from .offers import Offer, offer_in
from .phrasing import bare, claim_and_reason, unframed
from .stated import asks, is_instruction

_YES = (
    r"y(?:es+|ea+h?|ep|up)?|sure|agreed?|I agree|absolutely|definitely|approved|lgtm"
    r"|(?:please )?do (?:it|that|so|this)|please do|go ahead|go for it|go with (?:that|it|your \w+)"
    r"|let'?s (?:do (?:it|that|this)|go(?: with (?:that|it))?)|make it so|ship it|proceed|deal|👍"
    r"|(?:that )?sounds (?:good|great|right|fine|like a plan)|(?:that )?works for me"
    r"|(?:good|great) (?:idea|plan|call)|fine by me"
)
_POLITE = r"ok(?:ay)?|alright|right|fine|great|perfect|cool|good|please|thanks|thank you|then|ah|oh|hm+|makes sense"
_ASSENT = re.compile(rf"(?:(?:{_POLITE})\W+)*(?:(?:{_YES})(?:\W+|$))+(?:(?:{_POLITE})(?:\W+|$))*", re.IGNORECASE)
_WEAK_ASSENT = re.compile(r"(?:ok(?:ay)?|alright|fine)(?: then| please)?\W*$", re.IGNORECASE)
_DISSENT = re.compile(
    r"(?:(?:hm+|uh+|ugh|oh|god|hell)\W+)?(?:no+(?: way| thanks| thank you| need)?(?=\s*(?:[,.!;:—–-]|$)"
    r"| (?:use|keep|let'?s|we|just|don'?t)\b)|nope|nah|absolutely not|definitely not|not (?:that|a chance|doing that)"
    r"|let'?s not|I(?:'d| would) rather not|(?:please )?(?:don'?t|do not)(?: do (?:that|it|this))?(?=\W*$|,)"
    r"|(?:that'?s |that is |way )*(?:overkill|too (?:heavy|much|complex|complicated|expensive|risky))|hard pass"
    r"|I disagree)\W*",
    re.IGNORECASE,
)
PUTS_OFF = phrase(
    r"not (?:now|yet|today|sure)|later|let me (?:think|sleep)|(?:I'll|need to|have to) (?:think|ask|check)"
    r"|don'?t know|dunno|no idea|undecided|tbd|skip"
)
_CHOOSING = (
    r"(?:(?:let'?s |I'll |we'll |I'd )?(?:go (?:with|for)|do|take|pick|use|choose|prefer)"
    r"|I (?:like|prefer|want|choose)|going with) "
)
_PICK = re.compile(
    rf"(?:{_CHOOSING})?(?:(?:option|approach|number|plan) |#)?\(?(?P<label>[a-f]|\d)\)?(?=\s*$|[,.!;:]|\s+[—–-]"
    r"|\s+(?:please|pls|it is|then|sounds|is |for sure|because|since|but))"
    rf"|(?:{_CHOOSING})?(?:the )?(?P<ordinal>first|second|third|fourth|last|former|latter)(?: one| option| approach"
    r"|(?=\W*$|,))",
    re.IGNORECASE,
)
_ENDS_IN_GO_AHEAD = re.compile(
    r"(?:^|[,.;] |(?:ok(?:ay)?|so|then|yes) )(?:go for it|go ahead|(?:let'?s )?do (?:it|that)"
    r"|let'?s go with (?:it|that))(?: then| please)?\W*$",
    re.IGNORECASE,
)
_VERDICT_ON = re.compile(r"(?:^|[,;] |\band |\bbut )(yes|no) (?:to|on) ((?:(?! and | but )[^,.;])+)", re.IGNORECASE)
_RECALLS = phrase(
    r"(?:thought (?:about|over)|slept on|about|re:|regarding|back to|on) (?:your|the|that) "
    r"(?:(?:idea|suggestion|proposal|plan) (?:of|to|for|about) )?([^.!?]+)"
)
_AMENDS = phrase(r"(?:but|except) (?:make (?:it|that|them)|use|only|with|keep|after)")
_ORDINALS = {"first": 0, "former": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "latter": -1}
_PURPOSE = re.compile(r" (?:for|as|to (?:store|hold|handle|run|serve|keep)) [^,;.]+")
_QUALIFIED = phrase(r"but|except|unless|although|though|however|not|don'?t")


def replies(chapter: Sequence[Sentence], foreign: set[tuple[int, int]]) -> Iterator[Finding]:
    turns = [list(members) for _, members in groupby(chapter, key=lambda sentence: sentence.turn)]
    own = [[sentence for sentence in turn if sentence.key not in foreign] for turn in turns] + [[]] * 3
    for n, turn in enumerate(turns):
        if turn[0].user:
            yield from _recalled(own[n])
        elif turn[0].last_word:
            yield from _to_turn(turn, own[n + 1], own[n + 2], own[n + 3])


def _to_turn(
    said: Sequence[Sentence], reply: Sequence[Sentence], then: Sequence[Sentence], second_reply: Sequence[Sentence]
) -> Iterator[Finding]:
    if found := list(_one_by_one(said, reply)):
        yield from found
    elif not (offer := offer_in(said)):
        return
    elif reply and reply[0].act == "answer":
        yield from _answered(offer, reply)
    elif reply and (found := list(_settled(offer, reply))):
        yield from found
    elif offer.proposal and (go_ahead := _after_a_question(offer.proposal, reply, then, second_reply)):
        yield _accepted(offer.proposal, go_ahead, offer, LIKELY)
    elif offer.proposal and offer.firm and not _taken_up(offer.proposal, reply):
        claim, reason = claim_and_reason(offer.proposal)
        yield Finding("decision", claim, ((offer.proposal, "proposes"),), LIKELY, "assistant", "proposed", reason)


def _settled(offer: Offer, reply: Sequence[Sentence]) -> Iterator[Finding]:
    first = reply[0]
    if first.text.endswith("?") or DAYDREAM.search(first.text):
        return
    if option := _picked(offer, reply):
        yield _accepted(option, first, offer, LIKELY)
        return
    if offer.proposal and (half := _former_or_latter(offer.proposal, first)):
        yield replace(_accepted(offer.proposal, first, offer, LIKELY), statement=half)
        return
    if not offer.proposal or not offer.awaits_yes or PUTS_OFF.search(first.text):
        return
    refusal = _DISSENT.match(first.text)
    assent = _ASSENT.match(first.text) or (offer.question and _WEAK_ASSENT.match(first.text))
    if refusal or first.act == "rejection":
        yield from _refused(offer.proposal, reply, refusal.end() if refusal else 0)
    elif assent:
        rest = first.text[assent.end() :]
        on_subject = (
            not chat_terms(rest)
            or chat_terms(rest) & chat_terms(offer.proposal.text)
            or re.search(r"do|go|[,.!]", assent[0])
        )
        clean = on_subject and not (_QUALIFIED.search(rest) or HEDGE.search(rest))
        accepted = _accepted(offer.proposal, first, offer, LIKELY if clean else DOUBTFUL)
        if _AMENDS.match(rest):
            accepted = replace(accepted, statement=f"{accepted.statement.rstrip('.')}, {rest}", confidence=LIKELY)
        yield accepted
    elif len(reply) <= 3 and not any(asks(s.text) or _QUALIFIED.search(s.text) for s in reply):
        yield from (_accepted(offer.proposal, s, offer, LIKELY) for s in reply[-1:] if _ENDS_IN_GO_AHEAD.search(s.text))


def _former_or_latter(proposal: Sentence, reply: Sentence) -> str | None:
    """The half of "X, or Y" that the reply picks."""
    halves = re.split(r",? or ", claim_and_reason(proposal)[0].removeprefix("either "))
    pick = _PICK.match(bare(reply.text))
    place = _ORDINALS[pick["ordinal"].lower()] if pick and pick["ordinal"] else 2
    return halves[place] if len(halves) == 2 and place < 2 and len(chat_terms(halves[place])) >= 2 else None


def _after_a_question(
    proposal: Sentence, reply: Sequence[Sentence], then: Sequence[Sentence], second_reply: Sequence[Sentence]
) -> Sentence | None:
    """A go-ahead still means the proposal when all that came between was a question about it, and its answer."""
    if not (0 < len(reply) <= 2 and asks(bare(reply[-1].text)) and then and then[0].last_word and not offer_in(then)):
        return None
    about_it = re.search(r"\b(?:that|it|this)\b", reply[-1].text) or chat_terms(reply[-1].text) & chat_terms(
        proposal.text
    )
    going = (s for s in second_reply[:2] if _ENDS_IN_GO_AHEAD.search(s.text) and not _QUALIFIED.search(s.text))
    return next(going, None) if about_it and not then[-1].text.endswith("?") else None


def _one_by_one(said: Sequence[Sentence], reply: Sequence[Sentence]) -> Iterator[Finding]:
    """ "Yes to the deposit. No to the ban": each verdict finds the one sentence that it names."""
    for sentence in reply[:6]:
        for verdict in _VERDICT_ON.finditer(sentence.text):
            meant = [s for s in said if chat_terms(verdict[2]) and chat_terms(verdict[2]) <= chat_terms(s.text)]
            if len(meant) == 1:
                claim = re.sub(r"(?i)^(?:first|second|third)(?:ly)?, ", "", claim_and_reason(meant[0])[0])
                yes = verdict[1].lower() == "yes"
                quotes: tuple[Quote, ...] = ((meant[0], "proposes"), (sentence, "accepts" if yes else "rejects"))
                yield Finding("decision", claim, quotes, LIKELY, status="accepted" if yes else "rejected")


def _recalled(prompt: Sequence[Sentence]) -> Iterator[Finding]:
    """ "I've thought about your idea of X. Let's do it": the user names the proposal, perhaps from another chat."""
    for naming, verdict in pairwise(prompt[:3]):
        named = _RECALLS.search(naming.text)
        if named and len(chat_terms(named[1])) >= 2 and _ASSENT.fullmatch(verdict.text) and not asks(naming.text):
            yield Finding("decision", f"Go ahead with: {named[1]}", ((naming, "states"), (verdict, "accepts")), LIKELY)


def _picked(offer: Offer, reply: Sequence[Sentence]) -> Sentence | None:
    text = bare(reply[0].text) if not reply[0].passage.marker else reply[0].text
    if not offer.options or sum(bool(sentence.passage.marker) for sentence in reply) > 1:
        return None
    if pick := _PICK.match(text):
        if pick["label"]:
            labelled = [o for o in offer.options if o.passage.marker.lower() == pick["label"].lower()]
            return labelled[0] if labelled else None
        place = _ORDINALS[pick["ordinal"].lower()]
        return offer.options[place] if place < len(offer.options) else None
    named = chat_terms(re.sub(_CHOOSING, "", re.split(r"[,;]| because ", text)[0], flags=re.IGNORECASE)) - {
        "one",
        "option",
    }
    if asks(text) or _QUALIFIED.search(text) or _DISSENT.match(reply[0].text) or not 1 <= len(named) <= 3:
        return None
    matching = [option for option in offer.options if named <= chat_terms(option.text)]
    return matching[0] if len(matching) == 1 else None


def _accepted(option: Sentence, reply: Sentence, offer: Offer, confidence: float) -> Finding:
    claim, reason = claim_and_reason(option)
    quotes: list[Quote] = [(option, "proposes"), (reply, "accepts")]
    # "Postgres" alone does not say what it was chosen for; the question does.
    if option in offer.options and len(chat_terms(claim)) < 4 and (topic := offer.topic):
        claim = f"{bare(topic.text)} → {claim}"
        quotes.append((topic, "proposes"))
    return Finding("decision", claim, tuple(quotes), confidence, rationale=claim_and_reason(reply)[1] or reason)


def _refused(proposal: Sentence, reply: Sequence[Sentence], end: int) -> Iterator[Finding]:
    offered, _ = claim_and_reason(proposal)
    first, rest = reply[0], reply[0].text[end:]
    counter, text = (first, rest) if chat_terms(rest) or len(reply) == 1 else (reply[1], bare(reply[1].text))
    rivals = technologies_in(offered)
    named = [technology for technology in technologies_in(text) if technology not in rivals]
    if rivals and not named and set(technologies_in(text)) & set(rivals) and not _QUALIFIED.search(text) and not end:
        return
    if end or named:
        quotes: tuple[Quote, ...] = ((proposal, "proposes"), (first, "rejects"), (counter, "rejects"))
        yield Finding("decision", offered, quotes, LIKELY, status="rejected", rationale=claim_and_reason(counter)[1])
    # A bare name is a choice only in the light of the offer, from which it takes its purpose.
    if len(named) == 1 and len(chat_terms(text)) <= 2 and not asks(text) and not _QUALIFIED.search(text):
        purpose = _PURPOSE.search(offered)
        rival = next((technology.name for technology in rivals if technology.category == named[0].category), None)
        claim = f"Use {named[0].name}{purpose[0] if purpose else ''}" + (f", not {rival}" if rival else "")
        yield Finding("decision", claim, ((counter, "states"), (proposal, "rejects"), (first, "rejects")), EXPLICIT)
    elif end and len(chat_terms(text)) >= 2 and _is_counter_choice(text, rivals, named):
        claim, reason = claim_and_reason(counter, text)
        yield Finding("decision", claim, ((counter, "states"),), LIKELY, rationale=reason)


def _is_counter_choice(text: str, offered: Sequence[Technology], named: Sequence[Technology]) -> bool:
    """An order, or words that begin with a rival of what was offered."""
    if is_instruction(text):
        return not re.match(r"(?i)don'?t|do not|leave it", text)
    leading = set(technologies_in(" ".join(text.split()[:2]))) & set(named)
    rival = {technology.category for technology in leading} & {technology.category for technology in offered}
    return bool(rival) and not (
        asks(text) or _QUALIFIED.search(text) or re.search(r"\b(?:too|was|would|either)\b", text)
    )


def _answered(offer: Offer, reply: Sequence[Sentence]) -> Iterator[Finding]:
    if not (question := offer.topic):
        return
    asked, answer = bare(question.text), " ".join(sentence.text for sentence in reply[:2])
    labels = {re.split(r": ", bare(option.text))[0].casefold(): option for option in offer.options}
    option = labels.get(bare(reply[0].text).casefold().rstrip("."))
    if not option and (PUTS_OFF.search(answer) or asks(answer)):
        options = tuple(bare(option.text) for option in offer.options)
        yield Finding(
            "open_question", asked, ((question, "states"), (reply[0], "states")), LIKELY, "assistant", options=options
        )
        return
    chosen = re.sub(r" ?\(recommended\)", "", bare(option.text) if option else answer, flags=re.IGNORECASE)
    if is_chore(unframed(asked)) or is_chore(chosen) or is_small_talk(asked):
        return
    quotes: list[Quote] = [
        (option or reply[0], "proposes" if option else "states"),
        (reply[0], "accepts"),
        (question, "proposes"),
    ]
    chosen = chosen if len(asked + chosen) < 180 else chosen.split(": ")[0]  # the quote has the description
    yield Finding("decision", f"{asked} → {chosen}", tuple(quotes), EXPLICIT)


def _taken_up(proposal: Sentence, reply: Sequence[Sentence]) -> bool:
    """Whether the reply may be about the proposal, so that "nobody took it up" could be false."""
    if not reply:
        return False
    said = set().union(*(chat_terms(sentence.text) for sentence in reply if not asks(sentence.text)))
    opening = reply[0].text
    return bool(_ASSENT.match(opening) or _PICK.match(bare(opening)) or len(said & chat_terms(proposal.text)) >= 2)
