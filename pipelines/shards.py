"""Work that needs no store, cut into shards for other processes or machines.

The run does whatever they leave undone, and is the only writer. `work` and the shards must be fit for pickle.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from . import shard_files
from .context import Run

Shard = TypeVar("Shard")
Result = TypeVar("Result")
Work = Callable[[Shard], Iterable[Result]]

# Of text. Small enough to even out the load, large enough to be worth a file.
SHARD_CHARACTERS = 1_000_000
_WORTH_SHARING = 4


def spread(run: Run, work: Work[Shard, Result], shards: Iterable[Shard]) -> Iterator[Iterator[Result]]:
    """What `work` makes of each shard, in order: on the cluster if there is one, else as `share` does."""
    if not run.cluster:
        yield from share(run, work, shards)
        return
    with _laid_out(run, work, shards) as (folder, count):
        run.cluster(folder, count)
        done = sum(shard_files.is_done(folder, number) for number in range(count))
        run.report.counts["shards done by the cluster"] += done
        if done < count:
            run.warn(f"The cluster left {count - done} of {count} shards undone, so they are done here.")
        yield from (_result(folder, number, work) for number in range(count))


def share(run: Run, work: Work[Shard, Result], shards: Iterable[Shard]) -> Iterator[Iterator[Result]]:
    """What `work` makes of each shard, in order, with this machine's other cores if there is enough to do."""
    rest = iter(shards)
    first = list(islice(rest, _WORTH_SHARING)) if run.helpers.most else []
    if len(first) < _WORTH_SHARING:
        yield from (iter(work(shard)) for shard in chain(first, rest))
        return
    run.helpers.start(run.helpers.most)
    with _laid_out(run, work, chain(first, rest)) as (folder, count):
        first.clear()
        run.helpers.offer(folder, count)
        for number in range(count):
            if not shard_files.claim(folder, number):
                _wait(run, folder, number)
            yield _result(folder, number, work)


def delegate(run: Run, work: Work[Shard, Result], shard: Shard) -> list[Result]:
    """By the first helper, if it has been started, for the sake of what it has imported meanwhile."""
    if not run.helpers.ready:
        return list(work(shard))
    with _laid_out(run, work, [shard]) as (folder, count):
        run.helpers.offer(folder, count)
        _wait(run, folder, 0)
        return list(_result(folder, 0, work))


@contextmanager
def _laid_out(run: Run, work: Work[Shard, Result], shards: Iterable[Shard]) -> Iterator[tuple[Path, int]]:
    with run.home.scratch() as folder:
        try:
            yield folder, shard_files.lay_out(folder, work, shards)
        finally:
            shard_files.close(folder)


def _wait(run: Run, folder: Path, number: int) -> None:
    while not shard_files.is_done(folder, number) and run.helpers.ready:
        time.sleep(0.01)


def _result(folder: Path, number: int, work: Work[Shard, Result]) -> Iterator[Result]:
    if shard_files.is_done(folder, number):
        return shard_files.result(folder, number)
    return iter(work(shard_files.shard(folder, number)))
