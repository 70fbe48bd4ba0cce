"""Batch jobs: one run submits and exits, a later one collects.

A job is stored under a label before it is submitted. If the run dies before it learns the job's name, the next one
looks the label up, and does not pay for the same requests again.
"""

import secrets
from collections import Counter
from dataclasses import replace
from typing import cast

from ....extractors.llm.tasks import NumberedRequest
from ....knowledge.ledger import dollars
from ....knowledge.store import replies
from ....knowledge.store.replies import BatchJob
from ....models.notices import tell_once
from ....models.provider import Batching, Price, Provider, RefusedError, Reply
from ....renderers.page import count
from . import pending
from .inbox import StoreInbox, issue, issued
from .job import ModelJob

# A job's inline requests may take 20 MB, and JSON can spend six bytes on a character.
_JOB_CHARACTERS = 3_000_000


def submit(job: ModelJob, name: str, provider: Provider) -> None:
    """Submits as much as the budget would cover if every answer ran to its greatest length."""
    service, price = _connected(provider)
    budget = job.budget(name, price)
    packs: list[list[NumberedRequest]] = []
    size, shortfall = _JOB_CHARACTERS, None
    for _, request in pending.outbound(job):
        if sum(map(len, packs)) == provider.limits.max_requests:
            job.progress.note("Stopped at `max_requests`. Run again to go on.")
            break
        if not budget.allows(ceiling := budget.ceiling(request)):
            shortfall = ceiling
            break
        budget.spent += ceiling
        if size + request.characters > _JOB_CHARACTERS:
            packs.append([])
            size = 0
        packs[-1].append(replace(request, halves=tuple))
        size += request.characters
    for requests in packs:
        tell_once(job.home, provider.offer(), job.progress.warn)
        ids, ceiling = [request.id for request in requests], float(sum(map(budget.ceiling, requests)))
        batch = BatchJob(f"onrecord-{secrets.token_hex(8)}", name, price.model, ids, ceiling)
        with job.store.transaction():
            issue(job.store, requests)
            replies.save_batch_job(job.store, batch)
        try:
            replies.save_batch_job(job.store, batch._replace(job=service.submit(batch.label, requests)))
        except RefusedError:
            replies.close_batch_job(job.store, batch)
            raise
    if packs:
        sent = count(sum(map(len, packs)), "request")
        job.progress.note(f"Submitted {sent} to {price.model}, for at most {dollars(budget.spent)}.")
    if shortfall is not None:
        job.progress.note(budget.stop_note(shortfall))


def collect(job: ModelJob, name: str, provider: Provider) -> None:
    """Takes in the answers of those of this provider's jobs that have ended."""
    batches = [batch for batch in replies.batch_jobs(job.store) if batch.provider == name]
    if not batches:
        return
    service, price = _connected(provider)
    for batch in batches:
        if not (known_as := batch.job or service.find(batch.label)):
            replies.close_batch_job(job.store, batch)
            continue
        if not batch.job:
            replies.save_batch_job(job.store, batch._replace(job=known_as))
        if (answers := service.collect(known_as, batch.requests)) is not None:
            _take(job, batch, price._replace(model=batch.model), answers)
    job.replay()


def _connected(provider: Provider) -> tuple[Batching, Price]:
    provider.connect()
    model, *prices = provider.price()
    service = cast(Batching, provider)
    return service, Price(model, *(price * service.batch_share for price in prices))


def _take(job: ModelJob, batch: BatchJob, price: Price, answers: dict[str, Reply]) -> None:
    budget, inbox = job.budget(batch.provider, price), StoreInbox(job, batch.provider, batch.model)
    requests = issued(job.store, batch.requests)
    answered, failures = 0, Counter[str]()
    # Each request leaves `issued` as it is taken, so a run that is cut short here takes only the rest next time.
    for id in (id for id in batch.requests if id in requests and id in answers):
        budget.charge(requests[id], answers[id])
        if answers[id].failed:
            failures[answers[id].cause] += 1
            continue
        outcome = inbox.take(requests[id], answers[id])
        answered += outcome in ("answered", "blocked")
        if outcome == "malformed":
            inbox.give_up(requests[id])
    replies.close_batch_job(job.store, batch)
    if answered or budget.spent:
        job.progress.note(f"Collected {count(answered, 'answer')} from a batch job, for {dollars(budget.spent)}.")
    if missing := len(batch.requests) - answered:
        causes = "; ".join(f"{times:,} with {cause}" for cause, times in failures.most_common() if cause)
        unanswered = count(missing, "request") + (f" ({causes})" if causes else "")
        job.progress.warn(f"A batch job ended with no usable answer to {unanswered}, which will be sent anew.")
