"""The `onrecord` command. `commands` has the table of its commands."""

import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from .. import __version__
from ..knowledge.errors import OnrecordError, UsageError, describe, is_disk_full
from ..knowledge.process import collect_rarely
from .commands import MODULES, SUMMARIES, chosen_home


class _Root(TyperGroup):
    """Holds only the names and summaries of the commands, so that a start costs the imports of just one."""

    def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str | None, Any, list[str]]:
        name, _, rest = super().resolve_command(ctx, args)
        command = load(args[0])
        home = next(option for option in self.params if option.name == "home")
        for each in (command, *getattr(command, "commands", {}).values()):
            if each.callback and all(option.name != "home" for option in each.params):
                each.params.append(home)
        return name, command, rest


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


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    if arguments is None:
        _own_the_process()
    # The matrices here are small, and idle BLAS threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        chosen_home.set(None)
        _build()(arguments, prog_name="onrecord")
    except SystemExit as exit:
        return int(exit.code or 0)
    except Exception as error:
        if os.environ.get("ONRECORD_DEBUG"):
            raise
        print(f"onrecord: {_explain(error)}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _own_the_process() -> None:
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        # In such a locale Python cannot spell most file names. Windows never has one.
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], {**os.environ, "PYTHONUTF8": "1"})
    collect_rarely()
    atexit.register(gc.freeze)  # or Python spends a second looking for garbage that the system is about to take back


def _explain(error: Exception) -> str:
    if isinstance(error, OnrecordError):
        return str(error)
    if is_disk_full(error):
        return f"{describe(error)}. What was stored is whole: free some, and the next run goes on from there."
    if isinstance(error, OSError):
        return describe(error) + (f": {error.filename}" if error.filename else "")
    return (
        f"an unexpected {describe(error)} stopped the command; what was stored is whole. "
        "Set ONRECORD_DEBUG=1 to see the details, which may quote unredacted text."
    )
