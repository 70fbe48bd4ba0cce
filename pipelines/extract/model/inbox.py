"""Where every reply is checked and stored, whether it came live, from a batch job or in a file."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....extractors.consolidation import Verdict
from ....extractors.llm import cache
from ....extractors.llm.answers import Item, Judgement, parse
from ....extractors.llm.cache import Finding, Outcome, Reading
from ....extractors.llm.exchange import Reply, Request, Sheet
from ....extractors.llm.readings import findings_by_sheet
from ...consolidate.pairs import save_verdicts
from .context import Run

ANSWERED = "requests answered"
BLOCKED = "requests blocked"


@dataclass(frozen=True)
class StoreInbox:
    run: Run
    extractor: str
    model: str

    def take(self, request: Request, reply: Reply) -> Outcome:
        store = self.run.store
        if reply.ending == "blocked":
            self._set_aside(request, request.sheets, "blocked")
            self.run.counts[BLOCKED] += 1
            return "blocked"
        if reply.ending == "too_long":
            if request.id in cache.requests_that_ended(store, "too_long"):
                return "malformed"  # it has no halves
            self._note(request, "too_long")
            return "too_long"
        if not (self._judged(request, reply.text) if request.task == "pairs" else self._read(request, reply.text)):
            return "malformed"
        self.run.counts[ANSWERED] += 1
        return "answered"

    def give_up(self, request: Request) -> None:
        """One bad run may be the server's; a second is taken to be the text's."""
        if request.id in cache.requests_that_ended(self.run.store, "malformed"):
            self._set_aside(request, request.sheets, "unreadable")
        else:
            self._note(request, "malformed")

    def _read(self, request: Request, text: str) -> bool:
        if (parsed := parse(text, Item)) is None:
            return False
        found = zip(request.sheets, findings_by_sheet(request, *parsed, self.run.redactor.text), strict=True)
        self._end(request, [self._reading(request.id, sheet, "answered", findings) for sheet, findings in found])
        return True

    def _judged(self, request: Request, text: str) -> bool:
        items, _ = parse(text, Judgement) or ([], 0)
        judged = {item.pair: item for item in items}
        if not any(sheet.first in judged for sheet in request.sheets):
            return False
        verdicts = [
            Verdict(key=sheet.pair, relation=judged[sheet.first].relation, judge=self.model)
            for sheet in request.sheets
            if sheet.first in judged
        ]
        with self.run.store.transaction():
            save_verdicts(self.run.store, verdicts)
            self._note(request, "answered")
            self._set_aside(request, [sheet for sheet in request.sheets if sheet.first not in judged], "unreadable")
        self.run.counts["pairs judged"] += len(verdicts)
        return True

    def _set_aside(self, request: Request, sheets: Sequence[Sheet], outcome: Outcome) -> None:
        """A pair is set aside under its own key, since it would be packed with others next time."""
        self._end(request, [self._reading(sheet.pair or request.id, sheet, outcome) for sheet in sheets])

    def _note(self, request: Request, outcome: Outcome) -> None:
        self._end(request, [self._reading(request.id, request.sheets[0]._replace(spans=()), outcome)])

    def _end(self, request: Request, readings: Sequence[Reading]) -> None:
        with self.run.store.transaction():
            cache.save(self.run.store, readings)
            self.run.store.delete("issued", "request", [request.id])

    def _reading(self, id: str, sheet: Sheet, outcome: Outcome, findings: tuple[Finding, ...] = ()) -> Reading:
        return Reading(sheet.conversation_id, id, self.extractor, self.model, outcome, sheet.spans, findings)
