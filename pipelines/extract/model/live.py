"""`run --extractor gemini|openai`: sends what is pending, first the reading and then the pairs."""

from collections.abc import Callable, Iterator

from ....extractors.llm.dispatch import Dispatcher
from ....extractors.llm.exchange import Client, Request
from ....extractors.llm.tariffs import tariff_for
from ....knowledge.ledger import dollars
from ....renderers.page import count
from . import batch, pending
from .budget import budget_for, stop_note
from .context import Run
from .inbox import ANSWERED, BLOCKED, StoreInbox
from .replay import replay

# Verdicts change the records, which can bring up further pairs.
_JUDGING_ROUNDS = 4


def use_model(run: Run) -> None:
    if run.options.extractor == "gemini":
        batch.collect(run)
        replay(run)
    if not next(pending.pending(run), None):
        run.progress.notes.append("Nothing was left to send to the model.")
    elif run.options.batch:
        batch.submit(run)
    else:
        _send(run)


def _send(run: Run) -> None:
    settings = run.home.settings.llm
    tariff = tariff_for(settings, run.options.extractor)
    budget = budget_for(run, tariff)
    inbox = StoreInbox(run, tariff.extractor, tariff.model)
    dispatcher = Dispatcher(
        client_for(run), inbox, budget, settings, run.progress.warn, lambda r: pending.checked(run, r)
    )

    def send(label: str, source: Callable[[Run], Iterator[tuple[str, Request]]]) -> bool:
        if dispatcher.stopped or not (total := sum(1 for _ in source(run))):
            return False
        with run.progress.task(f"{label} with {tariff.model}", total) as advance:
            dispatcher.send((request for _, request in source(run)), advance)
        replay(run)
        return True

    send("Reading", pending.pending_reading)
    for _ in range(_JUDGING_ROUNDS):
        if not send("Judging pairs", pending.pending_judging) or dispatcher.tally.failures:
            break
    _report(run, dispatcher)
    if dispatcher.tally.error:
        raise dispatcher.tally.error


def _report(run: Run, dispatcher: Dispatcher) -> None:
    tally, budget, counts = dispatcher.tally, dispatcher.budget, run.counts
    blocked = f" and blocked {counts[BLOCKED]:,}" if counts[BLOCKED] else ""
    run.progress.notes.append(
        f"{budget.tariff.model} answered {count(counts[ANSWERED], 'request')}{blocked}, for {dollars(budget.spent)}."
    )
    for cause, times in tally.failures.items():
        run.progress.warn(f"{count(times, 'request')} failed ({cause}); the next run tries again.")
    if tally.clipped:
        run.progress.warn(
            f"The server seems to have read only part of {count(tally.clipped, 'request')}. Raise its context length "
            "or lower `window` under [llm], then use `onrecord plan --again PROJECT`."
        )
    if tally.shortfall is not None:
        run.progress.notes.append(stop_note(run, budget, tally.shortfall))
    if dispatcher.stopped or tally.failures:
        run.progress.notes.append("What is unread keeps its offline records; `onrecord plan` shows what is left.")
    run.progress.failed |= bool(tally.failures) and not counts[ANSWERED]


def client_for(run: Run) -> Client:
    # Each SDK takes most of a second to import.
    if run.options.extractor == "gemini":
        return batch.gemini(run)
    from ....extractors.llm.openai_compatible import OpenAiCompatible

    return OpenAiCompatible(run.home.settings.llm)
