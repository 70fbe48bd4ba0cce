"""An offer and the reply that settles it: "B", "yes do it", "No. SQLite.", an answer given through a question tool."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from ...entities_technologies import technologies_in
from .dialogue import Sentence, phrase
from .doubts import DAYDREAM, HEDGE, is_chore, is_small_talk
from .finding import DOUBTFUL, EXPLICIT, LIKELY, Finding, Quote
from .offers import Offer, offer_in
from .phrasing import bare, claim_and_reason, unframed
from .stated import asks
from .wording import terms

_YES = (
    r"y(?:es+|ea+h?|ep|up)?|sure|agreed?|I agree|absolutely|definitely|approved|lgtm|(?:please )?do (?:it|that|so|this)|please do|go ahead"
    r"|go for it|go with (?:that|it|your \w+)|let'?s (?:do (?:it|that|this)|go(?: with (?:that|it))?)|make it so|ship it|proceed|deal|👍"
    r"|(?:that )?sounds (?:good|great|right|fine|like a plan)|(?:that )?works for me|(?:good|great) (?:idea|plan|call)|fine by me"
)
_POLITE = r"ok(?:ay)?|alright|right|fine|great|perfect|cool|good|please|thanks|thank you|then|ah|oh|hm+|makes sense"
_ASSENT = re.compile(rf"(?:(?:{_POLITE})\W+)*(?:(?:{_YES})(?:\W+|$))+(?:(?:{_POLITE})(?:\W+|$))*", re.IGNORECASE)
_WEAK_ASSENT = re.compile(r"(?:ok(?:ay)?|alright|fine)(?: then| please)?\W*$", re.IGNORECASE)
_DISSENT = re.compile(
    r"(?:(?:hm+|uh+|ugh|oh|god|hell)\W+)?(?:no+(?: way| thanks| thank you| need)?(?=\s*(?:[,.!;:—–-]|$)| (?:use|keep|let'?s|we|just|don'?t)\b)|nope|nah"
    r"|absolutely not|definitely not|not (?:that|a chance|doing that)|let'?s not|I(?:'d| would) rather not|(?:please )?(?:don'?t|do not)(?: do (?:that|it|this))?(?=\W*$|,)"
    r"|(?:that'?s |that is |way )*(?:overkill|too (?:heavy|much|complex|complicated|expensive|risky))|hard pass|I disagree)\W*",
    re.IGNORECASE,
)
PUTS_OFF = phrase(
    r"not (?:now|yet|today|sure)|later|let me think|(?:I'll|need to|have to) (?:think|ask|check)|don'?t know|dunno|no idea|undecided|tbd|skip"
)
_CHOOSING = r"(?:(?:let'?s |I'll |we'll |I'd )?(?:go (?:with|for)|do|take|pick|use|choose|prefer)|I (?:like|prefer|want|choose)|going with) "
_PICK = re.compile(
    rf"(?:{_CHOOSING})?(?:(?:option|approach|number|plan) |#)?\(?(?P<label>[a-f]|\d)\)?(?=\s*$|[,.!;:]|\s+[—–-]|\s+(?:please|pls|it is|then|sounds|is |for sure|because|since|but))"
    rf"|(?:{_CHOOSING})?(?:the )?(?P<ordinal>first|second|third|fourth|last|former|latter)(?: one| option| approach|(?=\W*$|,))",
    re.IGNORECASE,
)
_ORDINALS = {"first": 0, "former": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "latter": -1}
_PURPOSE = re.compile(r" (?:for|as|to (?:store|hold|handle|run|serve|keep)) [^,;.]+")
_QUALIFIED = phrase(r"but|except|unless|although|though|however|not|don'?t")


def replies(chapter: Sequence[Sentence], foreign: set[tuple[int, int]]) -> Iterator[Finding]:
    turns = [list(members) for _, members in groupby(chapter, key=lambda sentence: sentence.turn)]
    for said, reply in pairwise([*turns, []]):
        if said[0].user or not said[0].last_word or not (offer := offer_in(said)):
            continue
        own = [sentence for sentence in reply if sentence.key not in foreign]
        if own and own[0].act == "answer":
            yield from _answered(offer, own)
        elif found := list(_settled(offer, own)) if own else []:
            yield from found
        elif offer.proposal and offer.firm and not _taken_up(offer.proposal, own):
            claim, reason = claim_and_reason(offer.proposal)
            yield Finding("decision", claim, ((offer.proposal, "proposes"),), LIKELY, "assistant", "proposed", reason)


def _settled(offer: Offer, reply: Sequence[Sentence]) -> Iterator[Finding]:
    first = reply[0]
    if first.text.endswith("?") or DAYDREAM.search(first.text):
        return
    if option := _picked(offer, reply):
        yield _accepted(option, first, offer, LIKELY)
    elif not offer.proposal or PUTS_OFF.search(first.text):
        return
    elif (refusal := _DISSENT.match(first.text)) or first.act == "rejection":
        if offer.awaits_yes:
            yield from _refused(offer.proposal, reply, refusal.end() if refusal else 0)
    elif offer.awaits_yes and (
        assent := _ASSENT.match(first.text) or (offer.question and _WEAK_ASSENT.match(first.text))
    ):
        rest = first.text[assent.end() :]
        on_subject = not terms(rest) or terms(rest) & terms(offer.proposal.text)
        clean = not (_QUALIFIED.search(rest) or HEDGE.search(rest)) and (
            on_subject or re.search(r"do|go|[,.!]", assent[0], re.I)
        )
        yield _accepted(offer.proposal, first, offer, LIKELY if clean else DOUBTFUL)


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
    named = terms(re.sub(_CHOOSING, "", re.split(r"[,;]| because ", text)[0], flags=re.IGNORECASE)) - {"one", "option"}
    if asks(text) or _QUALIFIED.search(text) or _DISSENT.match(reply[0].text) or not 1 <= len(named) <= 3:
        return None
    matching = [option for option in offer.options if named <= terms(option.text)]
    return matching[0] if len(matching) == 1 else None


def _accepted(option: Sentence, reply: Sentence, offer: Offer, confidence: float) -> Finding:
    claim, reason = claim_and_reason(option)
    quotes: list[Quote] = [(option, "proposes"), (reply, "accepts")]
    # "Postgres" alone does not say what it was chosen for; the question does.
    if option in offer.options and len(terms(claim)) < 4 and (topic := offer.topic):
        claim = f"{bare(topic.text)} → {claim}"
        quotes.append((topic, "proposes"))
    return Finding("decision", claim, tuple(quotes), confidence, rationale=claim_and_reason(reply)[1] or reason)


def _refused(proposal: Sentence, reply: Sequence[Sentence], end: int) -> Iterator[Finding]:
    offered, _ = claim_and_reason(proposal)
    first, rest = reply[0], reply[0].text[end:]
    counter, text = (first, rest) if terms(rest) or len(reply) == 1 else (reply[1], bare(reply[1].text))
    rivals = technologies_in(offered)
    named = [technology for technology in technologies_in(text) if technology not in rivals]
    if rivals and not named and set(technologies_in(text)) & set(rivals) and not _QUALIFIED.search(text) and not end:
        return
    if end or named:
        quotes: tuple[Quote, ...] = ((proposal, "proposes"), (first, "rejects"), (counter, "rejects"))
        yield Finding("decision", offered, quotes, LIKELY, status="rejected", rationale=claim_and_reason(counter)[1])
    # A bare name is a choice only in the light of the offer, from which it takes its purpose.
    if len(named) == 1 and len(terms(text)) <= 2 and not asks(text) and not _QUALIFIED.search(text):
        purpose = _PURPOSE.search(offered)
        rival = next((technology.name for technology in rivals if technology.category == named[0].category), None)
        claim = f"Use {named[0].name}{purpose[0] if purpose else ''}" + (f", not {rival}" if rival else "")
        yield Finding("decision", claim, ((counter, "states"), (proposal, "rejects"), (first, "rejects")), EXPLICIT)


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
    yield Finding("decision", f"{asked} → {chosen}", tuple(quotes), EXPLICIT)


def _taken_up(proposal: Sentence, reply: Sequence[Sentence]) -> bool:
    """Whether the reply may be about the proposal, so that "nobody took it up" could be false."""
    if not reply:
        return False
    said = set().union(*(terms(sentence.text) for sentence in reply if not asks(sentence.text)))
    opening = reply[0].text
    return bool(_ASSENT.match(opening) or _PICK.match(bare(opening)) or len(said & terms(proposal.text)) >= 2)
