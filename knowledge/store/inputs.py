"""The inputs that were read, and the account of what each stage left out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ..conversation import Skip
from .database import Database, Row
from .working import Store


def load_inputs(database: Database) -> dict[str, Row]:
    return {row["key"]: row for row in database.rows("SELECT * FROM inputs WHERE kind <> 'part'")}


def load_parts(database: Database) -> dict[str, dict[str, Row]]:
    """Returns the parts that were read, by their input's key and then their own."""
    parts: dict[str, dict[str, Row]] = {}
    for row in database.rows("SELECT * FROM inputs WHERE kind = 'part'"):
        input_key, _, key = row["key"].partition("/")
        parts.setdefault(input_key, {})[key] = row
    return parts


def part_row(input_key: str, key: str, stamp: str, conversations: int) -> Row:
    """A part of an input has a row like an input's, so that it owns its skips and is made due with the rest."""
    blank = {"label": "", "kind": "part", "stamp": stamp, "digest": "", "context": ""}
    return {"key": f"{input_key}/{key}", **blank, "conversations": conversations}


def save_inputs(store: Store, rows: Sequence[Row], found_again: Mapping[str, str]) -> None:
    """Marks inputs as read. `found_again` gives the input in which each unchanged conversation now lies."""
    if found_again:
        with store.registered("moved", [{"id": id, "key": key} for id, key in found_again.items()]):
            store.execute("UPDATE conversations c SET input_key = moved.key FROM moved WHERE c.id = moved.id")
    store.replace("inputs", "key", [row["key"] for row in rows], rows)


def make_all_due(store: Store) -> None:
    """Has the next run read every source again, which alone can bring back what was masked or lost."""
    with store.transaction():
        store.execute("UPDATE inputs SET stamp = '', digest = '', context = ''")
        store.execute("UPDATE conversations SET raw_digest = NULL")


def summed(skips: Iterable[Skip]) -> list[Skip]:
    totals: Counter[tuple[str, str, bool, bool]] = Counter()
    for skip in skips:
        totals[skip.subject, skip.reason, skip.warning, skip.retry] += skip.count
    return [Skip(reason, subject, n, warning, retry) for (subject, reason, warning, retry), n in sorted(totals.items())]


def save_skips(store: Store, stage: str, by_owner: Mapping[str, Sequence[Skip]]) -> None:
    """Replaces what a stage had stored for these inputs or conversations."""
    columns = ("subject", "reason", "count", "warning")
    rows = [
        {"stage": stage, "owner": owner, **{name: getattr(skip, name) for name in columns}}
        for owner, skips in by_owner.items()
        for skip in summed(skips)
    ]
    store.replace("skips", "owner", list(by_owner), rows, stage=stage)


def load_skips(database: Database, stage: str, owner: str) -> list[Skip]:
    sql = "SELECT reason, subject, count, warning FROM skips WHERE stage = ? AND owner = ?"
    return summed(Skip(*values) for values in database.tuples(sql, [stage, owner]))
