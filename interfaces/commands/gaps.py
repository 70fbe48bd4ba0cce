"""`onrecord gaps`: what the repository's docs lack or contradict."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ...knowledge import registry
from ...pipelines.gaps.compare import publish_gaps, report_gaps
from ...pipelines.session import open_session
from ...pipelines.stages import Options
from ...renderers.citations import day
from ...renderers.gaps import GapReport, gap_rows
from ...renderers.markdown import shorten
from ...renderers.page import count
from ...text.echo import ANSWER
from ..console import Terminal, print_json_lines, printable
from ..options import JsonOption, ProjectOption, one_of, open_home
from ..summary import shown

_SHOWN = 10


def gaps(
    project: ProjectOption = None,
    repo: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Read the docs here, not in the project's own repository.")
    ] = None,
    judge: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            callback=one_of(lambda: ["offline", *registry.names("providers")]),
            help="offline, or a provider, which is sent each record's statement and the docs' nearest sentences.",
        ),
    ] = "offline",
    budget: Annotated[
        float | None, typer.Option(metavar="USD", min=0, help="The most that may be spent on the model.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every record, the covered ones too.")] = False,
    json: JsonOption = False,
) -> None:
    compared = False
    with open_session(open_home(), Terminal()) as session:
        for report in report_gaps(session, project, repo, None if judge == "offline" else judge, budget):
            compared = True
            if json:
                print_json_lines(gap_rows(report, everything))
            else:
                print(printable("\n".join(report_lines(report, everything))), end="\n\n")
        publish_gaps(session, Options())
    for note in session.progress.notes:
        print(printable(note), file=sys.stderr)
    if session.progress.failed or not compared:
        raise typer.Exit(1)


def report_lines(report: GapReport, everything: bool = False) -> Iterator[str]:
    states = {state: report.having(state) for state in ("contradicted", "missing", "covered")}
    totals = ", ".join(f"{len(gaps):,} {state}" for state, gaps in states.items())
    yield f"{report.project}: {totals}, against {count(report.docs, 'doc')} ({ANSWER})"
    for state, gaps in states.items():
        listed = gaps if everything else [] if state == "covered" else gaps[:_SHOWN]
        for gap in listed:
            said = gap.record.evidence[0]
            turned_down = "" if gap.record.current else "(turned down) "
            yield f"  {state:<12}  {gap.record.id}  {turned_down}{shorten(gap.record.statement, 90)}"
            yield f"{'':16}from {shorten(said.title, 50)}, {day(said.at)}, turn {said.turn}"
            for place in gap.places[:1] if state != "missing" else ():
                yield f"{'':16}{place.path}:{place.line}: {shorten(place.text, 90)}"
        if listed and len(gaps) > len(listed):
            yield f"  {state:<12}  {len(gaps) - len(listed):,} more; --all lists them"
    if report.behind:
        yield f"  The pages are older than the code: {count(report.behind.commits, 'commit')} not read yet."
    if report.stale:
        yield f"  {count(len(report.stale), 'doc')} older than the code, most of all {report.stale[0].path}."
    if report.stretches:
        yield f"  {report.unaccounted:,} of {count(report.commits, 'commit')} with no chat or log within a day."
    if report.page:
        yield f"  Both sides of each are in {shown(report.page)}"
