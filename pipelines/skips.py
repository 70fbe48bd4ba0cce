"""The account of what was left out."""

from collections import Counter
from collections.abc import Mapping, Sequence

from ..knowledge.conversation import Skip
from ..knowledge.store.database import Row
from .context import Run


def tell(run: Run, skip: Skip) -> None:
    """Counts a redacted skip for the summary, and warns of it if the user may have lost something."""
    run.report.skipped[skip.reason] += skip.count
    if skip.warning:
        times = f" ({skip.count} times)" if skip.count > 1 else ""
        run.warn(f"{skip.subject}: {skip.reason}{times}" if skip.subject else f"{skip.reason}{times}")


def summed(skips: Sequence[Skip]) -> list[Skip]:
    totals: Counter[tuple[str, str, bool, bool]] = Counter()
    for skip in skips:
        totals[skip.subject, skip.reason, skip.warning, skip.retry] += skip.count
    return [Skip(reason, subject, n, warning, retry) for (subject, reason, warning, retry), n in sorted(totals.items())]


def save_skips(run: Run, stage: str, by_owner: Mapping[str, Sequence[Skip]]) -> None:
    """Replaces what a stage had stored for these inputs or conversations. Call it within a transaction."""
    rows: list[Row] = [
        {
            "stage": stage,
            "owner": owner,
            "subject": s.subject,
            "reason": s.reason,
            "count": s.count,
            "warning": s.warning,
        }
        for owner, skips in by_owner.items()
        for s in summed(skips)
    ]
    run.store.delete("skips", "owner", list(by_owner), stage=stage)
    run.store.load("skips", rows)


def load_skips(run: Run, stage: str, owner: str) -> list[Skip]:
    sql = "SELECT reason, subject, count, warning FROM skips WHERE stage = ? AND owner = ?"
    return summed([Skip(*values) for values in run.store.tuples(sql, [stage, owner])])
