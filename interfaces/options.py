"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from ..knowledge.home import Home
from .commands import chosen_home

ProjectOption = Annotated[
    str | None, typer.Option("--project", metavar="NAME", show_default=False, help="Only this project.")
]
PathsArgument = Annotated[
    list[Path] | None,
    typer.Argument(
        metavar="[PATH]...",
        show_default=False,
        readable=False,
        help="Exports, zips, folders of logs, or git repositories. Default: those in onrecord.toml.",
    ),
]

RepoArgument = Annotated[
    Path, typer.Argument(metavar="[REPO]", show_default=False, help="Default: the one you are in.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]


def open_home() -> Home:
    return Home.find(chosen_home.get())


def command_for(home: Home) -> str:
    """Returns what to type to reach this home: `onrecord`, perhaps with --home."""
    if home == Home.find():
        return "onrecord"
    path = (home.path.relative_to(Path.cwd()) if home.path.is_relative_to(Path.cwd()) else home.path).as_posix()
    return f'onrecord --home "{path}"' if " " in path else f"onrecord --home {path}"


def project_name(name: str | None) -> str | None:
    """The callback of a `--project` that files conversations."""
    if name is not None and not name.strip():
        raise typer.BadParameter("give the project a name")
    return name and name.strip()


def one_of(choices: Callable[[], list[str]]) -> Callable[[str | None], str | None]:
    """Returns the callback of an option that takes a registered name. Packages are looked at only when it is used."""

    def checked(name: str | None) -> str | None:
        if name not in (None, "offline") and name not in choices():
            raise typer.BadParameter(f"{name!r} is not one of {', '.join(choices())}")
        return name

    return checked
