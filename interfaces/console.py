"""The terminal: progress and warnings on stderr, results on stdout."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from rich.console import Console, ConsoleOptions, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.segment import Segment

from ..text.controls import CONTROL, printable
from .streams import unfiltered


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def print_json_lines(rows: Iterable[dict[str, Any]]) -> None:
    for row in rows:
        # JSON leaves most of them bare. Escaped, they are harmless, and a reader still gets them.
        print(CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(row, ensure_ascii=False)))


class Screen(Console):
    """Rich's console, which sends no escape sequence but its own."""

    def __init__(self, stream: TextIO, soft_wrap: bool = False) -> None:
        super().__init__(file=unfiltered(stream), highlight=False, markup=False, emoji=False, soft_wrap=soft_wrap)

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterator[Segment]:
        for segment in super().render(renderable, options):
            yield segment if segment.control else segment._replace(text=printable(segment.text))


class Terminal:
    """Listens to a run."""

    def __init__(self) -> None:
        self.console = Screen(sys.stderr, soft_wrap=True)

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
