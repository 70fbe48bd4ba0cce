"""Records from hand-kept documents."""

from ...knowledge.conversation import Conversation
from ...knowledge.records import Candidate

VERSION = 0


def from_document(conversation: Conversation) -> list[Candidate]:
    return []
