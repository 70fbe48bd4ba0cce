"""`onrecord context`: what an agent should know for a prompt, or before it edits files."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ...knowledge.places import home_path
from ...search.context.asking import CHARACTERS, context_for
from ...search.context.pack import NoPackError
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
    home = home_path(chosen_home.get())
    ask = partial(context_for, home, prompt, folder=folder, project=project, paths=path or (), max_chars=max_chars)
    try:
        text = ask(conversation=conversation)
    except NoPackError:
        _make_pack(home)
        text = ask(conversation=conversation)
    if text:
        print(text)


def _make_pack(path: Path) -> None:
    """For a home that was restored, or that no run of this release has seen yet."""
    from ...knowledge.home import Home
    from ...knowledge.store.snapshot import read_snapshot
    from ...knowledge.store.working import open_store
    from ...search.context import packing

    read_snapshot(home := Home(path)).close()
    with open_store(home):
        packing.refresh(home)
