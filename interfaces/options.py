"""Options that several commands share."""

from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..knowledge.home import Home

HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home",
        metavar="DIR",
        show_default=False,
        help="The folder that holds onrecord's state. Default: ONRECORD_HOME, else your user data folder.",
    ),
]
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

# `--home` may also stand before the command.
leading_home: ContextVar[Path | None] = ContextVar("leading_home", default=None)


def open_home(path: Path | None) -> "Home":
    from ..knowledge.home import Home

    return Home.find(path or leading_home.get())


def project_name(name: str | None) -> str | None:
    """The callback of a `--project` that files conversations."""
    if name is not None and not name.strip():
        raise typer.BadParameter("give the project a name")
    return name and name.strip()


def one_of(choices: Callable[[], list[str]]) -> Callable[[str], str]:
    """Returns the callback of an option that takes a registered name. Packages are looked at only when it is used."""

    def checked(name: str) -> str:
        if name != "offline" and name not in choices():
            raise typer.BadParameter(f"{name!r} is not one of {', '.join(choices())}")
        return name

    return checked
