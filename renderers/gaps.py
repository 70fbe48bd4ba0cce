"""GAPS.md: what the docs contradict or lack, with both sides, and what has fallen behind the code."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..knowledge.records import Record
from .entries import entry
from .page import Renderer

LISTED = 15  # stale docs, and stretches of commits
_MISSING_SHOWN = 60


@dataclass(frozen=True, slots=True)
class Place:
    """A redacted sentence of the docs."""

    path: str
    line: int
    text: str


@dataclass(frozen=True, slots=True)
class Gap:
    record: Record
    state: str  # contradicted, missing or covered
    places: tuple[Place, ...]  # that state or contradict it; of a missing record, the nearest
    reason: str
    judge: str


@dataclass(frozen=True, slots=True)
class StalePage:
    path: str
    written: str
    commits: int
    changed: str
    commit: str
    code: str


@dataclass(frozen=True, slots=True)
class Stretch:
    first: str
    last: str
    commits: int
    latest: tuple[tuple[str, str], ...]  # hashes and subjects


@dataclass(frozen=True, slots=True)
class Behind:
    """Commits that onrecord has not read, so that its own pages are older than the code."""

    commits: int
    latest: str


@dataclass(frozen=True)
class GapReport:
    project: str
    docs: int
    gaps: Sequence[Gap]  # best first
    commits: int = 0
    stale: Sequence[StalePage] = ()
    stretches: Sequence[Stretch] = ()
    behind: Behind | None = None
    talk: bool = False  # the project has a dated chat or log
    page: Path | None = None

    def having(self, state: str) -> list[Gap]:
        return [gap for gap in self.gaps if gap.state == state]

    @property
    def unaccounted(self) -> int:
        return sum(stretch.commits for stretch in self.stretches)


def gaps_page(report: GapReport) -> str:
    renderer = Renderer(report.project)
    return renderer.render(
        "gaps.md.jinja",
        report=report,
        entry=lambda record: entry(record, {}, renderer),
        judges=sorted({gap.judge for gap in report.gaps} - {"offline"}),
        shown=_MISSING_SHOWN,
        listed=LISTED,
    )


def gap_rows(report: GapReport, everything: bool) -> Iterator[dict[str, Any]]:
    """For `--json`."""
    project = {"project": report.project}
    for gap in report.gaps:
        if everything or gap.state != "covered":
            yield project | {
                "state": gap.state,
                **gap.record.model_dump(mode="json", include={"id", "kind", "statement", "reviewed", "evidence"}),
                "docs": [asdict(place) for place in gap.places],
                "reason": gap.reason or None,
                "judge": gap.judge,
            }
    if report.behind:
        yield project | {"state": "unread_commits", **asdict(report.behind)}
    for stale in report.stale:
        yield project | {"state": "stale_doc", **asdict(stale)}
    for its in report.stretches:
        yield project | {"state": "commits_without_chat", "first": its.first, "last": its.last, "commits": its.commits}
