"""`onrecord backup` and `onrecord restore`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from ...knowledge.store.backup import restore_backup, write_backup
from ...pipelines.session import open_session
from ..console import Terminal
from ..options import open_home


def backup(
    target: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", show_default=False, help="The zip to write, or a folder for it. Default: this folder."
        ),
    ] = None,
) -> None:
    found, target = open_home(), (target or Path()).expanduser()
    found.require_store()
    if target.is_dir():
        target /= time.strftime("onrecord-%Y-%m-%d-%H%M%S.zip")
    with open_session(found, Terminal()) as session:
        write_backup(session.store, found, target)
    megabytes = target.stat().st_size / 1e6
    print(f"Wrote {target} ({megabytes:.1f} MB). It holds your chats and the home's key, so keep it private.")


def restore(source: Annotated[Path, typer.Argument(metavar="FILE", help="A zip made by `onrecord backup`.")]) -> None:
    found = open_home()
    restore_backup(source.expanduser(), found)
    print(f"Restored to {found.path}. The next `onrecord run` writes the pages.")
    print("Whatever was forgotten after this backup was made is back, and must be forgotten again.")
