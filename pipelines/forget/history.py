"""Dagster's own storage in the home, which holds page previews and warnings from the runs of `onrecord ui`."""

import re
import sqlite3

from ...knowledge.home import Home
from ...knowledge.store import sqlite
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
            sqlite.rewrite(path, _COLUMNS, cleaned)
        except sqlite3.Error:
            progress.warn(f"{path} may hold an old page preview. Stop `onrecord ui`, and delete {home.dagster}.")
