"""`onrecord ui`: Dagster's web UI, with the nightly schedule, the sensor and the weekly job."""

import sys
import webbrowser
from collections.abc import Iterator
from typing import Annotated

import typer

from ...knowledge.home import Home
from ...pipelines.ingest.inputs import paths_in
from ..options import open_home


def ui(
    port: Annotated[int, typer.Option(metavar="N", min=1, max=65535, help="The port, on loopback.")] = 3000,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    from ...pipelines.dagster.ui import serve  # slow, and --help needs none of it

    found = open_home()

    def on_ready(address: str) -> None:
        print(f"The UI is at {address}. Ctrl-C stops it.", *plan_lines(found), sep="\n", flush=True)
        if not no_browser:
            webbrowser.open(f"{address}/asset-groups")

    print("Starting Dagster, which takes some seconds.", file=sys.stderr)
    serve(found, port, on_ready)


def plan_lines(home: Home) -> Iterator[str]:
    nightly = home.settings.nightly
    if paths_in(home.settings):
        model = "offline, at no cost" if nightly.extractor == "offline" else f"with {nightly.extractor}, which may cost"
        yield f"  Each night at {nightly.at}: a run, {model}."
        yield "  On a new export, log or commit: an offline run."
    else:
        yield f"  Nothing is read until {home.settings_file} names sources. `onrecord init` finds them."
    filing = "and issues are filed" if nightly.file_issues else "and no issue is filed"
    yield f"  Each {nightly.weekly_on.title()}: gaps and freshness, {filing}."
