"""The Typer application. `commands` has the table of its commands."""

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from .. import __version__
from ..knowledge import extras
from .commands import MODULES, SUMMARIES, chosen_home
from .wildcards import expand_paths

# The commands that work with the demo's packages alone: fully, and without models or Presidio.
_NEED_NO_MORE = ("demo", "export", "verify")
_DO_WITH_LESS = ("review", "search", "web")


def run(arguments: Sequence[str] | None) -> None:
    """Runs one command, and ends with SystemExit."""
    chosen_home.set(None)
    _build()(arguments, prog_name="onrecord", windows_expand_args=False)


class _Root(TyperGroup):
    """Holds only the names and summaries of the commands, so that a start costs the imports of just one."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        expand_paths(self.params)

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        _check_install(args[0])
        command = load(args[0])
        home = next(option for option in self.params if option.name == "home")
        for each in (command, *getattr(command, "commands", {}).values()):
            expand_paths(each.params)
            if each.callback and all(option.name != "home" for option in each.params):
                each.params.append(home)
        return name, command, rest


def _check_install(name: str) -> None:
    if name not in (*_NEED_NO_MORE, *_DO_WITH_LESS):
        extras.require_whole(f"`onrecord {name}`")
    elif name in _DO_WITH_LESS and (remedy := extras.completion()):
        print(f"The demo's install has no search model, providers or Presidio. {remedy}", file=sys.stderr)


def load(name: str) -> Any:
    """Imports a command, or a group of them."""
    found = getattr(importlib.import_module(f".commands.{MODULES.get(name, name)}", __package__), name)
    app = typer.Typer(rich_markup_mode=None)
    if isinstance(found, typer.Typer):
        app.add_typer(found, name=name, help=SUMMARIES[name])
    else:
        app.command(name, help=SUMMARIES[name])(found)
    return typer.main.get_group(app).commands[name]


def _build() -> typer.Typer:
    app = typer.Typer(
        name="onrecord",
        cls=_Root,
        help="Cited decisions, open questions and lost files from your AI chats and git history.",
        epilog="New here? Try `onrecord demo`, then `onrecord run PATH` on an export, a log folder or a repository.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_global_options)
    for name, summary in SUMMARIES.items():
        app.command(name, help=summary)(lambda: None)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"onrecord {__version__}")
        raise typer.Exit


def _global_options(
    home: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            callback=lambda path: path and chosen_home.set(path),
            expose_value=False,
            help="The folder that holds onrecord's state. Default: ONRECORD_HOME, else your user data folder.",
        ),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass
