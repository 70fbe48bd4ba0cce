"""Ends runs whose process was killed, which would keep their place in the queue for ever.

Dagster notices only while the code server that started the run lives. So a run holds a lock for as long as its process
lives, and says so in a tag.
"""

import time
from contextlib import suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock

from ...knowledge.store.working import is_held

_TAG = "onrecord/alive"
_JOBS = ("onrecord_run", "onrecord_weekly")
_SECONDS_TO_TAG = 120  # a run tags itself as soon as it has started
_SECONDS_BETWEEN_LOOKS = 30
_RELOAD = "mutation { reloadWorkspace { __typename } }"
_UNDER_WAY = [dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]

_held: list[FileLock] = []


def show_alive(instance: dg.DagsterInstance | None, run_id: str | None) -> None:
    """For the run's own process."""
    if instance and run_id and _is_local(instance):
        file = _folder(instance) / f"{run_id}.lock"
        file.parent.mkdir(exist_ok=True)
        _held.append(FileLock(file, thread_local=False))
        _held[-1].acquire()
        instance.add_run_tags(run_id, {_TAG: "locked"})


def watch(address: str) -> None:
    """For a thread of `onrecord ui`. No sensor ticks while the code server is dead, so this has it started again."""
    import httpx2

    while True:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        with suppress(Exception), dg.DagsterInstance.get() as instance:  # such as a busy database; it looks again
            if end_killed_runs(instance):
                httpx2.post(f"{address}/graphql", json={"query": _RELOAD}, timeout=300, trust_env=False)


def end_killed_runs(instance: dg.DagsterInstance) -> int:
    """Returns how many it ended."""
    if not _is_local(instance):
        return 0
    ended = 0
    for record in instance.get_run_records(dg.RunsFilter(statuses=_UNDER_WAY)):
        run = record.dagster_run
        if _TAG in run.tags:
            killed = not is_held(_folder(instance) / f"{run.run_id}.lock")
        else:
            killed = run.job_name in _JOBS and (record.start_time or 0) < time.time() - _SECONDS_TO_TAG
        # It may have ended of itself since it was listed.
        if killed and (now := instance.get_run_by_id(run.run_id)) and not now.is_finished:
            instance.report_run_failed(now, "Its process was killed. The next run goes on from there.")
            ended += 1
    for file in _folder(instance).glob("*.lock"):
        run = instance.get_run_by_id(file.stem)
        if run is None or run.is_finished:
            with suppress(OSError):
                file.unlink()
    return ended


def run_key(instance: dg.DagsterInstance, key: str) -> str:
    """Dagster starts one run for a key. An input whose run was killed gets a second, but no third."""
    failed = instance.get_run_ids(dg.RunsFilter(tags={"dagster/run_key": key}, statuses=[dg.DagsterRunStatus.FAILURE]))
    killed = any(not instance.all_logs(id, of_type=dg.DagsterEventType.STEP_FAILURE) for id in failed)
    return f"{key}-again" if killed else key


def _is_local(instance: dg.DagsterInstance) -> bool:
    """Another launcher's runs may be on other machines, and Dagster watches those itself."""
    return not instance.is_ephemeral and isinstance(instance.run_launcher, dg.DefaultRunLauncher)


def _folder(instance: dg.DagsterInstance) -> Path:
    return Path(instance.root_directory, "alive")
