"""`onrecord demo`: the main job on an invented archive."""

from pathlib import Path
from typing import Annotated

import typer

from ...knowledge.home import Home
from ...pipelines import stages
from ...pipelines.gaps import compare
from ...pipelines.issues import sync
from ...pipelines.publish.actions import write_actions
from ...pipelines.publish.files import project_folders
from ...pipelines.review import actions
from ...pipelines.session import open_session
from ..console import Terminal, say
from ..options import open_home
from ..setup.demo import PROJECT, unpack
from . import chosen_home
from .gaps import report_lines
from .issues import result_lines
from .recover import recover
from .run import run_and_report


def demo(
    folder: Annotated[
        Path, typer.Option("--dir", metavar="DIR", help="Where the archive, its home and its pages go.")
    ] = Path("onrecord-demo"),
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the pages here instead.")] = None,
    home: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the demo's state here instead.")] = None,
) -> None:
    chosen_home.set(home or chosen_home.get() or folder / "home")
    paths = unpack(folder)
    print("This archive is invented: a street's tool library and a garden moth survey.")
    _heading("Read the chats and the git history", "run")
    failed, next_steps = run_and_report(open_home(), stages.Options(tuple(paths), out or folder / "pages"))
    if failed:
        raise typer.Exit(1)
    _heading("Get back the file that was made in a chat and never saved", "recover")
    recover(folder / "recovered", project=PROJECT)
    if len(paths) > 1:
        _file_a_gap(open_home())
    else:
        print("\nWith git installed, the demo also compares the chats with a repository.")
    say(*(line for line in next_steps if " recover " not in line))


def _file_a_gap(home: Home) -> None:
    tracker = project_folders(home)[PROJECT] / "issues"
    with open_session(home, Terminal()) as session:
        _heading("Find what the repository's docs lack or get wrong", "gaps")
        [report] = compare.report_gaps(session, PROJECT)
        say(*report_lines(report))
        _heading("Confirm the contradicted decision, as you would, and file it", "review accept, issues sync")
        if unconfirmed := [gap.record.id for gap in report.having("contradicted") if not gap.record.reviewed]:
            actions.correct(stages.corrections(session), "accept", unconfirmed)
            stages.refresh(session)
        [result] = sync.sync(session, sync.Request(PROJECT, apply=True, folder=tracker))
        write_actions(session.store, stages.reports(session))
        say(*result_lines(result, applied=True))


def _heading(what: str, commands: str) -> None:
    print(f"\n== {what} (onrecord {commands})")
