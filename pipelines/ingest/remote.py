"""Checks what another machine has read. It may lack a program, or the repository that a log was held in."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from operator import itemgetter

from ...knowledge.conversation import Skip
from ...redaction.view import TAG
from ...sources.git.repositories import repository_name
from ..progress import Progress
from .read import Result, Version


def as_read_here(
    numbered: Iterable[tuple[int, Result | None]], read: Callable[[], Iterator[Result]], progress: Progress
) -> Iterator[Result]:
    """Yields the workers' results up to the first that might be another on this machine, and then those of `read`."""
    count = 0
    for _, group in groupby(numbered, key=itemgetter(0)):
        results = [result for _, result in group if result is not None]
        if reason := next(filter(None, map(_doubt, results)), None):
            progress.warn(f"The cluster {reason}, so those were read here.", once=True)
            yield from islice(read(), count, None)
            return
        count += len(results)
        yield from results


def _doubt(result: Result) -> str | None:
    if not isinstance(result, Version):
        skips = [result] if isinstance(result, Skip) else result.skips or ()
        return "failed to read or redact some inputs" if any(skip.retry for skip in skips) else None
    if not ((chat := result.conversation) and chat.cwd):
        return None
    # A masked folder cannot be looked at.
    if TAG.search(chat.cwd) or repository_name(chat.cwd, chat.remote) != chat.repository:
        return "may not see the repositories that some logs were held in"
    return None
