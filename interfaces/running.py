"""A run as the command line does it: with progress, and a closing summary."""

import time
from collections.abc import Iterable

from ..knowledge.home import Home
from ..pipelines.context import Options, Report, open_run
from ..pipelines.ingest import arrivals
from ..search.questions import overview
from .console import Terminal, printable
from .summary import closing_summary, next_steps, shown


def run_and_report(home: Home, options: Options) -> tuple[Report, list[str]]:
    """Prints the summary, and returns the lines that say what to do next."""
    started = time.monotonic()
    with open_run(home, options, Terminal()) as run:
        arrivals.start_early(run)
        from ..pipelines.dagster.materialize import materialize

        materialize(run)
        projects = overview.projects(run.store)
    print_lines(closing_summary(run.report, projects, time.monotonic() - started))
    return run.report, list(next_steps(run.report, projects, command_for(home)))


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def command_for(home: Home) -> str:
    if home == Home.find():
        return "onrecord"
    path = shown(home.path)
    return f'onrecord --home "{path}"' if " " in path else f"onrecord --home {path}"
