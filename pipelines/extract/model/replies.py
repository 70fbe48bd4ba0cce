"""`run --replies FILE`: takes in answers to the requests that `plan --requests` wrote."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from ....extractors.llm.tasks import NumberedRequest
from ....knowledge.conversation import Skip
from ....knowledge.errors import OnrecordError, describe
from ....knowledge.readings import GIVEN_UP, UNNAMED
from ....knowledge.store.replies import requests_that_ended
from ....models.batch_file import read_replies
from ....models.provider import Reply
from ....renderers.page import count
from . import pending
from .inbox import StoreInbox, issued
from .job import ModelJob

_Answers = dict[str, list[tuple[str, Reply]]]
_CUT_OFF = "reply that was cut off; its request is split"


def take_replies(job: ModelJob, file: Path) -> None:
    try:
        lines = list(read_replies(file.read_bytes()))
    except OSError as error:
        raise OnrecordError(f"Cannot read {file}: {describe(error)}.") from None
    answers: _Answers = {}
    for id, model, reply in filter(None, lines):
        answers.setdefault(id, []).append((model, reply))
    if not answers:
        raise OnrecordError(
            f'{file} holds no reply. Each line should be like {{"custom_id": ID, "response": {{"body": {{"choices": '
            '[{"message": {"content": ANSWER}}]}}}.'
        )
    faults = Counter({"line of the replies that is not in the batch format": lines.count(None)})
    known = requests_that_ended(job.store, "answered", "too_long", *GIVEN_UP)
    known -= set(issued(job.store, list(answers)))
    waiting = {id: replies for id, replies in answers.items() if id not in known}
    taken = _take_all(job, waiting, faults)
    faults["reply to no request that is pending"] = len(waiting)
    for reason, times in (+faults).items():
        job.progress.skip(Skip(reason, count=times, warning=True))
    if not taken and not known & set(answers) and not faults[_CUT_OFF]:
        job.progress.failed = True
    left = sum(1 for _ in pending.next_round(job))
    more = f"{count(left, 'request')} to go: `onrecord plan --requests FILE` writes the next round." if left else ""
    job.progress.note(f"Took in {count(taken, 'answer')}. {more or 'Nothing is left to ask.'}")


def _take_all(job: ModelJob, waiting: _Answers, faults: Counter[str]) -> int:
    """Takes the replies out of `waiting` as their requests are found.

    A request that this home never wrote is known by its id, as long as it is the one that would be written now.
    """
    taken = 0
    for id, request in sorted(issued(job.store, list(waiting)).items()):
        taken += _take(job, request, waiting.pop(id), faults)
    for source in (pending.reading, pending.consolidating):
        job.replay()
        found = (
            [replace(request, halves=tuple) for _, request in source(job) if request.id in waiting] if waiting else []
        )
        for request in found:
            taken += _take(job, request, waiting.pop(request.id), faults)
    job.replay()
    return taken


def _take(job: ModelJob, request: NumberedRequest, replies: list[tuple[str, Reply]], faults: Counter[str]) -> bool:
    """Of several replies to one request, as from a job that was retried, the first whole one counts."""
    fault = "request that failed at the service"
    for model, reply in sorted(replies, key=lambda pair: pair[1].ending != "complete"):
        if reply.ending in ("complete", "too_long", "blocked"):
            outcome = StoreInbox(job, "replies", job.redactor.label(model[:100]) or UNNAMED).take(request, reply)
            if outcome in ("answered", "blocked"):
                return True
            if outcome == "too_long":
                fault = _CUT_OFF
                break
            fault = "reply that is not the JSON asked for"
    faults[fault] += 1
    return False
