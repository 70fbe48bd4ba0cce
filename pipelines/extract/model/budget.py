"""A run's budget, and the words for having reached it."""

from functools import partial

from ....extractors.llm.budget import Budget
from ....extractors.llm.exchange import Tariff
from ....knowledge import ledger
from .context import Run


def budget_for(run: Run, tariff: Tariff) -> Budget:
    settings = run.home.settings.llm
    limit = _run_limit(run)
    if settings.total_budget is not None:
        promised = run.store.value("SELECT coalesce(sum(ceiling), 0) FROM batches")
        limit = min(limit, max(settings.total_budget - ledger.total(run.home) - promised, 0))
    return Budget(limit, tariff, settings.max_output_tokens, partial(ledger.record, run.home))


def stop_note(run: Run, budget: Budget, shortfall: float) -> str:
    total = run.home.settings.llm.total_budget
    if total is not None and budget.limit < _run_limit(run):
        limit, remedy = f"the total budget of {ledger.dollars(total)}", "Raise `total_budget` under [llm] to go on."
    else:
        limit = f"this run's budget of {ledger.dollars(budget.limit)}"
        remedy = "Run again to go on, or raise --budget." if budget.spent else "Raise --budget to go on."
    return f"Stopped before {limit}: the next request could cost up to {ledger.dollars(shortfall)}. {remedy}"


def _run_limit(run: Run) -> float:
    return run.home.settings.llm.budget if run.options.budget is None else run.options.budget
