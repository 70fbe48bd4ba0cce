"""Hands the store's content to readers."""

from ...knowledge.store import snapshot
from ..context import Run


def publish(run: Run) -> None:
    run.report.counts["snapshots published"] += snapshot.publish(run.store, run.home)
