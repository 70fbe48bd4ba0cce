"""The terminal: progress and warnings on stderr, results on stdout."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from threading import Event, Thread
from typing import TYPE_CHECKING, Any

from ..text.controls import CONTROL, printable

if TYPE_CHECKING:
    from .screen import Screen

QUIET_SECONDS = 15  # between two lines of progress, where no bar can be drawn


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def print_json_lines(rows: Iterable[dict[str, Any]]) -> None:
    for row in rows:
        # JSON leaves most of them bare. Escaped, they are harmless, and a reader still gets them.
        print(CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(row, ensure_ascii=False)))


class Terminal:
    """Listens to a run."""

    def __init__(self) -> None:
        self._started = self._spoke = time.monotonic()

    @cached_property
    def _screen(self) -> "Screen":
        from .screen import Screen

        return Screen(sys.stderr, soft_wrap=True)

    def tell(self, message: str) -> None:
        self._screen.print(message)

    def warn(self, message: str) -> None:
        self._screen.print(f"warning: {' '.join(printable(message).splitlines())}", style="yellow")

    def task(self, label: str, total: float | None = None) -> AbstractContextManager[Callable[[float], None]]:
        return self._screen.bar(label, total) if sys.stderr and sys.stderr.isatty() else self._lines(label, total)

    @contextmanager
    def _lines(self, label: str, total: float | None) -> Iterator[Callable[[float], None]]:
        done, ended = 0.0, Event()

        def advance(amount: float) -> None:
            nonlocal done
            done += amount

        def report() -> None:
            while not ended.wait(self._spoke + QUIET_SECONDS - time.monotonic()):
                self._spoke = time.monotonic()
                amount = f": {done:,.0f} of {total:,.0f}" if total else f": {done:,.0f}" if done else ""
                self.tell(f"{label}{amount} ({self._spoke - self._started:.0f} s)")

        (reporter := Thread(target=report, daemon=True)).start()
        try:
            yield advance
        finally:
            ended.set()
            reporter.join()
