"""What `onrecord demo` shows: the main job, a lost file coming back, and a gap becoming an issue."""

from pathlib import Path

from ..knowledge.home import Home
from ..pipelines import stages
from ..pipelines.gaps import compare
from ..pipelines.issues import sync
from ..pipelines.publish.actions import write_actions
from ..pipelines.publish.files import project_folders
from ..pipelines.review import actions
from ..pipelines.session import open_session
from .commands.gaps import report_lines
from .commands.issues import result_lines
from .commands.recover import recover
from .console import Terminal
from .running import print_lines, run_and_report
from .setup.demo import PROJECT, unpack


def tour(folder: Path, home: Home, pages: Path) -> bool:
    """Returns whether all went well."""
    paths = unpack(folder)
    print("This archive is invented: a street's tool library and a garden moth survey.")
    _heading("Read the chats and the git history", "run")
    failed, next_steps = run_and_report(home, stages.Options(tuple(paths), pages))
    if failed:
        return False
    _heading("Get back the file that was made in a chat and never saved", "recover")
    recover(folder / "recovered", project=PROJECT, home=home.path)
    if len(paths) > 1:
        _file_a_gap(home, project_folders(home)[PROJECT] / "issues")
    else:
        print("\nWith git installed, the demo also compares the chats with a repository.")
    print_lines(line for line in next_steps if " recover " not in line)
    return True


def _file_a_gap(home: Home, tracker: Path) -> None:
    with open_session(home, Terminal()) as session:
        _heading("Find what the repository's docs lack or get wrong", "gaps")
        [report] = compare.report_gaps(session, PROJECT)
        print_lines(report_lines(report))
        _heading("Confirm the contradicted decision, as you would, and file it", "review accept, issues sync")
        if unconfirmed := [gap.record.id for gap in report.having("contradicted") if not gap.record.reviewed]:
            actions.correct(stages.corrections(session), "accept", unconfirmed)
            stages.refresh(session)
        [result] = sync.sync(session, sync.Request(PROJECT, apply=True, folder=tracker))
        write_actions(session.store, stages.reports(session))
        print_lines(result_lines(result, applied=True))


def _heading(what: str, commands: str) -> None:
    print(f"\n== {what} (onrecord {commands})")
