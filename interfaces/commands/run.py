"""`onrecord run`: the main job."""

from pathlib import Path
from typing import Annotated

import typer

from ...knowledge import registry
from ..options import HomeOption, PathsArgument, one_of, open_home, project_name


def run(
    paths: PathsArgument = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write pages to DIR/<project>/, not to each project's own folder."),
    ] = None,
    project: Annotated[
        str | None,
        typer.Option(metavar="NAME", callback=project_name, help="File everything that is read under this project."),
    ] = None,
    extractor: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            callback=one_of(registry.extractor_choices),
            help="offline, gemini, openai or a plug-in. Only offline keeps all text on this machine.",
        ),
    ] = "offline",
    budget: Annotated[
        float | None, typer.Option(metavar="USD", min=0, help="The most that this run may spend on a model.")
    ] = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Use Gemini's half-price Batch API: submit now, collect on a later run.")
    ] = False,
    replies: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take in the answers to `onrecord plan --requests`.")
    ] = None,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Read, redact and extract on this Dask scheduler's workers."),
    ] = None,
    home: HomeOption = None,
) -> None:
    """Read chats and repositories, and write cited pages for each project."""
    from ...pipelines.stages import Options
    from ..running import print_lines, run_and_report

    options = Options(tuple(paths or ()), out, project, extractor, budget, batch, replies, cluster)
    failed, next_steps = run_and_report(open_home(home), options)
    print_lines(next_steps)
    if failed:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(run)
