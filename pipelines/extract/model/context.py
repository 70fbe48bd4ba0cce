"""What the functions that use a model are given."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from ....knowledge.home import Home
from ....knowledge.store.working import Store
from ....redaction import Redactor
from ...progress import Counts, Progress


@dataclass(frozen=True)
class ModelChoice:
    provider: str | None = None
    budget: float | None = None
    batch: bool = False
    replies: Path | None = None
    project: str | None = None

    @property
    def extractor(self) -> str:
        return self.provider or "offline"


@dataclass
class Run:
    home: Home
    store: Store
    redactor: Redactor
    progress: Progress
    options: ModelChoice
    counts: Counts = field(default_factory=Counter)
