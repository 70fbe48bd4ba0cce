"""Which records have issues. The tracker's markers are the truth; the store remembers what has left the tracker."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta

from ...extractors.consolidation.ids import record_id
from ...knowledge.hashing import keyed
from ...knowledge.records import Record
from ...knowledge.store.database import Database
from ...renderers.issues import marker_in
from ...renderers.markdown import skeleton
from ...text.times import iso
from ...trackers import Issue
from ..context import Run

# A request that had no answer may still be in the tracker's queue for a while.
SETTLING = timedelta(minutes=10)

Key = tuple[str, str]  # the kind of issue, and the record's id


@dataclass(frozen=True, slots=True)
class Filed:
    kind: str
    record_id: str
    conversation_id: str
    state: str
    at: str | None = None
    number: int | None = None
    url: str | None = None


class Identities:
    """Finds today's record by any id that it has had, here or in another home."""

    def __init__(self, database: Database, records: Sequence[Record]) -> None:
        self.records = {record.id: record for record in records}
        self.aliases: dict[str, str] = database.mapping("SELECT alias, id FROM aliases ORDER BY alias")
        self._former: dict[str, list[str]] = defaultdict(list)
        for alias, id in self.aliases.items():
            self._former[id].append(alias)
        self._by_passage = {id: record.id for record in records for id in _by_passage(record)}

    def find(self, ids: Sequence[str]) -> Record | None:
        named = (self.aliases.get(id, id) for id in ids)
        found = next((id for id in (*named, *map(self._by_passage.get, ids)) if id in self.records), None)
        return self.records[found] if found else None

    def shown_in(self, issue: Issue, record: Record) -> bool:
        """A shared passage is reason enough not to file twice, but a reply must be about this very record."""
        first = (marker := marker_in(issue.body)) and next(iter(marker.ids), "")
        named = bool(first) and self.aliases.get(first, first) == record.id
        return named or skeleton(record.statement) in skeleton(issue.body)

    def others(self, record: Record) -> list[str]:
        return [*self._former[record.id], *_by_passage(record)]


def _by_passage(record: Record) -> list[str]:
    """The ids that it would have if an extractor began at another of its quotes."""
    own = (c for c in record.evidence if c.purpose in ("states", "proposes", "accepts", "restates"))
    return [record_id(record.kind, citation.place) for citation in own]


def load_filed(database: Database, identities: Identities, tracker: str | None = None) -> dict[Key, Filed]:
    rows = database.rows(
        'SELECT * EXCLUDE (tracker) FROM issues WHERE tracker = coalesce(?, tracker) ORDER BY "at", number', [tracker]
    )
    filed = {}
    for row in (Filed(**row) for row in rows):
        record = identities.find([row.record_id])
        filed[row.kind, record.id if record else row.record_id] = row
    return filed


class Ledger:
    """For one tracker. Nothing is stored until `save`."""

    def __init__(self, run: Run, address: str, identities: Identities) -> None:
        self.run, self.identities = run, identities
        self.key = keyed(run.home.key, "tracker", address, length=16)
        self.filed = load_filed(run.store, identities, self.key)
        self._saved = dict(self.filed)
        self.issues: dict[Key, list[Issue]] = {}

    def see(self, listing: Iterable[Issue]) -> None:
        """Takes in all that the tracker holds."""
        issues: dict[Key, list[Issue]] = defaultdict(list)
        for issue in listing:
            if (marker := marker_in(issue.body)) and (record := self.identities.find(marker.ids)):
                issues[marker.kind, record.id].append(issue)
        self.issues = dict(issues)
        settled = iso(datetime.now(UTC) - SETTLING) or ""
        for key, row in list(self.filed.items()):
            if row.state != "sent" and key[1] in self.identities.records:
                self.filed[key] = replace(row, state="gone")
            elif row.state == "sent" and (row.at or "") < settled:
                del self.filed[key]
        for key, its in issues.items():
            self.note(key, its[0])

    def note(self, key: Key, issue: Issue | None) -> None:
        """None stands for an issue that is about to be sent."""
        row = Filed(*key, self.identities.records[key[1]].evidence[0].conversation_id, "sent", iso(datetime.now(UTC)))
        if issue:
            linkable = issue.url.startswith(("https://", "http://")) and not self.run.redactor.leaks(issue.url)
            state = "open" if issue.open else "closed"
            row = replace(row, state=state, at=issue.at, number=issue.number, url=issue.url if linkable else None)
        self.filed[key] = row

    def save(self) -> None:
        if self.filed != self._saved:
            with self.run.store.transaction():
                self.run.store.delete("issues", "tracker", [self.key])
                self.run.store.load("issues", [asdict(row) | {"tracker": self.key} for row in self.filed.values()])
            self._saved = dict(self.filed)
