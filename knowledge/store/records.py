"""Candidates and records to and from their tables."""

from collections.abc import Iterable, Sequence
from typing import Literal

from ..records import Candidate, Record
from .database import Database, Parameters, Row, among

Table = Literal["records", "pending"]

_COLUMNS = {
    "id", "project", "kind", "status", "by", "statement", "rationale", "as_of", "superseded_by", "extractor",
    "confidence", "reviewed", "seen_in", "scope",
}  # fmt: skip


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


def load_candidates(database: Database, conversation_ids: Sequence[str]) -> list[Candidate]:
    """What holds for these conversations: where a model has read a turn, its candidates replace the offline ones."""
    condition, parameters = among("conversation_id", conversation_ids)
    covered = set(
        database.tuples(f"SELECT conversation_id, unnest(covered) FROM extractions WHERE {condition}", parameters)
    )
    rows = database.tuples(
        f"SELECT extractor, body FROM candidates WHERE {condition} ORDER BY conversation_id, extractor, position",
        parameters,
    )
    candidates = ((extractor, Candidate.model_validate_json(body)) for extractor, body in rows)
    return [
        candidate
        for extractor, candidate in candidates
        if extractor != "offline" or candidate.signal or candidate.evidence[0].place[:2] not in covered
    ]


def project_records(database: Database, project: str) -> list[Record]:
    """Returns a project's records, oldest first."""
    return load_records(database, "project = ?", [project])


def pending_count(database: Database, project: str) -> int:
    """Returns how many of a project's candidates wait for review."""
    return database.value("SELECT count(*) FROM pending WHERE project = ?", [project])
