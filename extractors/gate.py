"""The admission gate. Every candidate passes it, whichever extractor made it."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from ..knowledge.conversation import Conversation, Skip
from ..knowledge.records import STATUSES, Candidate
from ..text import echo
from ..text.passages import Passage, split


def admit(conversation: Conversation, candidates: Iterable[Candidate]) -> tuple[list[Candidate], list[Skip]]:
    """Returns the candidates that stand, and the counted reasons why the others do not."""

    @cache
    def echoes(turn: int) -> list[Passage]:
        text = conversation.turns[turn].text
        return [passage for passage in split(text) if passage.kind == "echo"] if echo.is_possible(text) else []

    def fault(candidate: Candidate) -> str | None:
        if not candidate.evidence:
            return "no quote"
        if not candidate.statement.strip():
            return "no statement"
        if candidate.status not in STATUSES[candidate.kind]:
            return "a status that its kind cannot have"
        for citation in candidate.evidence:
            if citation.conversation_id != conversation.id or not 0 <= citation.turn < len(conversation.turns):
                return "a quote from no stored turn"
            turn = conversation.turns[citation.turn]
            if (turn.anchor, turn.role) != (citation.anchor, citation.role):
                return "a quote from no stored turn"
            if turn.act == "notice":
                return "a quote from a program's notice"
            if not citation.quote.strip() or turn.text[citation.start : citation.end] != citation.quote:
                return "a quote that is not in its turn"
            if any(p.start < citation.end and citation.start < p.end for p in echoes(citation.turn)):
                return "a quote from onrecord's own output"
        turns = [conversation.turns[citation.turn] for citation in candidate.evidence]
        if candidate.by == "user" and not any(t.role == "user" or t.act in _VERDICTS for t in turns):
            return "`by: user` and no turn of the user's"
        return None

    judged = [(candidate, fault(candidate)) for candidate in candidates]
    faults = Counter(reason for _, reason in judged if reason)
    return (
        [candidate for candidate, reason in judged if not reason],
        [Skip(f"candidate with {reason}", conversation.id, count) for reason, count in sorted(faults.items())],
    )


_VERDICTS = ("approved_plan", "rejected_plan")
