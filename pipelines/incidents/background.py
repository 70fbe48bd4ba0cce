"""The listener's side of the queue: takes errors in, and works them off in threads while it serves."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Self

from ...knowledge.errors import describe
from ...knowledge.home import Home
from ...redaction import redactor_for
from ..progress import Listener, Progress
from .filing import Desk, file_waiting, preview_waiting
from .fixing import fix_waiting
from .intake import read_error
from .places import Places
from .queue import Queue

GATHER = 60.0  # seconds between two updates of an issue, and before what failed is tried again
PAUSE = 2.0  # seconds between two rounds, however fast errors come


class Background(AbstractContextManager["Background"]):
    """A fix may take many minutes, so it has a thread of its own. Without `apply`, errors are shown and kept."""

    def __init__(
        self, home: Home, folder: Path, project: str | None, apply: bool, listener: Listener, say: Callable[[str], None]
    ) -> None:
        self._path, self._folder, self._project, self._listener, self._say = home.path, folder, project, listener, say
        self._places, self._redactor = Places(home, folder, project), redactor_for(home)
        self._redactor.check()
        self._stop, self._arrived, self._filed, self._redacting = Event(), Event(), Event(), Lock()
        self._gathered, self._shown = -GATHER, set[str]()
        jobs = [(self._file, self._arrived), (self._fix, self._filed)] if apply else [(self._show, self._arrived)]
        self._threads = [Thread(target=self._repeat, args=job, daemon=True) for job in jobs]

    def accept(self, body: bytes, delivery: str) -> str:
        home = Home(self._path)  # anew, for what was forgotten or denied since the last
        with self._redacting:
            if (redactor := redactor_for(home)) != self._redactor:
                self._redactor = redactor
            error = read_error(body, self._redactor)
        Queue(home).add(error, self._places.project(error.service), delivery)
        self._arrived.set()
        return error.fingerprint

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Gives a fix the time to end its command and remove its worktree. All else may be cut off."""
        for event in (self._stop, self._arrived, self._filed):
            event.set()
        self._threads[-1].join(10)

    def _repeat(self, job: Callable[[Desk], None], wake: Event) -> None:
        while not self._stop.is_set():
            wake.clear()
            progress = Progress(self._listener)
            try:
                home = Home(self._path)
                self._places = Places(home, self._folder, self._project)
                job(Desk(home, self._places, progress, self._say))
            except Exception as error:
                progress.fail(f"Waiting errors were not handled, and are kept: {describe(error)}")
            if not self._stop.wait(GATHER if progress.warnings else PAUSE):
                wake.wait(0 if progress.warnings else GATHER)

    def _file(self, desk: Desk) -> None:
        if repeats := time.monotonic() - self._gathered >= GATHER:
            self._gathered = time.monotonic()
        file_waiting(desk, repeats)
        self._filed.set()

    def _fix(self, desk: Desk) -> None:
        fix_waiting(desk, self._stop)

    def _show(self, desk: Desk) -> None:
        for key, entry in Queue(desk.home).entries().items():
            if entry and entry.error and key not in self._shown:
                self._shown.add(key)
                preview_waiting(desk, entry)
