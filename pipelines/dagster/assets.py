"""Stages as Dagster assets. What is left to do is in the store, not in Dagster."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import dagster as dg

from ...knowledge.errors import UsageError, describe
from ...knowledge.store.snapshot import current_path
from ..checks.gate import CHECKS, raise_for
from ..ingest.inputs import paths_in
from ..session import Session
from ..stages import FILE_STATES, RECORDS, TURNS, Options, Stage, gate
from .figures import figures

T = TypeVar("T")

NO_SOURCES = "No sources are set. `onrecord init` puts them in onrecord.toml, and the launchpad takes `paths`."


class Job(NamedTuple):
    """The resource `run`."""

    session: Session
    options: Options
    spent_before: float = 0  # US dollars in the ledger when it began


class StageFailure(dg.Failure):
    """Dagster stores an exception's text and that of its context, and either may quote a chat. This one has neither."""

    def __init__(self, error: Exception) -> None:
        super().__init__(describe(error), allow_retries=False)
        self.error = error


def assets_of(stages: Sequence[Stage]) -> list[dg.AssetsDefinition]:
    return [_asset(stage, last=stage is stages[-1]) for stage in stages]


def _asset(stage: Stage, last: bool) -> dg.AssetsDefinition:
    @dg.asset(name=stage.name, description=stage.description, deps=stage.needs, group_name="onrecord")
    def asset(run: dg.ResourceParam[Job]) -> dg.MaterializeResult:
        if run.options.unattended and stage.name == TURNS.name:
            _safely(lambda: _require_sources(run))
        counts = _safely(lambda: stage.perform(run.session, run.options))
        if not run.options.unattended:
            return dg.MaterializeResult()
        if last and run.session.progress.failed:  # what makes `onrecord run` exit with 1 is no success in the UI
            raise dg.Failure("Part of the run failed; its warnings say which. All else was done.", allow_retries=False)
        totals = _safely(lambda: figures(stage.name, run.session, run.spent_before))
        previews = {key: dg.MetadataValue.md(text) for key, text in totals.items() if isinstance(text, str)}
        return dg.MaterializeResult(metadata={**+counts, **totals, **previews})

    return asset


def _require_sources(run: Job) -> None:
    """A launch that has nothing to read is no success. One that names a model has what is stored to work on."""
    paths = run.options.paths
    if paths and not any(map(os.path.exists, paths)):
        raise UsageError(f"Nothing is at the launchpad's `paths`: {', '.join(map(str, paths))}")
    if paths or paths_in(run.session.home.settings):
        return
    if not (run.options.model.provider and current_path(run.session.home)):
        raise UsageError(f"{NO_SOURCES} To work on what is stored, materialize the assets after `turns`.")
    run.session.progress.warn(f"{NO_SOURCES} The model reads what is stored.")


def _safely(work: Callable[[], T]) -> T:
    try:
        return work()
    except Exception as error:
        failure = StageFailure(error)
    raise failure


# Stages that are `checked` ask for the checks themselves too, because the UI can start any of them alone.
@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(name, asset=RECORDS.name, description=text, additional_deps=[FILE_STATES.name], blocking=True)
        for name, text in CHECKS.items()
    ],
    can_subset=True,
)
def data_checks(context: dg.AssetCheckExecutionContext, run: dg.ResourceParam[Job]) -> Iterator[dg.AssetCheckResult]:
    checked = _safely(lambda: gate(run.session).check_what_is_new(thorough=run.options.unattended))
    outcomes = {outcome.name: outcome for outcome in checked}
    for name in sorted(key.name for key in context.selected_asset_check_keys):
        if outcome := outcomes.get(name):
            metadata = {"rows looked at": outcome.rows, "rows failing": len(outcome.failing)}
            yield dg.AssetCheckResult(
                check_name=name, passed=not outcome.failing, description=str(outcome), metadata=metadata
            )
        else:
            idle = "Unchanged since it passed, or left to the next run so that nothing blocks `forget`"
            yield dg.AssetCheckResult(check_name=name, passed=True, description=idle)
    _safely(lambda: raise_for(list(outcomes.values())))
