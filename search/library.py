"""Lends the current snapshot to queries, from any thread, and lets go of its file when nobody asks."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Lock, Timer

from ..knowledge.home import Home
from ..knowledge.store.snapshot import Snapshot, current_path, read_snapshot
from .retrieval.catalog import Catalog, Memo


@dataclass
class _Loan:
    snapshot: Snapshot
    catalog: Catalog
    users: int = 0


class Library:
    def __init__(self, home: Home, idle_seconds: float = 5) -> None:
        self.home = home
        self.settings = home.settings
        self._idle_seconds = idle_seconds
        self._lock = Lock()
        self._loan: _Loan | None = None
        self._memo: tuple[Path | None, Memo] = (None, Memo())  # kept while idle, so that the next call is quick too
        self._timer: Timer | None = None

    @contextmanager
    def open(self) -> Iterator[Catalog]:
        with self._lock:
            if self._loan is None or self._loan.snapshot.path != current_path(self.home):
                self._let_go()
                self._loan = self._lend()
            loan = self._loan
            loan.users += 1
        try:
            yield loan.catalog
        finally:
            with self._lock:
                loan.users -= 1
                if loan is self._loan:
                    self._restart_timer()
                elif not loan.users:
                    loan.snapshot.close()

    def close(self) -> None:
        """A query that is under way finishes first, and a later one opens the snapshot again."""
        with self._lock:
            self._let_go()

    def _lend(self) -> _Loan:
        # Read anew, since the run that published this snapshot may have used another model.
        self.settings = Home(self.home.path).settings
        snapshot = read_snapshot(self.home)
        if self._memo[0] != snapshot.path:
            self._memo = (snapshot.path, Memo())
        return _Loan(snapshot, Catalog(snapshot, self.settings.search, self._memo[1]))

    def _let_go(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._loan and not self._loan.users:
            self._loan.snapshot.close()
        self._loan = None

    def _restart_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = Timer(self._idle_seconds, self.close)
        self._timer.daemon = True
        self._timer.start()
