"""`onrecord plan`: what a model would be sent, and what that would cost."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..options import HomeOption, PathsArgument, open_home, project_name

if TYPE_CHECKING:
    from ...extractors.llm.exchange import Request
    from ...pipelines.extract.model.plan import Plan


def plan(
    paths: PathsArgument = None,
    project: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", callback=project_name, help="File what is read under this project, and plan only for it."
        ),
    ] = None,
    extractor: Annotated[Literal["gemini", "openai"], typer.Option(help="Whose model and prices to use.")] = "gemini",
    show: Annotated[bool, typer.Option("--show", help="Print the exact text that would be sent.")] = False,
    requests: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the requests as OpenAI-batch JSON Lines, for `run --replies`."),
    ] = None,
    again: Annotated[
        str | None, typer.Option(metavar="PROJECT", help="Have this project read anew, as by a better model.")
    ] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Make blocked and unreadable parts due again.")] = False,
    home: HomeOption = None,
) -> None:
    """Show what a run with a model would send and cost. Sends nothing."""
    from ...pipelines.extract.model import plan as steps
    from ...pipelines.extract.model.context import Run
    from ...pipelines.session import open_session
    from ...pipelines.stages import PREPARE, Options, run_directly
    from ..console import Terminal, printable

    place = open_home(home)
    options = Options(tuple(paths or ()), project=project)
    instructed: set[str] = set()

    def print_request(request: "Request") -> None:
        if show:
            print(printable("\n".join(_request_lines(request, instructed))))

    with open_session(place, Terminal()) as session:
        run_directly(session, options, PREPARE)
        run = Run(
            place,
            session.store,
            session.redactor,
            session.progress,
            Options(project=project, extractor=extractor).model,
        )
        if session.progress.failed:
            raise typer.Exit(1)
        if again:
            steps.read_again(run, again)
        if retry:
            steps.retry_failed(run)
        planned = steps.make_plan(run, requests, print_request)
    # With --show, stdout holds the outbound text and nothing else.
    for line in _summary(planned, place.settings.llm.budget, requests):
        print(printable(line), file=sys.stderr if show else sys.stdout)


def _request_lines(request: "Request", instructed: set[str]) -> Iterator[str]:
    if request.task not in instructed:
        instructed.add(request.task)
        yield f"===== instructions and schema, sent with every {request.task} request ====="
        yield from (request.instructions, "", json.dumps(request.schema), "")
    yield from (f"===== {request.id} =====", request.text, "")


def _summary(plan: "Plan", budget: float, file: Path | None) -> Iterator[str]:
    from ...knowledge.ledger import dollars
    from ...renderers.page import count

    tariff, total = plan.tariff, plan.total
    if total.requests:
        yield from _table(plan)
        cost = tariff.cost(total.usage)
        yield (
            f"\nEstimated for {tariff.model} at ${tariff.input_price:.2f} in and ${tariff.output_price:.2f} out for a "
            f"million tokens" + (f"; {dollars(cost / 2)} with --batch." if tariff.extractor == "gemini" else ".")
        )
        if total.pairs:
            yield f"This includes verdicts on {count(total.pairs, 'pair')} of records that may bear on each other."
        yield f"Nothing was sent. A run stops before {dollars(budget)} unless --budget says otherwise."
    else:
        yield "Nothing is left to send."
    if plan.batch_jobs:
        yield f"{count(plan.batch_jobs, 'batch job')} to collect, with `onrecord run --extractor gemini --batch`."
    if plan.given_up:
        yield f"Blocked or unreadable parts of {count(plan.given_up, 'conversation')} are left out; --retry adds them."
    if file:
        yield f"Wrote {count(total.requests, 'request')} to {file}."
    if total.requests:
        step = "--replies FILE   # once they are answered" if file else f"--extractor {tariff.extractor}"
        yield f"\nNext:\n  onrecord run {step}"


def _table(plan: "Plan") -> Iterator[str]:
    from ...knowledge.ledger import dollars

    rows: list[tuple[str, ...]] = [("Project", "Requests", "Characters", "Tokens in", "Tokens out", "Cost")]
    for name, load in (*plan.projects.items(), ("Total", plan.total)):
        numbers = (load.requests, load.characters, load.input_tokens, load.output_tokens)
        rows.append((name, *(f"{number:,}" for number in numbers), dollars(plan.tariff.cost(load.usage))))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])


def register(app: typer.Typer) -> None:
    app.command()(plan)
