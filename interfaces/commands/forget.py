"""`onrecord forget`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

import typer

from ...knowledge.errors import UsageError, is_disk_full
from ...knowledge.home import Home
from ...pipelines.forget import request as forget_request
from ...pipelines.forget import unfinished
from ...pipelines.forget.request import Plan
from ...pipelines.session import Session, open_session
from ...renderers.page import count
from ...text.decoding import decode
from ..console import Terminal, printable
from ..options import open_home

_BEYOND_REACH = (
    "Out of onrecord's reach: your exports and logs, backups, pages in git history, recovered files, request files,\n"
    "issues that were filed, and what a model's provider was sent. If it was a password or a key, change it."
)


def forget(
    value: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Mask this text everywhere. Give - to keep it out of your shell's history."),
    ] = None,
    conversation: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Erase a conversation: its id, the start of it, or its title."),
    ] = None,
    project: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Erase a whole project.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let it back in when its source is next read.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    if not (value or conversation or project):
        raise typer.BadParameter("give --value, --conversation or --project")
    values = [text.strip() for given in value or () for text in (_typed() if given == "-" else [given])]
    request = forget_request.Request(values, conversation or (), project or ())
    home = open_home()
    cut_off = unfinished.exists(home)
    with _opened(home) as session:
        if undo:
            forget_request.undo(session.home, session.store, request)
            print("It is no longer kept out. Run `onrecord run` on its source to bring it back.")
            return
        if cut_off and not session.progress.failed:  # and finished just now
            request = forget_request.still_to_do(home, request)
            if not (request.values or request.conversations or request.projects):
                print(f"It is forgotten. Later runs keep it out.\n{_BEYOND_REACH}")
                return
        plan = forget_request.plan(session.store, request)
        if not yes and sys.stdin.isatty() and not typer.confirm(f"Forget {_described(plan)}?", err=True):
            raise typer.Exit(1)
        left = forget_request.forget(session, plan)
    print(f"Forgot {_described(plan)}. Later runs keep it out.")
    if left:
        print("These files may still hold some of it. Edit or delete them, or close the program that has them open:")
        print(printable("\n".join(f"  {path}" for path in left)))
    print(_BEYOND_REACH)
    if session.progress.failed:
        raise typer.Exit(1)


@contextmanager
def _opened(home: Home) -> Iterator[Session]:
    """No later run goes on with a request that was never noted, so a fault before that must not promise it."""
    with ExitStack() as stack:
        try:
            session = stack.enter_context(open_session(home, Terminal()))
        except Exception as error:
            cause = error.__cause__ if isinstance(error, forget_request.UnfinishedError) else error
            if isinstance(cause, Exception) and is_disk_full(cause):
                raise forget_request.not_begun(cause) from None
            raise
        yield session


def _typed() -> list[str]:
    if sys.stdin.isatty():
        return [typer.prompt("Value to forget (not shown)", hide_input=True, err=True)]
    if lines := [line for line in decode(sys.stdin.buffer.read()).splitlines() if line.strip()]:
        return lines
    raise UsageError("Standard input held no value to forget.")


def _described(plan: Plan) -> str:
    parts = []
    if plan.values:
        parts.append(f"{count(len(plan.values), 'value')}, found in {count(plan.holding, 'stored turn')}")
    if plan.ids:
        projects = f"{count(len(plan.projects), 'project')} with " if plan.projects else ""
        parts.append(projects + count(len(plan.ids), "conversation"))
    return " and ".join(parts)
