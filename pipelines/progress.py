"""How a stage tells the user what is going on. All that it is told has been redacted."""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Protocol

from ..knowledge.conversation import Skip

Counts = Counter[str]  # what a stage did, by plain-English name
Advance = Callable[[float], None]


class Listener(Protocol):
    def warn(self, message: str) -> None: ...

    def task(self, label: str, total: float | None = None) -> AbstractContextManager[Advance]: ...


@dataclass
class Progress:
    """Passes warnings and tasks to a listener at once, and keeps the rest for the closing summary."""

    listener: Listener | None = None
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)  # by reason
    failed: bool = False  # the job went on, but exits with 1

    def task(self, label: str, total: float | None = None) -> AbstractContextManager[Advance]:
        """Opens a stretch of work, with a function to call with each amount done."""
        return self.listener.task(label, total) if self.listener else nullcontext(lambda amount: None)

    def warn(self, message: str, *, once: bool = False) -> None:
        if not (once and message in self.warnings):
            self.warnings.append(message)
            if self.listener:
                self.listener.warn(message)

    def fail(self, message: str) -> None:
        self.failed = True
        self.warn(message)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def skip(self, *skips: Skip) -> None:
        """Counts what was left out, and warns of it if the user may have lost something."""
        for skip in skips:
            self.skipped[skip.reason] += skip.count
            if skip.warning:
                times = f" ({skip.count} times)" if skip.count > 1 else ""
                self.warn(f"{skip.subject}: {skip.reason}{times}" if skip.subject else f"{skip.reason}{times}")
