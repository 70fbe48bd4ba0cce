"""`onrecord status`: what the home holds, and what was left out."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Annotated

import typer

from ...knowledge.ledger import spending_lines
from ...knowledge.store.database import Row
from ...knowledge.store.snapshot import NothingPublishedError, read_snapshot
from ...search.questions import overview
from ...sources.reader import CHANGED_FORMAT
from ..console import print_json_lines, say
from ..options import open_home
from ..summary import project_table, skipped_lines


def status(
    skipped: Annotated[bool, typer.Option("--skipped", help="List all that was left out, with the reason.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="JSON Lines: one a project, or one a skip.")] = False,
) -> None:
    found = open_home()
    try:
        snapshot = read_snapshot(found)
    except NothingPublishedError as error:
        typer.echo(error, err=as_json)
        return
    with snapshot:
        if as_json:
            print_json_lines(overview.skips(snapshot) if skipped else map(asdict, overview.projects(snapshot)))
            return
        if skipped:
            rows = overview.skips(snapshot)
            lines = [f"{row['count']:>7,}  {row['reason']}: {row['subject']}" for row in rows]
        else:
            formats = ", ".join(f"{number:,} {name}" for name, number in overview.sources(snapshot).items())
            lines = [f"Home: {found.path}", f"Stored: {formats or 'nothing'}", ""]
            lines += [*project_table(overview.projects(snapshot)), ""]
            if totals := overview.skip_totals(snapshot):
                lines += ["Skipped (--skipped lists each):", *skipped_lines(totals)]
            lines += [*spending_lines(found), *changed_formats(overview.skips(snapshot))]
    say(*lines or ["Nothing was skipped."])


def changed_formats(skips: Sequence[Row]) -> Iterator[str]:
    """Yields a warning for each format of which a reader understood too little, with a file that shows it."""
    files: dict[str, list[str]] = {}
    for skip in skips:
        if skip["reason"].endswith(CHANGED_FORMAT):
            files.setdefault(skip["reason"], []).append(skip["subject"])
    for reason, subjects in files.items():
        more = f" and {len(subjects) - 1:,} more" if len(subjects) > 1 else ""
        yield f"Warning: {reason} ({subjects[0]}{more})."
