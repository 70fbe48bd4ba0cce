"""Gives each record that the docs ought to state a finding: covered, missing or contradicted."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ...knowledge.conversation import COMMIT, DOCUMENT
from ...knowledge.records import Kind, Record
from ..entities.technologies import technologies_in
from .contradictions import contradictions, hedged, revivals
from .retrieval import Library, words_of
from .sentences import Sentence

State = Literal["contradicted", "missing", "covered"]

# Most important first. Questions and promises wait for somebody, and are not for the docs to state.
KINDS: tuple[Kind, ...] = ("requirement", "decision", "preference", "data_source", "legacy_fact")
# A record that held a secret or an identity number has no place in the docs.
_PRIVATE = re.compile(r"\[(?!(?:HOST|IP|URL|EMAIL|NAME|PERSON)_)[A-Z][A-Z0-9_]+_[0-9a-f]{6,}\]")
_IDENTIFIER = re.compile(r"(?<![\w\[])(?:[A-Za-z]+(?:_[A-Za-z]+){2,}|[A-Z]?[a-z]+(?:[A-Z][a-z]+){2,})\b")
_UNDOES = re.compile(r"(?i)(?:remove|stop|revert|drop|disable|delete|do not|don.t|no longer)\b")
_CANDIDATES = 4
_PLACES = 3
_RELATED = 0.27  # the score below which the nearest sentence is not worth showing


@dataclass(frozen=True, slots=True)
class Finding:
    record: Record
    state: State
    sentences: tuple[Sentence, ...] = ()  # those that state or contradict it; of a missing record, the nearest
    reason: str = ""  # of a contradiction
    score: float = 0  # of the nearest sentence
    candidates: tuple[Sentence, ...] = ()  # what a model would be shown
    judge: str = "offline"


def compare(records: Sequence[Record], library: Library) -> Iterator[Finding]:
    """One finding for each record that holds, and one for a rejected choice that the docs state all the same."""
    replaced = defaultdict(list)
    by_id = {record.id: record for record in records}
    for record in records:
        if last := _last_successor(record, by_id):
            replaced[last].append(record)
    for record in records:
        if (
            record.kind not in KINDS
            or record.collected
            or record.scope == "global"
            or _PRIVATE.search(record.statement)
        ):
            continue
        if record.holds:
            yield _finding(record, replaced[record.id], library)
        elif record.status == "rejected" and record.in_code != "present" and not documented_in(record):
            later = any("revives" in (link.type for link in r.links if link.target == record.id) for r in records)
            if not later and (found := revivals(record.statement, library)):
                sentences = tuple(contradiction.sentence for contradiction in found[:_PLACES])
                yield Finding(record, "contradicted", sentences, found[0].reason, candidates=sentences)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """Contradictions first; then what a person confirmed, what matters most, and what the user said in chat."""

    def rank(finding: Finding) -> tuple[object, ...]:
        record = finding.record
        return (
            ("contradicted", "missing", "covered").index(finding.state),
            not record.reviewed,
            -round(record.importance, 2),
            record.evidence[0].source == COMMIT,
            record.by != "user",
            max(KINDS.index(record.kind), 1),
            -round(record.confidence + 0.1 * min(record.seen_in, 4) + 0.1 * bool(record.rationale), 1),
        )

    return sorted(sorted(findings, key=lambda f: (f.record.as_of or "", f.record.id), reverse=True), key=rank)


def _finding(record: Record, replaced: Sequence[Record], library: Library) -> Finding:
    matches = library.nearest(record.statement, _CANDIDATES)
    nearest = tuple(match.sentence for match in matches)
    score = matches[0].score if matches else 0
    own = documented_in(record)
    # The page that a record was read from weighs other options too, and does not contradict itself by that.
    # Nor does the page that it replaced, which stays as history.
    exempt = own.union(*map(documented_in, replaced)) if own else own
    against = [
        found
        for found in contradictions(record.statement, [old.statement for old in replaced], library)
        if not any(id.endswith(f":{found.sentence.path}") for id in exempt)
    ]
    if against:
        sentences = tuple(found.sentence for found in against[:_PLACES])
        shown = tuple(dict.fromkeys([*sentences, *nearest]))
        return Finding(record, "contradicted", sentences, against[0].reason, score, shown)
    stating = nearest[:1] if nearest and score >= _bar(record, nearest[0], library) else ()
    if own or stating:
        return Finding(record, "covered", stating, score=score, candidates=() if own else nearest)
    return Finding(record, "missing", nearest[:1] if score >= _RELATED else (), score=score, candidates=nearest)


def _bar(record: Record, sentence: Sentence, library: Library) -> float:
    """The score from which this sentence is taken to state a record."""
    statement = record.statement
    # A name from the code is made of everyday words, and so seems like any sentence that has those.
    if (identifiers := _IDENTIFIER.findall(statement)) and not any(map(library.names, identifiers)):
        return math.inf
    # The more sentences there are, the nearer the nearest comes by chance.
    bar = 0.34 + 0.045 * max(math.log10((len(library.sentences) + 1) / 40), 0)
    if record.sha and all(citation.source == COMMIT for citation in record.evidence):
        # A commit speaks in the code's own words, as the docs do, so a mere likeness says less.
        # And docs that describe a thing do not thereby say that it was taken out.
        bar += 0.25 + 0.2 * bool(_UNDOES.match(statement) and not hedged(sentence.text))
    # A product has no other words: docs that never name the one chosen hardly state the choice.
    chosen = technologies_in(statement)
    named = any(t in library.products or library.holding(words_of(t.name)) for t in chosen)
    return min(bar + 0.3 * bool(chosen and not named), 0.8)


def documented_in(record: Record) -> set[str]:
    """The ids of the hand-kept documents that it was read from."""
    return {c.conversation_id for c in record.evidence if c.source == DOCUMENT and not c.abandoned}


def _last_successor(record: Record, by_id: dict[str, Record]) -> str | None:
    seen: list[str] = []
    while (id := record.superseded_by) and id in by_id and id not in seen:
        seen.append(id)
        record = by_id[id]
    return seen[-1] if seen else None
