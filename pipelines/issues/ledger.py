"""Which records have issues. The tracker's markers are the truth; the store remembers what has left the tracker."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

from ...extractors.consolidation.ids import record_id
from ...knowledge.hashing import keyed
from ...knowledge.records import Record
from ...knowledge.store.database import Database
from ...knowledge.store.issues import Filed, load_issues, save_issues
from ...knowledge.store.records import load_aliases
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ...renderers.issues import marker_in
from ...renderers.markdown import skeleton
from ...text.times import iso
from ...trackers import Issue

# A request that had no answer may still be in the tracker's queue for a while.
SETTLING = timedelta(minutes=10)

Key = tuple[str, str]  # the kind of issue, and the record's id


class Identities:
    """Finds today's record by any id that it has had, here or in another home."""

    def __init__(self, database: Database, records: Sequence[Record]) -> None:
        self.records = {record.id: record for record in records}
        self.aliases = load_aliases(database)
        self._former: dict[str, list[str]] = defaultdict(list)
        for alias, id in self.aliases.items():
            self._former[id].append(alias)

    @cached_property
    def _by_passage(self) -> dict[str, str]:
        return {id: record.id for record in self.records.values() for id in _by_passage(record)}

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
    filed = {}
    for row in load_issues(database, tracker):
        record = identities.find([row.record_id])
        filed[row.kind, record.id if record else row.record_id] = row
    return filed


class Ledger:
    """For one tracker. Nothing is stored until `save`."""

    def __init__(self, store: Store, redactor: Redactor, address: str, identities: Identities) -> None:
        self.store, self.redactor, self.identities = store, redactor, identities
        self.key = keyed(redactor.key, "tracker", address, length=16)
        self.filed = load_filed(store, identities, self.key)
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
            linkable = issue.url.startswith(("https://", "http://")) and not self.redactor.leaks(issue.url)
            state = "open" if issue.open else "closed"
            row = replace(row, state=state, at=issue.at, number=issue.number, url=issue.url if linkable else None)
        self.filed[key] = row

    def save(self) -> None:
        if self.filed != self._saved:
            save_issues(self.store, self.key, self.filed.values())
            self._saved = dict(self.filed)
