"""Has shards done by a Dask cluster, through Dagster's Dask executor. Only a folder's path travels over Dask."""

from pathlib import Path

import dagster as dg

from ...knowledge.errors import OnrecordError, describe
from .. import shard_folder
from ..workers import Cluster

# An op costs Dagster about a second, so it takes several shards. A few for each worker even out their loads.
_OPS_FOR_A_WORKER = 3
_SECONDS_TO_CONNECT = 10
QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def connect(address: str) -> Cluster:
    """The scheduler is first called when there is work for it."""

    def execute(folder: Path, shards: int) -> None:
        ops = min(shards, _OPS_FOR_A_WORKER * _workers(address))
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

    return execute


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


def _workers(address: str) -> int:
    from distributed import Client

    try:
        with Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False) as client:
            threads: dict[str, int] = client.nthreads()  # pyright: ignore[reportAssignmentType]
    except (OSError, ValueError):
        raise OnrecordError(
            f"No Dask scheduler answers at {address}. Start one, or run without --cluster; nothing was lost."
        ) from None
    if not threads:
        raise OnrecordError(f"The scheduler at {address} has no workers. Start some with `dask worker --nthreads 1`.")
    if max(threads.values()) > 1:
        raise OnrecordError("Dagster needs Dask workers of one thread. Start them with `--nthreads 1 --nworkers N`.")
    return len(threads)
