"""`gaps --judge`: a model's verdicts, got under the budget and checks of any other request, and kept."""

from collections.abc import Sequence

from ...extractors.gaps.comparing import Finding
from ...extractors.gaps.judging import Verdicts, requests_for
from ...extractors.llm.answers import Judgement, parse
from ...extractors.llm.cache import Outcome
from ...extractors.llm.dispatch import Dispatcher
from ...extractors.llm.exchange import Reply, Request
from ...extractors.llm.tariffs import tariff_for
from ...knowledge.home import Home
from ...knowledge.ledger import dollars
from ...knowledge.store.database import Database
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ...renderers.page import count
from ..extract.model.budget import budget_for, stop_note
from ..extract.model.context import ModelChoice, Run
from ..extract.model.live import client_for
from ..extract.model.pending import checked
from ..progress import Progress


def verdicts(database: Database) -> Verdicts:
    return {
        key: (relation, by) for key, relation, by in database.tuples("SELECT key, relation, judge FROM gap_verdicts")
    }


class Judge:
    """One budget for all projects. It is the dispatcher's inbox too."""

    def __init__(
        self, home: Home, store: Store, redactor: Redactor, progress: Progress, provider: str, budget: float | None
    ) -> None:
        run = Run(home, store, redactor, progress, ModelChoice(provider, budget))
        settings = run.home.settings.llm
        self.run, self.answered = run, 0
        self.budget = budget_for(run, tariff_for(settings, run.options.extractor))
        self.dispatcher = Dispatcher(
            client_for(run), self, self.budget, settings, run.progress.warn, lambda r: checked(run, r)
        )

    def ask(self, project: str, findings: Sequence[Finding]) -> None:
        if project in self.run.home.settings.llm.exclude:
            self.run.progress.notes.append(f"{project} is under `exclude` in [llm], so it was compared offline.")
        elif requests := list(requests_for(findings, verdicts(self.run.store))):
            with self.run.progress.task(f"Judging {project} with {self.budget.tariff.model}", len(requests)) as advance:
                self.dispatcher.send(requests, advance)

    def take(self, request: Request, reply: Reply) -> Outcome:
        if reply.ending == "blocked":
            self.dispatcher.tally.failures["blocked by a content filter"] += 1
            return "blocked"
        if reply.ending == "too_long":
            return "too_long" if request.halves() else "malformed"
        relations = {item.pair: item.relation for item in (parse(reply.text, Judgement) or ([], 0))[0]}
        judge = self.budget.tariff.model
        rows = [
            {"key": s.pair, "conversation_id": s.conversation_id, "relation": relations[s.first], "judge": judge}
            for s in request.sheets
            if s.first in relations
        ]
        if not rows:
            return "malformed"
        with self.run.store.transaction():
            self.run.store.load("gap_verdicts", rows)
        self.answered += 1
        return "answered"

    def give_up(self, request: Request) -> None:
        """Its records keep their offline findings, and the next comparison asks again."""

    def report(self) -> None:
        run, tally = self.run, self.dispatcher.tally
        model, spent = self.budget.tariff.model, dollars(self.budget.spent)
        run.progress.notes.append(f"{model} answered {count(self.answered, 'request')}, for {spent}.")
        for cause, times in tally.failures.items():
            run.progress.warn(f"{count(times, 'request')} failed ({cause}); their records keep the offline finding.")
        if tally.shortfall is not None:
            run.progress.notes.append(stop_note(run, self.budget, tally.shortfall))
        if tally.error:
            run.progress.warn(str(tally.error))
        run.progress.failed |= bool(tally.error or (tally.failures and not self.answered))
