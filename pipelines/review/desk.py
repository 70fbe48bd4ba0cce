"""Corrections that answer at once, whether or not a run holds the store.

A correction is checked against the snapshot and written to the corrections file, which is the truth. Until a run has
taken it in, the desk shows the snapshot's records with the correction laid over them.
"""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from threading import RLock
from typing import NamedTuple

from ...knowledge.corrections import Action, Correction, parse
from ...knowledge.errors import UsageError
from ...knowledge.home import Home
from ...knowledge.records import Record
from ...knowledge.store import projects
from ...knowledge.store.corrections import stored_corrections
from ...redaction import redactor_for
from ...redaction.forgotten import Forgotten
from ...renderers import selection
from ...search.browsing import records as stored
from ...search.library import Library
from ...search.retrieval.catalog import Catalog, Memo
from . import actions, moves
from .files import all_files, editing
from .provisional import as_corrected
from .queue import Item, in_order

_REMEMBERED = 1000  # filings, for undo
_LOOK_ALIKES = 5


class Place(NamedTuple):
    project: str
    by_hand: bool  # a move put the chat there, not a rule


@dataclass(eq=False)
class Filing:
    """A correction or a bulk move that was made at this desk."""

    id: str
    correction: Correction | None = None
    before: Sequence[Record] = ()
    to: str = ""  # where chats were moved
    moved: Mapping[str, Place] = field(default_factory=dict)  # where each was
    withdrawn: bool = False
    version: int = 0  # of the desk, when it was made or withdrawn


@dataclass(frozen=True)
class Standing:
    """One project's records, or those of all, as they will be once the corrections so far are applied."""

    records: Sequence[Record]  # oldest first
    pending: Sequence[Record]
    memo: Memo = field(default_factory=Memo)  # for what is worked out from it

    @cached_property
    def by_id(self) -> dict[str, Record]:
        return {record.id: record for record in (*self.records, *self.pending)}


class Desk:
    """Safe to use from several threads."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.version = 0  # counts the writes
        self.applied = 0  # the version up to which a run has taken them in
        self._filings: deque[Filing] = deque(maxlen=_REMEMBERED)
        self._standings: dict[str | None, tuple[object, Standing]] = {}
        self._forgotten = Forgotten()
        self._lock = RLock()

    @property
    def home(self) -> Home:
        """With its settings read anew, since they say where corrections go."""
        return Home(self.library.home.path)

    def standing(self, catalog: Catalog, project: str | None) -> Standing:
        key = (catalog.once("identity", object), self.version, self.applied)
        if (known := self._standings.get(project)) and known[0] == key:
            return known[1]
        shelves = [stored.of_project(catalog, name) for name in _names(catalog, project)]
        own = {id: record for shelf in shelves for id, record in shelf.by_id.items()} | self._changed(catalog)
        kept = [record for record in own.values() if record and project in (None, record.project)]
        waits = {id for id in stored.pending_ids(catalog) if (record := own.get(id)) and not record.reviewed}
        standing = Standing([r for r in kept if r.id not in waits], [r for r in kept if r.id in waits])
        self._standings[project] = (key, standing)
        return standing

    def shown(self, catalog: Catalog, project: str | None) -> dict[str, Record]:
        """Returns the records on CURRENT.md, without those that will come in when a correction makes room."""
        standing = self.standing(catalog, project)

        def find() -> dict[str, Record]:
            ids = (id for name in _names(catalog, project) for id in stored.page_of(catalog, name).ids)
            before = (stored.by_id(catalog, id) for id in ids)
            kept = [now for was in before if was and (now := standing.by_id.get(was.id)) and now.status == was.status]
            pinned = [record for record in standing.records if selection.pinned(record)]
            return {record.id: record for record in selection.undropped([*pinned, *kept])}

        return standing.memo.once("shown", find)

    def queue(self, catalog: Catalog, project: str | None) -> list[Item]:
        standing = self.standing(catalog, project)
        return standing.memo.once(
            "queue", lambda: in_order(standing.records, standing.pending, self.shown(catalog, project))
        )

    def waits(self, catalog: Catalog, record: Record) -> bool:
        """Says whether it is only a candidate."""
        return not record.reviewed and record.id in stored.pending_ids(catalog)

    def look_alikes(self, catalog: Catalog, record: Record) -> list[Record]:
        """Returns the records that it could most likely be merged into."""
        others = self.standing(catalog, record.project).records
        return stored.most_like(record, (other for other in others if actions.can_merge(record, other)), _LOOK_ALIKES)

    def look_up(self, catalog: Catalog, id: str) -> Record:
        changed = self._changed(catalog)
        found = changed[id] if id in changed else stored.by_id(catalog, id) or actions.look_up(catalog.database, id)
        if not (found := found and changed.get(found.id, found)):
            raise UsageError("That record was just removed or merged.")
        return found

    def correct(self, action: Action, id: str, *, other: str | None = None, **details: str | None) -> Correction:
        """`details` are the `text`, `why` and `to` of `actions.correct`."""
        with self._lock, self.library.open() as catalog:
            home, database = self.home, catalog.database
            record, second = self.look_up(catalog, id), self.look_up(catalog, other) if other else None
            if to := (details.get("to") or "").strip():
                details["to"] = moves.as_known(home, database, to)
            draft = actions.drafted(database, action, record, second, **details)
            with editing(home):  # `forget` cleans the file under this lock, after it has saved what is forgotten
                redactor = redactor_for(home)
                if any(redactor.forgotten.has_id(home.key, target.anchors[0][0]) for target in draft.targets):
                    raise UsageError("That record's conversation is being forgotten.")
                (correction,) = actions.write(home, database, redactor, [draft])
            self._file(Filing(correction.id, correction, [record, second] if second else [record]))
            return correction

    def move(self, ids: Sequence[str], name: str) -> Filing:
        """Puts chats in a project for good."""
        with self._lock, self.library.open() as catalog:
            home, database = self.home, catalog.database
            owners, by_hand = projects.project_of(database, ids), projects.moves_of(database, ids)
            if not ids or owners.keys() != set(ids):
                raise UsageError("One of those chats is no longer stored." if ids else "Tick the chats to move.")
            to = moves.as_known(home, database, redactor_for(home).text(actions.project_name(name)))
            places = {id: Place(project, id in by_hand) for id, project in owners.items()} | self.moving()
            filing = Filing(f"move-{self.version}", to=to, moved={id: places[id] for id in ids})
            moves.ask(home, dict.fromkeys(ids, to))
            self._file(filing)
            return filing

    def undo(self, id: str) -> Filing:
        """Takes back a correction or a move, by its id."""
        with self._lock:
            home, filing = self.home, self.filing(id)
            if filing and filing.moved and not filing.withdrawn:
                moves.ask(home, {id: was.project if was.by_hand else None for id, was in filing.moved.items()})
            else:
                correction = _withdraw(home, id)
                filing = filing or Filing(id, correction)
            filing.withdrawn = True
            self._file(filing)
            return filing

    def filing(self, id: str) -> Filing | None:
        return next((filing for filing in self._all() if filing.id == id), None)

    def latest(self) -> Filing | None:
        """Returns what undo would take back."""
        return next((filing for filing in reversed(self._all()) if not filing.withdrawn), None)

    def log(self, catalog: Catalog) -> list[Correction]:
        """Returns the corrections that stand, oldest first."""
        own = {filing.id: filing for filing in self._unapplied() if filing.correction}
        known = [correction for id, correction in _applied(catalog).items() if id not in own]
        return known + [filing.correction for filing in own.values() if filing.correction and not filing.withdrawn]

    def bulk_moves(self) -> list[Filing]:
        """Returns the moves of chats that can be taken back, oldest first."""
        return [filing for filing in self._all() if filing.moved and not filing.withdrawn]

    def moving(self) -> dict[str, Place]:
        """Returns where chats will be, by the moves that no run is known to have taken in."""
        return {
            id: was if filing.withdrawn else Place(filing.to, True)
            for filing in self._unapplied()
            for id, was in filing.moved.items()
        }

    def resume(self) -> bool:
        """Shows the corrections that were written before the desk was opened. Says whether a run has any to apply."""
        with self._lock, self.library.open() as catalog:
            home, applied = self.home, _applied(catalog)
            written = {c.id: c for file in all_files(home) for c in parse(file.content() or b"")[0]}
            for id, correction in written.items():
                if id not in applied and not self.filing(id):
                    before = [record for target in correction.targets if (record := stored.by_id(catalog, target.id))]
                    self._file(Filing(id, actions.redacted(redactor_for(home), correction), before))
            return bool(moves.waiting(home)) or written.keys() != applied.keys()

    def warm(self) -> None:
        """Loads the redaction rules, which the first correction would wait for."""
        redactor_for(self.home).text("password: warm")

    def _file(self, filing: Filing) -> None:
        if earlier := self.filing(filing.id):
            self._filings.remove(earlier)
        filing.version = self.version + 1
        self._filings.append(filing)
        self.version += 1

    def _all(self) -> list[Filing]:
        """Returns the filings since the last `forget`. Earlier ones may repeat what it erased."""
        with self._lock:
            if (forgotten := Forgotten.load(self.library.home)) != self._forgotten:
                self._forgotten = forgotten
                self._filings.clear()
            return list(self._filings)

    def _unapplied(self) -> list[Filing]:
        return [filing for filing in self._all() if filing.version > self.applied]

    def _changed(self, catalog: Catalog) -> dict[str, Record | None]:
        """Returns the records that differ from the snapshot's."""
        applied, filings = _applied(catalog), self._unapplied()
        changed: dict[str, Record | None] = {
            record.id: record for f in filings if f.withdrawn and f.id in applied for record in f.before
        }
        for filing in filings:
            if filing.correction and not filing.withdrawn and filing.id not in applied:
                for before in filing.before:
                    record = changed.get(before.id, stored.by_id(catalog, before.id) or before)
                    changed[before.id] = record and as_corrected(record, filing.correction)
        return changed


def _applied(catalog: Catalog) -> dict[str, Correction]:
    return catalog.once(
        "corrections", lambda: {e.correction.id: e.correction for e in stored_corrections(catalog.database)}
    )


def _names(catalog: Catalog, project: str | None) -> list[str]:
    return catalog.projects if project is None else [project]


def _withdraw(home: Home, id: str) -> Correction:
    with editing(home):
        read = {file: parse(file.content() or b"") for file in all_files(home)}
        holding = {file: c for file, (corrections, _) in read.items() for c in corrections if c.id == id}
        if not holding:
            raise UsageError("That correction is in no corrections file. It may have been taken back already.")
        for file in holding:
            if faults := read[file][1]:  # a run takes no line of such a file as deleted
                raise UsageError(f"Mend {file.path} first: {faults[0]}.")
        for file in holding:
            file.remove([id])
    return actions.redacted(redactor_for(home), next(iter(holding.values())))
