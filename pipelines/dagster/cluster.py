"""Has shards done by a Dask cluster, through Dagster's Dask executor. Only a folder's path travels over Dask."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import dagster as dg

from ...knowledge.errors import OnrecordError, describe
from .. import shard_folder
from ..workers import Cluster

# An op costs Dagster about a second, so it takes several shards. A few for each worker even out their loads.
_OPS_FOR_A_WORKER = 3
_SECONDS_TO_CONNECT = 10
# Long enough for Dask to start a dead worker again.
_SECONDS_WITHOUT_WORKERS = 60
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def connect(address: str) -> Cluster:
    """The scheduler is first called when there is work for it. A cluster that is lost later does not stop the run."""
    reached = False

    def execute(folder: Path, shards: int, warn: Callable[[str], None]) -> None:
        nonlocal reached
        try:
            client = _client(address)
        except OnrecordError:
            if not reached:
                raise
            warn(f"The cluster at {address} has lost its scheduler or its workers.")
            return
        reached = True
        with client:
            faults = _faults(client, folder)
            for reason, count in Counter(filter(None, faults.values())).items():
                warn(f"The cluster goes without {count} of its {len(faults)} workers, which {reason}.")
            if fit := [worker for worker, reason in faults.items() if not reason]:
                ops = min(shards, _OPS_FOR_A_WORKER * len(fit))
                tasks = [f"{folder.name}.shards_{first}" for first in range(ops)]
                with _given_to(client, fit if len(fit) < len(faults) else None, tasks, warn):
                    _run_job(address, folder, shards, ops)

    return execute


def _run_job(address: str, folder: Path, shards: int, ops: int) -> None:
    job = dg.build_reconstructable_job(
        __name__, shard_job.__name__, None, {"folder": str(folder), "shards": shards, "ops": ops}, str(folder)
    )
    configuration = {"execution": {"config": {"cluster": {"existing": {"address": address}}}}, **QUIET}
    # The executor needs an instance that the workers can reach, so it lies with the shards, and goes with them.
    (folder / "dagster").mkdir()
    no_logs = {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
    overrides = {"telemetry": {"enabled": False}, "compute_logs": no_logs}
    with dg.DagsterInstance.local_temp(str(folder / "dagster"), overrides) as instance:
        result = dg.execute_job(job, instance, run_config=configuration)
    if _stopped(result):
        raise KeyboardInterrupt


def shard_job(folder: str, shards: int, ops: int) -> dg.JobDefinition:
    """Built again on each worker, from these arguments."""
    from dagster_dask import dask_executor

    def op_for(first: int) -> dg.OpDefinition:
        @dg.op(name=f"shards_{first}", out=dg.Out(dg.Nothing))
        def op() -> None:
            try:
                shard_folder.do(Path(folder), range(first, shards, ops))
                return
            except Exception as error:
                reason = describe(error)
            raise dg.Failure(reason)  # outside the handler, as Dagster would store the original's text too

        return op

    # Dask takes tasks of the same name for the same task, so the job is named after its folder.
    @dg.job(name=Path(folder).name, executor_def=dask_executor)
    def job() -> None:
        for first in range(ops):
            op_for(first)()

    return job


def _stopped(result: dg.JobExecutionResult) -> bool:
    """Dagster turns Ctrl-C into a failed run."""
    failures = (event.job_failure_data.error for event in result.all_events if event.is_job_failure)
    return any(
        error and error.cls_name in ("KeyboardInterrupt", "DagsterExecutionInterruptedError") for error in failures
    )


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
        raise OnrecordError("Dagster needs Dask workers of one thread. Start them with `--nthreads 1 --nworkers N`.")
    raise OnrecordError(f"The scheduler at {address} has no workers. Start some with `dask worker --nthreads 1`.")


def _faults(client: Any, folder: Path) -> dict[str, str | None]:
    """Asks each worker first, as one that fails at once would be handed op after op."""
    answers = client.run(shard_folder.fault, folder, on_error="return")
    unasked = "cannot be reached or cannot load this onrecord"
    return {worker: unasked if isinstance(answer, BaseException) else answer for worker, answer in answers.items()}


@contextmanager
def _given_to(
    client: Any, workers: Sequence[str] | None, tasks: Sequence[str], warn: Callable[[str], None]
) -> Iterator[None]:
    """Has the tasks done by these workers, or with None by any. If none is left, Dask would wait for ever."""
    import dask
    from distributed import Future

    ended = threading.Event()

    def watch() -> None:
        without = 0
        with suppress(Exception):  # a scheduler that is gone ends the job by itself
            while without < _SECONDS_WITHOUT_WORKERS:
                if ended.wait(1):
                    return
                without = 0 if any(not workers or one in workers for one in client.nthreads()) else without + 1
            warn(f"The cluster has had no worker for {without} seconds.")
            client.cancel([Future(task, client) for task in tasks], force=True)

    threading.Thread(target=watch, daemon=True).start()
    try:
        with dask.annotate(**{"workers": workers} if workers else {}):
            yield
    finally:
        ended.set()
