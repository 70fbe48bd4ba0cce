"""`gaps --judge`: a model's verdicts, got under the budget and checks of any other request, and kept."""

from collections.abc import Sequence

from ...extractors.gaps.comparing import Finding
from ...extractors.gaps.judging import requests_for
from ...extractors.llm.tasks import NumberedRequest
from ...knowledge.home import Home
from ...knowledge.readings import Outcome
from ...knowledge.store.replies import gap_verdicts, save_gap_verdicts
from ...knowledge.store.working import Store
from ...models.dispatch import Dispatcher
from ...models.provider import Reply, provider_named
from ...redaction import Redactor
from ..extract.model import live
from ..extract.model.inbox import ANSWERED
from ..extract.model.job import ModelChoice, ModelJob
from ..progress import Progress


class Judge:
    """One budget for all projects. It is the dispatcher's inbox too."""

    def __init__(
        self, home: Home, store: Store, redactor: Redactor, progress: Progress, provider: str, budget: float | None
    ) -> None:
        self.job = job = ModelJob(home, store, redactor, progress, ModelChoice(provider, budget))
        chosen = provider_named(provider, home.settings.llm)
        self.dispatcher = Dispatcher(chosen, self, job.budget(provider, chosen.price()), progress.warn, job.checked)
        self.model = self.dispatcher.budget.price.model

    def ask(self, project: str, findings: Sequence[Finding]) -> None:
        if project in self.job.home.settings.llm.exclude:
            self.job.progress.note(f"{project} is under `exclude` in [llm], so it was compared offline.")
        elif requests := list(requests_for(findings, gap_verdicts(self.job.store))):
            with self.job.progress.task(f"Judging {project} with {self.model}", len(requests)) as advance:
                self.dispatcher.send(requests, advance)

    def take(self, request: NumberedRequest, reply: Reply) -> Outcome:
        if reply.ending == "blocked":
            self.dispatcher.tally.failures["blocked by a content filter"] += 1
            return "blocked"
        if reply.ending == "too_long":
            return "too_long" if request.halves() else "malformed"
        if not (relations := request.relations_in(reply)):
            return "malformed"
        save_gap_verdicts(self.job.store, relations.items(), self.model)
        self.job.counts[ANSWERED] += 1
        return "answered"

    def give_up(self, request: NumberedRequest) -> None:
        """Does nothing: its records keep their offline findings, and the next comparison asks again."""

    def report(self) -> None:
        live.report(self.job, self.dispatcher, "their records keep the offline finding")
