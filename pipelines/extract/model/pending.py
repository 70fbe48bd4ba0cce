"""What is left for a model to do, as requests in the order in which they are to be sent."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ....extractors.llm import cache
from ....extractors.llm.exchange import Request
from ....extractors.llm.pairs import pair_requests
from ....extractors.llm.spans import Coverage, Span
from ....extractors.llm.windows import Window, requests_for, unread
from ....knowledge.conversation import COMMIT, CORRECTION, DOCUMENT, Skip
from ....knowledge.store.conversations import in_batches, load_conversations
from ....redaction import RedactionError
from ...consolidate.pairs import nominated_pairs
from .context import Run

# Documents and corrections have a structure that is read exactly without a model.
_NOT_READ_TO_THE_END = f"""
    SELECT project, list(id ORDER BY source = '{COMMIT}', started_at, id)
    FROM conversations c JOIN assignments ON conversation_id = id
    WHERE source NOT IN ('{DOCUMENT}', '{CORRECTION}') AND id NOT IN (
        SELECT conversation_id FROM extractions e
        JOIN (SELECT conversation_id, count(*) AS turns FROM turns GROUP BY 1) USING (conversation_id)
        JOIN conversations ON id = conversation_id
        WHERE extractor = '{cache.EXTRACTOR}' AND starts_with(fingerprint, conversations.digest)
            AND len(covered) = turns AND conversation_id NOT IN (SELECT conversation_id FROM readings WHERE retired)
    ) GROUP BY 1"""


def pending_reading(run: Run) -> Iterator[tuple[str, Request]]:
    """Each request for unread passages, with its project."""
    conversations = run.store.mapping(_NOT_READ_TO_THE_END)
    too_long = cache.requests_that_ended(run.store, "too_long")
    for project in _in_order(run, conversations):
        windows = _windows(run, conversations[project])
        for request in _split(requests_for(run.home.key, windows, run.home.settings.llm.window), too_long):
            yield project, request


def pending_judging(run: Run) -> Iterator[tuple[str, Request]]:
    """Each request for verdicts, with its project."""
    done = cache.requests_that_ended(run.store, *cache.GIVEN_UP)
    done |= {sheet.pair for request in _in_batch_jobs(run) for sheet in request.sheets}
    too_long = cache.requests_that_ended(run.store, "too_long")
    pairs = defaultdict(list)
    for pair in nominated_pairs(run.home, run.store, run.redactor, run.progress):
        if pair.key not in done:
            pairs[pair.project].append(pair)
    for project in _in_order(run, pairs):
        for request in _split(pair_requests(pairs[project], run.home.settings.llm.window), too_long):
            yield project, request


def pending(run: Run) -> Iterator[tuple[str, Request]]:
    """The next round. A project's pairs wait until it is read, since reading changes them."""
    reading = _awaiting_batch_jobs(run)
    for project, request in pending_reading(run):
        reading.add(project)
        yield project, request
    if set(_in_order(run, run.store.column("SELECT DISTINCT project FROM assignments"))) - reading:
        yield from ((project, request) for project, request in pending_judging(run) if project not in reading)


def checked(run: Run, request: Request) -> Request | None:
    """The last redaction check. Stubs and titles put text in new company, which a rule may now match."""
    try:
        if not run.redactor.leaks(request.text):
            return request
        text = run.redactor.text(request.text)
        if not run.redactor.leaks(text):
            run.counts["requests redacted again"] += 1
            return replace(request, text=text)
    except RedactionError:
        pass
    run.progress.skip(
        Skip("not sent to the model: it failed the last redaction check", request.sheets[0].conversation_id, 1, True),
    )
    return None


def outbound(run: Run, requests: Iterable[tuple[str, Request]]) -> Iterator[tuple[str, Request]]:
    return ((project, safe) for project, request in requests if (safe := checked(run, request)))


def _in_order(run: Run, projects: Iterable[str]) -> list[str]:
    settings = run.home.settings
    chosen = (name for name in projects if name not in settings.llm.exclude and run.options.project in (None, name))
    return sorted(chosen, key=lambda name: (settings.project(name).priority, name))


def _windows(run: Run, ids: list[str]) -> Iterator[Window]:
    under_way: dict[str, list[Span]] = defaultdict(list)
    for request in _in_batch_jobs(run):
        for sheet in request.sheets:
            under_way[sheet.conversation_id] += sheet.spans
    for batch in in_batches(run.store, ids):
        readings = cache.load(run.store, batch)
        for conversation in load_conversations(run.store, batch, speech_only=True):
            ended = (
                r for r in readings[conversation.id] if not r.retired and r.outcome in ("answered", *cache.GIVEN_UP)
            )
            spans = [*under_way[conversation.id], *(span for reading in ended for span in reading.spans)]
            yield from unread(conversation, Coverage(run.home.key, conversation, spans), run.home.settings.llm.window)


def _split(requests: Iterable[Request], too_long: set[str]) -> Iterator[Request]:
    for request in requests:
        halves = request.halves() if request.id in too_long else ()
        yield from _split(halves, too_long) if halves else [request]


def _in_batch_jobs(run: Run) -> Iterable[Request]:
    return cache.issued(run.store, run.store.column("SELECT unnest(requests) FROM batches")).values()


def _awaiting_batch_jobs(run: Run) -> set[str]:
    return set(
        run.store.column(
            """SELECT DISTINCT project FROM issued JOIN assignments USING (conversation_id)
               WHERE task <> 'pairs' AND request IN (SELECT unnest(requests) FROM batches)"""
        )
    )
