"""Candidates from cached answers, checked against the text as it stands now. Nothing here sends anything."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from ...knowledge.conversation import Conversation, Skip
from ...knowledge.readings import EXTRACTOR, Finding, Item, Reading
from ...knowledge.records import STATUSES, Candidate, Citation, Purpose
from ...knowledge.spans import Coverage, Place
from ...text.passages import Passage
from ..citing import cite
from ..faithfulness import DOUBTFUL, unfaithful, unsupported
from ..interface import Extraction
from .credit import as_evidenced
from .transcript import pieces

_CONFIDENCE = {"high": 0.9, "medium": 0.7, "low": 0.4}
_LONGEST_STATEMENT = 500
_MOST_CITATIONS = 8
_UNREAD = {
    "blocked": "part of a conversation that the model's filter blocked",
    "unreadable": "part of a conversation for which the model gave no usable answer",
}


@dataclass(frozen=True)
class ModelExtractor:
    key: bytes
    readings: Callable[[Sequence[str]], Mapping[str, Sequence[Reading]]]

    name = EXTRACTOR
    version = "6"

    def extract(self, conversations: Sequence[Conversation]) -> Iterator[Extraction]:
        readings = self.readings([conversation.id for conversation in conversations])
        for conversation in conversations:
            yield _Replay(self.key, conversation).of(readings.get(conversation.id, ()))


class _Replay:
    def __init__(self, key: bytes, conversation: Conversation) -> None:
        self.key, self.conversation = key, conversation
        self.positions = {turn.anchor: number for number, turn in enumerate(conversation.turns)}
        self.passages: Callable[[int], list[Passage]] = cache(lambda turn: pieces(conversation.turns[turn]))
        self.skips: list[Skip] = []

    @cached_property
    def setting(self) -> str:
        turns = self.conversation.turns
        return "\n".join([self.conversation.title, *(f"{turn.author or ''} {turn.text}" for turn in turns)])

    def of(self, readings: Sequence[Reading]) -> Extraction:
        """Newest first, so that each passage yields the items of one reading only."""
        read = Coverage(self.key, self.conversation)
        candidates: list[list[Candidate]] = []
        for reading in reversed(readings):
            if reading.outcome == "answered":
                own = Coverage(self.key, self.conversation, reading.spans)
                found = (self._candidate(finding, reading, own, read) for finding in reading.findings)
                candidates.append(list(filter(None, found)))
                read.add(reading.spans)
            elif reading.outcome in _UNREAD and not reading.retired:
                self._skip(_UNREAD[reading.outcome] if reading.spans else "record that the model did not consolidate")
        covered = frozenset(anchor for anchor in self.positions if read.whole(anchor))
        return Extraction(self.conversation.id, _latest_word(candidates), covered, skips=tuple(self.skips))

    def _candidate(self, finding: Finding, reading: Reading, own: Coverage, newer: Coverage) -> Candidate | None:
        item = finding.item
        if item is None:
            return self._refuse(finding.fault)
        new = [place for place in finding.places if own.has(place.anchor, place.position)]
        if new and newer.has(new[0].anchor, new[0].position):
            return None
        located = [self._locate(place) for place in finding.places[:_MOST_CITATIONS]]
        if not located[0]:
            return self._refuse("a quote that has changed since")
        if not new:
            return self._refuse("no quote from the part that was to be read")
        cited = list({(turn, passage.start): (turn, passage) for turn, passage in filter(None, located)}.values())
        spoken = {self.conversation.turns[turn].role for turn, passage in cited if passage.kind != "quoted"}
        pasted = {self.conversation.turns[turn].role for turn, _ in cited} - spoken
        if not spoken or (item.by == "user" and "user" in pasted):
            return self._refuse("only pasted words to show for it")
        if len(item.statement) > _LONGEST_STATEMENT:
            return self._refuse("a statement that is too long")
        if not (item := as_evidenced(item, self.conversation, cited)):
            return self._refuse("no words of the user's that bear on it")
        candidate = self._built(item, reading, cited)
        if (fault := unfaithful(candidate, self.setting)) == DOUBTFUL:
            candidate = candidate.model_copy(update={"confidence": _CONFIDENCE["low"]})
        elif fault:
            return self._refuse(fault)
        return self._with_details(candidate, item)

    def _locate(self, place: Place) -> tuple[int, Passage] | None:
        turn = self.positions.get(place.anchor)
        passage = None if turn is None else place.find(self.key, self.passages(turn))
        return (turn, passage) if turn is not None and passage else None

    def _built(self, item: Item, reading: Reading, cited: Sequence[tuple[int, Passage]]) -> Candidate:
        kind = "outcome" if item.kind == "resolution" else item.kind
        # Only a decision can be proposed or rejected; anything else with such a status is left for the gate to refuse.
        status = STATUSES[kind][0] if item.status in ("accepted", "open") else item.status
        if kind == "decision" and item.status == "open":
            status = "proposed"
        evidence = [cite(self.conversation, turn, passage) for turn, passage in cited]
        return Candidate(
            kind=kind,
            status=status,
            by=item.by,
            statement=" ".join(item.statement.split()),
            extractor=reading.extractor,
            model=reading.model,
            confidence=_CONFIDENCE[item.confidence],
            evidence=tuple(c.model_copy(update={"purpose": _purpose(item, c, evidence)}) for c in evidence),
            scope=item.scope if item.by == "user" else "project",
            signal=item.kind == "resolution",
        )

    def _with_details(self, candidate: Candidate, item: Item) -> Candidate:
        """A detail that the quotes do not bear out is dropped, and the rest of the candidate stands."""
        quotes = [citation.quote for citation in candidate.evidence]

        def borne_out(what: str, texts: Sequence[str], sources: Sequence[str]) -> tuple[str, ...]:
            kept = []
            for text in filter(None, (" ".join(text.split()) for text in texts)):
                if fault := unsupported(text, sources, self.setting, asserts=what == "rationale"):
                    self._skip(f"{what} with {fault}")
                else:
                    kept.append(text)
            return tuple(kept)

        details = {
            "rationale": next(iter(borne_out("rationale", [item.rationale], quotes)), None),
            "replaces": borne_out("replaced choice", item.replaces, quotes),
        }
        if candidate.kind == "open_question":
            # The options are often listed beside the question that was cited.
            turns = [self.conversation.turns[turn].text for turn in sorted({c.turn for c in candidate.evidence})]
            details["options"] = borne_out("option", item.options, turns)
            details["recommendation"] = next(iter(borne_out("recommendation", [item.recommendation], turns)), None)
        return candidate.model_copy(update=details)

    def _refuse(self, reason: str) -> None:
        self._skip(f"candidate with {reason}")

    def _skip(self, reason: str) -> None:
        self.skips.append(Skip(reason, self.conversation.id))


def _purpose(item: Item, citation: Citation, evidence: Sequence[Citation]) -> Purpose:
    """Told from who spoke when, so that the model need not say."""
    first = evidence[0]
    if item.kind != "decision" and item.status != "superseded":
        return "states" if citation is first else "explains"
    later = [other for other in evidence if (other.turn, other.start) > (first.turn, first.start)]
    if item.status == "superseded" and later and citation is later[-1]:
        return "supersedes"
    if item.status in ("proposed", "open"):
        return "proposes" if citation is first else "explains"
    offers = [other.turn for other in evidence if other.role == "assistant"]
    replies = [other for other in evidence if other.role == "user" and offers and other.turn > min(offers)]
    if item.by == "user" and replies and first.role == "assistant":
        if citation.role == "assistant" and citation.turn < replies[0].turn:
            return "proposes"
        if citation is replies[0] and citation is not first:
            return "rejects" if item.status == "rejected" else "accepts"
    return "states" if citation is first else "explains"


def _latest_word(by_reading: Sequence[Sequence[Candidate]]) -> tuple[Candidate, ...]:
    """A proposal or a question that ended one window is dropped when another window shows what became of it.

    The order is that of the text, whichever reply came first.
    """

    def last(candidate: Candidate) -> int:
        return max(citation.turn for citation in candidate.evidence)

    def settles(new: Candidate, old: Candidate) -> bool:
        return (
            new.kind in ("decision", "requirement")
            and new.status != "proposed"
            and last(new) > last(old)
            and old.evidence[0].place in {citation.place for citation in new.evidence}
        )

    standing = [
        old
        for own in by_reading
        for old in own
        if (old.status != "proposed" and old.kind != "open_question")
        or not any(settles(new, old) for other in by_reading if other is not own for new in other)
    ]
    standing.sort(key=lambda c: (c.evidence[0].turn, c.evidence[0].start, last(c), c.statement))
    return tuple({(c.kind, c.evidence[0].place, c.statement.casefold()): c for c in standing}.values())
