"""The last comparison of each project's files made in chat with its repositories."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from ..conversation import COMMIT, CORRECTION, DOCUMENT, Artefact, Skip
from .database import Database, Row
from .inputs import save_skips
from .working import Store

_STAGE = "files"
_TABLES = ("artefact_states", "artefact_checks", "repository_files")


def chat_digests(database: Database) -> dict[str, str]:
    """Returns the projects whose chats made files, each with a hash of its chats: any of them may delete one."""
    return database.mapping(
        """SELECT project, md5(string_agg(id || digest, '' ORDER BY id))
           FROM conversations JOIN assignments ON conversation_id = id
           WHERE source NOT IN (?, ?, ?)
           GROUP BY 1 HAVING bool_or(id IN (SELECT conversation_id FROM artefacts)) ORDER BY 1""",
        [COMMIT, DOCUMENT, CORRECTION],
    )


def load_checks(database: Database) -> dict[str, Row]:
    return {row["project"]: row for row in database.rows("FROM artefact_checks")}


def load_states(database: Database, project: str) -> dict[tuple[str, str], Row]:
    rows = database.rows("FROM artefact_states WHERE project = ?", [project])
    return {(row["conversation_id"], row["version"]): row for row in rows}


def file_digests(database: Database, project: str) -> dict[str, str]:
    return database.mapping("SELECT file, digest FROM repository_files WHERE project = ?", [project])


def load_made(database: Database, project: str) -> list[tuple[Any, ...]]:
    """Returns the fields of `extractors.artefacts.appraisal.Made`."""
    names = ", ".join(f'a."{field.name}"' for field in fields(Artefact))
    rows = database.tuples(
        f"""SELECT c.id, c.source, c.cwd, c.repository, t.turn, {names}
            FROM artefacts a JOIN conversations c ON c.id = a.conversation_id JOIN assignments USING (conversation_id)
            LEFT JOIN turns t ON (t.conversation_id, t.anchor) = (c.id, a.turn_anchor)
            WHERE project = ? ORDER BY c.id, a.position""",
        [project],
    )
    return [(id, Artefact(*values), source, cwd, name, turn) for id, source, cwd, name, turn, *values in rows]


def load_prompts(database: Database, project: str) -> list[tuple[Any, ...]]:
    """Returns the fields of `extractors.artefacts.aftermath.Prompt`, with only the start of a long text."""
    return database.tuples(
        """SELECT id, anchor, turn, "at", left(text, 2000)
           FROM turns JOIN assignments USING (conversation_id) JOIN conversations ON id = conversation_id
           WHERE project = ? AND role = 'user' AND NOT abandoned AND source NOT IN (?, ?, ?) ORDER BY id, turn""",
        [project, COMMIT, DOCUMENT, CORRECTION],
    )


def load_deeds(database: Database, project: str) -> list[tuple[Any, ...]]:
    """Returns the calls that may remove a file or pass one on, as the fields of `Deed` with the prompt's number."""
    return database.tuples(
        r"""WITH calls AS (
                SELECT id, position, kind, target, a."at", coalesce(a.cwd, c.cwd) AS began, c.cwd, repository,
                       coalesce(turn, -1) AS turn
                FROM activities a JOIN assignments USING (conversation_id) JOIN conversations c ON id = conversation_id
                LEFT JOIN turns t ON (t.conversation_id, t.anchor) = (id, turn_anchor)
                WHERE project = ? AND source <> ? AND coalesce(outcome, 'ok') = 'ok' AND (kind = 'delete' OR (
                    kind = 'command'
                    AND regexp_matches(target, '(?i)\b(rm|del|remove-item|unlink|trash)\s| -\S+[ =]\S+\.(md|txt)'))))
            SELECT id, kind, target, calls."at", began, cwd, repository, asked.turn FROM calls
            ASOF LEFT JOIN (FROM turns WHERE role = 'user') asked ON id = conversation_id AND calls.turn >= asked.turn
            ORDER BY id, position""",
        [project, COMMIT],
    )


def save(store: Store, check: Row, states: Sequence[Row], digests: Sequence[Row]) -> None:
    skips: dict[str, list[Skip]] = {}
    for row in states:
        if not row["state"]:
            skips.setdefault(row["conversation_id"], []).append(Skip(row["aside"], row["name"]))
    with store.transaction():
        clear(store, check["project"])
        # A conversation that came from another project must not be listed under both.
        store.delete("artefact_states", "conversation_id", [row["conversation_id"] for row in states])
        for table, rows in zip(_TABLES, (states, [check], digests), strict=True):
            store.load(table, rows)
        save_skips(store, _STAGE, skips)


def clear(store: Store, project: str) -> None:
    with store.transaction():
        store.delete("skips", "owner", [id for id, _ in load_states(store, project)], stage=_STAGE)
        for table in _TABLES:
            store.delete(table, "project", [project])
