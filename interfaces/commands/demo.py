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
    from ...pipelines.steps.context import Options
    from ...pipelines.steps.demo import unpack
    from ..running import run_and_report

    print("This archive is invented: a street's tool library and a garden moth survey.\n")
    paths = unpack(folder)
    own_home = Home.find(home or leading_home.get() or folder / "home")
    if run_and_report(own_home, Options(tuple(paths), out or folder / "pages")).failed:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(demo)
