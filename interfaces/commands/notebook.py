"""`onrecord notebook`: charts of the record, in a browser."""

import sys
import webbrowser
from contextlib import suppress
from typing import Annotated

import typer

from ...knowledge import extras
from ...knowledge.errors import UsageError
from ...knowledge.store.snapshot import read_snapshot
from ...notebooks import NOTEBOOKS, serving
from ..options import open_home


def notebook(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", show_default=False, help=f"{', '.join(NOTEBOOKS)}. Default: a start page."),
    ] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="Default: 2718, or any that is free.")
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
    edit: Annotated[bool, typer.Option("--edit", help="Edit your own copies, kept in the home.")] = False,
) -> None:
    if name is not None and name not in NOTEBOOKS:
        raise UsageError(f"No notebook has that name. Choose from {', '.join(NOTEBOOKS)}.")
    extras.require("notebooks", "`onrecord notebook`")
    found = open_home()
    read_snapshot(found).close()
    port = serving.free_port(port)
    copies = serving.editable_copies(found) if edit else None

    def announce(address: str) -> None:
        print(address, flush=True)
        kept = f" Your copies are in {copies}." if copies else ""
        print(f"Serving on this computer only.{kept} Stop with Ctrl-C.", file=sys.stderr, flush=True)
        if not no_browser:
            webbrowser.open(address)

    with suppress(KeyboardInterrupt):
        serving.serve(found, name, port, copies, announce)
