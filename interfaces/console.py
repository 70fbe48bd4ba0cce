"""The terminal: progress and warnings on stderr, results on stdout."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Chat text may hold escape sequences, which a terminal would obey."""
    return _CONTROL.sub("", text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def print_json_lines(rows: Iterable[dict[str, Any]]) -> None:
    for row in rows:
        # These three count as line ends for many readers, and JSON leaves them bare.
        line = json.dumps(row, ensure_ascii=False)
        print(line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085"))


class Terminal:
    """Listens to a run."""

    def __init__(self) -> None:
        self.console = Console(file=sys.stderr, highlight=False, markup=False, emoji=False, soft_wrap=True)

    def warn(self, message: str) -> None:
        self.console.print(f"warning: {' '.join(printable(message).splitlines())}", style="yellow")

    @contextmanager
    def task(self, label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
        if not self.console.is_terminal:
            yield lambda amount: None
            return
        count = MofNCompleteColumn() if total else TextColumn("{task.completed:,.0f}")
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), count, TimeElapsedColumn())
        with Progress(*columns, console=self.console, transient=True, refresh_per_second=5) as progress:
            task = progress.add_task(label, total=total)
            yield lambda amount: progress.advance(task, amount)
