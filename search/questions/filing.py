"""Which conversations each project holds, and why."""

from collections.abc import Iterable
from difflib import get_close_matches

from ...knowledge.conversation import COMMIT, CORRECTION, DOCUMENT, UNASSIGNED
from ...knowledge.errors import OnrecordError, UsageError
from ...knowledge.store.database import Database, Row
from ...sources.projects.model import folded

_SHORTEST_PREFIX = 4
_JOINED = "conversations JOIN assignments ON conversation_id = id"


def list_projects(database: Database) -> list[Row]:
    return database.rows(f"""
        SELECT project,
               count(*) FILTER (source NOT IN ('{COMMIT}', '{DOCUMENT}', '{CORRECTION}')) AS chats,
               count(*) FILTER (reason LIKE 'inferred:%') AS inferred,
               count(*) FILTER (source = '{COMMIT}') AS commits,
               count(*) FILTER (source = '{DOCUMENT}') AS documents,
               max(coalesce(updated_at, started_at)) AS latest
        FROM {_JOINED} GROUP BY project ORDER BY project = '{UNASSIGNED}', lower(project), project""")


def conversations_of(database: Database, name: str) -> list[Row]:
    """Oldest first, each with the reason why it is in this project."""
    names = database.column("SELECT DISTINCT project FROM assignments ORDER BY 1")
    project = spelt_as_known(name, [*names, UNASSIGNED])
    if project not in (*names, UNASSIGNED):
        near = "".join(f" Did you mean {match}?" for match in get_close_matches(name, names, 1))
        raise OnrecordError(f"There is no project {name}.{near} `onrecord projects` lists them.")
    return database.rows(
        f"""SELECT id AS conversation_id, project, title, source, started_at AS "at", collection, reason
            FROM {_JOINED} WHERE project = ? AND source <> '{CORRECTION}' ORDER BY started_at, id""",
        [project],
    )


def find_conversation(database: Database, given: str) -> str:
    """The id of the one conversation that has this id, this title, or an id that starts or ends so."""
    conditions = ["id = $1", "lower(title) = lower($1)"]
    if len(given) >= _SHORTEST_PREFIX:
        conditions += ["starts_with(id, $1)", "ends_with(id, $1)"]
    for condition in conditions:
        ids = database.column(f"SELECT id FROM conversations WHERE {condition} ORDER BY id", [given])
        if len(ids) == 1:
            return ids[0]
        if ids:
            raise UsageError(f"{len(ids)} conversations match; give one whole id, such as {' or '.join(ids[:3])}.")
    raise OnrecordError("No conversation has that id or title. `onrecord projects show NAME` lists them.")


def placement_of(database: Database, id: str) -> Row | None:
    return next(iter(database.rows(f"SELECT title, project, reason FROM {_JOINED} WHERE id = ?", [id])), None)


def spelt_as_known(name: str, known: Iterable[str]) -> str:
    alike = [other for other in known if folded(other) == folded(name)]
    return name if name in alike or not alike else alike[0]
