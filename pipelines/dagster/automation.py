"""The jobs of `onrecord ui`, and what starts them."""

from contextlib import ExitStack
from typing import get_args

import dagster as dg
from tzlocal import get_localzone_name

from ...knowledge.errors import OnrecordError, describe
from ...knowledge.hashing import digest
from ...knowledge.home import Home
from ...knowledge.settings.nightly import NightlySettings, Weekday
from ...knowledge.store.snapshot import open_snapshot
from ...knowledge.store.working import is_in_use
from ..ingest.inputs import changed, paths_in
from ..stages import RUN
from ..weekly import WEEKLY
from .assets import NO_SOURCES, assets_of
from .killed_runs import end_killed_runs, run_key

run_assets, weekly_assets = assets_of(RUN), assets_of(WEEKLY)
run_job = dg.define_asset_job("onrecord_run", run_assets, description="The same as `onrecord run`.")
weekly_job = dg.define_asset_job("onrecord_weekly", weekly_assets, description="Gaps, freshness and issues.")

_WAITING = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTING]


def schedules(settings: NightlySettings) -> list[dg.ScheduleDefinition]:
    hour, minute = map(int, settings.at.split(":"))
    common = {"execution_timezone": _zone(), "default_status": dg.DefaultScheduleStatus.RUNNING}

    @dg.schedule(job=run_job, cron_schedule=f"{minute} {hour} * * *", **common)
    def nightly() -> dg.RunRequest | dg.SkipReason:
        """The one automatic run that may use a model, if `[nightly]` in onrecord.toml names one."""
        now = Home.find().settings
        if not paths_in(now):
            return dg.SkipReason(NO_SOURCES)
        config = now.nightly.model_dump(include={"extractor", "budget"}, exclude_none=True)
        return dg.RunRequest(run_config={"resources": {"run": {"config": config}}})

    day = get_args(Weekday).index(settings.weekly_on)

    @dg.schedule(name="weekly", job=weekly_job, cron_schedule=f"{minute} {(hour + 1) % 24} * * {day}", **common)
    def each_week() -> dg.RunRequest | dg.SkipReason:
        """Gaps and freshness. Issues are filed only if `[nightly]` in onrecord.toml says so."""
        return dg.RunRequest() if Home.find().store_file.exists() else dg.SkipReason("Nothing is stored yet.")

    return [nightly, each_week]


@dg.sensor(job=run_job, minimum_interval_seconds=30, default_status=dg.DefaultSensorStatus.RUNNING)
def new_input(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
    """Starts an offline run for new commits, and for exports and logs once they are no longer being written."""
    home = Home.find()
    try:
        end_killed_runs(context.instance)
        if not paths_in(home.settings):
            return dg.SkipReason(NO_SOURCES)
        if is_in_use(home) or context.instance.get_runs_count(dg.RunsFilter(statuses=_WAITING)):
            return dg.SkipReason("A run is going on.")
        found = _arrivals(home)
    except Exception as error:  # its text may name a private path
        return dg.SkipReason(describe(error))
    # Dagster starts one run for a key, so an input that cannot be read is not tried again every half minute.
    key = run_key(context.instance, digest(found))
    return dg.RunRequest(run_key=key) if found else dg.SkipReason("Nothing new and complete.")


def _arrivals(home: Home) -> list[str]:
    """Compares the inputs with the last snapshot, so that it holds up no run."""
    with ExitStack() as stack:
        try:
            snapshot = stack.enter_context(open_snapshot(home))
        except OnrecordError:
            snapshot = None
        return list(changed(home.key, snapshot, paths_in(home.settings), home.settings.nightly.quiet_seconds))


def _zone() -> str:
    try:
        return get_localzone_name() or "UTC"
    except (LookupError, OSError, ValueError):
        return "UTC"
