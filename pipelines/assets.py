"""The run as Dagster assets. Each is one or two plain steps; what is left to do is in the store, not in Dagster."""

from collections.abc import Callable, Sequence

import dagster as dg

from ..knowledge.errors import describe
from .steps import (
    artefacts,
    assign,
    consolidate,
    extract,
    forget,
    index,
    ingest,
    issues_actions,
    llm,
    pages,
    publish,
    reredact,
    scripts,
)
from .steps.context import Run

Step = Callable[[Run], None]


def _asset(name: str, description: str, after: Sequence[dg.AssetsDefinition], *steps: Step) -> dg.AssetsDefinition:
    @dg.asset(name=name, description=description, deps=after, group_name="onrecord", pool="duckdb")
    def asset(run: dg.ResourceParam[Run]) -> dg.MaterializeResult:
        before = run.report.counts.copy()
        perform(run, steps)
        return dg.MaterializeResult(metadata=dict(run.report.counts - before))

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


turns = _asset("turns", "Exports, logs and repositories, read and redacted.", [], reredact.reredact, ingest.ingest)
projects = _asset(
    "projects", "Each conversation's project.", [turns], assign.assign_projects, forget.drop_forgotten_projects
)
candidates = _asset(
    "candidates",
    "What the extractors found and the gate admitted.",
    [projects],
    extract.extract_offline,
    scripts.extract_scripts,
    llm.extract_with_model,
)
file_states = _asset(
    "file_states", "Files made in chat, compared with the repository.", [projects], artefacts.compare_artefacts
)
records = _asset("records", "Candidates and corrections, consolidated.", [candidates], consolidate.consolidate)
search_index = _asset("search_index", "The index over turns and records.", [records], index.index)
snapshot = _asset("snapshot", "The copy that readers open.", [search_index, file_states], publish.publish)
markdown = _asset(
    "pages", "Cited Markdown for each project.", [snapshot], pages.write_pages, issues_actions.write_actions
)

ASSETS = [turns, projects, candidates, file_states, records, search_index, snapshot, markdown]
