"""Records from commit messages."""

from ...knowledge.conversation import Conversation
from ...knowledge.records import Candidate

VERSION = 0


def from_commit(conversation: Conversation) -> list[Candidate]:
    return []
