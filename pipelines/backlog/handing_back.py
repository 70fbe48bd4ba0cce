"""Takes in an agent's answers. What is sound is stored at once, and what is not may be sent again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from ...extractors.llm.tasks import TOPICS, Consolidated, Items, NumberedRequest, Topics
from ...knowledge.readings import GIVEN_UP, UNNAMED, Item
from ...knowledge.store import replies
from ...models.provider import Reply
from ..extract.model.inbox import StoreInbox, issue, issued
from ..extract.model.job import ModelJob
from .answers import Answer, answers_in
from .checking import ItemCheck, fitted, topic_faults
from .readers import readers_of, settle

EXTRACTOR = "backlog"  # of the records


@dataclass(frozen=True)
class Receipt:
    request: str
    outcome: Literal["stored", "refused", "set aside", "answered already"]
    kept: int = 0  # items
    faults: Sequence[str] = ()


def hand_back(job: ModelJob, text: str, model: str | None) -> list[Receipt]:
    inbox = StoreInbox(job, EXTRACTOR, job.redactor.label((model or "")[:100]) or UNNAMED)
    with readers_of(job.store) as readers:
        receipts = [_receive(inbox, answer) for answer in answers_in(text)]
        for receipt in receipts:
            if receipt.outcome != "refused":
                settle(readers, receipt.request)
    return receipts


def _receive(inbox: StoreInbox, answer: Answer) -> Receipt:
    store, id = inbox.job.store, answer.request
    if answer.fault:
        return Receipt(id, "refused", faults=[answer.fault])
    if not (request := issued(store, [id]).get(id)):
        if id in replies.requests_that_ended(store, "answered", *GIVEN_UP):
            return Receipt(id, "answered already")
        return Receipt(id, "refused", faults=["no such request is out. Copy the id from the request's heading"])
    if answer.items is None:
        inbox.take(request, Reply("blocked"))
        return Receipt(id, "set aside")
    return (_consolidated if request.task is TOPICS else _read)(inbox, request, answer.items)


def _read(inbox: StoreInbox, request: NumberedRequest, values: Sequence[Any]) -> Receipt:
    """A request with refused items stays out, and a further answer adds to what was kept of the first."""
    check = ItemCheck(inbox.job, request)
    items = [fitted(Item, value) for value in values]
    reasons = [item if isinstance(item, str) else check.fault(item) for item in items]
    faults = [f"item {number}: {reason}" for number, reason in enumerate(reasons, 1) if reason]
    earlier = [item for item in _earlier(inbox.job, request) if not check.fault(item)]
    if items and len(faults) == len(items) and not earlier:
        return Receipt(request.id, "refused", faults=faults)
    # A refused item that fits the schema is stored too: it is counted, and a later gate may admit it.
    whole = list(dict.fromkeys([*earlier, *(item for item in items if isinstance(item, Item))]))
    with inbox.job.store.transaction():
        inbox.take(request, _reply(Items, whole))
        if faults:
            issue(inbox.job.store, [request])
    return Receipt(request.id, "stored", len(items) - len(faults), faults)


def _earlier(job: ModelJob, request: NumberedRequest) -> Iterator[Item]:
    for readings in replies.load(job.store, [sheet.conversation_id for sheet in request.sheets]).values():
        for reading in [one for one in readings if one.request == request.id and not one.retired][-1:]:
            yield from (finding.item for finding in reading.findings if finding.item)


def _consolidated(inbox: StoreInbox, request: NumberedRequest, values: Sequence[Any]) -> Receipt:
    """All or nothing, since what is said of one record bears on the others."""
    items = [fitted(Consolidated, value) for value in values]
    faults = [f"item {number}: {item}" for number, item in enumerate(items, 1) if isinstance(item, str)]
    if faults := faults or list(topic_faults(inbox.job, request, items)):
        return Receipt(request.id, "refused", faults=faults)
    inbox.take(request, _reply(Topics, items))
    return Receipt(request.id, "stored", len(items))


def _reply(answer: type[BaseModel], items: Sequence[BaseModel]) -> Reply:
    return Reply("complete", answer=answer.model_construct(items=items))
