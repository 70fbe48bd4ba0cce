"""The data checks that stand between the working store and everything that is published from it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from ...knowledge.errors import OnrecordError
from ...knowledge.hashing import keyed
from ...knowledge.store.database import Database, Row
from ...knowledge.store.erasing import invalidate
from ...knowledge.store.snapshot import open_snapshot
from ..context import Run
from ..forget.reredact import apply_rules, read_everything_again
from ..shards import delegate
from . import facts

CHECKS = {
    "cited": "Every record is cited",
    "quotes": "Every quote is in its turn",
    "private": "No private value is stored",
    "supersession": "No supersession is dangling or circular",
    "counts": "No count has dropped suddenly",
}
_VERDICT, _FORGOTTEN = "checks", "forgotten"
_NAMED = 3


@dataclass(frozen=True)
class Outcome:
    name: str
    rows: int  # that were looked at
    failing: Sequence[str] = ()  # ids and counts, never content

    def __str__(self) -> str:
        if not self.failing:
            return CHECKS[self.name]
        more = f" and {len(self.failing) - _NAMED:,} more" if len(self.failing) > _NAMED else ""
        return f"{CHECKS[self.name]}: fails for {'; '.join(self.failing[:_NAMED])}{more}"


class ChecksFailedError(OnrecordError):
    pass


def check_what_is_new(run: Run) -> list[Outcome]:
    """Nothing, if the store has passed as it is, or if something has been forgotten since the last snapshot.

    That snapshot still holds what was forgotten, so nothing may keep it from being replaced. The next run checks.
    """
    forgotten = keyed(run.home.key, run.redactor.forgotten.values, sorted(run.redactor.forgotten.things))
    if run.store.state(_FORGOTTEN) != forgotten:
        run.store.set_state(_FORGOTTEN, forgotten)
    if has_passed(run.store):
        return []
    with _last_snapshot(run) as before:
        run.forgetting |= before is not None and before.state(_FORGOTTEN) not in (None, forgotten)
        if run.forgetting:
            return []
        return _check(run, before, before if before and has_passed(before) and not _failed(run.store) else None)


def check_everything(run: Run) -> list[Outcome]:
    run.helpers.start()
    with _last_snapshot(run) as before:
        return _check(run, before, None)


def require_passed(run: Run) -> None:
    """A step, for before anything is published."""
    raise_for(check_what_is_new(run))


@contextmanager
def unaffected(run: Run) -> Iterator[None]:
    """For work that changes nothing which the checks look at: a store that had passed need not be checked again."""
    passed = has_passed(run.store)
    yield
    if passed and not has_passed(run.store):
        run.store.note(_VERDICT, json.dumps({"revision": run.store.revision, "failed": []}))


def raise_for(outcomes: Sequence[Outcome]) -> None:
    if failed := [outcome for outcome in outcomes if outcome.failing]:
        raise ChecksFailedError(
            f"Nothing was published, because a data check failed. {'. '.join(map(str, failed))}. {remedy(outcomes)}"
        )


def refuse_if_failed(run: Run) -> None:
    """For commands that write pages or issues from the store without a run."""
    if _failed(run.store):
        raise ChecksFailedError("The store failed its last data checks. `onrecord check` says what to do.")


def remedy(outcomes: Sequence[Outcome]) -> str:
    repair = "`onrecord check --repair` redacts the store again and makes its records anew"
    if any(outcome.name == "counts" and outcome.failing for outcome in outcomes):
        return (
            f"{repair}, and has the next run read every source again. "
            "If the drop is right, `onrecord check --accept-drop` publishes it."
        )
    return f"{repair}, at no cost."


def repair(run: Run) -> None:
    """Leaves the store as if nothing had been extracted yet. Models' answers and corrections are kept."""
    apply_rules(run)
    invalidate(run.store, run.store.column("SELECT id FROM conversations"))
    read_everything_again(run)
    run.store.rewrite()


def _check(run: Run, before: Database | None, checked: Database | None) -> list[Outcome]:
    store = run.store
    tables = {
        "cited": facts.citation_counts(store),
        "quotes": facts.quotes(store),
        "private": facts.redactions(run, checked),
        "supersession": facts.successions(store),
        "counts": facts.counts(store, None if run.options.accept_drop else before),
    }
    failing = {name: list[str]() for name in CHECKS}
    if any(tables.values()):
        with run.listener.task("Checking"):
            failing = dict(delegate(run, _validate, tables))
    outcomes = [Outcome(name, len(tables[name]), _safe(run, name, failing[name])) for name in CHECKS]
    verdict = json.dumps({"revision": store.revision, "failed": [o.name for o in outcomes if o.failing]})
    if store.state(_VERDICT) != verdict:
        store.note(_VERDICT, verdict)
    return outcomes


def _validate(tables: Mapping[str, Sequence[Row]]) -> Iterable[tuple[str, list[str]]]:
    from .suites import validate

    return validate(tables).items()


def _safe(run: Run, name: str, subjects: Sequence[str]) -> list[str]:
    """In a damaged store, even an id may be private."""
    return list(subjects) if name == "counts" else [run.redactor.label(subject[:80]) for subject in subjects]


def has_passed(database: Database) -> bool:
    return json.loads(database.state(_VERDICT) or "{}") == {"revision": database.revision, "failed": []}


def _failed(database: Database) -> bool:
    return bool(json.loads(database.state(_VERDICT) or "{}").get("failed"))


@contextmanager
def _last_snapshot(run: Run) -> Iterator[Database | None]:
    try:
        snapshot = open_snapshot(run.home)
    except OnrecordError:
        yield None
        return
    with snapshot:
        yield None if snapshot.outdated else snapshot
