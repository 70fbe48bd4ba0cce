"""Has shards done by a Dask cluster. They and their results travel over Dask, so no folder is shared.

Dagster's own Dask executor would need a Dagster instance that every worker can reach.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..knowledge.errors import OnrecordError, describe
from . import cluster_worker
from .cluster_worker import pack, unpack

_SECONDS_TO_CONNECT = 10
# Long enough for Dask to start a dead worker again.
_SECONDS_WITHOUT_WORKERS = 60
# Results are taken in order, so the others need this much to do while one worker has a long shard.
_SHARDS_FOR_A_WORKER = 32


@dataclass
class Cluster:
    """The scheduler is first called when there is work for it. A cluster that is lost later does not stop the run."""

    address: str
    _reached: bool = False

    def map_shards(
        self, work: Callable[[Any], Iterable[Any]], shards: Iterable[Any], warn: Callable[[str], None]
    ) -> Iterator[tuple[Any, Iterator[Any] | None]]:
        """Yields each shard, in order, with its results, or with None if the cluster has left it undone."""
        rest = iter(shards)
        if client := self._connect(warn):
            with client:
                yield from _Job(client, warn).map_shards(work, rest)
        yield from ((shard, None) for shard in rest)

    def size(self, warn: Callable[[str], None]) -> int:
        """Returns the number of its workers."""
        if client := self._connect(warn):
            with client, suppress(OSError):
                return len(client.nthreads())
        return 0

    def _connect(self, warn: Callable[[str], None]) -> Any:
        try:
            client = _client(self.address)
        except OnrecordError:
            if not self._reached:
                raise
            warn(f"The cluster at {self.address} has lost its scheduler or its workers.")
            return None
        self._reached = True
        return client


@dataclass
class _Job:
    client: Any
    warn: Callable[[str], None]
    only: list[str] | None = None  # None while all are fit, so that a worker which joins later takes part
    lost: bool = False

    def map_shards(self, work: object, shards: Iterator[Any]) -> Iterator[tuple[Any, Iterator[Any] | None]]:
        """Stops taking shards when the cluster is lost."""
        if not (count := self._choose_workers()):
            return
        # The result of a task, which Dask sends to each worker once, and makes again if they die.
        shared = self._submit(bytes, pack([work]))
        waiting: deque[tuple[Any, Any]] = deque()
        for shard in shards:
            waiting.append((shard, self._submit(cluster_worker.do, cluster_worker.version(), shared, pack([shard]))))
            if len(waiting) >= count * _SHARDS_FOR_A_WORKER:
                yield self._collect(*waiting.popleft())
            if self.lost:
                break
        while waiting:
            yield self._collect(*waiting.popleft())

    def _choose_workers(self) -> int:
        """Returns the number of fit workers. One that fails at once would be handed shard after shard."""
        try:
            versions = self.client.run(cluster_worker.version, on_error="return")
        except Exception as error:
            self._give_up(f"cannot ask its workers ({describe(error)})")
            return 0
        fit = [worker for worker, version in versions.items() if version == cluster_worker.version()]
        faults = Counter(
            f"have {cluster_worker.OTHER_VERSION}" if isinstance(version, str) else "cannot be reached or load onrecord"
            for worker, version in versions.items()
            if worker not in fit
        )
        for fault, count in faults.items():
            self.warn(f"The cluster goes without {count} of its {len(versions)} workers, which {fault}.")
        self.only = fit if faults else None
        return len(fit)

    def _submit(self, *call: Any) -> Any:
        try:
            return self.client.submit(*call, pure=False, workers=self.only)
        except Exception:
            self._give_up("has lost its scheduler")
            return None

    def _collect(self, shard: Any, future: Any) -> tuple[Any, Iterator[Any] | None]:
        try:
            # With a limit, as the last worker may die before it has sent its answer.
            answer = future.result(timeout=_SECONDS_WITHOUT_WORKERS) if self._wait(future) else None
        except Exception as error:
            answer = describe(error)
        if isinstance(answer, bytes):
            return shard, unpack(answer)
        if self.client.status != "running":
            self._give_up("has lost its scheduler")
        elif answer:
            self.warn(f"A shard failed on the cluster: {answer}.")
        return shard, None

    def _wait(self, future: Any) -> bool:
        """Returns whether a shard ended while there was a worker for it. Dask would wait for ever."""
        without = 0
        while not self.lost:
            with suppress(TimeoutError):
                future.exception(timeout=1)
                return True
            without = 0 if any(not self.only or one in self.only for one in self.client.nthreads()) else without + 1
            if without >= _SECONDS_WITHOUT_WORKERS:
                self._give_up(f"has had no worker for {without} seconds")
        return False

    def _give_up(self, reason: str) -> None:
        self.lost = True
        self.warn(f"The cluster {reason}.")


def _client(address: str) -> Any:
    from distributed import Client

    try:
        client: Any = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        threads = max(client.nthreads().values(), default=0)
    except (OSError, ValueError):
        raise OnrecordError(
            f"No Dask scheduler answers at {address}. Start one, or run without --cluster; nothing was lost."
        ) from None
    if threads == 1:
        return client
    client.close()
    if threads:
        raise OnrecordError("onrecord needs Dask workers of one thread. Start them with `--nthreads 1 --nworkers N`.")
    raise OnrecordError(f"The scheduler at {address} has no workers. Start some with `dask worker --nthreads 1`.")
