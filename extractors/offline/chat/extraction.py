"""Records from dialogue. Rules read what is said outright; a small model finds what is only implied, and checks the
rules where a chat is an agent's log, in which most instructions are about the task at hand and not lasting choices."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ....knowledge.conversation import Conversation
from ....knowledge.records import SURE, Candidate
from ....text.terms import chat_terms
from ..accounts.reading import PLAN_ACTS
from . import grouping
from .acts import foresee
from .dialogue import Sentence, chapters, sentences
from .doubts import borrowed
from .finding import DOUBTFUL, EXPLICIT, Finding, as_candidate
from .graded import vetted, with_exchanges
from .intents import intents
from .learnt import loose_ends, settled_items
from .model import Model, load
from .plans import with_plans
from .remarks import remarks
from .replies import replies
from .reversals import with_reversals
from .stated import stated, with_vetoes

# In a chat of no more sentences than this, nothing is said twice, so the model has little to go on.
_BRIEF = 40
# The chance that the model must give a rule's finding in an agent's log: if explicit, and if only likely.
_AGREEMENT = {"settled": (0.15, 0.5), "open": (0.03, 0.1), "learning": (0.05, 0.2), "undecided": (0.1, 0.1)}


def from_chat(conversation: Conversation, model: Model | None = None) -> list[Candidate]:
    everything = sentences(conversation.turns)
    spoken = [sentence for sentence in everything if sentence.act not in (*PLAN_ACTS, "automated", "notice")]
    if not any(sentence.user or sentence.act in PLAN_ACTS for sentence in everything):
        return []
    acts = bool(conversation.activities) or any(
        a.role == b.role == "assistant" for a, b in pairwise(conversation.turns)
    )
    parts, findings = [], []
    for chapter in chapters(spoken):
        foresee(chapter)
        parts.append((chapter, foreign := borrowed(chapter)))
        findings += _findings(chapter, foreign, model, acts)
    if acts and len(everything) > _BRIEF:
        findings = list(vetted(findings))
    findings = list(with_plans(conversation, with_exchanges(conversation, findings, spoken), everything))
    for chapter, foreign in parts:
        findings = with_reversals(findings, chapter, foreign)
    kept = [finding for finding in findings if finding.confidence >= DOUBTFUL]
    return [as_candidate(conversation, finding) for finding in sorted(kept, key=lambda finding: min(finding.keys))]


def _findings(
    chapter: Sequence[Sentence], foreign: set[tuple[int, int]], model: Model | None, acts: bool
) -> list[Finding]:
    meant = intents(chapter)
    ruled = _joined([*remarks(chapter, foreign, meant), *stated(chapter, foreign, meant), *replies(chapter, foreign)])
    ruled = list(with_vetoes(ruled, chapter))
    if len(chapter) <= _BRIEF:
        return ruled
    model = model or load()
    reading = grouping.read(model, chapter)
    if acts or len(chapter) > 10 * _BRIEF:
        rows = {sentence.key: row for row, sentence in enumerate(chapter)}
        ruled = [_checked(finding, reading, rows) for finding in ruled]
    learnt = [*settled_items(model, chapter, reading, foreign, acts), *loose_ends(model, chapter, reading)]
    return list(_reconciled(ruled, learnt))


def _joined(findings: Sequence[Finding]) -> list[Finding]:
    """One finding for each thing said, where several rules saw it. A counter-choice gains the offer that it refused."""
    kept: list[Finding] = []
    quoted: defaultdict[tuple[int, int], set[int]] = defaultdict(set)  # the places in `kept` that may quote a sentence
    for finding in findings:
        near = sorted({n for key in finding.keys for n in quoted[key]})
        twin = next((n for n in near if _same(kept[n], finding)), None)
        for key in finding.keys:
            quoted[key].add(len(kept) if twin is None else twin)
        if twin is None:
            kept.append(finding)
        elif kept[twin].kind == finding.kind or kept[twin].settles:
            both = (kept[twin], finding)
            reasons = {sentence.key for f in both for sentence, purpose in f.quotes if purpose == "explains"}
            first, second = sorted(
                both,
                key=lambda f: (
                    f.confidence < SURE,
                    f.quotes[0][0].key in reasons,
                    -min(len(chat_terms(f.statement)), 5),
                ),
            )
            kept[twin] = _merged(first, second)
    refusals = {finding.quotes[-1][0].turn: finding for finding in kept if finding.status == "rejected"}
    for n, finding in enumerate(kept):
        lead = finding.quotes[0][0]
        if finding.settles and lead.user and lead.position <= 1 and (refusal := refusals.get(lead.turn)):
            kept[n] = replace(finding, quotes=(*finding.quotes, (refusal.quotes[0][0], "rejects")))
    return kept


def _same(a: Finding, b: Finding) -> bool:
    if a.signal or b.signal or a.status != b.status:
        return False
    return a.quotes[0][0].key in b.keys or b.quotes[0][0].key in a.keys


def _merged(first: Finding, second: Finding) -> Finding:
    return replace(
        first,
        quotes=(*first.quotes, *second.quotes),
        confidence=max(first.confidence, second.confidence),
        by="user" if "user" in (first.by, second.by) else "assistant",
        rationale=first.rationale or second.rationale,
        replaces=(*first.replaces, *second.replaces),
    )


def _checked(finding: Finding, reading: grouping.Reading, rows: dict[tuple[int, int], int]) -> Finding:
    head = {"open_question": "open", "learning": "learning"}.get(
        finding.kind, "settled" if finding.settles else "undecided"
    )
    if finding.signal or any(sentence.act == "answer" for sentence, _ in finding.quotes):
        return finding
    if head == "undecided" and finding.kind != "decision":  # the model knows nothing of promises, blockers and facts
        return finding if finding.confidence >= EXPLICIT else replace(finding, confidence=DOUBTFUL)
    chance = max(reading.chances[head][rows[key]] for key in finding.keys)
    needed = _AGREEMENT[head][finding.confidence < EXPLICIT]
    if chance >= needed:
        return finding
    return replace(finding, confidence=DOUBTFUL if chance >= needed / 2 and finding.status is None else 0)


def _reconciled(ruled: Sequence[Finding], learnt: Sequence[Finding]) -> Iterator[Finding]:
    """Where both found the same, the surer words it and the other adds its quotes. A refusal overrules the model."""
    waiting = list(ruled)
    for item in learnt:
        lead = item.quotes[0][0].key
        if any(f.status == "rejected" and f.confidence >= SURE and f.quotes[0][0].key == lead for f in waiting):
            continue
        for finding in [f for f in waiting if not f.signal and f.keys & item.keys]:
            if finding.status == "proposed" and item.settles and item.confidence >= SURE:
                waiting.remove(finding)
            elif (finding.settles and item.settles) or (finding.kind == item.kind != "decision"):
                waiting.remove(finding)
                clearer = finding.confidence >= SURE and len(chat_terms(finding.statement)) >= 4
                item = _merged(finding, item) if clearer else _merged(item, finding) if finding.confidence else item
        yield item
    yield from waiting
