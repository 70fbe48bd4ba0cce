"""Scores the offline extractor against the labels."""

from collections import Counter
from collections.abc import Iterator, Sequence

from corpus import SETTLED, Chat, Label, matches

from onrecord.knowledge.records import SURE, Candidate

KINDS = {"settled": SETTLED, "open questions": ("open_question",), "learnings": ("learning",)}


def judged(
    chat: Chat, candidates: Sequence[Candidate], kinds: Sequence[str]
) -> Iterator[tuple[Candidate, Label | None]]:
    """Each current record of these kinds, with the label that it is the first to find."""
    waiting = [label for label in chat.labels if label.kind in kinds]
    records = [c for c in candidates if c.kind in kinds and c.status in ("accepted", "open") and c.confidence >= SURE]
    for record in sorted(records, key=lambda record: -record.confidence):
        quotes = [citation.quote for citation in record.evidence]
        found = next((label for label in waiting if matches(quotes, chat.quotes(label))), None)
        if found:
            waiting.remove(found)
        yield record, found


def report(results: Sequence[tuple[Chat, Sequence[Candidate]]]) -> Iterator[str]:
    for name, kinds in KINDS.items():
        tally = Counter[str]()
        for chat, candidates in results:
            tally["labels"] += sum(label.kind in kinds for label in chat.labels)
            traps = [chat.quotes(label) for label in chat.labels if label.kind == "not_decided"]
            for record, label in judged(chat, candidates, kinds):
                quotes = [citation.quote for citation in record.evidence]
                tally.update(records=1, right=int(label is not None))
                tally.update(traps=int(label is None and any(matches(quotes, trap) for trap in traps)))
                if label and label.by:
                    tally.update(attributed=1, by=int(label.by == record.by))
        line = (
            f"{name}: precision {tally['right'] / max(tally['records'], 1):.2f} of {tally['records']} records, "
            f"recall {tally['right'] / max(tally['labels'], 1):.2f} of {tally['labels']} labels"
        )
        if name == "settled":
            by = tally["by"] / max(tally["attributed"], 1)
            line += f", {tally['traps']} undecided filed as decided, `by` right in {by:.2f}"
        yield line
