"""The run as Dagster assets. Each is one or two plain steps; what is left to do is in the store, not in Dagster."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import dagster as dg

from ...knowledge.errors import OnrecordError, describe
from ..checks import gate
from ..consolidate import records as consolidate
from ..context import Run
from ..extract import artefacts, scripts
from ..extract import candidates as extract
from ..extract.model import stage
from ..forget import keep_out, reredact
from ..ingest import assign, inputs
from ..publish import actions, index, pages
from ..publish import snapshot as publish
from . import figures

Step = Callable[[Run], None]
Figures = Callable[[Run], Mapping[str, Any]]


def asset_of(
    name: str, description: str, after: Sequence[dg.AssetsDefinition], steps: Sequence[Step], shown: Figures
) -> dg.AssetsDefinition:
    """Its metadata is what this run did, and `shown`: what there is now."""

    @dg.asset(name=name, description=description, deps=after, group_name="onrecord")
    def asset(run: dg.ResourceParam[Run]) -> dg.MaterializeResult:
        before = run.report.counts.copy()
        metadata: dict[str, Any] = {}
        perform(run, steps)
        if run.unattended:
            perform(run, [lambda run: metadata.update(shown(run))])
        previews = {key: dg.MetadataValue.md(text) for key, text in metadata.items() if isinstance(text, str)}
        return dg.MaterializeResult(metadata={**(run.report.counts - before), **metadata, **previews})

    return asset


def perform(run: Run, steps: Sequence[Step]) -> None:
    try:
        for step in steps:
            step(run)
        return
    except Exception as error:
        run.error = error
    # Dagster stores an exception's text and that of its context, and either may quote a chat.
    raise dg.Failure(describe(run.error), allow_retries=False)


def tell_of_failure(run: Run) -> None:
    """What makes `onrecord run` exit with 1 must not look like a success in the UI."""
    if run.unattended and run.report.failed:
        raise OnrecordError("Part of the run failed; its warnings say which. All else was done.")


def _index(run: Run) -> None:
    gate.require_passed(run)  # an embedding service would be sent the text
    with gate.unaffected(run):
        index.index(run)


turns = asset_of(
    "turns", "Exports, logs and repositories, read and redacted.", [], [reredact.reredact, inputs.ingest], figures.turns
)
projects = asset_of(
    "projects",
    "Each conversation's project.",
    [turns],
    [assign.assign_projects, keep_out.drop_forgotten_projects],
    figures.projects,
)
candidates = asset_of(
    "candidates",
    "What the extractors found and the gate admitted.",
    [projects],
    [extract.extract_offline, scripts.extract_scripts, stage.extract_with_model],
    figures.candidates,
)
file_states = asset_of(
    "file_states",
    "Files made in chat, compared with the repository.",
    [projects],
    [artefacts.compare_artefacts],
    figures.file_states,
)
records = asset_of(
    "records", "Candidates and corrections, consolidated.", [candidates], [consolidate.consolidate], figures.records
)
search_index = asset_of("search_index", "The index over turns and records.", [records], [_index], figures.search_index)
# Both ask for the checks themselves too, because Dagster's UI can start either without them.
snapshot = asset_of(
    "snapshot",
    "The copy that readers open.",
    [records, search_index, file_states],
    [gate.require_passed, publish.publish],
    figures.snapshot,
)
markdown = asset_of(
    "pages",
    "Cited Markdown for each project.",
    [snapshot],
    [gate.require_passed, pages.write_pages, actions.write_actions, tell_of_failure],
    figures.pages,
)


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(name, asset=records, description=text, additional_deps=[file_states], blocking=True)
        for name, text in gate.CHECKS.items()
    ],
    can_subset=True,
)
def data_checks(context: dg.AssetCheckExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[dg.AssetCheckResult]:
    outcomes: list[gate.Outcome] = []
    perform(run, [lambda run: outcomes.extend(gate.check_what_is_new(run))])
    by_name = {outcome.name: outcome for outcome in outcomes}
    idle = "Left to the next run, so that nothing blocks `forget`" if run.forgetting else "Unchanged since it passed"
    for name in sorted(key.name for key in context.selected_asset_check_keys):
        if outcome := by_name.get(name):
            metadata = {"rows looked at": outcome.rows, "rows failing": len(outcome.failing)}
            yield dg.AssetCheckResult(
                check_name=name, passed=not outcome.failing, description=str(outcome), metadata=metadata
            )
        else:
            yield dg.AssetCheckResult(check_name=name, passed=True, description=idle)
    perform(run, [lambda run: gate.raise_for(outcomes)])


ASSETS = [turns, projects, candidates, file_states, records, search_index, snapshot, markdown]
