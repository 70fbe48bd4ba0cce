"""Sends what is pending and waits for the answers: first the reading, then the topics."""

from collections.abc import Callable

from ....knowledge.ledger import dollars
from ....models.dispatch import Dispatcher
from ....models.provider import Provider, UsageLimitError
from ....renderers.page import count
from . import pending
from .inbox import ANSWERED, BLOCKED, StoreInbox
from .job import ModelJob


def send(job: ModelJob, name: str, provider: Provider) -> None:
    budget = job.budget(name, provider.price())
    inbox = StoreInbox(job, name, budget.price.model)
    dispatcher = Dispatcher(provider, inbox, budget, job.progress.warn, job.checked)

    def send_all(label: str, source: Callable[[], pending.Requests]) -> None:
        if total := sum(1 for _ in source()):
            with job.progress.task(f"{label} with {budget.price.model}", total) as advance:
                dispatcher.send((request for _, request in source()), advance)
            job.replay()

    send_all("Reading", lambda: pending.reading(job))
    if not dispatcher.stopped:
        # Listed beforehand, since each answer changes what is due.
        topics = list(pending.consolidating(job))
        send_all("Consolidating topics", lambda: iter(topics))
    report(job, dispatcher, "the next run tries again")
    if clipped := dispatcher.tally.clipped:
        job.progress.warn(
            f"The server read only part of {count(clipped, 'request')}, whose answers were not used. Raise its "
            "context length, or lower `window` under [llm]."
        )
    if dispatcher.stopped or dispatcher.tally.failures:
        job.progress.note("What is unread keeps its offline records; `onrecord plan` shows what is left.")


def report(job: ModelJob, dispatcher: Dispatcher, consequence: str) -> None:
    """Tells the user what was answered and spent, and what failed with which consequence."""
    tally, budget, counts, progress = dispatcher.tally, dispatcher.budget, job.counts, job.progress
    blocked = f" and blocked {counts[BLOCKED]:,}" if counts[BLOCKED] else ""
    cost = "on your plan" if dispatcher.provider.offer().payment == "plan" else f"for {dollars(budget.spent)}"
    progress.note(f"{budget.price.model} answered {count(counts[ANSWERED], 'request')}{blocked}, {cost}.")
    for cause, times in tally.failures.items():
        progress.warn(f"{count(times, 'request')} failed ({cause}); {consequence}.")
    if tally.shortfall is not None:
        progress.note(budget.stop_note(tally.shortfall))
    if isinstance(tally.error, UsageLimitError):
        progress.note(str(tally.error))
    elif tally.error:
        progress.fail(str(tally.error))
    progress.failed |= bool(tally.failures) and not counts[ANSWERED]
