"""The weekly job: gaps and freshness, and issues if the user has turned them on."""

from dataclasses import replace
from datetime import UTC, datetime

from ..knowledge.conversation import COMMIT, CORRECTION, DOCUMENT
from .checks import gate
from .consolidate import records
from .context import Run
from .dagster.figures import Figures
from .gaps import compare
from .issues import sync
from .publish import actions, index, pages, snapshot


def find_gaps(run: Run) -> None:
    """Always offline. Verdicts that a model gave before are still used."""
    counts = run.report.counts
    with gate.unaffected(run):
        for report in compare.report_gaps(replace(run, options=replace(run.options, extractor="offline"))):
            counts["projects compared"] += 1
            for state in ("missing", "contradicted", "covered"):
                counts[f"records {state}"] += len(report.having(state))
            counts["docs older than the code"] += len(report.stale)
            counts["commits not read yet"] += report.behind.commits if report.behind else 0
            counts["commits with no chat within a day"] += report.unaccounted
    actions.write_actions(run)
    gate.require_passed(run)
    snapshot.publish(run)


def freshness(run: Run) -> Figures:
    """Chat exports are made by hand, and this is how a forgotten one shows."""
    ages = run.store.mapping(
        """SELECT source, max(coalesce(updated_at, started_at)) FROM conversations
           WHERE source NOT IN (?, ?, ?) GROUP BY 1 ORDER BY 1""",
        [COMMIT, CORRECTION, DOCUMENT],
    )
    now = datetime.now(UTC)
    return {
        f"days since the latest {source} chat": (now - datetime.fromisoformat(at)).days
        for source, at in ages.items()
        if at
    }


def file_issues(run: Run) -> None:
    """While it is off, no tracker is even asked."""
    if not run.home.settings.nightly.file_issues:
        return
    results = sync.sync(run, sync.Request(apply=True))
    run.report.counts["issues filed"] += sum(len(result.filed) for result in results)
    run.report.counts["replies taken in"] += sum(len(result.replies) for result in results)
    if any(result.replies for result in results):
        for step in (records.consolidate, index.index, gate.require_passed, snapshot.publish, pages.write_pages):
            step(run)
    actions.write_actions(run)


def filing(run: Run) -> Figures:
    off = "Off. `file_issues = true` under `[nightly]` in onrecord.toml turns it on."
    return {"filing": "On." if run.home.settings.nightly.file_issues else off}
