"""A run as the command line does it: with progress, and a closing summary."""

from ..knowledge.home import Home
from ..pipelines.materialize import materialize
from ..pipelines.steps.context import Options, Report, open_run
from .console import Terminal


def run_and_report(home: Home, options: Options) -> Report:
    with open_run(home, options, Terminal()) as run:
        materialize(run)
        print(dict(run.report.counts), dict(run.report.skipped), *run.report.notes, sep="\n")
        return run.report
