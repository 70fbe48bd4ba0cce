"""The default extractor: no key, no download, the same result every time."""

from collections.abc import Iterator, Sequence

from ...knowledge.conversation import COMMIT, DOCUMENT, Conversation, Skip
from ...knowledge.errors import OnrecordError, describe
from ..interface import Extraction
from . import chat, commits, documents

_READERS = {COMMIT: commits.from_commit, DOCUMENT: documents.from_document}


class OfflineExtractor:
    name = "offline"
    version = f"{chat.VERSION}.{commits.VERSION}.{documents.VERSION}"

    def extract(self, conversations: Sequence[Conversation]) -> Iterator[Extraction]:
        for conversation in conversations:
            try:
                candidates = _READERS.get(conversation.source, chat.from_chat)(conversation)
            except OnrecordError:
                raise
            except Exception as error:
                # One odd conversation must not cost the user the pages of all the others.
                skip = Skip(f"stored, but extraction failed ({describe(error)})", conversation.id, warning=True)
                yield Extraction(conversation.id, (), skips=(skip,))
            else:
                yield Extraction(conversation.id, tuple(candidates))
