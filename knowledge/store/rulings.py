"""What models have said of topics (`rulings`), and the conversations that were consolidated in pairs instead."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..rulings import Ruling
from .database import Database, among

if TYPE_CHECKING:
    from .working import Store


def load(database: Database, project: str) -> list[Ruling]:
    """Returns those that quote the project's conversations, oldest first."""
    sql = f"""SELECT {", ".join(Ruling._fields)} FROM rulings WHERE sequence IN (
                  SELECT sequence FROM (SELECT sequence, unnest(conversations) AS conversation_id FROM rulings)
                  JOIN assignments USING (conversation_id) WHERE project = ?) ORDER BY sequence"""
    return [Ruling(**row)._replace(conversations=tuple(row["conversations"])) for row in database.rows(sql, [project])]


def names(database: Database, record_ids: Sequence[str]) -> list[str]:
    """Returns the topic's name for each of these records that has one."""
    condition, parameters = among("record", record_ids)
    sql = f"SELECT text FROM rulings WHERE relation = 'name' AND NOT retired AND {condition} ORDER BY sequence"
    return database.column(sql, parameters)


def save(store: "Store", rulings: Sequence[Ruling], model: str) -> None:
    """Adds one answer's rulings, in place of its records' grades and names and of all that is retired about them."""
    first = store.value("SELECT coalesce(max(sequence), 0) + 1 FROM rulings")
    rows = [
        {
            **ruling._asdict(),
            "conversations": list(ruling.conversations),
            "conversation_id": ruling.conversations[0],
            "sequence": sequence,
            "model": model,
        }
        for sequence, ruling in enumerate(rulings, first)
    ]
    graded, named = ([r.record for r in rulings if r.relation == relation] for relation in ("grade", "name"))
    condition, parameters = among("record", graded)
    with store.transaction():
        store.execute(f"DELETE FROM rulings WHERE retired AND {condition}", parameters)
        store.delete("rulings", "record", graded, relation="grade")
        store.delete("rulings", "record", named, relation="name")
        store.load("rulings", rows)


def retire(store: "Store", conversation_ids: Sequence[str]) -> None:
    """Makes the topics of these conversations due. What was said of them holds until new answers replace it."""
    with store.transaction():
        store.execute(
            "UPDATE rulings SET retired = true WHERE list_has_any(conversations, ?::VARCHAR[])", [[*conversation_ids]]
        )
        read_anew(store, conversation_ids)


def judged_in_pairs(database: Database) -> set[str]:
    return set(database.column("SELECT conversation_id FROM judged_in_pairs"))


def read_anew(store: "Store", conversation_ids: Sequence[str]) -> None:
    """Notes that these conversations have records on which no pair was judged."""
    store.delete("judged_in_pairs", "conversation_id", conversation_ids)


def erase(store: "Store", conversation_ids: Sequence[str]) -> None:
    """Deletes all that a model said, or is about to say, with these conversations before it.

    That includes the names of their topics, which are then due again.
    """
    theirs = "list_has_any(conversations, $1::VARCHAR[])"
    named = "SELECT (project, text) FROM rulings JOIN assignments USING (conversation_id) WHERE relation = 'name'"
    namesakes = f"""sequence IN (SELECT sequence FROM rulings JOIN assignments USING (conversation_id)
                                 WHERE relation = 'name' AND (project, text) IN ({named} AND {theirs}))"""
    for sql in (
        f"""UPDATE rulings SET retired = true
            WHERE relation = 'grade' AND record IN (SELECT record FROM rulings WHERE {namesakes})""",
        f"DELETE FROM rulings WHERE {theirs} OR {namesakes}",
        """DELETE FROM issued WHERE task = 'topics'
           AND request IN (SELECT request FROM issued WHERE list_contains($1::VARCHAR[], conversation_id))""",
    ):
        store.execute(sql, [[*conversation_ids]])


def rename(store: "Store", old: str, new: str) -> None:
    store.execute(
        """UPDATE rulings SET conversations = list_transform(conversations, lambda id: if(id = $1, $2, id))
           WHERE list_contains(conversations, $1)""",
        [old, new],
    )


def typed_texts(database: Database, conversation_id: str) -> list[str]:
    sql = "SELECT DISTINCT text FROM rulings WHERE text <> '' AND list_contains(conversations, ?) ORDER BY 1"
    return database.column(sql, [conversation_id])


def rewrite_text(store: "Store", change: Callable[[str], str]) -> int:
    """Applies `change` to names and wordings, and returns how many it altered."""
    texts = store.column("SELECT DISTINCT text FROM rulings WHERE text <> ''")
    altered = [(new, old) for old in texts if (new := change(old)) != old]
    for new, old in altered:
        with store.transaction():
            store.execute("UPDATE rulings SET text = ? WHERE text = ?", [new, old])
    return len(altered)
