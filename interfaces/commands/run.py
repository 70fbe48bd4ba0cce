"""`onrecord run`: the main job."""

import time
from pathlib import Path
from typing import Annotated

import typer

from ...knowledge import registry
from ...knowledge.errors import OnrecordError
from ...knowledge.home import Home
from ...models.embeddings import minilm
from ...pipelines.publish.files import project_folders
from ...pipelines.session import open_session
from ...pipelines.stages import Options, run_stages
from ...search.questions import overview
from ..console import Terminal, say
from ..options import PathsArgument, command_for, one_of, open_home, project_name
from ..summary import closing_summary, next_steps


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
        str | None, typer.Option(metavar="ADDRESS", help="Read, redact and extract on this Dask scheduler's workers.")
    ] = None,
) -> None:
    options = Options(tuple(paths or ()), out, project, extractor, budget, batch, replies, cluster)
    home = open_home()
    _fetch_search_model(home)
    failed, steps = run_and_report(home, options)
    say(*steps)
    if failed:
        raise typer.Exit(1)


def run_and_report(home: Home, options: Options) -> tuple[bool, list[str]]:
    """Prints the summary. Returns whether a part failed, and the lines that say what to do next."""
    started = time.monotonic()
    with open_session(home, Terminal()) as session:
        run_stages(session, options)
        projects, folders = overview.projects(session.store), project_folders(home)
    say(*closing_summary(session.counts, session.progress, projects, folders, time.monotonic() - started))
    return session.progress.failed, list(next_steps(projects, folders, command_for(home)))


def _fetch_search_model(home: Home) -> None:
    """Only a run that a person starts downloads it, since a hook or a schedule could not say so."""
    if home.settings.search.embedding.provider == "auto":
        terminal = Terminal()
        try:
            minilm.download(terminal.console.print)
        except OnrecordError as error:
            terminal.warn(str(error))
