"""Puts a copy of the last snapshot in the place of a store that is damaged or gone."""

import shutil
import time
from contextlib import closing, suppress
from pathlib import Path

import duckdb

from ..errors import OnrecordError
from ..home import Home
from . import snapshot
from .database import OFFLINE, is_sound, quoted
from .migrations import migrate
from .working import is_store_lost

# What was paid for or sent since the snapshot. Each table is taken from the damaged file if it can still be read.
_SALVAGED = ("readings", "issued", "batches", "verdicts", "gap_verdicts", "rulings", "issues", "issue_replies", "moves")


def rebuild_store(home: Home) -> str | None:
    """Returns what it did, or None if the store is sound. For the holder of the home's lock."""
    lost = is_store_lost(home)
    if not lost and is_sound(home.store_file):
        return None
    current = snapshot.current_path(home)
    snapshots = [current] if current and current.exists() else home.snapshots.glob("*.duckdb")
    source = next(filter(is_sound, sorted(snapshots, key=lambda path: -path.stat().st_mtime)), None)
    if source is None:
        raise OnrecordError(
            f"{home.store_file} is {'missing' if lost else 'damaged'}, and there is no sound snapshot to rebuild it "
            "from. Nothing was changed. Restore a backup into a new home, or move the store and snapshots/ away and "
            "read the sources again; corrections and what you forgot are kept in other files."
        )
    home.sweep()
    fresh = home.store_file.with_suffix(".fresh")
    kept = home.path / time.strftime("store.damaged-%Y-%m-%d-%H%M%S.duckdb")
    try:
        shutil.copyfile(source, fresh)
        with closing(duckdb.connect(fresh, config=OFFLINE)) as connection:
            migrate(connection)
            if not lost:
                _salvage(connection, home.store_file)
            connection.execute("CHECKPOINT").fetchall()
        # The store goes first: without its log it could pass for sound, while a missing one is rebuilt again.
        for ending in ("", ".wal"):
            with suppress(FileNotFoundError):
                Path(f"{home.store_file}{ending}").rename(f"{kept}{ending}")
        fresh.replace(home.store_file)
    finally:
        fresh.unlink(missing_ok=True)
    done = f"The store was {'missing' if lost else 'damaged'}, and was rebuilt from the last snapshot."
    where = "" if lost else f" The damaged file is kept as {kept}; delete it when you miss nothing."
    return f"{done} The next run reads every source again.{where}"


def _salvage(connection: duckdb.DuckDBPyConnection, damaged: Path) -> None:
    with suppress(duckdb.Error):  # a file that does not open has nothing to give
        connection.execute(f"ATTACH {quoted(damaged)} AS damaged (READ_ONLY)").fetchall()
    for table in _SALVAGED:
        try:
            connection.execute(f"CREATE OR REPLACE TEMP TABLE salvaged AS FROM damaged.{table}").fetchall()
        except duckdb.Error:
            continue
        connection.execute(f"DELETE FROM {table}; INSERT INTO {table} BY NAME FROM salvaged").fetchall()
    connection.execute("DETACH DATABASE IF EXISTS damaged").fetchall()
