"""`onrecord verify`: is every quote really there?"""

from pathlib import Path
from typing import Annotated

import typer

from ...knowledge.store.snapshot import read_snapshot
from ...pipelines.checks import verify as step
from ...renderers.page import count
from ..console import Terminal, printable
from ..options import open_home


def verify(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", show_default=False, help="A folder of pages. Default: those last written."),
    ] = None,
) -> None:
    found = open_home()
    with read_snapshot(found) as snapshot:
        result = step.verify(snapshot, found, folder)
    for path in result.edited:
        Terminal().warn(f"{path} was edited by hand; only its citations are checked.")
    for failure in result.failures:
        print(printable(failure))
    verdict = f"{len(result.failures):,} failed" if result.failures else "all hold"
    print(
        f"Checked {count(result.quotes, 'quote')} in {count(result.records, 'record')} and "
        f"{count(result.printed, 'citation')} on {count(result.pages, 'page')}: {verdict}."
    )
    if result.failures:
        raise typer.Exit(1)
