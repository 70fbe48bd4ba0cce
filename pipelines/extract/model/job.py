"""What every way of using a model shares: the user's choice, the cache's replay, the budget and the last check."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ....knowledge.conversation import Skip
from ....knowledge.home import Home
from ....knowledge.store import replies
from ....knowledge.store.conversations import in_batches, load_conversations
from ....knowledge.store.extractions import due_for
from ....knowledge.store.working import Store
from ....models.budget import Budget
from ....models.provider import Price
from ....redaction import RedactionError, Redactor
from ...progress import Counts, Progress
from ..candidates import save_extractions

if TYPE_CHECKING:
    from ....extractors.llm.tasks import NumberedRequest


@dataclass(frozen=True)
class ModelChoice:
    provider: str | None = None
    budget: float | None = None  # US dollars; none: that of [llm]
    batch: bool = False
    replies: Path | None = None
    project: str | None = None  # none: all
    # For a reader of the backlog:
    among: frozenset[str] | None = None  # its projects
    window: int | None = None  # none: that of [llm]
    taken: tuple[str, ...] = ()  # the requests that other readers hold


@dataclass(frozen=True)
class ModelJob:
    home: Home
    store: Store
    redactor: Redactor
    progress: Progress
    choice: ModelChoice
    counts: Counts = field(default_factory=Counts)

    @property
    def window(self) -> int:
        return self.choice.window or self.home.settings.llm.window

    def replay(self) -> None:
        """Keeps the models' candidates in step with their cached answers. It sends nothing."""
        if not (due := awaiting_replay(store := self.store)):
            return
        from ....extractors.llm.replay import ModelExtractor

        extractor = ModelExtractor(self.home.key, lambda ids: replies.load(store, ids))
        for batch in in_batches(store, due):
            conversations = load_conversations(store, batch, speech_only=True)
            found = extractor.extract(conversations)
            self.counts.update(save_extractions(store, self.redactor, self.progress, extractor, conversations, found))

    def budget(self, provider: str, price: Price) -> Budget:
        promised = sum(batch.ceiling for batch in replies.batch_jobs(self.store))
        return Budget(self.home, provider, price, self.choice.budget, promised)

    def checked(self, request: "NumberedRequest") -> "NumberedRequest | None":
        """Returns the request as it may be sent. Stubs and titles put text in new company, which a rule may match."""
        try:
            if not self.redactor.leaks(request.text):
                return request
            text = self.redactor.text(request.text)
            if not self.redactor.leaks(text):
                self.counts["requests redacted again"] += 1
                return replace(request, text=text)
        except RedactionError:
            pass
        reason = "not sent to the model: it failed the last redaction check"
        self.progress.skip(Skip(reason, request.sheets[0].conversation_id, warning=True))
        return None


def awaiting_replay(store: Store) -> list[str]:
    """Returns the conversations whose candidates are behind their cached answers."""
    if not (read := replies.conversations_read(store)):
        return []
    from ....extractors.llm.replay import ModelExtractor

    return [id for id in due_for(store, ModelExtractor.name, ModelExtractor.version) if id in read]
