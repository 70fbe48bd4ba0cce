"""A run as the command line does it: with progress, and a closing summary."""

import time
from collections.abc import Iterable

from ..knowledge.home import Home
from ..pipelines.publish.files import project_folders
from ..pipelines.session import open_session
from ..pipelines.stages import Options, run_stages
from ..search.questions import overview
from .console import Terminal, printable
from .summary import closing_summary, next_steps, shown


def run_and_report(home: Home, options: Options) -> tuple[bool, list[str]]:
    """Prints the summary. Returns whether a part failed, and the lines that say what to do next."""
    started = time.monotonic()
    with open_session(home, Terminal()) as session:
        run_stages(session, options)
        projects, folders = overview.projects(session.store), project_folders(home)
    print_lines(closing_summary(session.counts, session.progress, projects, folders, time.monotonic() - started))
    return session.progress.failed, list(next_steps(projects, folders, command_for(home)))


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def command_for(home: Home) -> str:
    if home == Home.find():
        return "onrecord"
    path = shown(home.path)
    return f'onrecord --home "{path}"' if " " in path else f"onrecord --home {path}"
