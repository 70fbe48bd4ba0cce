"""`onrecord check`: the data checks of a run, on all that is stored."""

from contextlib import suppress
from typing import Annotated

import typer

from ...pipelines import stages
from ...pipelines.checks import gate
from ...pipelines.session import open_session
from ..console import Terminal, print_json_lines, printable
from ..options import open_home


def check(
    repair: Annotated[
        bool,
        typer.Option("--repair", help="Rebuild a damaged store, redact it again, make its records anew, and publish."),
    ] = False,
    accept_drop: Annotated[
        bool, typer.Option("--accept-drop", help="Publish although there is much less than in the last snapshot.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="JSON Lines, one a check.")] = False,
) -> None:
    found = open_home()
    found.require_store()
    with open_session(found, Terminal(), repair=repair) as session:
        if repair:
            stages.reredaction(session).repair()
        if repair or accept_drop:
            stages.reredaction(session).apply_if_due()
            with suppress(gate.ChecksFailedError):  # reported below
                stages.run_stages(session, stages.Options(accept_drop=accept_drop), stages.REFRESH)
        outcomes = stages.gate(session, accept_drop).check_everything()
    failed = any(outcome.failing for outcome in outcomes)
    if as_json:
        print_json_lines(
            {"check": o.name, "passed": not o.failing, "rows": o.rows, "failing": o.failing} for o in outcomes
        )
    else:
        for outcome in outcomes:
            print(printable(f"{'FAILED' if outcome.failing else 'passed'}  {outcome} ({outcome.rows:,} looked at)"))
        if failed:
            print(f"Nothing is published until all pass. {gate.remedy(outcomes)}")
    if failed:
        raise typer.Exit(1)
