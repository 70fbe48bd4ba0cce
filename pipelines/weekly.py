"""The stages of the weekly job: gaps and freshness, and issues if the user has turned them on."""

from collections import Counter

from .gaps.compare import publish_gaps, report_gaps
from .issues import sync
from .progress import Counts
from .publish.actions import write_actions
from .session import Session
from .stages import REFRESH, Options, Stage, reports, run_directly


def _find_gaps(session: Session, options: Options) -> Counts:
    """Always offline. Verdicts that a model gave before are still used."""
    counts: Counts = Counter()
    for report in report_gaps(session):
        counts["projects compared"] += 1
        for state in ("missing", "contradicted", "covered"):
            counts[f"records {state}"] += len(report.having(state))
        counts["docs older than the code"] += len(report.stale)
        counts["commits not read yet"] += report.behind.commits if report.behind else 0
        counts["commits with no chat within a day"] += report.unaccounted
    publish_gaps(session, options)
    return counts


def _file_issues(session: Session, options: Options) -> Counts:
    """While it is off, no tracker is even asked."""
    if not session.home.settings.nightly.file_issues:
        return Counter()
    results = sync.sync(session, sync.Request(apply=True))
    if replies := sum(len(result.replies) for result in results):
        run_directly(session, Options(out=options.out, unattended=True), REFRESH)
    counts = Counter({"issues filed": sum(len(result.filed) for result in results), "replies taken in": replies})
    return counts + write_actions(session.store, reports(session), options.out)


# Docs and trackers change with no trace in the store, so these are always due.
WEEKLY = (
    Stage("gaps", "What the docs lack or contradict, and what is stale.", ("pages",), _find_gaps, lambda s, o: True),
    Stage("issues", "Loose ends, filed on the tracker.", ("gaps",), _file_issues, lambda s, o: True),
)
