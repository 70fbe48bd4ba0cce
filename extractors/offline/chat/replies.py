"""An offer and the reply that settles it: "B", "yes do it", "No. SQLite.", an answer given through a question tool."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from ....text.terms import chat_terms
from ...entities.technologies import Technology, technologies_in
from .acts import LIKELIER_THAN_NOT, reply_act, responds
from .dialogue import Sentence, phrase
from .doubts import DAYDREAM, HEDGE, is_chore, is_small_talk
from .finding import DOUBTFUL, EXPLICIT, LIKELY, Finding, Quote
from .offers import Offer, offer_in
from .phrasing import bare, claim_and_reason, unframed
from .stated import asks, is_instruction
from .verdicts import Verdict, clauses, verdict, verdicts_on

_RECALLS = phrase(r"(?:your|the|that) (?:idea|suggestion|proposal|plan) (?:of|to|for|about) ([^.!?]+)")
_REMOVES = phrase(r"(?:remov|delet|revert|drop|undo|roll)\w*")
_DENIES = phrase(r"\W*(?:\w+\W+)?(?:no|nope|nah|not|don'?t|keep|leave)")
_PURPOSE = re.compile(r" (?:for|as|to (?:store|hold|handle|run|serve|keep)) [^,;.]+")
_QUALIFIED = phrase(r"but|except|unless|although|though|however|not|don'?t")


def replies(chapter: Sequence[Sentence], foreign: set[tuple[int, int]]) -> Iterator[Finding]:
    turns = [list(members) for _, members in groupby(chapter, key=lambda sentence: sentence.turn)]
    own = [[sentence for sentence in turn if sentence.key not in foreign] for turn in turns] + [[]] * 4
    asked: Sequence[Sentence] = ()
    for n, turn in enumerate(turns):
        asked = turn if turn[0].act == "question" else asked
        if turn[0].user:
            yield from _recalled(own[n])
        elif turn[0].last_word:
            # An agent may go on working, and say more, before its question is answered.
            answered = bool(own[n + 1]) and own[n + 1][0].act == "answer"
            yield from _to_turn(asked if answered else turn, *own[n + 1 : n + 5])


def _to_turn(said: Sequence[Sentence], *following: Sequence[Sentence]) -> Iterator[Finding]:
    reply, then, second_reply, at_last = following
    if not said or not (offer := offer_in(said)):
        return
    if reply and reply[0].act == "answer":
        yield from _answered(offer, reply)
        return
    found = [*_picked(offer, reply)] or [*_settled(offer, reply, then)]
    if not found and _asks_about(offer, reply, then):
        found = [*_settled(offer, second_reply, at_last, late=True)]
    if found:
        yield from found
    elif offer.proposal and offer.firm and not _taken_up(offer, reply):
        claim, reason = claim_and_reason(offer.proposal)
        yield Finding("decision", claim, ((offer.proposal, "proposes"),), LIKELY, "assistant", "proposed", reason)


def _settled(
    offer: Offer, reply: Sequence[Sentence], then: Sequence[Sentence], late: bool = False
) -> Iterator[Finding]:
    if not (offer.proposal and offer.awaits_yes and reply) or DAYDREAM.search(reply[0].text):
        return
    said = verdict(reply, then)
    if said and said.act != "accepts" and _REMOVES.search(offer.proposal.text) and not _DENIES.match(reply[0].text):
        return  # "take it out, we don't need it" agrees with it
    if said and said.act in ("declines", "undoes"):
        yield from _refused(offer.proposal, reply[reply.index(said.clause.sentence) :], said.clause.end, then)
    elif reply[0].act == "rejection" or (not said and reply_act(reply[0].text) == "amends"):
        yield from _refused(offer.proposal, reply, 0, then)
    elif said and said.act == "accepts" and not (said.faint and (late or not offer.question)):
        yield from _agreed(offer, offer.proposal, said, reply, then)


def _agreed(
    offer: Offer, proposal: Sentence, said: Verdict, reply: Sequence[Sentence], then: Sequence[Sentence]
) -> Iterator[Finding]:
    rest = said.clause.rest
    accepted = _accepted(proposal, said.clause.sentence, offer, LIKELY)
    condition = re.match(r"(?:but|except|as long as|provided) (.+)", rest, re.IGNORECASE)
    doubts = _QUALIFIED.search(condition[1] if condition else rest) or HEDGE.search(rest)
    if condition and not (doubts or asks(condition[1]) or reply_act(condition[1]) in ("defers", "waives")):
        yield replace(accepted, statement=f"{accepted.statement.rstrip('.')}, {rest}")
    elif not said.faint or len(clauses(reply)) == 1 or len(chat_terms(rest) & chat_terms(proposal.text)) >= 2:
        own = chat_terms(said.clause.text)
        wordy = len(own) > 2 and not own & chat_terms(proposal.text)
        done, left = (responds(then, act) > LIKELIER_THAN_NOT for act in ("did", "leaves"))
        unsure = condition or (not done and (doubts or left or wordy))
        yield replace(accepted, confidence=DOUBTFUL) if unsure else accepted


def _asks_about(offer: Offer, reply: Sequence[Sentence], then: Sequence[Sentence]) -> bool:
    """Whether all that followed was a question about the proposal, and its answer, so that it is still on the table."""
    if not (offer.proposal and 0 < len(reply) <= 2 and asks(text := bare(reply[-1].text)) and then):
        return False
    about_it = re.search(r"\b(?:that|it|this)\b", text) or chat_terms(text) & chat_terms(offer.proposal.text)
    return bool(about_it) and then[0].last_word and not offer_in(then) and not then[-1].text.endswith("?")


def _recalled(prompt: Sequence[Sentence]) -> Iterator[Finding]:
    """ "I've thought about your idea of X. Let's do it": the user names the proposal, perhaps from another chat."""
    for naming, answer in pairwise(prompt[:3]):
        named = _RECALLS.search(naming.text)
        if not named or len(chat_terms(named[1])) < 2 or asks(naming.text) or len(chat_terms(answer.text)) > 1:
            continue
        if (said := verdict([answer], ())) and said.act == "accepts" and not said.faint:
            yield Finding("decision", f"Go ahead with: {named[1]}", ((naming, "states"), (answer, "accepts")), LIKELY)


def _picked(offer: Offer, reply: Sequence[Sentence]) -> Iterator[Finding]:
    """The reply names one or more of the options, of the things floated, or of the halves of "X, or Y"."""
    choices = [(option, claim_and_reason(option)[0]) for option in offer.options or offer.ideas]
    if len(choices) < 2 and offer.proposal:
        halves = re.split(r",? or ", claim_and_reason(offer.proposal)[0].removeprefix("either "))
        choices = [(offer.proposal, half) for half in halves if len(halves) == 2 and chat_terms(half)]
    if not reply or len(choices) < 2 or sum(bool(sentence.passage.marker) for sentence in reply) > 1:
        return
    if reply_act(reply[0].text) in ("defers", "waives") or DAYDREAM.search(reply[0].text):
        return
    labelled = [(sentence.passage.marker, text) for sentence, text in choices]
    judged = {n: (wanted, clause) for n, wanted, clause in verdicts_on(labelled, reply)}
    for n, (wanted, clause) in judged.items():
        option, claim = choices[n]
        if wanted:
            found = _accepted(option, clause.sentence, offer, LIKELY)
            yield found if claim == claim_and_reason(option)[0] else replace(found, statement=claim)
        elif not offer.options:
            quotes: tuple[Quote, ...] = ((option, "proposes"), (clause.sentence, "rejects"))
            yield Finding("decision", claim, quotes, LIKELY, status="rejected")


def _accepted(option: Sentence, reply: Sentence, offer: Offer, confidence: float) -> Finding:
    claim, reason = claim_and_reason(option)
    quotes: list[Quote] = [(option, "proposes"), (reply, "accepts")]
    # "Postgres" alone does not say what it was chosen for; the question does.
    if option in offer.options and len(chat_terms(claim)) < 4 and (topic := offer.topic):
        claim = f"{bare(topic.text)} → {claim}"
        quotes.append((topic, "proposes"))
    return Finding("decision", claim, tuple(quotes), confidence, rationale=claim_and_reason(reply)[1] or reason)


def _refused(proposal: Sentence, reply: Sequence[Sentence], end: int, then: Sequence[Sentence]) -> Iterator[Finding]:
    offered, _ = claim_and_reason(proposal)
    first, rest = reply[0], reply[0].text[end:].strip()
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
    elif end and chat_terms(text) and (_is_counter_choice(text, rivals, named) or _echoed(text, then)):
        claim, reason = claim_and_reason(counter, text)
        claim = claim if len(chat_terms(text)) >= 2 else f"{claim.rstrip('.')}, not {offered}"
        yield Finding("decision", claim, ((counter, "states"),), LIKELY, rationale=reason)


def _echoed(text: str, then: Sequence[Sentence]) -> bool:
    """Whether a few words with no verb name a choice: the assistant sets about that very thing."""
    brief = len(text.split()) <= 6 and not (asks(text) or _QUALIFIED.search(text)) and reply_act(text) == "other"
    acts = responds(then[:1], "did", "notes") > responds(then[:1], "leaves")
    return brief and acts and bool(chat_terms(text) & chat_terms(then[0].text))


def _is_counter_choice(text: str, offered: Sequence[Technology], named: Sequence[Technology]) -> bool:
    """An order, or words that begin with a rival of what was offered."""
    if is_instruction(text):
        return not re.match(r"(?i)don'?t|do not", text) and reply_act(text) in ("other", "amends")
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
    if not option and (reply_act(answer) in ("defers", "waives") or asks(answer)):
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


def _taken_up(offer: Offer, reply: Sequence[Sentence]) -> bool:
    """Whether the reply may be about the proposal, so that "nobody took it up" could be false."""
    said = set().union(*(chat_terms(sentence.text) for sentence in reply if not asks(sentence.text)))
    answer = verdict(reply, ())
    agrees = answer is not None and answer.act == "accepts" and not answer.faint
    return agrees or (offer.proposal is not None and len(said & chat_terms(offer.proposal.text)) >= 2)
