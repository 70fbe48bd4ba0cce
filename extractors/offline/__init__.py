"""The default extractor: no key, no download, the same result every time."""

from collections.abc import Iterator, Sequence

from ...knowledge.conversation import COMMIT, DOCUMENT, Conversation
from ...knowledge.records import Candidate
from ..interface import Extraction
from . import commits, documents


class OfflineExtractor:
    name = "offline"
    version = f"0.{commits.VERSION}.{documents.VERSION}"

    def extract(self, conversations: Sequence[Conversation]) -> Iterator[Extraction]:
        for conversation in conversations:
            yield Extraction(conversation.id, tuple(_candidates(conversation)))


def _candidates(conversation: Conversation) -> list[Candidate]:
    if conversation.source == COMMIT:
        return commits.from_commit(conversation)
    if conversation.source == DOCUMENT:
        return documents.from_document(conversation)
    return []
