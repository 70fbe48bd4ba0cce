"""Findings from the model's reading of a chapter, for the many decisions that no set phrase announces."""

from collections.abc import Iterator, Sequence

import numpy as np

from ....knowledge.records import Purpose
from ....text.terms import chat_terms
from ...entities.technologies import technologies_in
from ..written import LEANS_BACK
from .acts import reply_act
from .dialogue import Sentence, phrase
from .doubts import DAYDREAM, is_chore
from .finding import DOUBTFUL, Finding
from .graded import as_headings
from .grouping import Group, Reading
from .headings import clarity
from .model import Model
from .offers import offer_in
from .phrasing import bare, claim_and_reason, standing
from .verdicts import verdict

# An item's worth is the chance that it was settled, moved by how clearly its best sentence says so. The bar at which
# it becomes a record was chosen on the training chats, each project scored by a model that had not seen it.
SETTLED_BAR = 0.36
CLARITY_WEIGHT = 0.3
_USUAL_CLARITY = 0.3
_UNAPPROVED = 0.3  # the weight of a heading that the user's words do not bear out

_CARRIED_OUT = phrase(
    r"I(?:'ve| have)? (?:also |just )?(?:\w+ed|made|kept|put|left|set|built|wrote|split|chose|went)"
    r"|I(?:'ll| will|'m) (?!recommend|suggest|not sure)\w+|let me|now|no longer|^\W*(?:\w+ed|kept|made|left|done)|✅"
    r"|(?:changes|what) (?:I )?(?:made|changed|did)|summary|the fix"
)
_ONLY_OFFERS = phrase(
    r"I(?:'d| would)|recommend\w*|suggest\w*|consider|could|want me to|would you like|should (?:I|we)|options?|if you"
)
_BUSYWORK = phrase(
    r"(?:test|check|verify|verifi|read|look|review|inspect|confirm|run|rerun|search|trac|merg|rebas|push"
    r"|committ?)n?(?:ing|ed)|(?:add|writ|wrote|updat|fix|strengthen|migrat|delet)\w* (?:\S+ ){0,4}(?:tests?"
    r"|regression|coverage|comments?|assertions?)|(?:all )?(?:tests?|lint|build) (?:\w+ )?pass\w*|notic\w+|not sure"
    r"|seems|I (?:also )?(?:noticed|wonder|don't think)"
)
# How an assistant opens a how-to and closes a job. Either stands near much that was settled, and says none of it.
_CEREMONY = phrase(
    r"follow (?:these|the following) steps|here(?:'s| is| are) (?:how|what|an?|the)|successfully|as requested"
    r"|(?:is|are) now (?:ready|complete|done|finished)|production[- ]ready|everything (?:is|works)|all set"
)
_UNSURE = phrase(r"maybe|perhaps|(?:may|might) (?:need|want)|not sure|I wonder|let's discuss")
_BINDS = phrase(r"must|never|always|(?:needs?|has|have) to")
_WITHHOLDS = ("declines", "undoes", "defers", "waives")


def settled_items(
    model: Model, chapter: Sequence[Sentence], reading: Reading, foreign: set[tuple[int, int]], acts: bool
) -> Iterator[Finding]:
    """`acts`: the assistant is an agent, so it can have carried a choice out."""
    headed: set[tuple[int, int]] = set()
    for group, chance, by_user in zip(reading.groups, reading.settled, reading.by_user, strict=True):
        if chance < 0.15:
            continue
        rows = [r for r in group.belonging if chapter[r].key not in foreign and not DAYDREAM.search(chapter[r].text)]
        members = [chapter[row] for row in rows if row in group.members]
        if not members:
            continue
        done = acts and any(not s.user and _is_carried_out(s) for s in members)
        voice = _voice(chapter, group, members, foreign) if by_user > 0.5 or not done else None
        if not done and (not voice or voice.text.endswith("?")):
            continue  # advice, or a question, that nobody acted on
        if voice and _says(chapter, voice.exchange) in _WITHHOLDS:  # what came before is not what was settled
            rows = [row for row in rows if chapter[row].turn >= voice.turn]
        rows = [row for row in rows if chapter[row].key not in headed and _may_head(chapter[row], voice)]
        approved = {row for row in rows if voice and _approves(chapter, voice, chapter[row])}
        rows = [row for row in rows if not voice or row in approved or (done and chapter[row].turn > voice.turn)]
        if not rows:
            continue
        clear = dict(zip(rows, clarity(model, "decision", [chapter[row] for row in rows]), strict=True))
        clear = {row: value * _fitness(chapter[row]) for row, value in clear.items()}
        weight = {row: value * (1 if row in approved else _UNAPPROVED) for row, value in clear.items()}
        row = rows[0]
        if len(rows) > 1:
            heads = dict(zip(rows, as_headings([claim_and_reason(chapter[row])[0] for row in rows]), strict=True))
            settled = reading.chances["settled"]
            row = max(rows, key=lambda r: weight[r] * np.sqrt(heads[r] * settled[r] * group.belonging[r]))
        lead = chapter[row]
        headed.add(lead.key)
        words = [voice] if voice else []
        if row not in approved:  # done, but not on the user's word; the prompt is quoted only as what led to it
            words, voice = [s for s in words if s in members], None
        claim, reason = claim_and_reason(lead)
        support = [s for s in members if len(chat_terms(s.text)) >= 2 and (voice or not s.user)]
        support = [s for s in support if not _apart(s, lead)]
        cited = [lead, *(s for s in words if len(s.text) < 40), *support[:1], *words, *support[1:]]
        yield Finding(
            "requirement" if lead.user and reading.chances["rule"][row] > 0.2 and _BINDS.search(claim) else "decision",
            claim,
            tuple((sentence, _purpose(sentence, voice)) for sentence in cited),
            _confidence(chance, clear[row]),
            "user" if voice else "assistant",
            rationale=reason,
        )


def loose_ends(model: Model, chapter: Sequence[Sentence], reading: Reading) -> Iterator[Finding]:
    """Open questions that no wording marks as such. The model is right about too few for them to skip review."""
    chances, taken = reading.chances["open"], list[int]()
    likely = [int(row) for row in np.argsort(-chances, kind="stable")[:10] if chances[row] > 0.3]
    for row, clear in zip(likely, clarity(model, "open_question", [chapter[row] for row in likely]), strict=True):
        sentence = chapter[row]
        repeats = any(reading.layout.alike[row, n] > 0.25 or chapter[n].turn == sentence.turn for n in taken)
        if clear > 0.12 and not repeats and not sentence.user:
            taken.append(row)
            yield Finding("open_question", bare(sentence.text), ((sentence, "states"),), DOUBTFUL, "assistant")


def _confidence(chance: float, clear: float) -> float:
    """Scaled so that the bar lies at 0.5, where records begin."""

    def odds(p: float) -> float:
        return (p + 1e-6) / (1 - p + 1e-6)

    worth = odds(chance) * (odds(clear) / odds(_USUAL_CLARITY)) ** CLARITY_WEIGHT
    return float(np.interp(worth / (1 + worth), (0, SETTLED_BAR, 1), (0, 0.5, 0.95)))


def _fitness(sentence: Sentence) -> float:
    claim, _ = claim_and_reason(sentence)
    empty = len(chat_terms(claim)) < 3 or standing(sentence) < 0.1
    unsettled = claim.endswith("?") or _UNSURE.search(claim)
    idle = is_chore(claim) or _BUSYWORK.match(claim) or (not sentence.user and _CEREMONY.search(claim))
    return 0.2 if empty or unsettled or idle else 1


def _voice(
    chapter: Sequence[Sentence], group: Group, members: Sequence[Sentence], foreign: set[tuple[int, int]]
) -> Sentence | None:
    """The user's own words on the item: a decision is never put down to the user without them."""
    answered = {s.exchange + 1 for s in members if s.last_word}
    best = [] if group.voice is None or chapter[group.voice].key in foreign else [chapter[group.voice]]
    for sentence in (*best, *(s for s in members if s.user)):
        # A bare "yes" speaks of whatever came just before it.
        if len(chat_terms(sentence.text)) >= 2 or sentence.exchange in answered:
            return sentence
    offered = {s.exchange + 1 for s in members if s.last_word and _ONLY_OFFERS.search(f"{s.under} {s.text}")}
    openings = (s for s in chapter if s.user and s.position == 0 and s.exchange in offered)
    return next((s for s in openings if _says(chapter, s.exchange) == "accepts"), None)


def _says(chapter: Sequence[Sentence], exchange: int) -> str | None:
    """Returns what the prompt of an exchange says to the turn before it."""
    said = verdict([s for s in chapter if s.exchange == exchange and s.user], ())
    return said.act if said and not (said.faint and said.clause.rest) else None


def _approves(chapter: Sequence[Sentence], voice: Sentence, lead: Sentence) -> bool:
    """Whether the user's words are about this very thing: they name it, or say yes to an offer of it."""
    own = chat_terms(lead.text)
    said = chat_terms(voice.text)
    # What the assistant says next is about the prompt. What it said before is one of many things that a word may match.
    needed = 1 if lead.turn > voice.turn or len(said) <= 3 else 2
    if lead.user or (len(own & said) >= needed and reply_act(voice.text) not in ("defers", "waives")):
        return True
    before = [s for s in chapter if s.exchange == voice.exchange - 1 and s.last_word]
    if not before or _says(chapter, voice.exchange) != "accepts":
        return False
    offer = offer_in(before)
    offered = [*before[-4:], *(offer.ideas if offer else ())]
    return (lead in before and len(said) <= 3 and not _is_carried_out(lead)) or any(
        len(own & chat_terms(s.text)) >= 2 for s in offered if s is not lead
    )


def _apart(a: Sentence, b: Sentence) -> bool:
    """Whether two sentences of a turn share nothing but their place. The points of one report may use other words."""
    if a.turn != b.turn or chat_terms(a.text) & chat_terms(b.text) or LEANS_BACK.match(a.text):
        return False
    return a.user or bool(technologies_in(a.text) and technologies_in(b.text))


def _may_head(sentence: Sentence, voice: Sentence | None) -> bool:
    """Whatever heads a decision of the user's is what the user replied to, what they asked for, or on its subject."""
    if voice is None:
        return not sentence.user
    shared = chat_terms(sentence.text) & chat_terms(voice.text)
    if sentence.exchange == voice.exchange or len(shared) >= 2:
        return True
    if not (sentence.last_word and sentence.exchange + 1 == voice.exchange):
        return False
    # A reply that names something else, or a "yes" after a report of finished work, is about another sentence.
    return bool(shared) or (len(chat_terms(voice.text)) < 2 and not _is_carried_out(sentence))


def _is_carried_out(sentence: Sentence) -> bool:
    if _ONLY_OFFERS.search(sentence.text) or sentence.text.endswith("?"):
        return False
    reports = _CARRIED_OUT.search(bare(sentence.text)) or _CARRIED_OUT.search(sentence.under)
    return not sentence.last_word or bool(reports)


def _purpose(sentence: Sentence, voice: Sentence | None) -> Purpose:
    if voice and sentence.turn < voice.turn and not sentence.user:
        return "proposes"
    return "accepts" if sentence is voice and reply_act(sentence.text) == "accepts" else "states"
