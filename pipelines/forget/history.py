"""Dagster's own storage in the home, which holds page previews and warnings from the runs of `onrecord ui`."""

import re
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from ...knowledge.home import Home
from ...redaction import Redactor
from ..progress import Progress

_PREVIEW = re.compile(r'(?<="md_str": ")(?:[^"\\]|\\.)*')
_COLUMNS = {"event_logs": "event", "asset_keys": "last_materialization"}


def scrub(home: Home, redactor: Redactor, progress: Progress) -> None:
    """Drops the previews and masks forgotten values, down to the bytes. It works while the UI is up."""

    def cleaned(cell: str | None) -> str | None:
        return cell and redactor.without_forgotten(_PREVIEW.sub("(removed)", cell))

    for path in sorted((home.dagster / "history").rglob("*.db")):
        try:
            _rewrite(path, cleaned)
        except sqlite3.Error:
            progress.warn(f"{path} may hold an old page preview. Stop `onrecord ui`, and delete {home.dagster}.")


def _rewrite(path: Path, cleaned: Callable[[str | None], str | None]) -> None:
    with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as database:
        database.create_function("cleaned", 1, cleaned)
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        for table, column in _COLUMNS.items():
            if table in tables:
                database.execute(f"UPDATE {table} SET {column} = cleaned({column}) WHERE {column} <> cleaned({column})")
        database.execute("VACUUM")
        if database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise sqlite3.OperationalError("a reader holds the log")
