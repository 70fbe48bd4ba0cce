"""The commits and chats that changed a file."""

import re
from collections.abc import Callable, Iterable, Sequence

from ...knowledge.conversation import COMMIT
from ...knowledge.store.database import Row, among
from ..retrieval import paths
from .answers import Scope

_MOST_FILES = 8
_CHANGED = """activities JOIN conversations c ON c.id = conversation_id JOIN assignments USING (conversation_id)
              WHERE kind IN ('write', 'edit', 'delete') AND coalesce(outcome, 'ok') = 'ok'"""


def changed_files(scope: Scope, clue: str, fits: Callable[[str], bool], *, commits: bool = False) -> list[str]:
    """The stored spellings of the paths that hold `clue` and whose normal form `fits`; perhaps only in commits."""
    condition, parameters = among("project", scope.projects)
    sql = f"""SELECT DISTINCT target FROM {_CHANGED} AND {condition} AND contains(lower(target), ?)
              AND (source = '{COMMIT}' OR NOT ?) ORDER BY 1"""
    return [
        path for path in scope.catalog.database.column(sql, [*parameters, clue, commits]) if fits(paths.normal(path))
    ]


def changes(scope: Scope, files: Iterable[str], *, commits: bool, limit: int) -> list[Row]:
    """Newest first. `conversation_id` is a commit's hash, and reads like any other conversation."""
    in_project, projects = among("project", scope.projects)
    of_file, targets = among("target", list(files))
    return scope.catalog.database.rows(
        f"""SELECT conversation_id, title, project, max(coalesce("at", started_at)) AS "at", url,
                   list_sort(list(DISTINCT target))[:{_MOST_FILES}] AS paths
            FROM {_CHANGED} AND {in_project} AND {of_file} AND (source = '{COMMIT}') = ?
            GROUP BY ALL ORDER BY "at" DESC NULLS LAST, conversation_id LIMIT ?""",
        [*projects, *targets, commits, limit],
    )


def commit_rows(scope: Scope, hashes: Iterable[str]) -> list[Row]:
    return _commits(scope, scope.readable, *among("id", list(hashes)))


def _commits(scope: Scope, projects: Sequence[str], condition: str, parameters: Sequence[object]) -> list[Row]:
    in_project, names = among("project", projects)
    return scope.catalog.database.rows(
        f"""SELECT conversation_id, title, project, started_at AS "at", url
            FROM conversations JOIN assignments ON conversation_id = id
            WHERE {in_project} AND {condition} ORDER BY "at" DESC NULLS LAST, id""",
        [*names, *parameters],
    )


def commits_naming(scope: Scope, name: str, limit: int) -> list[Row]:
    """Returns the newest commits whose subject has the name as a whole, and not as a part of a longer one."""
    rows = _commits(scope, scope.projects, f"source = '{COMMIT}' AND contains(lower(title), lower(?))", [name])
    whole = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])", re.IGNORECASE)
    return [row for row in rows if name and whole.search(row["title"])][:limit]
