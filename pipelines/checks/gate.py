"""The data checks that stand between the working store and everything that is published from it."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from ...knowledge.conversation import Conversation
from ...knowledge.errors import OnrecordError
from ...knowledge.home import Home
from ...knowledge.store import facts, projects
from ...knowledge.store.conversations import load_in_shards
from ...knowledge.store.database import Database, Row
from ...knowledge.store.snapshot import VERDICT, Snapshot, has_failed, has_passed, is_current, open_snapshot
from ...knowledge.store.working import Store
from ...redaction import RedactionError, Redactor
from ..forget.reredact import FORGOTTEN, note_forgotten
from ..ingest.rereading import removed_turns
from ..progress import Progress
from ..workers import SHARD_CHARACTERS, WorkerPool
from .rules import Tables, plainly_sound

CHECKS = {
    "cited": "Every record is cited",
    "quotes": "Every quote is in its turn",
    "private": "No private value is stored",
    "supersession": "No supersession is dangling or circular",
    "counts": "No count has dropped suddenly",
}
_NAMED = 3
_SMALL = 500  # changed conversations and wordings, up to which Great Expectations is called only in doubt
# The share of the last snapshot's rows that may go. Records come and go as they are merged; what was read stays.
_MAY_GO = {"conversations": 0.1, "turns": 0.1, "records": 0.5}
# Among fewer records than this, one merge is a large share.
_FEW_RECORDS = 20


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


@dataclass(frozen=True)
class Gate:
    home: Home
    store: Store
    redactor: Redactor
    progress: Progress
    workers: WorkerPool
    accept_drop: bool = False

    def require_passed(self, *, unless_published: bool = False) -> None:
        """Raises unless the store may be published. What the snapshot holds already can be let through."""
        if not (unless_published and is_current(self.store, self.home)):
            raise_for(self.check_what_is_new())

    def check_what_is_new(self, *, thorough: bool = False) -> list[Outcome]:
        """Checks nothing if the store has passed as it is, or if something has been forgotten since the last snapshot.

        That snapshot still holds what was forgotten, so nothing may keep it from being replaced. The next run checks.
        """
        forgotten = note_forgotten(self.store, self.redactor)
        if has_passed(self.store):
            return []
        with self._last_snapshot() as before:
            if before and before.state(FORGOTTEN) not in (None, forgotten):
                return []
            checked = before if before and has_passed(before) and not has_failed(self.store) else None
            return self._check(before, checked, thorough)

    def check_everything(self) -> list[Outcome]:
        self.workers.prepare_checks()
        self.store.read_everything()
        with self._last_snapshot() as before:
            return self._check(before, None)

    @contextmanager
    def unaffected(self) -> Iterator[None]:
        """For work that changes nothing which the checks look at: a store that had passed need not be checked again."""
        passed = has_passed(self.store)
        yield
        if passed:
            self._note([])

    def _check(self, before: Snapshot | None, checked: Snapshot | None, thorough: bool = False) -> list[Outcome]:
        """`checked` is a snapshot that passed. What is unchanged since then is not scanned for private values.

        If only this session has written since, stored digests tell what changed, and other projects are passed over.
        """
        ours = checked is not None and checked.path == self.store.twin and not thorough
        touched = _differing(projects.sums, self.store, checked) if ours else None
        ids = _differing(facts.digests if ours else facts.contents, self.store, checked)
        tables = {
            **self._claims(touched),
            "private": [{"subject": subject, "masked": n} for subject, n in self._redactions(checked, ids, touched)],
            "counts": [] if before is None or self.accept_drop else _counts(self.store, before),
        }
        failing = {name: list[str]() for name in CHECKS}
        small = checked is not None and not thorough and len(tables["private"]) <= _SMALL
        if any(tables.values()) and not (small and plainly_sound(tables)):
            with self.progress.task("Checking"):
                whole = tables | (self._claims(None) if ours else {})
                [verdicts] = self.workers.map_shards(_validate, [whole], least=1)
                failing = dict(verdicts)
                self.workers.close()  # which frees what Great Expectations took
        self._note([name for name in CHECKS if failing[name]])
        # In a damaged store, even an id may be private.
        safe = {name: [self.redactor.label(s[:80]) for s in failing[name]] for name in CHECKS if name != "counts"}
        return [Outcome(name, len(tables[name]), safe.get(name, failing[name])) for name in CHECKS]

    def _claims(self, among: facts.Projects) -> dict[str, list[Row]]:
        readers = {"cited": facts.claims, "quotes": facts.citations, "supersession": facts.successions}
        return {name: read(self.store, among) for name, read in readers.items()}

    def _note(self, failed: list[str]) -> None:
        verdict = json.dumps({"revision": self.store.revision, "failed": failed})
        if self.store.state(VERDICT) != verdict:
            self.store.note(VERDICT, verdict)

    def _redactions(self, checked: Database | None, ids: list[str], among: facts.Projects) -> Iterator[tuple[str, int]]:
        """Yields each stored conversation and wording, with the number of its parts that redaction would change."""
        shards = load_in_shards(self.store, ids, SHARD_CHARACTERS)
        with self.progress.task("Checking for private values", len(ids)) as advance:
            for verdict in chain.from_iterable(self.workers.map_shards(partial(_scanned, self.redactor), shards)):
                yield verdict
                advance(1)
        seen = {text for _, text in facts.wordings(checked, among)} if checked else set[str]()
        for name, text in facts.wordings(self.store, among):
            if text not in seen:
                yield name, +self.redactor.leaks(text)

    @contextmanager
    def _last_snapshot(self) -> Iterator[Snapshot | None]:
        try:
            snapshot = open_snapshot(self.home)
        except OnrecordError:
            yield None
            return
        with snapshot:
            yield None if snapshot.outdated else snapshot


def raise_for(outcomes: Sequence[Outcome]) -> None:
    if failed := [outcome for outcome in outcomes if outcome.failing]:
        raise ChecksFailedError(
            f"Nothing was published, because a data check failed. {'. '.join(map(str, failed))}. {remedy(outcomes)}"
        )


def refuse_if_failed(database: Database) -> None:
    """For commands that write pages or issues from the store without a run."""
    if has_failed(database):
        raise ChecksFailedError("The store failed its last data checks. `onrecord check` says what to do.")


def remedy(outcomes: Sequence[Outcome]) -> str:
    repair = "`onrecord check --repair` redacts the store again and makes its records anew"
    if any(outcome.name == "counts" and outcome.failing for outcome in outcomes):
        return (
            f"{repair}, and has the next run read every source again. "
            "If the drop is right, `onrecord check --accept-drop` publishes it."
        )
    return f"{repair}, at no cost."


def _differing(hashes: Callable[[Database], dict[str, int]], now: Database, then: Database | None) -> list[str]:
    known = hashes(then) if then else {}
    return sorted(name for name, own in hashes(now).items() if known.get(name) != own)


def _validate(tables: Tables) -> Iterable[tuple[str, list[str]]]:
    from .suites import validate

    return validate(tables).items()


def _scanned(redactor: Redactor, conversations: Sequence[Conversation]) -> Iterator[tuple[str, int]]:
    for stored in conversations:
        try:
            clean = replace(redactor.conversation(stored), project=stored.project)
            changed = clean != stored and max(len(set(clean.turns) - set(stored.turns)), 1)
        except RedactionError:
            changed = 1
        yield f"conversation {stored.id}", +changed


def _counts(database: Database, before: Database) -> list[Row]:
    now, then = facts.sizes(database), facts.sizes(before)
    removed = max(0, removed_turns(database) - removed_turns(before))  # on purpose, with the records on them
    then |= {what: max(0, then[what] - removed) for what in ("turns", "records")}
    # A model's records replace the offline ones, and the user may strike any number.
    explained = now["verdicts"] != then["verdicts"] or then["records"] < _FEW_RECORDS
    return [
        {"subject": f"{what}, from {then[what]:,} to {now[what]:,}", "now": now[what], "least": then[what] * (1 - part)}
        for what, part in _MAY_GO.items()
        if not (what == "records" and explained)
    ]
