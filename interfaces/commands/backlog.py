"""`onrecord backlog`: the user's own agent takes a model's requests, a few at a time, and hands back the answers."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ...knowledge.errors import UsageError
from ...knowledge.home import Home
from ...pipelines.backlog import handing_back, taking
from ...pipelines.backlog.answers import SHAPE
from ...pipelines.extract.model import pending
from ...pipelines.session import open_session
from ...renderers.page import count
from ...text.decoding import decode
from ...text.echo import BACKLOG, PAGE_END
from ..agents.backlog import receipt_lines, take_lines
from ..agents.commands import Commands
from ..console import Terminal, say
from ..options import open_home

ReaderOption = Annotated[
    str | None, typer.Option("--reader", metavar="NAME", show_default=False, help="The name that your first take gave.")
]

backlog = typer.Typer()


@backlog.callback(invoke_without_command=True)
def overview(context: typer.Context) -> None:
    if context.invoked_subcommand:
        return
    home = _home()
    requests, characters = Counter[str](), Counter[str]()
    with open_session(home, Terminal()) as session:
        for project, request in pending.next_round(taking.job_for(session)):
            requests[project] += 1
            characters[project] += len(request.text)
    say(BACKLOG)
    for project, size in characters.items():
        say(f"{project}: {count(requests[project], 'request')}, about {size // 4:,} tokens to read")
    if excluded := home.settings.llm.exclude:
        say(f"Left out by `exclude` under [llm]: {', '.join(excluded)}")
    start = f"An agent starts with: {_typed(home)} backlog take [--project NAME | --all]"
    say(
        f"A project's topics follow in a short second round. {start}" if requests else "The backlog is empty.", PAGE_END
    )


@backlog.command()
def take(
    reader: ReaderOption = None,
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="For a new reader. Default: the working folder's project.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="For a new reader: every project.")] = False,
    max_chars: Annotated[
        int | None,
        typer.Option(metavar="N", min=taking.LEAST_ROOM, help=f"The most to print at once. Default: {taking.ROOM}."),
    ] = None,
    instructions: Annotated[bool, typer.Option("--instructions", help="Print the instructions once more.")] = False,
) -> None:
    """Print the next few requests, redacted, and hold them for this reader."""
    if bool(reader) + bool(project) + everything > 1:
        raise UsageError(
            "Give only one of --reader, --project and --all. A reader keeps the projects that it began with."
        )
    home, scope = _home(), None
    if not (reader or everything):
        from ..agents.projects import project_for_backlog

        scope = [project_for_backlog(home, Path.cwd().resolve(), project)]
    with open_session(home, Terminal()) as session:
        taken = taking.take(taking.job_for(session), reader, scope, max_chars, instructions)
    say(*take_lines(taken, _typed(home)))


@backlog.command()
def answer(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", show_default=False, help="Default: standard input.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The model that answered, for the records.")] = None,
) -> None:
    """Hand back answers, as JSON. Exit 1 says what was refused, and how to mend it."""
    home = _home()
    text = decode(file.read_bytes() if file and str(file) != "-" else sys.stdin.buffer.read())
    with open_session(home, Terminal()) as session:
        receipts = handing_back.hand_back(taking.job_for(session), text, model)
    if not receipts:
        raise UsageError(f"No answer was given. Give a line like {SHAPE} for each request, in FILE or on stdin.")
    say(*receipt_lines(receipts))
    if any(receipt.faults for receipt in receipts):
        raise typer.Exit(1)


@backlog.command()
def finish(reader: ReaderOption = None) -> None:
    """Write the pages from what is answered so far, and give back what this reader still holds. Sends nothing."""
    from ...pipelines import stages
    from ...pipelines.publish.files import project_folders
    from ...search.questions import overview
    from ..summary import project_table, shown

    home = _home()
    with open_session(home, Terminal()) as session:
        taking.leave(session.store, reader)
        stages.run_directly(session, stages.Options(free=True, unattended=True), stages.REFRESH)
        say(BACKLOG, *project_table(overview.projects(session.store)))
    say(*(f"Read {shown(folder / 'CURRENT.md')}" for folder in project_folders(home).values()))
    say(f"`{_typed(home)} backlog` shows what is left.", PAGE_END)
    if session.progress.failed:
        raise typer.Exit(1)


def _typed(home: Home) -> str:
    return Commands.here(home, None).typed


def _home() -> Home:
    home = open_home()
    home.require_store()
    return home
