"""`onrecord demo`: the main job on an invented archive."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import leading_home


def demo(
    folder: Annotated[
        Path, typer.Option("--dir", metavar="DIR", help="Where the archive, its home and its pages go.")
    ] = Path("onrecord-demo"),
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the pages here instead.")] = None,
    home: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the demo's state here instead.")] = None,
) -> None:
    """Try onrecord on a small invented archive. Your own home is not touched."""
    from ...knowledge.home import Home
    from ..tour import tour

    if not tour(folder, Home.find(home or leading_home.get() or folder / "home"), out or folder / "pages"):
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(demo)
