"""Records, those that wait for review, and the ids that they used to have."""

from collections.abc import Iterable
from typing import Literal

from ..records import Record
from .database import Database, Parameters, Row

Table = Literal["records", "pending"]

_COLUMNS = {
    "id", "project", "kind", "status", "by", "statement", "rationale", "as_of", "superseded_by", "extractor",
    "confidence", "reviewed", "seen_in", "scope",
}  # fmt: skip
# SQL over a row of either table: it was accepted, but its code is no longer there, so it does not hold.
GONE = "(status = 'accepted' AND coalesce(try(body ->> 'in_code'), '') = 'gone')"


def record_rows(records: Iterable[Record]) -> list[Row]:
    """Rows for `Store.load` into `records` or `pending`."""
    return [{**record.model_dump(include=_COLUMNS), "body": record.model_dump_json()} for record in records]


def load_records(
    database: Database, where: str = "true", parameters: Parameters = (), table: Table = "records"
) -> list[Record]:
    """By project, oldest first."""
    bodies = database.column(f"SELECT body FROM {table} WHERE {where} ORDER BY project, as_of, id", parameters)
    return [Record.model_validate_json(body) for body in bodies]


def find_record(database: Database, id: str) -> Record | None:
    """A record or a candidate that waits for review, by its id or by one that it used to have."""
    ids = [id, *database.column("SELECT id FROM aliases WHERE alias = ?", [id])]
    tables: tuple[Table, ...] = ("records", "pending")
    return next((r for id in ids for table in tables for r in load_records(database, "id = ?", [id], table)), None)


def pending_count(database: Database, project: str) -> int:
    """Returns how many of a project's candidates wait for review."""
    return database.value("SELECT count(*) FROM pending WHERE project = ?", [project])


def is_pending(database: Database, id: str) -> bool:
    return bool(database.value("SELECT count(*) FROM pending WHERE id = ?", [id]))


def former_ids(database: Database, id: str) -> list[str]:
    return database.column("SELECT alias FROM aliases WHERE id = ? ORDER BY 1", [id])


def records_of(database: Database, project: str | None, table: Table = "records") -> list[Record]:
    """Returns a project's records, or with None those of all."""
    return load_records(database, "project = coalesce(?, project)", [project], table)


def ids_starting(database: Database, start: str) -> list[str]:
    sql = "SELECT id FROM (SELECT id FROM records UNION SELECT id FROM pending) WHERE starts_with(id, ?)"
    return database.column(sql, [start])


def load_aliases(database: Database) -> dict[str, str]:
    return database.mapping("SELECT alias, id FROM aliases ORDER BY alias")
