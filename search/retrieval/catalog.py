"""What a search needs of one snapshot."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeVar

from ...knowledge.conversation import UNASSIGNED
from ...knowledge.records import Record
from ...knowledge.settings.search import SearchSettings
from ...knowledge.store.database import Database
from ..index.documents import Corpus

if TYPE_CHECKING:
    from .shelf import Shelf

T = TypeVar("T")


@dataclass(frozen=True)
class Memo:
    """What was worked out from a snapshot. A snapshot never changes, so this holds for as long as it is current."""

    values: dict[object, Any] = field(default_factory=dict)
    locks: dict[object, Lock] = field(default_factory=dict)  # one for each key, so that slow work holds up no other

    def once(self, key: object, make: Callable[[], T]) -> T:
        if key not in self.values:
            with self.locks.setdefault(key, Lock()):
                if key not in self.values:
                    self.values[key] = make()
        return self.values[key]


@dataclass(frozen=True)
class Catalog:
    database: Database
    settings: SearchSettings = field(default_factory=SearchSettings)
    memo: Memo = field(default_factory=Memo)

    def once(self, key: object, make: Callable[[], T]) -> T:
        return self.memo.once(key, make)

    @property
    def projects(self) -> list[str]:
        sql = f"""SELECT coalesce(project, '{UNASSIGNED}')
                  FROM conversations LEFT JOIN assignments ON conversation_id = id
                  UNION SELECT project FROM records ORDER BY 1"""
        return self.once("projects", lambda: self.database.column(sql))

    def shelf(self, corpus: Corpus) -> "Shelf":
        from .shelf import Shelf  # with NumPy, which the guard's hook has no time for

        return self.once(corpus, lambda: Shelf(self.database, corpus, self.projects))

    def record(self, entry: int) -> Record:
        return self.once(entry, lambda: Record.model_validate_json(self.shelf("records").entries["body"][entry]))

    def entry_of(self, id: str | None) -> int | None:
        """A record's place on its shelf."""
        return self.once("ids", lambda: {id: n for n, id in enumerate(self.shelf("records").entries["id"])}).get(id)

    def entries_of(self, ids: Iterable[str]) -> list[int]:
        return [entry for id in ids if (entry := self.entry_of(id)) is not None]

    def by_id(self, id: str | None) -> Record | None:
        entry = self.entry_of(id)
        return None if entry is None else self.record(entry)
