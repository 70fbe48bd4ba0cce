"""Colours and progress bars. Rich is slow to import, so only a command that draws pays for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from rich.console import Console, ConsoleOptions, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.segment import Segment

from ..text.controls import printable
from .streams import unfiltered


class Screen(Console):
    """Rich's console, which sends no escape sequence but its own."""

    def __init__(self, stream: TextIO, soft_wrap: bool = False) -> None:
        super().__init__(file=unfiltered(stream), highlight=False, markup=False, emoji=False, soft_wrap=soft_wrap)

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterator[Segment]:
        for segment in super().render(renderable, options):
            yield segment if segment.control else segment._replace(text=printable(segment.text))

    @contextmanager
    def bar(self, label: str, total: float | None) -> Iterator[Callable[[float], None]]:
        count = MofNCompleteColumn() if total else TextColumn("{task.completed:,.0f}")
        columns = (TextColumn("{task.description}", markup=False), BarColumn(), count, TimeElapsedColumn())
        with Progress(*columns, console=self, transient=True, refresh_per_second=5) as progress:
            task = progress.add_task(label, total=total)
            yield lambda amount: progress.advance(task, amount)
