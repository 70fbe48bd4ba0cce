"""Where every reply is checked and stored, whether it came live, from a batch job or in a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ....extractors.consolidation import Verdict
from ....extractors.llm.rulings import TopicAnswer
from ....extractors.llm.tasks import CHAT, COMMITS, PAIRS, TOPICS, NumberedRequest
from ....knowledge.readings import Finding, Outcome, Reading, Sheet
from ....knowledge.store import replies, rulings
from ....knowledge.store.working import Store
from ....models.provider import Reply
from ...consolidate.pairs import save_verdicts
from .job import ModelJob

ANSWERED = "requests answered"
BLOCKED = "requests blocked"


def issue(store: Store, requests: Iterable[NumberedRequest]) -> None:
    """Notes requests whose answers will come in a later run."""
    replies.issue(store, (replies.Issued(request.id, request.task.name, request.sheets) for request in requests))


def issued(store: Store, ids: Sequence[str]) -> dict[str, NumberedRequest]:
    """Returns those of these requests that are out, without their text."""
    tasks = {task.name: task for task in (CHAT, COMMITS, TOPICS, PAIRS)}
    return {
        id: NumberedRequest(id, tasks[task], "", sheets) for id, task, sheets in replies.issued(store, ids).values()
    }


@dataclass(frozen=True)
class StoreInbox:
    job: ModelJob
    extractor: str
    model: str

    def take(self, request: NumberedRequest, reply: Reply) -> Outcome:
        if reply.ending == "blocked":
            self._set_aside(request, request.sheets, "blocked")
            self.job.counts[BLOCKED] += 1
            return "blocked"
        if reply.ending == "too_long":
            if request.id in replies.requests_that_ended(self.job.store, "too_long"):
                return "malformed"  # it has no halves
            self._note(request, "too_long")
            return "too_long"
        keep = {TOPICS.name: self._consolidated, PAIRS.name: self._judged}.get(request.task.name, self._read)
        if not keep(request, reply):
            return "malformed"
        self.job.counts[ANSWERED] += 1
        return "answered"

    def give_up(self, request: NumberedRequest) -> None:
        """Notes a run of malformed replies. One bad run may be the server's; a second is taken to be the text's."""
        if request.id in replies.requests_that_ended(self.job.store, "malformed"):
            self._set_aside(request, request.sheets, "unreadable")
        else:
            self._note(request, "malformed")

    def _read(self, request: NumberedRequest, reply: Reply) -> bool:
        if (found := request.findings_in(reply, self.job.redactor.text)) is None:
            return False
        readings = [self._reading(request.id, s, "answered", *f) for s, f in zip(request.sheets, found, strict=True)]
        with self.job.store.transaction():
            replies.save(self.job.store, readings, request.id)
            rulings.read_anew(self.job.store, [sheet.conversation_id for sheet in request.sheets])
        return True

    def _consolidated(self, request: NumberedRequest, reply: Reply) -> bool:
        store, answer = self.job.store, TOPICS.answer_in(reply)
        given = {item.topic: item for item in answer.items if item} if answer else {}
        if not (topics := sorted(given.keys() & {sheet.topic for sheet in request.sheets})):
            return False
        faults: list[Finding] = []
        with store.transaction():
            for topic in topics:
                sheets = [sheet for sheet in request.sheets if sheet.topic == topic]
                said = TopicAnswer(sheets, given[topic], self.job.redactor.text)
                names = rulings.names(store, [sheet.record for sheet in sheets if not sheet.loose])
                rulings.save(store, said.rulings(names), self.model)
                faults += [Finding(None, fault=fault) for fault in said.faults]
            self._note(request, "answered", *faults)
            self._set_aside(request, [sheet for sheet in request.sheets if sheet.topic not in given], "unreadable")
        self.job.counts["topics consolidated"] += len(topics)
        return True

    def _judged(self, request: NumberedRequest, reply: Reply) -> bool:
        if not (relations := request.relations_in(reply)):
            return False
        verdicts = [Verdict(key=sheet.pair, relation=given, judge=self.model) for sheet, given in relations.items()]
        with self.job.store.transaction():
            save_verdicts(self.job.store, verdicts)
            self._note(request, "answered")
            self._set_aside(request, [sheet for sheet in request.sheets if sheet not in relations], "unreadable")
        self.job.counts["pairs judged"] += len(verdicts)
        return True

    def _set_aside(self, request: NumberedRequest, sheets: Sequence[Sheet], outcome: Outcome) -> None:
        """A record or a pair is set aside under its own key, since it would be packed with others next time."""
        own = {(s.record or s.pair or s.conversation_id): s for s in sheets if not s.context}.values()
        readings = [self._reading(sheet.record or sheet.pair or request.id, sheet, outcome) for sheet in own]
        replies.save(self.job.store, readings, request.id)

    def _note(self, request: NumberedRequest, outcome: Outcome, *faults: Finding) -> None:
        reading = self._reading(request.id, request.sheets[0]._replace(spans=()), outcome, *faults)
        replies.save(self.job.store, [reading], request.id)

    def _reading(self, id: str, sheet: Sheet, outcome: Outcome, *findings: Finding) -> Reading:
        return Reading(sheet.conversation_id, id, self.extractor, self.model, outcome, sheet.spans, findings)
