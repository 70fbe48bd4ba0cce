"""`guard --judge`: a model's verdicts, got under the budget and checks of any other request.

It takes no lock and needs no store, so it works during a run and in CI. `guard.json` in the home keeps the verdicts
under keyed hashes, and holds no text.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from ..knowledge.files import write_atomically
from ..knowledge.hashing import keyed
from ..knowledge.home import Home
from ..knowledge.ledger import dollars
from ..knowledge.readings import Outcome
from ..knowledge.store.replies import batch_jobs
from ..knowledge.store.snapshot import NothingPublishedError, read_snapshot
from ..models.budget import Budget
from ..models.dispatch import Dispatcher
from ..models.provider import Reply, provider_named
from ..redaction import RedactionError, redactor_for
from ..renderers.page import count
from ..search.guard.findings import Finding
from ..search.guard.judging import GuardRequest, judged, questions, requests_for
from .progress import Progress

_KEPT = 5000  # verdicts
_LEVELS = TypeAdapter(dict[str, str])


class Judge:
    """It is the dispatcher's inbox too."""

    def __init__(self, home: Home, progress: Progress, provider: str, budget: float | None) -> None:
        self._home, self._progress, self._redactor = home, progress, redactor_for(home)
        self._provider = provider_named(provider, home.settings.llm)
        self._budget = Budget(home, provider, self._provider.price(), budget, _promised(home))
        self._model, self._file = self._budget.price.model, home.path / "guard.json"
        self._levels: dict[str, str] = {}
        with suppress(OSError, ValidationError):
            self._levels = _LEVELS.validate_json(self._file.read_bytes())

    def judge(self, found: Sequence[Finding]) -> list[Finding]:
        """Returns the findings with the model's levels. One that it does not judge keeps its own."""
        excluded = {finding.record.project for finding in found}.intersection(self._home.settings.llm.exclude)
        if excluded:
            self._progress.warn(f"{min(excluded)} is under `exclude` in [llm], so nothing was sent.")
            return list(found)
        self._redactor.check()
        asked = questions(found, self._redactor)
        if due := [question for question in asked if self._key(question.key) not in self._levels]:
            self._send(list(requests_for(due)))
        levels = {q.key: level for q in asked if (level := self._levels.get(self._key(q.key)))}
        answered = {question.finding.record.id for question in asked if question.key in levels}
        if left := sum(finding.shown and finding.record.id not in answered for finding in found):
            self._progress.warn(f"{self._model} did not judge {count(left, 'record')}; the offline level stands.")
        return judged(found, asked, levels, self._model)

    def take(self, request: GuardRequest, reply: Reply) -> Outcome:
        if reply.ending == "blocked":
            return "blocked"
        if reply.ending == "too_long":
            return "too_long" if request.halves() else "malformed"
        if not (levels := request.levels_in(reply)):
            return "malformed"
        self._levels |= {self._key(key): level for key, level in levels.items()}
        write_atomically(self._file, _LEVELS.dump_json(dict(list(self._levels.items())[-_KEPT:])))
        return "answered"

    def give_up(self, request: GuardRequest) -> None:
        """Does nothing: the next check asks again."""

    def _send(self, requests: Sequence[GuardRequest]) -> None:
        progress, budget = self._progress, self._budget
        dispatcher = Dispatcher(self._provider, self, budget, progress.warn, self._checked)
        with progress.task(f"Judging with {self._model}", len(requests)) as advance:
            dispatcher.send(requests, advance)
        tally = dispatcher.tally
        for cause, times in tally.failures.items():
            progress.warn(f"{count(times, 'request')} failed ({cause}).")
        if tally.shortfall is not None:
            progress.warn(budget.stop_note(tally.shortfall))
        if tally.error:
            progress.warn(str(tally.error))
        progress.note(f"{self._model} cost {dollars(budget.spent)}.")

    def _checked(self, request: GuardRequest) -> GuardRequest | None:
        """Lines and records stand in new company here, which a rule may match."""
        with suppress(RedactionError):
            text = self._redactor.text(request.text)
            return None if self._redactor.leaks(text) else replace(request, text=text)
        return None

    def _key(self, key: str) -> str:
        return keyed(self._home.key, self._model, key, length=24)


def _promised(home: Home) -> float:
    with suppress(NothingPublishedError), read_snapshot(home) as snapshot:
        return sum(batch.ceiling for batch in batch_jobs(snapshot))
    return 0
