import dagster as dg
import pytest

from onrecord.pipelines.dagster import killed_runs


@pytest.mark.slow
def test_a_run_is_ended_only_when_its_process_is_gone(tmp_path):
    def started(job, **tags):
        return instance.add_run(dg.DagsterRun(job_name=job, status=dg.DagsterRunStatus.STARTED, tags=tags)).run_id

    def going():
        killed_runs.end_killed_runs(instance)
        return {run.run_id for run in instance.get_runs() if not run.is_finished}

    with dg.DagsterInstance.local_temp(str(tmp_path)) as instance:
        ours, others = started("__ASSET_JOB", **{"dagster/run_key": "k"}), started("payroll")
        started("onrecord_run")  # killed before it could tag itself
        killed_runs.show_alive(instance, ours)
        assert (going(), killed_runs.run_key(instance, "k")) == ({ours, others}, "k")
        killed_runs._held.pop().release()  # as the system does when a process dies
        assert (going(), killed_runs.run_key(instance, "k")) == ({others}, "k-again")
        assert list(tmp_path.glob("alive/*")) == []
