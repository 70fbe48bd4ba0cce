"""What every step is given: the home, the open store, the user's choices, and a place to report to."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

from ..knowledge.home import Home
from ..knowledge.store.working import Store, open_store
from ..redaction import Redactor, redactor_for
from .helpers import Helpers

ExtractorName = Literal["offline", "gemini", "openai"]
# Has the given number of shards in a folder done elsewhere, as far as it can.
Cluster = Callable[[Path, int], None]


@dataclass(frozen=True)
class Options:
    paths: tuple[Path, ...] = ()  # none: the sources and repositories in onrecord.toml
    out: Path | None = None
    project: str | None = None
    extractor: ExtractorName = "offline"
    budget: float | None = None  # US dollars
    batch: bool = False
    replies: Path | None = None
    cluster: str | None = None  # the address of a Dask scheduler
    accept_drop: bool = False  # publish, though there is much less than in the last snapshot


class Listener(Protocol):
    """Hears of a run as it goes. All that it is told has been redacted."""

    def warn(self, message: str) -> None: ...

    def task(self, label: str, total: float | None = None) -> AbstractContextManager[Callable[[float], None]]:
        """A stretch of work, with a function to call with each amount done."""
        ...


class Silent:
    def warn(self, message: str) -> None:
        pass

    def task(self, label: str, total: float | None = None) -> AbstractContextManager[Callable[[float], None]]:
        return nullcontext(lambda amount: None)


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)  # by plain-English name; Dagster shows them as metadata
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # whole sentences for the closing summary
    folders: dict[str, Path] = field(default_factory=dict)  # where each project's pages are
    failed: bool = False  # the run went on, but exits with 1


@dataclass
class Run:
    home: Home
    store: Store
    options: Options = field(default_factory=Options)
    listener: Listener = field(default_factory=Silent)
    report: Report = field(default_factory=Report)
    cluster: Cluster | None = None
    helpers: Helpers = field(default_factory=lambda: Helpers(1))
    refreshing: bool = False  # no input is read, and pages go where they went last
    forgetting: bool = False  # the last snapshot holds something forgotten, so no check may keep it in place
    unattended: bool = False  # started in Dagster's UI: it has no working folder, and leaves unfinished files alone
    spent_before: float = 0  # US dollars in the ledger when an unattended run began
    error: Exception | None = None  # what stopped it; kept here because Dagster is told only a safe description

    @cached_property
    def redactor(self) -> Redactor:
        return redactor_for(self.home)

    def warn(self, message: str) -> None:
        self.report.warnings.append(message)
        self.listener.warn(message)


@contextmanager
def open_run(home: Home, options: Options | None = None, listener: Listener | None = None) -> Iterator[Run]:
    told = listener or Silent()
    home.settings  # noqa: B018 - a fault in onrecord.toml stops the run before anything is written
    with (
        open_store(home, lambda: told.warn("Another run is using this home; waiting for it to end.")) as store,
        closing(Helpers(home.settings.processes)) as helpers,
    ):
        yield Run(home, store, options or Options(), told, helpers=helpers)
