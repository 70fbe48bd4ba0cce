"""Has the pages follow the corrections, and keeps what the views need of each new snapshot ready."""

import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import Literal

from ...knowledge import programs
from ...knowledge.errors import describe
from ...knowledge.home import Home
from ...knowledge.store.snapshot import current_path
from ...knowledge.store.working import is_in_use
from ...pipelines.review.desk import Desk
from ...search.browsing import chats, files, masked, records
from ...search.library import Library
from ...search.memory import Memory
from ..cli import PYTHON_ARGUMENTS

State = Literal["current", "updating", "waiting", "failed"]

_PAUSE = 2  # seconds without a correction, after which a run starts


def apply_in_a_process(home: Home) -> str | None:
    """Runs `onrecord review apply`, whose work would hold up the views here. Returns what went wrong."""
    command = [sys.executable, *PYTHON_ARGUMENTS, "review", "apply", f"--home={home.path}"]
    ended = programs.run(command)
    last = (ended.stderr.decode(errors="replace").strip().splitlines() or ["The run was stopped."])[-1]
    return last.removeprefix("onrecord: ").removeprefix("warning: ") if ended.returncode else None


class Follower:
    def __init__(self, library: Library, apply: Callable[[Home], str | None] = apply_in_a_process) -> None:
        self.desk = Desk(library)
        self.fault: str | None = None  # of the last run
        self._apply = apply
        self._tried = 0  # the desk's version at the last run
        self._asked = self._waiting = False
        self._stopped = Event()
        self._thread = Thread(target=self._follow, daemon=True)

    @property
    def behind(self) -> bool:
        return self._asked or self.desk.version > self.desk.applied

    @property
    def state(self) -> State:
        if self._due():
            return "waiting" if self._waiting else "updating"
        return "failed" if self.fault else "current"

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Returns once a run that is under way has ended."""
        self._stopped.set()
        self._thread.join()

    def try_again(self) -> None:
        self._asked = True

    def catch_up(self) -> None:
        """Applies all that was filed so far."""
        version = self.desk.version
        try:
            self.fault = self._apply(self.desk.home)
        except OSError as error:
            self.fault = f"The run could not be started: {describe(error)}."
        self.desk.applied = self.desk.applied if self.fault else version
        self._tried, self._asked = version, False

    def _due(self) -> bool:
        return self._asked or self.desk.version > self._tried

    def _follow(self) -> None:
        with suppress(Exception):  # the first view says what is wrong with the home
            self._asked = self.desk.resume()
        seen, warmed = self.desk.version, None
        while True:
            with suppress(Exception):
                if (path := current_path(self.desk.home)) != warmed:
                    warmed = path
                    warm(self.desk, self._stopped)
            if self._stopped.wait(_PAUSE):
                return
            if self._due() and seen == self.desk.version:
                self._waiting = is_in_use(self.desk.home)
                if not self._waiting:
                    self.catch_up()
            seen = self.desk.version


def warm(desk: Desk, stopped: Event) -> None:
    with desk.library.open() as catalog:
        steps: list[Callable[[], object]] = [
            lambda: chats.chats(catalog),
            lambda: files.all_files(catalog),
            *(lambda name=name: desk.queue(catalog, name) for name in (*catalog.projects, None)),
            Memory(desk.library).warm,
            lambda: masked.masked(catalog),
            desk.warm,
            lambda: [records.wording(record.statement) for record in desk.standing(catalog, None).records],
        ]
        for step in steps:
            if not stopped.is_set():
                step()
