"""What each project's records were made from, the pairs that consolidation is unsure of, and verdicts on them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..records import Record
from .database import Database, Row, among
from .records import record_rows

if TYPE_CHECKING:
    from .working import Store

_PARTS = """(
    SELECT id AS conversation_id, digest AS part FROM conversations
    UNION ALL SELECT conversation_id, extractor || digest FROM extractions
    UNION ALL SELECT conversation_id, key || relation FROM verdicts
    UNION ALL SELECT unnest(conversations), concat(sequence, relation, record, earlier, text, grade) FROM rulings)"""
_TOTAL = "sum(md5_number_lower(concat(conversation_id, part)))"


def checksums(database: Database) -> dict[str, int]:
    """Covers each project's conversations, with their candidates, verdicts and rulings."""
    sql = f"SELECT project, {_TOTAL} FROM {_PARTS} JOIN assignments USING (conversation_id) GROUP BY 1"
    return database.mapping(sql)


def checksum(database: Database, conversation_ids: Sequence[str] | None) -> int | None:
    """Covers the same for these conversations, or with None the verdicts that belong to none."""
    owned = ("conversation_id IS NULL", []) if conversation_ids is None else among("conversation_id", conversation_ids)
    return database.value(f"SELECT {_TOTAL} FROM {_PARTS} WHERE {owned[0]}", owned[1])


def fingerprints(database: Database) -> dict[str, str]:
    return database.mapping("SELECT project, fingerprint FROM consolidations")


def save(
    store: "Store",
    made_from: Mapping[str, str | None],
    records: Sequence[Record],
    pending: Sequence[Record],
    aliases: Mapping[str, str],
) -> None:
    """Replaces these projects' records, and all aliases. A project with no fingerprint is gone."""
    done = [{"project": project, "fingerprint": sum, "nominated": False} for project, sum in made_from.items() if sum]
    tables = {"records": record_rows(records), "pending": record_rows(pending), "consolidations": done}
    live = "(SELECT id FROM records UNION ALL SELECT id FROM pending)"
    with store.transaction():
        for table, rows in {**tables, "nominations": []}.items():
            store.replace(table, "project", list(made_from), rows)
        store.delete("code_cache", "project", [project for project, sum in made_from.items() if not sum])
        store.execute("DELETE FROM aliases")
        store.load("aliases", [{"alias": alias, "id": id} for alias, id in sorted(aliases.items())])
        store.execute(f"DELETE FROM aliases WHERE id NOT IN {live} OR alias IN {live}")


def not_nominated(database: Database) -> list[str]:
    return database.column("SELECT project FROM consolidations WHERE NOT nominated ORDER BY 1")


def save_nominations(store: "Store", rows: Sequence[Row]) -> None:
    with store.transaction():
        store.load("nominations", rows)
        store.execute("UPDATE consolidations SET nominated = true")


def unjudged(database: Database) -> list[str]:
    """Returns the nominated pairs that have no verdict, as JSON, best first."""
    return database.column("SELECT body FROM nominations ANTI JOIN verdicts USING (key) ORDER BY rank, project")


def load_verdicts(database: Database) -> dict[str, Any]:
    return database.mapping("SELECT key, relation FROM verdicts")


def save_verdicts(store: "Store", verdicts: Mapping[str, Row]) -> None:
    """Stores verdicts, by the key of their pair, in place of any that differ."""
    stored = store.lookup("verdicts", "key", list(verdicts), "relation")
    if new := [key for key, verdict in verdicts.items() if stored.get(key) != verdict["relation"]]:
        owners = store.lookup("verdicts", "key", new, "conversation_id")
        owners |= store.lookup("nominations", "key", new, "conversation_id")
        store.replace("verdicts", "key", new, [{**verdicts[key], "conversation_id": owners.get(key)} for key in new])
