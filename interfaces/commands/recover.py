"""`onrecord recover`: the files that were made in chat and never saved."""

from pathlib import Path
from typing import Annotated

import typer

from ...knowledge.store.snapshot import read_snapshot
from ...pipelines.recover import request as step
from ...pipelines.recover.request import Recovered
from ...renderers.citations import day
from ...renderers.markdown import shorten
from ...renderers.page import count
from ..console import Terminal, printable
from ..options import ProjectOption, open_home


def recover(
    to: Annotated[Path, typer.Option(metavar="DIR", show_default=False, help="Write the files to DIR/<project>/.")],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", show_default=False, help="Where the exports are now, if they have moved."),
    ] = None,
    project: ProjectOption = None,
    file: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this file, whatever its state. Takes * and ?, and may be repeated."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also files that differ from their saved copy, or were not compared.")
    ] = False,
) -> None:
    opened, terminal = open_home(), Terminal()
    request = step.Request(to, project, tuple(file or ()), everything, tuple(paths or ()))
    results = []
    with read_snapshot(opened) as snapshot:
        for result in step.recover(opened, snapshot, request):
            results.append(result)
            if result.fault:
                terminal.warn(f"{result.file.path} could not be written: {result.fault}.")
            else:
                source = f"{day(result.file.at)} {shorten(result.file.title, 40)}"
                print(printable(f"{result.path}  ({', '.join(_remarks(result))})  {source}"))
        others = [] if results else step.choose(snapshot, step.Request(to, project, everything=True))
    if not results:
        hint = f" --all writes the {count(len(others), 'file')} that may be saved in some form." if others else ""
        print(f"No file is known to be lost.{hint}")
        return
    written, failed = sum(result.new for result in results), sum(bool(result.fault) for result in results)
    present = len(results) - written - failed
    print(f"Recovered {count(written, 'file')} to {to}" + (f"; {present:,} already there." if present else "."))
    if redacted := sum(result.redacted and not result.fault for result in results):
        print(
            f"{count(redacted, 'redacted copy', 'redacted copies')}: the original export was not found, so tags stand "
            "for private values. If you still have it, give its PATH to this command."
        )
    if failed:
        raise typer.Exit(1)


def _remarks(result: Recovered) -> list[str]:
    remarks = [] if result.new else ["already there"]
    if result.redacted:
        remarks.append("redacted copy")
    if not result.file.exact:
        remarks.append("lacks an edit that could not be applied")
    return remarks or ["exact"]
