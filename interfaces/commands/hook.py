"""`onrecord hook`: a background run after each commit."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import HomeOption, open_home

Repo = Annotated[Path, typer.Argument(metavar="[REPO]", show_default=False, help="Default: the one you are in.")]


def install(repo: Repo = Path(), home: HomeOption = None) -> None:
    """Add a post-commit hook. It never delays or fails a commit, and a hook that is there keeps running."""
    from ..setup import hook as install_hook

    print(*install_hook.install(open_home(home), repo), sep="\n")


def uninstall(repo: Repo = Path(), home: HomeOption = None) -> None:
    """Take it out again."""
    from ..setup import hook as install_hook

    print(*install_hook.uninstall(repo), sep="\n")


def run(repo: Repo = Path(), home: HomeOption = None) -> None:
    """What the hook starts: an offline run that reports to hook.log in the home."""
    from ..setup.hook_run import read_repository, run_after_commit

    run_after_commit(open_home(home), repo, read_repository)


def register(app: typer.Typer) -> None:
    hook = typer.Typer(no_args_is_help=True, help="Keep the pages up to date after each commit.", rich_markup_mode=None)
    for command in (install, uninstall, run):
        hook.command()(command)
    app.add_typer(hook, name="hook")
