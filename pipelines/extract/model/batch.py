"""Gemini's Batch API: one run submits and exits, a later one collects.

A job is stored under a label before it is submitted. If the run dies before it learns the job's name, the next one
looks the label up, and does not pay for the same requests again.
"""

import secrets
from dataclasses import replace
from typing import TYPE_CHECKING

from ....extractors.llm import cache
from ....extractors.llm.exchange import RefusedError, Reply, Request
from ....extractors.llm.tariffs import in_batch, tariff_for
from ....knowledge.ledger import dollars
from ....knowledge.store.database import Row
from ....renderers.page import count
from . import pending
from .budget import budget_for, stop_note
from .context import Run
from .inbox import StoreInbox

if TYPE_CHECKING:
    from ....extractors.llm.gemini import Gemini

# A job's inline requests may take 20 MB, and JSON can spend six bytes on a character.
_JOB_CHARACTERS = 3_000_000


def gemini(run: Run) -> "Gemini":
    from ....extractors.llm.gemini import Gemini

    return Gemini(run.home.settings.llm)


def submit(run: Run) -> None:
    """Submits as much as the budget would cover if every answer ran to its greatest length."""
    client = gemini(run)
    budget = budget_for(run, in_batch(tariff_for(run.home.settings.llm, "gemini")))
    jobs: list[list[Request]] = []
    size, shortfall = _JOB_CHARACTERS, None
    for _, request in pending.outbound(run, pending.pending(run)):
        if not budget.allows(ceiling := budget.ceiling(request)):
            shortfall = ceiling
            break
        budget.spent += ceiling
        if size + request.characters > _JOB_CHARACTERS:
            jobs.append([])
            size = 0
        jobs[-1].append(replace(request, halves=tuple))
        size += request.characters
    for requests in jobs:
        label = f"onrecord-{secrets.token_hex(8)}"
        row = {"label": label, "model": client.model, "requests": [request.id for request in requests]}
        with run.store.transaction():
            cache.issue(run.store, requests)
            run.store.load("batches", [{**row, "ceiling": float(sum(map(budget.ceiling, requests)))}])
        try:
            _name(run, label, client.submit(label, requests))
        except RefusedError:
            _close(run, label)
            raise
    if jobs:
        sent = count(sum(map(len, jobs)), "request")
        run.progress.notes.append(f"Submitted {sent} to {client.model}, for at most {dollars(budget.spent)}.")
    if shortfall is not None:
        run.progress.notes.append(stop_note(run, budget, shortfall))


def collect(run: Run) -> None:
    jobs = run.store.rows("SELECT * FROM batches ORDER BY label")
    if not jobs:
        return
    client = gemini(run)
    for job in jobs:
        name = job["job"] or client.find(job["label"])
        if not name:
            _close(run, job["label"])
            continue
        if not job["job"]:
            _name(run, job["label"], name)
        if (replies := client.collect(name, job["requests"])) is not None:
            _take(run, job, replies)


def _name(run: Run, label: str, name: str) -> None:
    with run.store.transaction():
        run.store.execute("UPDATE batches SET job = ? WHERE label = ?", [name, label])


def _close(run: Run, label: str) -> None:
    with run.store.transaction():
        run.store.delete("batches", "label", [label])


def _take(run: Run, job: Row, replies: dict[str, Reply]) -> None:
    budget = budget_for(run, replace(in_batch(tariff_for(run.home.settings.llm, "gemini")), model=job["model"]))
    inbox = StoreInbox(run, "gemini", job["model"])
    requests = cache.issued(run.store, job["requests"])
    answered = 0
    # Each request leaves `issued` as it is taken, so a run that is cut short here takes only the rest next time.
    for id in (id for id in job["requests"] if id in requests and id in replies):
        budget.charge(requests[id], replies[id])
        outcome = inbox.take(requests[id], replies[id])
        answered += outcome in ("answered", "blocked")
        if outcome == "malformed":
            inbox.give_up(requests[id])
    _close(run, job["label"])
    if replies:
        run.progress.notes.append(
            f"Collected {count(answered, 'answer')} from a batch job, for {dollars(budget.spent)}."
        )
    if missing := len(job["requests"]) - answered:
        run.progress.warn(
            f"A batch job ended with no usable answer to {count(missing, 'request')}, which will be sent anew."
        )
