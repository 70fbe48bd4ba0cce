"""`onrecord run`: the main job."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from ...knowledge import registry
from ...knowledge.errors import OnrecordError, UsageError
from ...knowledge.home import Home
from ...knowledge.store.replies import conversations_read
from ...knowledge.store.snapshot import current_path
from ...models.embeddings import minilm
from ...models.provider import offer_of
from ...pipelines.extract.model.job import ModelChoice, ModelJob
from ...pipelines.publish.files import project_folders
from ...pipelines.session import Session, open_session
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
        str | None,
        typer.Option(
            metavar="NAME",
            callback=one_of(registry.extractor_choices),
            help="offline, which sends nothing, or a model that `doctor` lists. Default: as saved, else offline.",
        ),
    ] = None,
    save: Annotated[bool, typer.Option("--save", help="Keep --extractor as the choice for later runs.")] = False,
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
    if save and not extractor:
        raise UsageError("--save needs --extractor NAME.")
    home = open_home()
    options = Options(
        tuple(paths or ()), out, project, extractor or home.settings.extractor, budget, batch, replies, cluster
    )
    if save:
        _save(home, options)
    elif options.model.provider and not (extractor or replies):
        print(f"Using {options.extractor}, the saved choice. `--extractor offline` sends nothing.", file=sys.stderr)
    undecided = not (extractor or replies or "extractor" in home.settings.model_fields_set)
    _fetch_search_model(home)
    failed, steps = run_and_report(home, options, offer_models=undecided)
    say(*steps)
    if failed:
        raise typer.Exit(1)


def run_and_report(home: Home, options: Options, offer_models: bool = False) -> tuple[bool, list[str]]:
    """Prints the summary. Returns whether a part failed, and the lines that say what to do next."""
    started, first, command = time.monotonic(), not current_path(home), command_for(home)
    offers: list[str] = []
    with open_session(home, Terminal()) as session:
        run_stages(session, options)
        projects, folders = overview.projects(session.store), project_folders(home)
        if offer_models and projects and not conversations_read(session.store):
            offers = (
                _offers(session, command)
                if first
                else [f"  {command} doctor   # a model finds more: see which are here"]
            )
    say(*closing_summary(session.counts, session.progress, projects, folders, time.monotonic() - started))
    return session.progress.failed, [*next_steps(projects, folders, command), *offers]


def _save(home: Home, options: Options) -> None:
    """A provider that cannot be used here would fail every later run."""
    from ..setup.models import save_choice

    if (name := options.model.provider) and (missing := offer_of(name, home.settings.llm).missing):
        raise OnrecordError(f"{missing} The choice was not saved.")
    print(save_choice(home, options.extractor), file=sys.stderr)


def _offers(session: Session, command: str) -> list[str]:
    from ...pipelines.extract.model.offers import choices, unread
    from ..setup.models import offer_lines

    with session.progress.task("Counting what a model would read"):
        job = ModelJob(session.home, session.store, session.redactor, session.progress, ModelChoice())
        load = unread(job, session.workers.map_shards)
    return ["", *offer_lines(list(choices(session.home.settings.llm)), load, command)] if load.requests else []


def _fetch_search_model(home: Home) -> None:
    """Only a run that a person starts downloads it, since a hook or a schedule could not say so."""
    if home.settings.search.embedding.provider == "auto":
        terminal = Terminal()
        try:
            minilm.download(terminal.tell)
        except OnrecordError as error:
            terminal.warn(str(error))
