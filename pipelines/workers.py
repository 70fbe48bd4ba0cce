"""Work that needs no store, cut into shards for this process, local workers or a cluster.

The run does whatever they leave undone, and is the only writer. `work` and the shards must be fit for pickle.
"""

import importlib
import os
import pickle
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeVar

from ..knowledge.home import Home
from ..knowledge.process import collect_rarely
from .progress import Counts, Progress

if TYPE_CHECKING:
    from loky import ProcessPoolExecutor

    from .cluster import Cluster

Shard = TypeVar("Shard")
Result = TypeVar("Result")
Work = Callable[[Shard], Iterable[Result]]

# Of text. Small enough to even out the load, large enough to be worth sending.
SHARD_CHARACTERS = 1_000_000
# Each takes 300 to 600 MB, and the one writer cannot keep more of them busy.
MOST_PROCESSES = 4


@dataclass
class WorkerPool:
    home: Home
    progress: Progress
    counts: Counts
    cluster: "Cluster | None" = None
    # An executor for each worker, so that a shard can be given to the one that has made the slow import.
    _jobs: "dict[ProcessPoolExecutor, list[Future[Any]]]" = field(default_factory=dict)
    _for_checks: bool = False

    @property
    def size(self) -> int:
        """Returns the number of local workers that it may start. `processes` counts the run's own too."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return (self.home.settings.processes or min(cores, MOST_PROCESSES)) - 1

    def map_shards(
        self, work: Work[Shard, Result], shards: Iterable[Shard], *, remote: bool = False, least: int = 4, each: int = 2
    ) -> Iterator[Iterable[Result]]:
        """Yields what `work` makes of each shard, in order.

        `remote` work goes to the cluster, if there is one. Otherwise, with at least `least` shards, every local
        worker is kept supplied with `each` of them, and this process takes the rest.
        """
        if remote and self.cluster:
            yield from self._on_cluster(self.cluster, work, shards)
            return
        rest = iter(shards)
        first = list(islice(rest, least)) if self.size else []
        if len(first) < least:
            yield from map(work, chain(first, rest))
            return
        self.start(least)
        packed = pickle.dumps(work)
        waiting: deque[tuple[Shard, Future[list[Result]] | list[Result]]] = deque()
        for shard in chain(first, rest):
            waiting.append((shard, self._submit(each, _do, packed, shard) or list(work(shard))))
            while waiting and (_is_done(waiting[0][1]) or len(waiting) > 4 * each * (self.size + 1)):
                yield _collect(work, *waiting.popleft())
        while waiting:
            yield _collect(work, *waiting.popleft())

    def prepare_checks(self) -> None:
        """Has a new worker make the slow import for the data checks, unless one has it already."""
        if not self._for_checks:
            self.close()  # they hold the models of an earlier stage
            self.start(1)
            self._for_checks = bool(self._submit(1, _import_checks))

    def start(self, count: int) -> None:
        while len(self._jobs) < min(count, self.size):
            import loky

            os.environ["PYTHONSAFEPATH"] = "1"  # keeps the working folder, which may be anybody's, off the import path
            warnings.filterwarnings("ignore", "A worker", module="loky")  # it was replaced, and nothing is lost
            try:
                self._jobs[loky.ProcessPoolExecutor(1, initializer=_set_up, initargs=(os.getpid(),))] = []
            except (OSError, NotImplementedError):  # no room, or no semaphores
                return

    def close(self) -> None:
        self._for_checks = False
        while self._jobs:
            self._jobs.popitem()[0].shutdown(kill_workers=True)

    def _submit(self, each: int, *call: Any) -> "Future[Any] | None":
        for worker, jobs in self._jobs.items():
            jobs[:] = [job for job in jobs if not job.done()]
            if len(jobs) < each:
                with suppress(RuntimeError, OSError):  # it has died
                    jobs.append(worker.submit(*call))
                    return jobs[-1]
        return None

    def _on_cluster(self, cluster: "Cluster", work: Work[Shard, Result], shards: Iterable[Shard]) -> Iterator[Any]:
        for shard, results in cluster.map_shards(work, shards, warn := partial(self.progress.warn, once=True)):
            if results is None:
                warn("The cluster left shards undone, so they are done here.")
            else:
                self.counts["shards done by the cluster"] += 1
            yield work(shard) if results is None else results


def _is_done(job: Future[Any] | list[Any]) -> bool:
    return isinstance(job, list) or job.done()


def _collect(work: Work[Shard, Result], shard: Shard, job: Future[list[Result]] | list[Result]) -> Iterable[Result]:
    """A worker's error may quote text, so it is not shown: the shard is done again, and a real fault shows here."""
    if isinstance(job, list):
        return job
    return work(shard) if job.exception() else job.result()


def _set_up(run: int) -> None:
    """Makes a worker silent, and has it end with the run, however that ends."""
    import psutil
    from tqdm import tqdm

    def watch() -> None:
        with suppress(psutil.Error):
            psutil.Process(run).wait()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_rarely()
    tqdm.set_lock(threading.RLock())  # Great Expectations' bars would take a semaphore, which a killed worker leaks
    threading.Thread(target=watch, daemon=True).start()


def _import_checks() -> None:
    importlib.import_module(".checks.suites", __package__)


_unpacked = lru_cache(1)(pickle.loads)


def _do(work: bytes, shard: object) -> list[Any]:
    return list(_unpacked(work)(shard))
