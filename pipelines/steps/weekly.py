"""The weekly job: gaps and freshness, and issues if the user has turned them on."""

from dataclasses import replace
from datetime import UTC, datetime

from ...knowledge.conversation import COMMIT, CORRECTION, DOCUMENT
from . import checks, consolidate, gaps, index, issues, issues_actions, pages, publish
from .context import Run
from .figures import Figures


def find_gaps(run: Run) -> None:
    """Always offline. Verdicts that a model gave before are still used."""
    counts = run.report.counts
    with checks.unaffected(run):
        for report in gaps.report_gaps(replace(run, options=replace(run.options, extractor="offline"))):
            counts["projects compared"] += 1
            for state in ("missing", "contradicted", "covered"):
                counts[f"records {state}"] += len(report.having(state))
            counts["docs older than the code"] += len(report.stale)
            counts["commits not read yet"] += report.behind.commits if report.behind else 0
            counts["commits with no chat within a day"] += report.unaccounted
    issues_actions.write_actions(run)
    checks.require_passed(run)
    publish.publish(run)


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
    results = issues.sync(run, issues.Request(apply=True))
    run.report.counts["issues filed"] += sum(len(result.filed) for result in results)
    run.report.counts["replies taken in"] += sum(len(result.replies) for result in results)
    if any(result.replies for result in results):
        for step in (consolidate.consolidate, index.index, checks.require_passed, publish.publish, pages.write_pages):
            step(run)
    issues_actions.write_actions(run)


def filing(run: Run) -> Figures:
    off = "Off. `file_issues = true` under `[nightly]` in onrecord.toml turns it on."
    return {"filing": "On." if run.home.settings.nightly.file_issues else off}
