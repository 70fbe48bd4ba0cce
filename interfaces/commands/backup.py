"""`onrecord backup` and `onrecord restore`."""

from pathlib import Path
from typing import Annotated

import typer

from ..options import HomeOption, open_home


def backup(
    target: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]", show_default=False, help="The zip to write, or a folder for it. Default: this folder."
        ),
    ] = None,
    home: HomeOption = None,
) -> None:
    """Save the whole home as one zip: the store, its key, settings, corrections and spending."""
    import time

    from ...knowledge.store.backup import write_backup
    from ...pipelines.session import open_session
    from ..console import Terminal

    found, target = open_home(home), (target or Path()).expanduser()
    found.require_store()
    if target.is_dir():
        target /= time.strftime("onrecord-%Y-%m-%d-%H%M%S.zip")
    with open_session(found, Terminal()) as session:
        write_backup(session.store, found, target)
    megabytes = target.stat().st_size / 1e6
    print(f"Wrote {target} ({megabytes:.1f} MB). It holds your chats and the home's key, so keep it private.")


def restore(
    source: Annotated[Path, typer.Argument(metavar="FILE", help="A zip made by `onrecord backup`.")],
    home: HomeOption = None,
) -> None:
    """Unpack a backup into a new or empty home."""
    from ...knowledge.store.backup import restore_backup

    found = open_home(home)
    restore_backup(source.expanduser(), found)
    print(f"Restored to {found.path}. The next `onrecord run` writes the pages.")
    print("Whatever was forgotten after this backup was made is back, and must be forgotten again.")


def register(app: typer.Typer) -> None:
    app.command()(backup)
    app.command()(restore)
