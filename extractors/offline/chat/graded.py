"""What the grader of accounts adds to an agent's log: choices of its own, better headings, reasons, and a veto."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ....knowledge.conversation import Conversation
from ....knowledge.records import SURE, WEAK, Purpose
from ....text.terms import chat_terms, share
from ..accounts.choices import choices_in, unlabelled
from ..accounts.grader import load
from ..accounts.mood import settles
from ..accounts.reading import Account, Line, exchanges
from .dialogue import Sentence
from .finding import DOUBTFUL, EXPLICIT, Finding, Quote

_FITS = (0.08, 0.2, 0.5, 1)  # as a heading: useless, poor, passable, perfect
_ASKED_FOR = 0.4  # the share of a prompt's sentence, or of a choice, that the other must repeat


def findings_in(account: Account, sentences: Sequence[Sentence]) -> Iterator[Finding]:
    """Yields an account's choices as the user's, surest first. `sentences` must include those of the account."""
    turns = {line.sentence.turn for line in account.lines}
    by_key = {sentence.key: sentence for sentence in sentences if sentence.turn in turns}

    def quote(line: Line, purpose: Purpose) -> Iterator[Quote]:
        if sentence := by_key.get((line.sentence.turn, line.sentence.index)):
            whole = sentence.passage.text == line.sentence.text
            yield sentence if whole else replace(sentence, passage=line.sentence), purpose

    for choice in choices_in(account):
        lines: list[tuple[Line, Purpose]] = [(line, "states") for line in choice.lines[:3]]
        if choice.why:
            lines.insert(2, (choice.why, "explains"))
        if quotes := tuple(found for line, purpose in lines for found in quote(line, purpose)):
            reason = choice.why and choice.why.sentence.text
            yield Finding("decision", choice.statement, quotes, choice.confidence, rationale=reason)


def with_exchanges(chat: Conversation, findings: Sequence[Finding], sentences: Sequence[Sentence]) -> list[Finding]:
    """Where the grader and another reading found the same, the clearer heads it, and the other adds its quotes."""
    kept = list(findings)
    for account in exchanges(chat):
        for found in findings_in(account, sentences):
            found = _credited(found, account, sentences)
            twin = next((f for f in kept if not f.signal and f.keys & found.keys), None)
            if twin is None:
                kept.append(found)
            elif twin.settles:
                kept[kept.index(twin)] = _joined(twin, found)
    return kept


def as_headings(statements: Sequence[str]) -> list[float]:
    """Returns how well each would head an entry, from 0 for a fragment, a step or a progress report, to about 1."""
    grades = load().statements(statements)
    fits = ((grades["choice"] + grades["part"] / 2) * grades["states"]) ** 0.5
    return [float(fit) * (1 if settles(text, done=True) else 0.5) for text, fit in zip(statements, fits, strict=True)]


def vetted(findings: Sequence[Finding]) -> Iterator[Finding]:
    """Makes a finding no surer than its heading is good."""
    fits = iter(as_headings([finding.statement for finding in findings if finding.settles]))
    for finding in findings:
        fit = next(fits) if finding.settles else 0
        answered = any(sentence.act == "answer" for sentence, _ in finding.quotes)
        outright = finding.confidence == EXPLICIT and finding.by == "user" and fit >= _FITS[1]
        if finding.settles and not answered and not outright:
            most = DOUBTFUL if fit < _FITS[0] else float(np.interp(fit, _FITS, (SURE, SURE, WEAK, EXPLICIT)))
            user = finding.quotes[0][0].user
            if user and not settles(finding.statement, done=False):
                most = min(most, SURE)  # a report or a complaint, more likely than a choice
            statement = finding.statement if user else unlabelled(finding.statement)
            finding = replace(finding, statement=statement, confidence=min(finding.confidence, most))
        yield finding


def _credited(finding: Finding, account: Account, sentences: Sequence[Sentence]) -> Finding:
    """A choice is the user's only if their prompt asks for that very thing. Asking for a fix is not choosing how."""
    words = chat_terms(finding.statement)
    prompt = [s for s in sentences if s.user and s.turn == account.lines[0].sentence.turn and not s.text.endswith("?")]

    def asks(sentence: Sentence) -> bool:
        own = chat_terms(sentence.text)
        enough = 2 if settles(sentence.text, done=False) else 3  # a symptom may share the name of its subject
        return len(own & words) >= enough and max(share(own, words), share(words, own)) >= _ASKED_FOR

    if finding.quotes[0][0].user:
        return finding
    if request := next(filter(asks, prompt), None):
        return replace(finding, quotes=(finding.quotes[0], (request, "states"), *finding.quotes[1:]))
    return replace(finding, by="assistant")


def _joined(other: Finding, graded: Finding) -> Finding:
    fit = as_headings([other.statement, graded.statement])
    first, second = (other, graded) if other.confidence >= SURE and fit[0] >= fit[1] else (graded, other)
    return replace(
        first,
        kind=other.kind,
        quotes=(*first.quotes, *second.quotes),
        confidence=max(other.confidence, graded.confidence),
        by="user" if "user" in (other.by, graded.by) else "assistant",
        rationale=first.rationale or second.rationale,
        replaces=other.replaces,
    )
