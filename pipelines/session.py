"""A home that is open for writing. Only a job's entry point holds one; it hands each stage what that stage uses."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial

from ..knowledge.home import Home
from ..knowledge.store.repair import rebuild_store
from ..knowledge.store.working import Store, locked, open_store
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
def open_session(home: Home, listener: Listener | None = None, *, repair: bool = False) -> Iterator[Session]:
    """Takes the home's lock, waiting for another run if there is one. `repair` first rebuilds a damaged store."""
    progress = Progress(listener)
    home.settings  # noqa: B018 - a fault in onrecord.toml stops the job before anything is written
    wait = partial(progress.warn, "Another run is using this home; waiting for it to end.", once=True)
    if repair:
        with locked(home, wait):
            if done := rebuild_store(home):
                progress.warn(done)
    with open_store(home, wait) as store:
        session = Session(home, store, progress)
        with closing(session.workers):
            from .aftermath import clear_up  # which needs the stages, as they need this module

            clear_up(session)
            yield session
