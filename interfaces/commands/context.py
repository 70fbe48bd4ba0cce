"""`onrecord context`: what an agent should know for a prompt, or before it edits files."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ...knowledge.places import home_path
from ...search.context.asking import CHARACTERS, context_for
from ...sources.git.repositories import enclosing_repository
from ...text.decoding import decode
from . import chosen_home

_MOST_BYTES = 100_000  # of a prompt; its start says what it is about


def context(
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the current repository's; outside one, all.")
    ] = None,
    path: Annotated[
        list[str] | None, typer.Option("--path", metavar="FILE", help="A file about to be edited. Repeatable.")
    ] = None,
    max_chars: Annotated[int, typer.Option(metavar="N", min=1, help="Print no more than this.")] = CHARACTERS,
    conversation: Annotated[
        str | None, typer.Option(metavar="ID", help="Say nothing that a call with this id has said.")
    ] = None,
) -> None:
    if sys.stdin.isatty() and not path:
        raise typer.BadParameter("pipe the prompt in, or name a file with --path")
    prompt = "" if sys.stdin.isatty() else decode(sys.stdin.buffer.read(_MOST_BYTES))
    folder = Path.cwd() if enclosing_repository(str(Path.cwd())) else None
    options = {"project": project, "conversation": conversation}
    if text := context_for(
        home_path(chosen_home.get()), prompt, folder=folder, paths=path or (), max_chars=max_chars, **options
    ):
        print(text)
