"""The redacted copy of the user's corrections. Each is also stored as a conversation, which records cite."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..corrections import Correction
from .database import Database
from .working import Store


@dataclass(frozen=True)
class Filed:
    correction: Correction
    project: str
    file: str
    position: int
    digest: str


def stored_corrections(database: Database) -> list[Filed]:
    rows = database.tuples("SELECT body, project, file, position, digest FROM corrections")
    return oldest_first(Filed(Correction.model_validate_json(body), *rest) for body, *rest in rows)


def oldest_first(filed: Iterable[Filed]) -> list[Filed]:
    return sorted(filed, key=lambda entry: (entry.correction.at or "~", entry.position, entry.correction.id))


def anchored(filed: Iterable[Filed]) -> list[str]:
    """Returns the conversations that hold the corrected records."""
    return sorted({anchor[0] for entry in filed for target in entry.correction.targets for anchor in target.anchors})


def replace_corrections(store: Store, gone: Sequence[str], new: Iterable[Filed]) -> None:
    """Drops the corrections with these conversation ids, with their turns, and adds the new ones."""
    store.delete("conversations", "id", gone)
    for table in ("turns", "assignments", "corrections"):
        store.delete(table, "conversation_id", gone)
    rows = [
        {"conversation_id": entry.correction.conversation_id, "body": entry.correction.line()}
        | {name: getattr(entry, name) for name in ("project", "file", "position", "digest")}
        for entry in new
    ]
    store.load("corrections", rows)
