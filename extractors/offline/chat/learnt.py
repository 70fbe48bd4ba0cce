"""Findings from the model's reading of a chapter, for the many decisions that no set phrase announces."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ....knowledge.records import Purpose
from .dialogue import Sentence, phrase
from .doubts import DAYDREAM, is_chore
from .finding import Finding, Quote
from .grouping import Group, Reading
from .phrasing import bare, claim_and_reason, standing, unframed

# The model's chance at which an item becomes a record, chosen by cross-validation on the training chats.
SETTLED_BAR = 0.5
OPEN_BAR = 0.45
LEARNING_BAR = 0.4

_CARRIED_OUT = phrase(
    r"I(?:'ve| have)? (?:also |just )?(?:\w+ed|made|kept|put|left|set|built|wrote|split|chose|went)|I(?:'ll| will|'m) (?!recommend|suggest|not sure)\w+"
    r"|let me|now|no longer|^\W*(?:\w+ed|kept|made|left|done)|✅|(?:changes|what) (?:I )?(?:made|changed|did)|summary|the fix"
)
_ONLY_OFFERS = phrase(
    r"I(?:'d| would)|recommend\w*|suggest\w*|consider|could|want me to|would you like|should (?:I|we)|options?|if you"
)
_GO_AHEAD = re.compile(
    r"\W*(?:y(?:es|ea|ep|up)|ok(?:ay)?\W*(?:$|do|go|let)|sure|go\b|do\b|agree|sounds good|proceed|let'?s do)",
    re.IGNORECASE,
)
_REFUSES = re.compile(r"\W*(?:no\b|nope|nah|don'?t|let'?s not)", re.IGNORECASE)


def scaled(chance: float, bar: float) -> float:
    """Moves a chance so that its bar lies at 0.5, where records begin."""
    return float(np.interp(chance, (0, bar, 1), (0, 0.5, 1)))


def settled_items(
    chapter: Sequence[Sentence], reading: Reading, foreign: set[tuple[int, int]], acts: bool
) -> Iterator[Finding]:
    """`acts`: the assistant is an agent, so it can have carried a choice out."""
    for group, chance, by_user in zip(reading.groups, reading.settled, reading.by_user, strict=True):
        rows = [
            row for row in group.members if chapter[row].key not in foreign and not DAYDREAM.search(chapter[row].text)
        ]
        if chance < 0.2 or not rows:
            continue
        lead = max(rows, key=lambda row: reading.chances["lead"][row] ** 0.5 * standing(chapter[row]))
        voice = _voice(chapter, group, rows, foreign) if by_user > 0.5 else None
        members = [chapter[row] for row in rows]
        done = acts and any(not s.user and _is_carried_out(s) for s in members)
        if not voice and (not done or chapter[lead].user):
            voice = next((s for s in members if s.user), None)
        if not done and (not voice or voice.text.endswith("?")):
            continue  # advice, or a question, that nobody acted on
        if voice and _REFUSES.match(voice.text) and not chapter[lead].user and chapter[lead].turn < voice.turn:
            later = [s for s in members if s.turn >= voice.turn]
            if not later:
                continue
            lead = chapter.index(max(later, key=standing))
        first = chapter[lead]
        claim, reason = claim_and_reason(first)
        reason = reason or next(filter(None, (claim_and_reason(s)[1] for s in members)), None)
        cited = [first, *([voice] if voice and len(voice.text) < 160 else []), *members, *([voice] if voice else [])]
        quotes: tuple[Quote, ...] = tuple((s, _purpose(s, voice)) for s in cited)
        confidence = scaled(chance, SETTLED_BAR)
        if standing(first) < 0.1 or is_chore(unframed(bare(first.text))):
            confidence = min(confidence, 0.45)
        rule = first.user and reading.chances["rule"][lead] > 0.3
        yield Finding(
            "requirement" if rule else "decision",
            claim,
            quotes,
            confidence,
            "user" if voice else "assistant",
            rationale=reason,
        )


def loose_ends(chapter: Sequence[Sentence], reading: Reading, foreign: set[tuple[int, int]]) -> Iterator[Finding]:
    """Open questions and learnings that the model is sure of, each once."""
    for head, kind, bar in (("open", "open_question", OPEN_BAR), ("learning", "learning", LEARNING_BAR)):
        chances, taken = reading.chances[head], []
        for row in np.argsort(-chances, kind="stable")[:20]:
            sentence = chapter[row]
            if chances[row] < bar * 0.7:
                break
            repeats = any(
                reading.layout.alike[row, other] > 0.25 or chapter[other].turn == sentence.turn for other in taken
            )
            if (
                not repeats
                and sentence.key not in foreign
                and standing(sentence) >= (0.15 if sentence.text.endswith("?") else 0.5)
            ):
                taken.append(row)
                role = "user" if sentence.user else "assistant"
                yield Finding(
                    kind, bare(sentence.text), ((sentence, "states"),), scaled(float(chances[row]), bar), role
                )


def _voice(
    chapter: Sequence[Sentence], group: Group, rows: Sequence[int], foreign: set[tuple[int, int]]
) -> Sentence | None:
    """The user's own words on the item: a decision is never put down to the user without them."""
    if group.voice is not None and chapter[group.voice].key not in foreign:
        return chapter[group.voice]
    offered = {
        chapter[row].exchange + 1
        for row in rows
        if chapter[row].last_word and _ONLY_OFFERS.search(chapter[row].text + chapter[row].under)
    }
    return next(
        (s for s in chapter if s.user and s.position == 0 and s.exchange in offered and _GO_AHEAD.match(s.text)), None
    )


def _is_carried_out(sentence: Sentence) -> bool:
    if _ONLY_OFFERS.search(sentence.text) or sentence.text.endswith("?"):
        return False
    return not sentence.last_word or bool(
        _CARRIED_OUT.search(bare(sentence.text)) or _CARRIED_OUT.search(sentence.under)
    )


def _purpose(sentence: Sentence, voice: Sentence | None) -> Purpose:
    if voice and sentence.turn < voice.turn and not sentence.user:
        return "proposes"
    return "accepts" if sentence is voice and _GO_AHEAD.match(sentence.text) else "states"
