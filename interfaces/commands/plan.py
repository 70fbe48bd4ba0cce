"""`onrecord plan`: what a model would be sent, and what that would cost."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ...knowledge.ledger import dollars
from ...knowledge.store import replies
from ...models.provider import Provider, Request, provider_named
from ...models.providers.openai_compatible import batch_model
from ...pipelines.extract.model.job import ModelChoice, ModelJob
from ...pipelines.extract.model.plan import Plan, ask_again, make_plan
from ...pipelines.session import open_session
from ...pipelines.stages import PREPARE, Options, run_directly
from ...renderers.page import count
from ..console import Terminal, printable
from ..options import PathsArgument, open_home, project_name


def plan(
    paths: PathsArgument = None,
    project: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", callback=project_name, help="File what is read under this project, and plan only for it."
        ),
    ] = None,
    extractor: Annotated[
        str | None,
        typer.Option(metavar="PROVIDER", help="Whose model and prices to use. Default: as saved, else gemini."),
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Print the exact text that would be sent.")] = False,
    requests: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the requests as OpenAI-batch JSON Lines, for `run --replies`."),
    ] = None,
    again: Annotated[
        str | None, typer.Option(metavar="PROJECT", help="Have this project read anew, as by a better model.")
    ] = None,
    topics: Annotated[
        str | None, typer.Option(metavar="PROJECT", help="Have only this project's topics consolidated anew.")
    ] = None,
    retry: Annotated[bool, typer.Option("--retry", help="Make blocked and unreadable parts due again.")] = False,
) -> None:
    place = open_home()
    saved = Options(extractor=place.settings.extractor).model.provider
    name = extractor or saved or "gemini"
    provider = provider_named(name, place.settings.llm)
    model = None if extractor else batch_model(place.settings.llm)
    options = Options(tuple(paths or ()), project=project)
    instructed: set[str] = set()

    def print_request(request: Request) -> None:
        if show:
            print(printable("\n".join(_request_lines(request, instructed))))

    with open_session(place, Terminal()) as session:
        run_directly(session, options, PREPARE)
        if session.progress.failed:
            raise typer.Exit(1)
        if again:
            ask_again(session.store, again, reading=True)
        if topics:
            ask_again(session.store, topics, reading=False)
        if retry:
            replies.forgive(session.store)
        job = ModelJob(place, session.store, session.redactor, session.progress, ModelChoice(project=project))
        job.replay()
        planned = make_plan(job, provider, requests, print_request, model)
    # With --show, stdout holds the outbound text and nothing else.
    for line in _summary(planned, name, provider, requests):
        print(printable(line), file=sys.stderr if show else sys.stdout)


def _request_lines(request: Request, instructed: set[str]) -> Iterator[str]:
    if request.task.name not in instructed:
        instructed.add(request.task.name)
        yield f"===== instructions and schema, sent with every {request.task.name} request ====="
        yield from (request.task.instructions, "", json.dumps(request.task.schema), "")
    yield from (f"===== {request.id} =====", request.text, "")


def _summary(plan: Plan, extractor: str, provider: Provider, file: Path | None) -> Iterator[str]:
    total, offer, limits = plan.total, provider.offer(), provider.limits
    if total.requests:
        yield from _table(plan, offer.payment)
        yield f"\nEstimated for {plan.price.model}{_terms(plan, offer.payment)}."
        if total.topics:
            yield f"This includes consolidating {count(total.topics, 'topic')}."
        if total.records:
            more = f", for about {dollars(plan.price.cost(total.to_follow))} more" * (offer.payment == "dollars")
            yield f"Consolidating what is read follows{more}."
        stops = ["Nothing was sent."]
        if offer.payment == "dollars":
            stops.append(f"A run stops before {dollars(limits.budget)} unless --budget says otherwise.")
        if limits.max_requests is not None:
            stops.append(f"A run makes at most {count(limits.max_requests, 'request')}: see `max_requests` in [llm].")
        yield " ".join(stops)
        if offer.notice and not file:
            yield offer.notice
    else:
        yield "Nothing is left to send."
    for name, jobs in plan.batch_jobs.items():
        yield f"{count(jobs, 'batch job')} to collect, with `onrecord run --extractor {name} --batch`."
    if plan.given_up:
        yield f"Blocked or unreadable parts of {count(plan.given_up, 'conversation')} are left out; --retry adds them."
    if file:
        yield f"Wrote {count(total.requests, 'request')} to {file}."
        yield f"They name the model {plan.file_model}, which matters only to a batch service."
    if total.requests:
        step = "--replies FILE   # once they are answered" if file else f"--extractor {extractor}"
        yield f"\nNext:\n  onrecord run {step}"


def _terms(plan: Plan, payment: str) -> str:
    if payment != "dollars":
        return ", which counts against your plan" if payment == "plan" else ", which is free"
    price, share = plan.price, plan.batch_share
    in_batch = f"; {dollars(price.cost(plan.total.usage) * share)} with --batch" if share else ""
    return f" at ${price.input:.2f} in and ${price.output:.2f} out for a million tokens{in_batch}"


def _table(plan: Plan, payment: str) -> Iterator[str]:
    rows: list[tuple[str, ...]] = [("Project", "Requests", "Characters", "Tokens in", "Tokens out", "Cost")]
    for name, load in (*plan.projects.items(), ("Total", plan.total)):
        numbers = (load.requests, load.characters, load.input_tokens, load.output_tokens)
        cost = dollars(plan.price.cost(load.usage)) if payment == "dollars" else payment
        rows.append((name, *(f"{number:,}" for number in numbers), cost))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
