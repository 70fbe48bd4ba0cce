"""Chooses a reader's next requests. They are made from the store each time, so no copy of a chat lies elsewhere."""

import time
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from ...extractors.llm.tasks import TOPICS, NumberedRequest
from ...extractors.llm.windows import CONTEXT
from ...knowledge.errors import UsageError
from ...knowledge.hashing import keyed
from ...knowledge.store import projects, replies
from ...knowledge.store.working import Store
from ..extract.model import pending
from ..extract.model.inbox import issue
from ..extract.model.job import ModelChoice, ModelJob
from ..forget.reredact import Reredaction
from ..ingest import assign
from ..session import Session
from .readers import Reader, Readers, held, new_name, readers_of

ROOM = 26_000  # characters; Claude Code cuts a command's output at 30,000
LEAST_ROOM = 12_000  # the longest instructions must fit
_FRAME = 1_800  # of a take, for all but instructions and requests
_HEADING = 60  # of a request
_MOST_REQUESTS = 12  # in a take, so that its answer stays short


@dataclass(frozen=True)
class Take:
    reader: str
    requests: list[NumberedRequest]  # all of one task
    instructions: str  # unless the reader has them. They may leave no room for a request
    left: int  # roughly, with these
    with_others: int  # requests that other readers hold


def job_for(session: Session) -> ModelJob:
    """Brings redaction and projects up to date first, since the settings may have changed since the last run."""
    home, store, progress = session.home, session.store, session.progress
    Reredaction(home, store, session.redactor, progress).apply_if_due()
    if assign.is_due(home, store):
        assign.assign_projects(home, store, progress)
    job = ModelJob(home, store, session.redactor, progress, ModelChoice(window=_window(home.settings.llm.window, ROOM)))
    job.replay()
    return job


def take(job: ModelJob, name: str | None, scope: Collection[str] | None, room: int | None, remind: bool) -> Take:
    """A new reader reads the projects of `scope`, or all. An old one is offered anew what it has not answered."""
    with readers_of(job.store) as readers:
        if name is None:
            name = new_name(readers)
            readers[name] = Reader(scope=[_mark(job, one) for one in scope] if scope else None)
        elif name not in readers:
            raise UsageError("No reader has that name. Leave out --reader to start as a new one.")
        reader = readers[name]
        reader.holds, reader.seen, reader.room = [], time.time(), room or reader.room or ROOM
        if remind:
            reader.told.clear()
        window = _window(job.home.settings.llm.window, reader.room)
        job = replace(job, choice=ModelChoice(window=window, taken=held(readers)))
        names = [one for one in projects.names(job.store) if reader.scope is None or _mark(job, one) in reader.scope]
        stream = _offered(job, names, reader.room - _FRAME)
        with_others = _held_within(job, readers, names)
        if reader.left <= with_others:  # the count has run out, as at the start and when the topics' turn comes
            stream = iter(everything := list(stream))
            reader.left = len(everything) + with_others
        requests, instructions = _fill(filter(None, map(job.checked, stream)), reader)
        issue(job.store, requests)
        reader.holds = [request.id for request in requests]
        return Take(name, requests, instructions, max(reader.left, len(requests)), with_others)


def leave(store: Store, name: str | None) -> None:
    """Gives a reader's requests back."""
    with readers_of(store) as readers:
        if name in readers:
            readers[name].holds = []


def _offered(job: ModelJob, names: Collection[str], room: int) -> Iterator[NumberedRequest]:
    """Yields what is unread, and only once nothing is, the topics: finding those takes seconds."""
    job = replace(job, choice=replace(job.choice, among=frozenset(names)))
    unread = False
    for _, request in pending.reading(job):
        for part in _within([request], room):
            unread = True
            yield part
    if not unread:
        out = replies.issued(job.store, job.choice.taken).values()
        being_read = _projects_of(job, (request for request in out if request.task != TOPICS.name))
        yield from _within((request for _, request in pending.consolidating(job, being_read)), room)


def _within(requests: Iterable[NumberedRequest], room: int) -> Iterator[NumberedRequest]:
    for request in requests:
        halves = request.halves() if _size(request) > room else ()
        yield from _within(halves, room) if halves else [request]


def _fill(offered: Iterable[NumberedRequest], reader: Reader) -> tuple[list[NumberedRequest], str]:
    requests: list[NumberedRequest] = []
    instructions, room = "", reader.room - _FRAME
    for request in offered:
        if not requests and request.task.name not in reader.told:
            reader.told.add(request.task.name)
            room -= len(instructions := request.task.instructions)
        room -= _size(request)
        full = room < 0 and (requests or instructions)
        if full or len(requests) == _MOST_REQUESTS or (requests and request.task is not requests[0].task):
            break
        requests.append(request)
    return requests, instructions


def _held_within(job: ModelJob, readers: Readers, names: Collection[str]) -> int:
    out = replies.issued(job.store, held(readers)).values()
    return sum(not _projects_of(job, [request]).isdisjoint(names) for request in out)


def _projects_of(job: ModelJob, requests: Iterable[replies.Issued]) -> set[str]:
    return replies.projects_of_requests(job.store, [request.id for request in requests])


def _size(request: NumberedRequest) -> int:
    """In bytes, since some agents count those or tokens."""
    return len(request.text.encode(errors="replace")) + _HEADING


def _window(configured: int, room: int) -> int:
    return min(configured, room - _FRAME - CONTEXT)


def _mark(job: ModelJob, project: str) -> str:
    """A project's name may be forgotten later, and `forget` does not look here."""
    return keyed(job.home.key, "backlog", project, length=12)
