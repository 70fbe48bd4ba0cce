"""`onrecord hook`: a background run after each commit, and the guard before it."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import RepoArgument, open_home
from ..setup import hook as install_hook
from ..setup.hook_run import read_repository, run_after_commit

hook = typer.Typer(no_args_is_help=True)


@hook.command()
def install(
    repo: RepoArgument = Path(),
    guard: Annotated[bool, typer.Option("--guard", help="Also warn of a commit that undoes a decision.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Also stop such a commit.")] = False,
) -> None:
    """Add a post-commit hook. It never delays or fails a commit, and a hook that is there keeps running."""
    print(*install_hook.install(open_home(), repo), sep="\n")
    if guard or strict:
        print(*install_hook.install_guard(open_home(), repo, strict), sep="\n")


@hook.command()
def uninstall(repo: RepoArgument = Path()) -> None:
    """Take it out again, and the guard with it."""
    print(*install_hook.uninstall(repo), sep="\n")


@hook.command()
def run(repo: RepoArgument = Path()) -> None:
    """What the hook starts: an offline run that reports to hook.log in the home."""
    run_after_commit(open_home(), repo, read_repository)
