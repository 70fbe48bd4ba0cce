"""Says what is wrong with an agent's items, and how to mend it. No reason repeats what the agent typed."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from ...extractors.gate import admit
from ...extractors.llm.replay import ModelExtractor
from ...extractors.llm.rulings import TopicAnswer
from ...extractors.llm.tasks import Consolidated, Items, NumberedRequest
from ...knowledge.readings import Item, Reading
from ...knowledge.store.conversations import load_conversations
from ...models.provider import Reply
from ..extract.model.job import ModelJob

# By a word of the gate's reason.
_ADVICE = {
    "number": "Cite the passage that has the number, or leave it out",
    "a name": "Cite the passage that has each name and identifier, or leave it out",
    "bear out": "Stay closer to the words of the cited passages, or cite those that say it",
    "negation": "Check what the passages affirm and deny, and say it as they do",
    "user's": 'Cite the USER passage that settles it, or make it "by": "assistant"',
    "pasted": "Cite the speaker's own words, or leave the item out",
    "to be read": "Cite a passage under NEW, or leave the item out",
    "too long": "Use at most 35 words",
    "no quote": 'Give passage numbers in "evidence"',
    "status": 'Only a decision can be "proposed" or "rejected", and nothing that is open "superseded"',
}


def fitted(entry: type[BaseModel], value: Any) -> Any:
    """Returns the value as an entry, or else a string that says why it is none."""
    try:
        return entry.model_validate(value)
    except ValidationError as error:
        faults = {str(fault["loc"][0]) if fault["loc"] else "it": fault["msg"] for fault in error.errors()}
        return "; ".join(f"{field}: {message}" for field, message in faults.items())


class ItemCheck:
    """Puts items through the gate as a run will."""

    def __init__(self, job: ModelJob, request: NumberedRequest) -> None:
        self.job, self.request = job, request
        ids = [sheet.conversation_id for sheet in request.sheets]
        self.conversations = {one.id: one for one in load_conversations(job.store, ids, speech_only=True)}

    def fault(self, item: Item) -> str | None:
        reply = Reply("complete", answer=Items.model_construct(items=[item]))
        found = self.request.findings_in(reply, self.job.redactor.text) or ()
        sheet, findings = next(pair for pair in zip(self.request.sheets, found, strict=True) if pair[1])
        conversation = self.conversations[sheet.conversation_id]
        readings = {conversation.id: [Reading(conversation.id, "", "", "", "answered", sheet.spans, tuple(findings))]}
        extraction = next(ModelExtractor(self.job.home.key, lambda _: readings).extract([conversation]))
        admitted, refused = admit(conversation, extraction.candidates)
        if admitted:
            return None
        reason = (*refused, *extraction.skips)[0].reason.replace("candidate with", "it has")
        if "not shown" in reason:
            last = self.request.sheets[-1]
            return f"{reason}. This request has passages 1 to {last.first + len(last.places) - 1}"
        return ". ".join([reason, *(advice for word, advice in _ADVICE.items() if word in reason)][:2])


def topic_faults(job: ModelJob, request: NumberedRequest, items: Sequence[Consolidated]) -> Iterator[str]:
    topics = {sheet.topic for sheet in request.sheets}
    given = [item.topic for item in items]
    yield from (f"topic {n} has {given.count(n)} items, and needs one" for n in sorted(topics) if given.count(n) != 1)
    for item in items:
        if not (sheets := [sheet for sheet in request.sheets if sheet.topic == item.topic]):
            yield f"there is no topic {item.topic} in this request"
            continue
        said = TopicAnswer(sheets, item, job.redactor.text)
        ruled = said.rulings(())
        numbers = f"Its records are {min(said.shown)} to {max(said.shown)}, and a name is 1 to 4 plain words"
        yield from (f"topic {item.topic} has {fault}. {numbers}" for fault in dict.fromkeys(said.faults))
        ungraded = {ruling.record for ruling in ruled if ruling.relation == "grade" and not ruling.grade}
        if missing := [str(number) for number, sheet in said.shown.items() if sheet.record in ungraded]:
            yield f"topic {item.topic} has records in no grade: {', '.join(missing)}"
