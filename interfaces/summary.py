"""The wording of `status` and of a run's closing summary."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ..pipelines.progress import Counts, Progress
from ..renderers.markdown import shorten
from ..renderers.page import count
from ..search.questions.overview import ProjectOverview

_COLUMNS = {
    "conversations": "Sources",
    "records": "Records",
    "decisions": "Decided",
    "open": "Open",
    "lost_files": "Lost files",
}
_REASONS_SHOWN = 4


def project_table(projects: Sequence[ProjectOverview]) -> Iterator[str]:
    names = [shorten(project.project, 32) for project in projects]
    width = max(map(len, ["Project", *names]))
    yield "  ".join(["Project".ljust(width), *_COLUMNS.values(), "Latest"])
    for name, project in zip(names, projects, strict=True):
        cells = (f"{getattr(project, field):>{len(title)},}" for field, title in _COLUMNS.items())
        yield "  ".join([name.ljust(width), *cells, (project.latest or "undated")[:10]])


def skipped_lines(totals: Mapping[str, int]) -> Iterator[str]:
    reasons = sorted(totals.items(), key=lambda item: (-item[1], item[0]))
    for reason, number in reasons[:_REASONS_SHOWN]:
        yield f"  {number:>7,}  {reason}"
    if rest := reasons[_REASONS_SHOWN:]:
        yield f"  {sum(number for _, number in rest):>7,}  for {count(len(rest), 'other reason')}"


def closing_summary(
    counts: Counts, progress: Progress, projects: Sequence[ProjectOverview], folders: Mapping[str, Path], seconds: float
) -> Iterator[str]:
    unchanged = f"{count(counts['inputs unchanged'], 'input')} unchanged" if counts["inputs unchanged"] else ""
    if counts["inputs read"]:
        yield (
            f"Read {count(counts['inputs read'], 'input')}: {count(counts['new conversations'], 'new conversation')}, "
            f"{counts['changed conversations']:,} changed, {count(counts['new turns'], 'new turn')}"
            + (f"; {unchanged}." if unchanged else ".")
        )
    else:
        yield f"Read nothing new{f': {unchanged}' if unchanged else ''}."
    if progress.skipped:
        yield "Skipped (`onrecord status --skipped` lists each):"
        yield from skipped_lines(progress.skipped)
    if projects:
        yield from ("", *project_table(projects), "")
    yield from progress.notes
    if folders:
        pages = f"Wrote {count(counts['pages written'], 'page')}" if counts["pages written"] else "No page changed"
        yield f"{pages} in {_places(list(folders.values()))} ({seconds:.1f} s)."


def next_steps(projects: Sequence[ProjectOverview], folders: Mapping[str, Path], command: str) -> Iterator[str]:
    """`command` is how this home is reached: `onrecord`, perhaps with --home."""
    written = [project for project in projects if project.project in folders]
    if not written:
        return
    richest = max(written, key=lambda project: project.records)
    yield from ("", "Next:", f"  read {shown(folders[richest.project] / 'CURRENT.md')}")
    if lost := sum(project.lost_files for project in projects):
        yield f"  {command} recover --to recovered   # {count(lost, 'file')} made in chat and never saved"
    yield f'  {command} search "why did we ..."'
    pending = sum(project.pending for project in projects)
    yield f"  {command} web   # read and correct the records" + (f"; {pending:,} unsure ones wait" if pending else "")


def shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _places(folders: Sequence[Path]) -> str:
    if len(folders) > 1 and len({folder.parent for folder in folders}) == 1:
        return f"{shown(folders[0].parent)}{os.sep}<project>"
    return ", ".join(map(shown, folders))
