"""Erasing and rewriting rows. Tables are found in the catalogue, so one that is added later is covered too."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from . import rulings
from .database import Database, among
from .working import Store

Change = Callable[[str], str]

_NAMELESS = "(forgotten)"

# A table that is named in neither list is taken to be made from all conversations together, and is emptied.
# So is `code_cache`: its hashes follow the records' words, and the repository gives them again.
# These cannot be made again, or hold only hashes. They lose the rows of a conversation that is erased.
_KEPT = (
    "state", "migrations", "inputs", "skips", "conversations", "turns", "activities", "artefacts", "assignments",
    "moves", "corrections", "aliases", "readings", "issued", "batches", "verdicts", "gap_verdicts", "gaps", "issues",
    "issue_replies", "repository_files", "search_documents", "search_postings", "search_vectors", "rulings",
    "judged_in_pairs", "sightings",
)  # fmt: skip
# Each row of these is made from one conversation alone.
_PER_CONVERSATION = ("extractions", "candidates", "scripts", "conversation_terms", "artefact_states")
# Columns and JSON keys that hold onrecord's own words. Masking one would make its row unreadable.
_OWN_WORDS = {
    "role", "act", "kind", "origin", "outcome", "source", "stage", "extractor", "model", "task", "relation", "judge",
    "status", "by", "scope", "purpose", "type", "action", "state", "place", "basis", "aside", "fingerprint", "in_code",
    "at", "as_of", "started_at", "updated_at",
}  # fmt: skip
_OWN_TABLES = ("state", "migrations", "search_documents", "search_vectors", "artefact_checks")
_HASH = re.compile(r"(?:[a-z]+-)?[0-9a-f]{8,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ROWS = 2000
_STORED = "database_name = current_database() AND schema_name = 'main'"  # not the views, which are made of it


def erase(store: Store, ids: Sequence[str]) -> None:
    """Deletes conversations, with every row that belongs to them or was made from them."""
    condition, parameters = among("id", ids)
    only_theirs = store.column(
        f"SELECT input_key FROM conversations WHERE input_key IS NOT NULL GROUP BY 1 HAVING bool_and({condition})",
        parameters,
    )
    with store.transaction():
        # A file is often named after its chat. Its row stays, so that it is not read again.
        emptied, keys = among("key", only_theirs)
        store.execute(f"UPDATE inputs SET label = '{_NAMELESS}' WHERE {emptied}", keys)
        owned, _ = among("split_part(owner, '/', 1)", only_theirs)  # by the input, or by one of its parts
        store.execute(f"DELETE FROM skips WHERE {owned}", keys)
        store.delete("conversations", "id", ids)
        rulings.erase(store, ids)
        for table in _tables_of_conversations(store):
            store.delete(table, "conversation_id", ids)
        for column in ("owner", "subject"):
            store.delete("skips", column, ids)
        store.execute("UPDATE assignments SET reason = ''")  # an inference may quote their terms; it is made again
        invalidate(store, ids)


def let_back_in(store: Store) -> None:
    """Drops the rows that keep erased conversations' files from being read again."""
    store.delete("inputs", "label", [_NAMELESS])


def emptied_inputs(database: Database) -> list[str]:
    """Returns the keys of the files all of whose conversations were erased."""
    held = "SELECT input_key FROM conversations WHERE input_key IS NOT NULL"
    return database.column(f"SELECT key FROM inputs WHERE label = ? AND key NOT IN ({held})", [_NAMELESS])


def spawned(database: Database) -> list[tuple[str, str]]:
    """Returns the logs of agents that another conversation started, each with its parent."""
    return database.tuples(
        """SELECT id, parent_id FROM conversations
           WHERE parent_id IS NOT NULL AND id NOT IN (SELECT conversation_id FROM turns WHERE role = 'user')"""
    )


def turns_changed(database: Database, change: Change) -> int:
    """Returns how many stored turns `change` would alter."""
    ranges = database.tuples(f"SELECT min(rowid), max(rowid) FROM turns GROUP BY rowid // {_ROWS}")
    texts = (database.column("SELECT text FROM turns WHERE rowid BETWEEN ? AND ?", list(rows)) for rows in ranges)
    return sum(change(text) != text for batch in texts for text in batch)


def invalidate(store: Store, ids: Sequence[str]) -> None:
    """Deletes what was made from the old text of these conversations, so that none of it outlives a failed run."""
    with store.transaction():
        for table in store.column(f"SELECT table_name FROM duckdb_tables() WHERE {_STORED}"):
            if table in _PER_CONVERSATION:
                store.delete(table, "conversation_id", ids)
            elif table not in _KEPT:
                store.execute(f"DELETE FROM {table}")
        store.execute("DELETE FROM skips WHERE stage = 'consolidate'")


def rename(store: Store, ids: Mapping[str, str]) -> None:
    """Follows conversations whose ids held something that is masked now."""
    with store.transaction():
        for old, new in ids.items():
            store.execute("UPDATE conversations SET id = ? WHERE id = ?", [new, old])
            rulings.rename(store, old, new)
            for table in _tables_of_conversations(store):
                store.execute(f"UPDATE {table} SET conversation_id = ? WHERE conversation_id = ?", [new, old])


def sweep(store: Store, change: Change) -> int:
    """Applies `change` to every text in every table, and returns the number of cells that it altered."""
    columns = store.tuples(
        f"""SELECT table_name, column_name FROM duckdb_columns()
           WHERE {_STORED} AND NOT internal AND data_type IN ('VARCHAR', 'VARCHAR[]')"""
    )
    return sum(
        _rewrite_column(store, table, column, lambda cell: changed_cell(cell, change))
        for table, column in columns
        if table not in _OWN_TABLES and (column not in _OWN_WORDS or (table, column) == ("activities", "purpose"))
    )


def rewrite_paths(store: Store, change: Change) -> None:
    for table, column in (("inputs", "label"), ("skips", "subject"), ("conversations", "folder")):
        _rewrite_column(store, table, column, change)


def _rewrite_column(store: Store, table: str, column: str, change: Callable[[Any], Any]) -> int:
    # Rows that this transaction added have ids far beyond the others, so the ranges come from the ids in use.
    ranges = store.tuples(f"SELECT min(rowid), max(rowid) FROM {table} GROUP BY rowid // {_ROWS}")
    cells = f'SELECT rowid, "{column}" FROM {table} WHERE rowid BETWEEN ? AND ? AND "{column}" IS NOT NULL'
    changes = []
    for first, last in ranges:
        seen: dict[str, Any] = {}
        for row, old in store.tuples(cells, [first, last]):
            if (key := str(old)) not in seen:
                seen[key] = change(old)
            if seen[key] != old:
                changes.append({"place": row, "new": seen[key]})
    if changes:
        with store.transaction(), store.registered("changes", changes):
            store.execute(f'UPDATE {table} t SET "{column}" = c.new FROM changes c WHERE t.rowid = c.place')
    return len(changes)


def changed_cell(cell: Any, change: Change) -> Any:
    """JSON stays JSON: only its strings change."""
    if isinstance(cell, str) and cell.startswith(("{", "[")) and change(cell) != cell:
        with suppress(ValueError, RecursionError):
            data = json.loads(cell)
            new = _changed(data, change)
            return cell if new == data else json.dumps(new, ensure_ascii=False)
    return _changed(cell, change)


def _changed(data: Any, change: Change) -> Any:
    if isinstance(data, dict):
        return {key: value if key in _OWN_WORDS else _changed(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [_changed(item, change) for item in data]
    return change(data) if isinstance(data, str) and not _HASH.fullmatch(data) else data


def _tables_of_conversations(store: Store) -> list[str]:
    return store.column(f"SELECT table_name FROM duckdb_columns() WHERE {_STORED} AND column_name = 'conversation_id'")
