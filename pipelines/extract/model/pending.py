"""What is left for a model to do, as requests in the order in which they are to be sent."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from ....extractors.llm.tasks import TOPICS, NumberedRequest
from ....extractors.llm.windows import Window, requests_for, unread
from ....knowledge.readings import GIVEN_UP, Sheet
from ....knowledge.spans import Coverage, Span
from ....knowledge.store import projects, replies
from ....knowledge.store.conversations import in_batches, load_conversations
from ...consolidate.pairs import consolidate
from .job import ModelJob
from .topics import topic_requests

Requests = Iterator[tuple[str, NumberedRequest]]  # each with its project


def reading(job: ModelJob) -> Requests:
    """Yields the requests for unread passages."""
    conversations = replies.conversations_to_read(job.store)
    too_long = replies.requests_that_ended(job.store, "too_long")
    for project in in_order(job, conversations):
        windows = _windows(job, conversations[project])
        for request in _split(requests_for(job.home.key, windows, job.window), too_long):
            yield project, request


def consolidating(job: ModelJob, being_read: Collection[str] = ()) -> Requests:
    """Yields the requests for topics, of the projects that are not being read."""
    store = job.store
    ready = set(projects.names(store)) - replies.projects_in_batch_jobs(store, except_task=TOPICS.name)
    if not (chosen := in_order(job, ready.difference(being_read))):
        return
    consolidate(job.home, store, job.redactor, job.progress)
    under_way = {sheet.record for sheet in _under_way(job) if not sheet.context}
    passed_over = replies.requests_that_ended(store, *GIVEN_UP) | under_way
    too_long = replies.requests_that_ended(store, "too_long")
    for project in chosen:
        for request in _split(topic_requests(job, project, passed_over), too_long):
            yield project, request


def next_round(job: ModelJob) -> Requests:
    """Yields both. A project's topics wait until it is read, since reading changes them."""
    being_read = set()
    for project, request in reading(job):
        being_read.add(project)
        yield project, request
    yield from consolidating(job, being_read)


def outbound(job: ModelJob) -> Requests:
    """Yields the next round as it may be sent."""
    return ((project, safe) for project, request in next_round(job) if (safe := job.checked(request)))


def in_order(job: ModelJob, names: Iterable[str]) -> list[str]:
    settings = job.home.settings
    names = names if job.choice.among is None else job.choice.among.intersection(names)
    chosen = (name for name in names if name not in settings.llm.exclude and job.choice.project in (None, name))
    return sorted(chosen, key=lambda name: (settings.project(name).priority, name))


def _windows(job: ModelJob, ids: list[str]) -> Iterator[Window]:
    under_way: dict[str, list[Span]] = defaultdict(list)
    for sheet in _under_way(job):
        under_way[sheet.conversation_id] += sheet.spans
    for batch in in_batches(job.store, ids):
        readings = replies.load(job.store, batch)
        for conversation in load_conversations(job.store, batch, speech_only=True):
            ended = (r for r in readings[conversation.id] if not r.retired and r.outcome in ("answered", *GIVEN_UP))
            spans = [*under_way[conversation.id], *(span for one in ended for span in one.spans)]
            yield from unread(conversation, Coverage(job.home.key, conversation, spans), job.window)


def _split(requests: Iterable[NumberedRequest], too_long: set[str]) -> Iterator[NumberedRequest]:
    for request in requests:
        halves = request.halves() if request.id in too_long else ()
        yield from _split(halves, too_long) if halves else [request]


def _under_way(job: ModelJob) -> list[Sheet]:
    ids = [id for batch in replies.batch_jobs(job.store) for id in batch.requests] + list(job.choice.taken)
    return [sheet for request in replies.issued(job.store, ids).values() for sheet in request.sheets]
