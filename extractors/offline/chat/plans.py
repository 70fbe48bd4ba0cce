"""Plans that the user approved or turned down with a button."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from ....text.terms import chat_terms
from .dialogue import Sentence, phrase
from .finding import EXPLICIT, LIKELY, Finding, Quote
from .phrasing import bare, claim_and_reason, standing

PLAN_ACTS = ("plan", "approved_plan", "rejected_plan")

_TITLE_LABEL = re.compile(
    r"(?:implementation |revised |updated )?plan(?: for| to)?\W+|\W+(?:implementation )?plan$", re.IGNORECASE
)
_DECISIONS = phrase(r"decisions?|decided")


def with_plans(findings: Sequence[Finding], everything: Sequence[Sentence]) -> Iterator[Finding]:
    """What the assistant did by an approved plan is the user's decision, and so is a plan with no such trace."""
    plans = [list(own) for _, own in groupby((s for s in everything if s.act in PLAN_ACTS), key=lambda s: s.turn)]
    approved = [(s, chat_terms(s.text)) for plan in plans if plan[0].act == "approved_plan" for s in plan]
    traced = set()
    for finding in findings:
        if finding.settles and finding.by == "assistant" and (line := _foreseen(finding, approved)):
            finding = replace(finding, by="user", quotes=(*finding.quotes, (line, "proposes")))
            traced.update([line.turn] if finding.confidence >= 0.5 else [])
        yield finding
    for plan in plans:
        if plan[0].act == "approved_plan":
            yield from _approved(plan, plan[0].turn in traced)
        elif plan is plans[-1] and plan[0].act == "rejected_plan" and (gist := _gist(plan)):
            # An earlier refusal only asked for the revision that followed it.
            feedback = [s for s in everything if s.turn == plan[0].turn + 1 and s.act == "rejection"][:1]
            quotes: tuple[Quote, ...] = ((gist, "proposes"), *((s, "rejects") for s in feedback))
            yield Finding("decision", _worded(gist), quotes, LIKELY, status="rejected")


def _foreseen(finding: Finding, approved: Sequence[tuple[Sentence, frozenset[str]]]) -> Sentence | None:
    own, turn = chat_terms(finding.statement), max(sentence.turn for sentence, _ in finding.quotes)
    shared = [(len(own & theirs), line) for line, theirs in approved if line.turn < turn]
    count, line = max(shared, key=lambda pair: pair[0], default=(0, None))
    return line if count >= max(3, len(own) / 2) else None


def _approved(plan: Sequence[Sentence], traced: bool) -> Iterator[Finding]:
    declared = [
        s
        for s in plan
        if _DECISIONS.search(s.under) and s.opens_line and s.passage.kind == "prose" and standing(s) >= 0.5
    ]
    for sentence in declared[:5]:
        claim, reason = claim_and_reason(sentence)
        yield Finding("decision", claim, ((sentence, "states"),), EXPLICIT, rationale=reason)
    if not traced and not declared and (gist := _gist(plan)):
        yield Finding("decision", _worded(gist), ((gist, "states"),), LIKELY)


def _gist(plan: Sequence[Sentence]) -> Sentence | None:
    return next((s for s in plan[:6] if len(chat_terms(_worded(s))) >= 3), None)


def _worded(sentence: Sentence) -> str:
    return _TITLE_LABEL.sub("", bare(sentence.text)) if sentence.position == 0 else bare(sentence.text)
