"""What the docs lack, and what went to a tracker or came back from one."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from ..conversation import CORRECTION, DOCUMENT, HOST
from ..records import Record
from .database import Database
from .records import load_records
from .working import Store


@dataclass(frozen=True, slots=True)
class Filed:
    kind: str
    record_id: str
    conversation_id: str
    state: str
    at: str | None = None
    number: int | None = None
    url: str | None = None


def load_gaps(database: Database) -> dict[str, str]:
    return database.mapping("SELECT record_id, state FROM gaps")


def save_gaps(store: Store, project: str, gaps: Iterable[tuple[Record, str]]) -> None:
    """Stores the records that the docs do not cover, each with its state, unless nothing has changed."""
    rows = [
        {"record_id": r.id, "conversation_id": r.evidence[0].conversation_id, "project": project, "state": state}
        for r, state in sorted(gaps, key=lambda gap: gap[0].id)
    ]
    if rows != store.rows("FROM gaps WHERE project = ? ORDER BY 1", [project]):
        store.replace("gaps", "project", [project], rows)


def load_issues(database: Database, tracker: str | None) -> list[Filed]:
    sql = 'SELECT * EXCLUDE (tracker) FROM issues WHERE tracker = coalesce(?, tracker) ORDER BY "at", number'
    return [Filed(**row) for row in database.rows(sql, [tracker])]


def save_issues(store: Store, tracker: str, filed: Iterable[Filed]) -> None:
    store.replace("issues", "tracker", [tracker], [asdict(row) | {"tracker": tracker} for row in filed])


def taken_replies(database: Database) -> set[str]:
    return set(database.column("SELECT key FROM issue_replies"))


def save_replies(store: Store, keys: Sequence[str], conversation_id: str) -> None:
    store.replace("issue_replies", "key", keys, [{"key": key, "conversation_id": conversation_id} for key in keys])


def latest_activity(database: Database) -> str | None:
    """Returns the time of the home's latest chat or commit. Unlike the clock, it leaves a rerun's pages alone."""
    sql = "SELECT max(coalesce(updated_at, started_at)) FROM conversations WHERE source NOT IN (?, ?, ?)"
    return database.value(sql, [CORRECTION, DOCUMENT, HOST])


def loose_ends(database: Database) -> list[Record]:
    """Returns the records that are open, that hold, or that have a gap or an issue."""
    waiting = """status = 'open' OR (status = 'accepted' AND kind <> 'script')
        OR id IN (SELECT coalesce(a.id, record_id) FROM (SELECT record_id FROM gaps UNION SELECT record_id FROM issues)
                  LEFT JOIN aliases a ON alias = record_id)"""
    return load_records(database, waiting)
