"""Keeps citations true to the stored turns, which may have changed since a model read them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from ...knowledge.conversation import Conversation
from ...knowledge.records import Candidate, Citation
from ...text.passages import Passage
from ..citing import cite
from .mentions import LOOK_BACK


def trimmed(conversation: Conversation, anchors: Collection[str]) -> Conversation:
    """Without the text that consolidation never reads, so that a large project fits in memory."""
    cited = [n for n, turn in enumerate(conversation.turns) if turn.anchor in anchors]
    kept = {n - back for n in cited for back in range(LOOK_BACK + 1)}
    turns = tuple(turn if n in kept else replace(turn, text="") for n, turn in enumerate(conversation.turns))
    return replace(conversation, turns=turns)


def refreshed(candidates: Iterable[Candidate], conversations: Mapping[str, Conversation]) -> list[Candidate]:
    """The candidates whose every quote still stands in its turn, cited where it stands now.

    One that lost a quote goes whole: its statement may hold the very words that were edited or redacted away.
    """
    positions = {(c.id, turn.anchor): n for c in conversations.values() for n, turn in enumerate(c.turns)}
    found = []
    for candidate in candidates:
        evidence = tuple(
            fresh
            for citation in candidate.evidence
            if (turn := positions.get(citation.place[:2])) is not None
            and (fresh := _refreshed(citation, conversations[citation.conversation_id], turn))
        )
        if len(evidence) == len(candidate.evidence):
            found.append(candidate.model_copy(update={"evidence": evidence}))
    return found


def _refreshed(citation: Citation, conversation: Conversation, position: int) -> Citation | None:
    turn = conversation.turns[position]
    start = citation.start if turn.text.startswith(citation.quote, citation.start) else turn.text.find(citation.quote)
    if start < 0 or turn.role != citation.role:
        return None
    quoted = Passage(citation.passage, start, start + len(citation.quote), "prose", citation.quote, 0)
    return cite(conversation, position, quoted, citation.purpose)
