"""The default extractor: no key, no download, the same result every time."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ...knowledge.conversation import COMMIT, DOCUMENT, HOST, Conversation, Skip
from ...knowledge.errors import OnrecordError, describe
from ...knowledge.records import Candidate
from ..interface import Extraction

# They stand here so that a run with nothing new can compare them without importing the rules and the models.
CHAT_VERSION = 11
COMMITS_VERSION = 5
DOCUMENTS_VERSION = 1
HOSTS_VERSION = 1
SCRIPTS, SCRIPTS_VERSION = "scripts", "5"


class OfflineExtractor:
    name = "offline"
    version = f"{CHAT_VERSION}.{COMMITS_VERSION}.{DOCUMENTS_VERSION}.{HOSTS_VERSION}"

    def extract(self, conversations: Sequence[Conversation]) -> Iterator[Extraction]:
        for conversation in conversations:
            try:
                candidates = _reader(conversation.source)(conversation)
            except OnrecordError:
                raise
            except Exception as error:
                # One odd conversation must not cost the user the pages of all the others.
                skip = Skip(f"stored, but extraction failed ({describe(error)})", conversation.id, warning=True)
                yield Extraction(conversation.id, (), skips=(skip,))
            else:
                yield Extraction(conversation.id, tuple(candidates))


def _reader(source: str) -> Callable[[Conversation], Iterable[Candidate]]:
    if source == COMMIT:
        from .commits import from_commit as read
    elif source == DOCUMENT:
        from .documents import from_document as read
    elif source == HOST:
        from .hosts import from_host as read
    else:
        from .chat.extraction import from_chat as read
    return read
