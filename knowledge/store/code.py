"""The cache of the check of records against the code."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING

from .database import Database

if TYPE_CHECKING:
    from .working import Store


def load(database: Database, project: str) -> dict[str, bytes]:
    return database.mapping("SELECT key, value FROM code_cache WHERE project = ?", [project])


def save(store: "Store", project: str, added: Mapping[str, bytes], dropped: Collection[str]) -> None:
    if added or dropped:
        rows = [{"project": project, "key": key, "value": value} for key, value in added.items()]
        store.replace("code_cache", "key", list(dropped), rows, project=project)
