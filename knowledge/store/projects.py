"""Which project each conversation is in and why, the user's moves, and the terms that inference works on."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ..conversation import COMMIT, CORRECTION, DOCUMENT, JOINED, UNASSIGNED
from .database import Database, among
from .working import Store

_BY_PROJECT = ("records", "pending", "consolidations", "artefact_states", "artefact_checks")


def names(database: Database) -> list[str]:
    return database.column("SELECT DISTINCT project FROM assignments ORDER BY 1")


def members(database: Database, project: str) -> list[str]:
    return database.column("SELECT conversation_id FROM assignments WHERE project = ?", [project])


def project_of(database: Database, ids: Sequence[str]) -> dict[str, str]:
    return database.lookup("assignments", "conversation_id", ids, "project")


def load_assignments(database: Database) -> dict[str, tuple[str, str]]:
    """Returns each conversation's project, and the reason."""
    return {id: (project, reason) for id, project, reason in database.tuples("FROM assignments")}


def save_assignments(store: Store, changed: Mapping[str, tuple[str, str]], gone: Sequence[str] = ()) -> None:
    rows = [{"conversation_id": id, "project": project, "reason": reason} for id, (project, reason) in changed.items()]
    store.replace("assignments", "conversation_id", [*changed, *gone], rows)


def checksums(database: Database) -> list[int]:
    """Covers all that assignment depends on, and its result, which `onrecord forget` may have cut into."""
    tables = {"conversations": "id, digest, folder, asked_project", "moves": "*", "assignments": "*"}
    return [database.value(f"SELECT sum(hash(t)) FROM (SELECT {names} FROM {t}) t") for t, names in tables.items()]


def sums(database: Database) -> dict[str, int]:
    """Returns, for each project, a hash of all that its pages, its part of the pack and its checks are made from.

    A conversation's row holds a digest of its turns and files, so their text is not read.
    """
    own = [f"SELECT project, hash('{table}', t) FROM {table} t" for table in _BY_PROJECT]
    filed = [
        f"SELECT project, hash(t) FROM {table} t JOIN assignments a ON a.conversation_id = t.{id}"
        for table, id in (("conversations", "id"), ("scripts", "conversation_id"))
    ]
    sql = f"SELECT project, sum(part) FROM ({' UNION ALL '.join(own + filed)}) parts(project, part) GROUP BY 1"
    return database.once(sql, lambda: database.mapping(sql))


def headers(database: Database) -> list[tuple[Any, ...]]:
    """Returns the fields of `sources.projects.model.Header`."""
    return database.tuples("""
        SELECT id, source, title, parent_id, repository, cwd, remote, branch, collection, folder, asked_project,
               moves.project,
               parent_id IS NOT NULL AND id NOT IN (SELECT conversation_id FROM turns WHERE role = 'user')
        FROM conversations LEFT JOIN moves ON conversation_id = id ORDER BY id""")


def working_folders(database: Database) -> list[tuple[str, str]]:
    """Returns projects with the folders that they were held in: repositories that were read first, then by use."""
    return database.tuples(
        """SELECT project, cwd FROM conversations JOIN assignments ON conversation_id = id
           WHERE cwd IS NOT NULL AND project <> ? GROUP BY ALL
           ORDER BY project, bool_or(source IN (?, ?)) DESC, count(*) DESC, cwd""",
        [UNASSIGNED, COMMIT, DOCUMENT],
    )


def commits(database: Database) -> list[tuple[str, str, str | None, list[str]]]:
    """Returns each commit's hash, subject, time and paths."""
    return database.tuples(
        """SELECT id, title, started_at, coalesce(list(target) FILTER (target IS NOT NULL), [])
           FROM conversations LEFT JOIN activities ON conversation_id = id WHERE source = ? GROUP BY ALL""",
        [COMMIT],
    )


def git_calls(database: Database) -> list[tuple[str, str, str, str | None]]:
    """Returns the commands that name git and printed a hash: the log, the command, its output and its folder."""
    return database.tuples("""
        SELECT conversation_id, target, output, cwd FROM activities
        WHERE kind = 'command' AND contains(target, 'git') AND regexp_matches(output, '[0-9a-f]{7}')""")


def files_touched(database: Database, ids: Sequence[str]) -> list[tuple[str, str, str, str | None, str | None]]:
    """Returns the calls on files that did not fail: the log, the kind, the path, the time and the folder."""
    condition, parameters = among("conversation_id", ids)
    return database.tuples(
        f"""SELECT conversation_id, kind, target, "at", cwd FROM activities
            WHERE kind IN ('read', 'write', 'edit', 'delete') AND coalesce(outcome, 'ok') = 'ok' AND {condition}""",
        parameters,
    )


def former_names(database: Database) -> dict[str, str]:
    """Returns the names that are no project since their logs joined one, each with that project."""
    return database.mapping(
        """WITH filed AS (FROM conversations JOIN assignments ON conversation_id = id WHERE source <> ?)
           SELECT repository, min(project) FROM filed
           WHERE starts_with(reason, ?) AND repository NOT IN (SELECT project FROM filed)
           GROUP BY 1 HAVING count(DISTINCT project) = 1""",
        [CORRECTION, JOINED],
    )


def asked_for(database: Database, input_key: str) -> str | None:
    """Returns the --project with which an input was read."""
    return database.value("SELECT mode(asked_project) FROM conversations WHERE input_key = ?", [input_key])


def moves_of(database: Database, ids: Sequence[str]) -> dict[str, str]:
    return database.lookup("moves", "conversation_id", ids, "project")


def save_move(store: Store, id: str, project: str | None) -> None:
    store.replace("moves", "conversation_id", [id], [{"conversation_id": id, "project": project}] if project else [])


def drop_outdated_terms(store: Store, version: int) -> None:
    store.execute(f"""DELETE FROM conversation_terms WHERE NOT EXISTS (
        SELECT 1 FROM conversations WHERE id = conversation_id AND digest || '/{version}' = fingerprint)""")


def with_terms(database: Database) -> set[str]:
    return set(database.column("SELECT conversation_id FROM conversation_terms"))


def load_terms(database: Database) -> dict[str, Any]:
    return {id: json.loads(body) for id, _, body in database.tuples("FROM conversation_terms")}


def save_terms(store: Store, terms: Mapping[str, object], version: int) -> None:
    digests = store.lookup("conversations", "id", list(terms), "digest")
    rows = [
        {"conversation_id": id, "fingerprint": f"{digests[id]}/{version}", "terms": json.dumps(own)}
        for id, own in terms.items()
    ]
    store.load("conversation_terms", rows)


def mentions(database: Database, ids: Sequence[str], pattern: str) -> list[tuple[str, str, bool]]:
    """Finds a pattern's first group in titles, channels' names and the person's own messages, in lower case.

    Each hit is a conversation, the words, and whether they stand at its start or in several messages.
    """
    condition, parameters = among("id", ids)
    return database.tuples(
        f"""WITH chats AS (SELECT id, concat_ws(' | ', title, collection) AS text FROM conversations WHERE {condition}),
            said AS (
                SELECT id, 0 AS n, text FROM chats UNION ALL
                SELECT id, row_number() OVER (PARTITION BY id ORDER BY turn), left(turns.text, 20000)
                FROM turns JOIN chats ON id = conversation_id WHERE role = 'user'),
            hits AS (SELECT id, n, unnest(regexp_extract_all(lower(text), ?, 1)) AS name FROM said)
            SELECT id, name, min(n) <= 1 OR count(DISTINCT n) > 1 FROM hits GROUP BY ALL ORDER BY ALL""",
        [*parameters, pattern],
    )
