"""The default extractor: no key, no download, the same result every time."""

from collections.abc import Iterator, Sequence

from ...knowledge.conversation import Conversation
from ..interface import Extraction


class OfflineExtractor:
    name = "offline"
    version = "0"

    def extract(self, conversations: Sequence[Conversation]) -> Iterator[Extraction]:
        for conversation in conversations:
            yield Extraction(conversation.id, ())
