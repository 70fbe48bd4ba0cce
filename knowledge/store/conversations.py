"""Conversations to and from their tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, Literal, TypeVar

from ..checkpoints import CHECKPOINT
from ..conversation import COMMIT, CORRECTION, DOCUMENT, HOST, UNASSIGNED, Activity, Artefact, Conversation, Turn
from ..hashing import digest
from .database import Database, Row, among
from .working import Store

Item = TypeVar("Item")

_BATCH_CHARACTERS = 8_000_000
_NOT_IN_HEADER = ("turns", "activities", "artefacts", "project", "withheld", "withdrawn")
_HEADER = [f.name for f in fields(Conversation) if f.name not in _NOT_IN_HEADER]
_PARTS = {"turns": (Turn, "turn"), "activities": (Activity, "position"), "artefacts": (Artefact, "position")}


@dataclass(frozen=True, slots=True)
class Provenance:
    """How a conversation reached the store."""

    input_key: str | None = None
    folder: str | None = None
    asked_project: str | None = None
    raw_digest: str | None = None


def load_conversations(database: Database, ids: Sequence[str], *, speech_only: bool = False) -> list[Conversation]:
    """The stored ones among `ids`, in that order."""
    condition, parameters = among("id", ids)
    headers = database.rows(
        f"""SELECT {", ".join(_HEADER)}, coalesce(project, '{UNASSIGNED}') AS project
            FROM conversations LEFT JOIN assignments ON conversation_id = id WHERE {condition}""",
        parameters,
    )
    found = {header["id"]: header for header in headers}
    parts = {table: _load_parts(database, table, list(found)) for table in (["turns"] if speech_only else _PARTS)}
    for id, header in found.items():
        header.update({table: tuple(parts[table][id]) for table in parts})
    return [Conversation(**found[id]) for id in ids if id in found]


def in_batches(database: Database, ids: Sequence[str]) -> Iterator[list[str]]:
    """Splits `ids` so that a batch's text fits in memory comfortably."""
    condition, parameters = among("conversation_id", ids)
    sizes = database.mapping(
        f"SELECT conversation_id, sum(strlen(text)) FROM turns WHERE {condition} GROUP BY 1", parameters
    )
    return in_shards(ids, lambda id: sizes.get(id, 0), _BATCH_CHARACTERS)


def load_in_shards(database: Database, ids: Sequence[str], characters: int) -> Iterator[list[Conversation]]:
    """In the order in which they are stored, so that each query reads only its own stretch of the tables."""
    condition, parameters = among("conversation_id", ids)
    places = database.mapping(f"SELECT conversation_id, min(rowid) FROM turns WHERE {condition} GROUP BY 1", parameters)
    for batch in in_batches(database, sorted(ids, key=lambda id: places.get(id, -1))):
        loaded = load_conversations(database, batch)
        yield from in_shards(loaded, lambda c: sum(len(t.text) for t in c.turns), characters)


def in_shards(items: Iterable[Item], size_of: Callable[[Item], int], characters: int) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item) + 1000
        if size >= characters:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def raw_digests(database: Database, source: str | None = None) -> dict[str, str]:
    """Returns every conversation of a source, or of all, by id, with the keyed hash of the version last read."""
    sql = "SELECT id, raw_digest FROM conversations WHERE source = coalesce(?, source) ORDER BY id"
    return database.mapping(sql, [source])


def stored_ids(database: Database, source: str | None = None) -> list[str]:
    return list(raw_digests(database, source))


def anchor_owners(database: Database, column: Literal["anchor", "id"], values: Sequence[str]) -> dict[str, str]:
    """Returns anchors that a fork or a resumed session may copy, each with the conversation that holds it."""
    condition, parameters = among(column, values)
    sql = "SELECT anchor, id FROM turns JOIN conversations ON id = conversation_id WHERE global_anchors"
    return database.mapping(f"{sql} AND {condition}", parameters)


def turns_at(database: Database, places: Iterable[tuple[str, int]]) -> dict[tuple[str, int], Row]:
    condition, parameters = among("conversation_id || ' ' || turn", [f"{id} {turn}" for id, turn in set(places)])
    rows = database.rows(
        f"""SELECT conversation_id, turn, role, text, title, coalesce("at", started_at) AS "at"
            FROM turns JOIN conversations ON id = conversation_id WHERE {condition}""",
        parameters,
    )
    return {(row["conversation_id"], row["turn"]): row for row in rows}


def changed_files(database: Database, ids: Sequence[str]) -> dict[str, list[Activity]]:
    """Returns the files of commits and documents, those that an agent changed, and where its work was committed."""
    condition, parameters = among("conversation_id", ids)
    files: dict[str, list[Activity]] = defaultdict(list)
    for id, cwd, *values in database.tuples(
        f"""SELECT conversation_id, a.cwd, anchor, kind, target, turn_anchor, "at"
            FROM activities a JOIN conversations ON id = conversation_id WHERE {condition}
                AND (source = ? OR tool = ? OR kind IN ('write', 'edit', 'delete') AND coalesce(outcome, 'ok') = 'ok')
            ORDER BY conversation_id, position""",
        [*parameters, DOCUMENT, CHECKPOINT],
    ):
        files[id].append(Activity(*values, cwd=cwd))
    return files


def times_of_talk(database: Database, project: str) -> list[str]:
    """Returns when something was said in a project's chats and logs, or written in a work log that is kept by hand."""
    return database.column(
        """SELECT DISTINCT coalesce(t."at", c.started_at) AS said
           FROM turns t JOIN conversations c ON c.id = t.conversation_id JOIN assignments USING (conversation_id)
           WHERE project = ? AND said IS NOT NULL AND (source NOT IN (?, ?, ?, ?) OR collection = 'log')""",
        [project, COMMIT, CORRECTION, DOCUMENT, HOST],
    )


def load_provenance(database: Database, ids: Sequence[str]) -> dict[str, Provenance]:
    condition, parameters = among("id", ids)
    names = ", ".join(field.name for field in fields(Provenance))
    rows = database.tuples(f"SELECT id, {names} FROM conversations WHERE {condition}", parameters)
    return {id: Provenance(*values) for id, *values in rows}


def save_conversations(
    store: Store, conversations: Sequence[Conversation], provenance: Mapping[str, Provenance]
) -> None:
    """Stores redacted conversations in place of any with the same ids."""
    ids = [conversation.id for conversation in conversations]
    tables: dict[str, list[Row]] = defaultdict(list)
    for conversation in conversations:
        for table, rows in _rows(conversation, provenance[conversation.id]).items():
            tables[table] += rows
    with store.transaction():
        store.delete("conversations", "id", ids)
        for table in _PARTS:
            store.delete(table, "conversation_id", ids)
        for table, rows in tables.items():
            store.load(table, rows)


def _rows(conversation: Conversation, provenance: Provenance) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = {}
    for table, (_, position) in _PARTS.items():
        tables[table] = [
            {"conversation_id": conversation.id, position: n, **_columns(part)}
            for n, part in enumerate(getattr(conversation, table))
        ]
    for turn in tables["turns"]:
        turn["digest"] = digest(turn["text"])
    header = dict(zip(_HEADER, attrgetter(*_HEADER)(conversation), strict=True))
    content = digest(
        header, [{**turn, "text": None} for turn in tables["turns"]], tables["activities"], tables["artefacts"]
    )
    return {"conversations": [{**header, **_columns(provenance), "digest": content}], **tables}


def _columns(value: Any) -> Row:
    row = {name: getattr(value, name) for name in value.__slots__}
    return {**row, "earlier": list(value.earlier)} if isinstance(value, Artefact) else row


def _load_parts(database: Database, table: str, ids: Sequence[str]) -> dict[str, list[Any]]:
    kind, position = _PARTS[table]
    condition, parameters = among("conversation_id", ids)
    names = ", ".join(f'"{field.name}"' for field in fields(kind))
    parts = defaultdict(list)
    stretch = database.stretch(table, condition, parameters)
    for id, *values in database.tuples(
        f"SELECT conversation_id, {names} FROM {table} WHERE {condition} AND {stretch} ORDER BY {position}", parameters
    ):
        parts[id].append(kind(*(tuple(value) if isinstance(value, list) else value for value in values)))
    return parts
