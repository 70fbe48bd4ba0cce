"""The store's format, as numbered steps. Each module `mNNN_name.py` has an `apply(connection)`.

A released migration is never edited: a change of format is a new module. Tables have no primary keys, because their
indexes slow bulk loads and the one writer replaces rows by deleting them first.
"""

import importlib
import pkgutil
from typing import TYPE_CHECKING

from ...errors import OnrecordError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


def known() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def refuse_newer(applied: set[str], what: str = "This home") -> None:
    if applied - set(known()):
        raise OnrecordError(
            f"{what} was written by a newer onrecord. Upgrade onrecord to open it; nothing was changed."
        )


def migrate(connection: "DuckDBPyConnection") -> list[str]:
    """Applies what is missing, each step in a transaction of its own, and returns the names of those steps."""
    connection.execute("CREATE TABLE IF NOT EXISTS migrations (name VARCHAR NOT NULL)")
    applied = {name for (name,) in connection.execute("SELECT name FROM migrations").fetchall()}
    refuse_newer(applied)
    missing = [name for name in known() if name not in applied]
    for name in missing:
        connection.begin()
        connection.execute("DROP SCHEMA IF EXISTS report CASCADE")  # the views, which are made again for a snapshot
        importlib.import_module(f"{__name__}.{name}").apply(connection)
        connection.execute("INSERT INTO migrations VALUES (?)", [name])
        # Readers get the new format with the next snapshot.
        connection.execute("UPDATE state SET value = uuid()::VARCHAR WHERE key = 'revision'")
        connection.commit()
    return missing
