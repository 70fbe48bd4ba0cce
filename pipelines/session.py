"""A home that is open for writing. Only a job's entry point holds one; it hands each stage what that stage uses."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager

from ..knowledge.home import Home
from ..knowledge.store.working import Store, open_store
from ..redaction import Redactor, redactor_for
from .progress import Counts, Listener, Progress
from .workers import WorkerPool


class Session:
    def __init__(self, home: Home, store: Store, progress: Progress) -> None:
        self.home, self.store, self.progress = home, store, progress
        self.counts: Counts = Counter()  # of all stages so far
        self.workers = WorkerPool(home, progress, self.counts)
        self._redactor: Redactor | None = None

    @property
    def redactor(self) -> Redactor:
        """Returns the redactor with all that is forgotten by now."""
        if (now := redactor_for(self.home)) != self._redactor:
            self._redactor = now
        return self._redactor or now


@contextmanager
def open_session(home: Home, listener: Listener | None = None) -> Iterator[Session]:
    """Takes the home's lock, waiting for another run if there is one."""
    progress = Progress(listener)
    home.settings  # noqa: B018 - a fault in onrecord.toml stops the job before anything is written
    with open_store(home, lambda: progress.warn("Another run is using this home; waiting for it to end.")) as store:
        session = Session(home, store, progress)
        with closing(session.workers):
            yield session
