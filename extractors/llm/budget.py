"""Keeps spending under a limit by setting aside, before each attempt, the most that it could cost."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime

from ...knowledge.ledger import Charge
from ...text.times import iso
from .exchange import Reply, Request, Tariff, Usage

# Code and identifiers can take half as many tokens again as the estimate.
_MARGIN = 1.5


@dataclass
class Budget:
    limit: float
    tariff: Tariff
    max_output_tokens: int
    record: Callable[[Charge], None]
    spent: float = 0
    _surprise: float = 0  # the dearest attempt that broke its ceiling: a server may count otherwise, or ignore the cap

    def ceiling(self, request: Request) -> float:
        return max(self.tariff.cost(self._most(request)), self._surprise)

    def allows(self, amount: float) -> bool:
        """A limit of nothing lets nothing out, even to a model that is free."""
        return self.limit > 0 and self.spent + amount <= self.limit

    def charge(self, request: Request, reply: Reply) -> None:
        """An attempt that may have been billed and came back with no count is charged at its ceiling."""
        billed = reply.ending in ("complete", "lost") or bool(reply.text)
        usage = reply.usage or (self._most(request) if billed else None)
        if usage is None:
            return
        cost = self.tariff.cost(usage)
        self.spent += cost
        if cost > self.ceiling(request):
            self._surprise = cost
        who = (self.tariff.extractor, self.tariff.model)
        self.record(Charge(iso(datetime.now(UTC)) or "", *who, request.id, reply.ending, *usage, cost, not reply.usage))

    def _most(self, request: Request) -> Usage:
        return Usage(round(request.input_tokens * _MARGIN), self.max_output_tokens)
