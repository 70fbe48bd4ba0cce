"""The one way to make a citation: from a passage of a stored turn."""

from ..knowledge.conversation import Conversation
from ..knowledge.records import Citation, Purpose
from ..text.passages import Passage


def cite(
    conversation: Conversation, turn: int, passage: Passage, purpose: Purpose = "states", through: Passage | None = None
) -> Citation:
    """Quotes `passage`, or everything from it through a later passage of the same turn."""
    source = conversation.turns[turn]
    end = (through or passage).end
    return Citation(
        conversation_id=conversation.id,
        turn=turn,
        role=source.role,
        quote=source.text[passage.start : end],
        anchor=source.anchor,
        passage=passage.index,
        start=passage.start,
        end=end,
        purpose=purpose,
        at=source.at or conversation.started_at,
        title=conversation.title,
        source=conversation.source,
        author=source.author,
        abandoned=source.abandoned,
    )
