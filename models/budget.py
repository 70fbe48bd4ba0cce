"""Keeps spending under a limit by setting aside, before each attempt, the most that it could cost."""

from datetime import UTC, datetime

from ..knowledge import ledger
from ..knowledge.home import Home
from ..knowledge.ledger import Charge, dollars
from ..text.times import iso
from .provider import Price, Reply, Request, Usage

# Code and identifiers can take half as many tokens again as the estimate.
_MARGIN = 1.5


class Budget:
    def __init__(self, home: Home, provider: str, price: Price, asked: float | None, promised: float) -> None:
        """`asked` is this run's `--budget`, and `promised` the most that uncollected batch jobs can cost."""
        self.home, self.provider, self.price, self.settings = home, provider, price, home.settings.llm
        self.limit = self._run_limit = self.settings.budget if asked is None else asked
        if self.settings.total_budget is not None:
            self.limit = min(self.limit, max(self.settings.total_budget - ledger.total(home) - promised, 0))
        self.spent = 0.0
        self._surprise = 0.0  # the dearest attempt over its ceiling: a server may count otherwise, or ignore the cap

    def ceiling(self, request: Request) -> float:
        return max(self.price.cost(self._most(request)), self._surprise)

    def allows(self, amount: float) -> bool:
        """Says whether this much more may be spent. A limit of nothing lets nothing out, even to a free model."""
        return self.limit > 0 and self.spent + amount <= self.limit

    def charge(self, request: Request, reply: Reply) -> None:
        """Records an attempt. One that may have been billed and came back with no count is charged at its ceiling."""
        billed = reply.ending in ("complete", "lost") or bool(reply.text)
        usage = reply.usage or (self._most(request) if billed else None)
        if usage is None:
            return
        cost = self.price.cost(usage)
        self.spent += cost
        if cost > self.ceiling(request):
            self._surprise = cost
        attempt = (iso(datetime.now(UTC)) or "", self.provider, self.price.model, request.id, reply.ending)
        ledger.record(self.home, Charge(*attempt, *usage, cost, not reply.usage))

    def stop_note(self, shortfall: float) -> str:
        """Says which limit kept back a request that could have cost `shortfall`, and how to go on."""
        if self.limit < self._run_limit:
            limit = f"the total budget of {dollars(self.settings.total_budget or 0)}"
            remedy = "Raise `total_budget` under [llm] to go on."
        else:
            limit = f"this run's budget of {dollars(self.limit)}"
            remedy = "Run again to go on, or raise --budget." if self.spent else "Raise --budget to go on."
        return f"Stopped before {limit}: the next request could cost up to {dollars(shortfall)}. {remedy}"

    def _most(self, request: Request) -> Usage:
        return Usage(round(request.input_tokens * _MARGIN), self.settings.max_output_tokens)
