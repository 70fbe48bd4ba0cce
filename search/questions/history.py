"""Why something is the way it is: the records about a record, a file or an entity, oldest first."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date

import numpy as np

from ...knowledge.records import Record
from ...knowledge.store.database import Row
from ...text import echo
from ..retrieval import paths
from ..retrieval.catalog import Catalog
from ..retrieval.record_search import RecordFilter, began, search_records, touching
from .answers import Answer, NothingFoundError, Scope, packed, record_row
from .changes import changed_files, changes, commit_rows, commits_naming

_MOST = 30
_MOST_CHANGES = 8
_LIKE_A_PATH = re.compile(r"\S*[./\\*]\S*|\w+file|(?:[A-Za-z]:\\|/).*")


def history(scope: Scope, head: Answer, subject: str, max_tokens: int, today: date) -> Answer:
    commits: list[Row] = []
    chats: list[Row] = []
    if echo.RECORD_ID.fullmatch(subject):
        about, records = "record", [_by_any_id(scope, subject)]
    else:
        about, records = "entity", naming(scope, subject)
        if _LIKE_A_PATH.fullmatch(subject) and (wanted := paths.normal(subject)):
            files = changed_files(scope, paths.clue(wanted), lambda path: paths.covers(wanted, path))
            commits, chats = (changes(scope, files, commits=which, limit=_MOST_CHANGES) for which in (True, False))
            if (own := concerning(scope, subject)) or files:
                about, records = "file", own + records
        if about == "entity":
            filter = RecordFilter(scope.projects, include_superseded=True)
            records = search_records(scope.catalog, subject, filter, 10, today).results + records
    records = _with_relatives(scope, records[:_MOST])
    hashes = (sha for record in records for sha in (record.sha, *record.linked("implemented_by")) if sha)
    if not commits:
        own = commit_rows(scope, hashes)
        named = [] if about == "record" else commits_naming(scope, subject.strip("`"), _MOST_CHANGES)
        commits = list({row["conversation_id"]: row for row in (*named, *own)}.values())[:_MOST_CHANGES]
    if not (records or commits or chats):
        raise NothingFoundError("No record, commit or chat concerns this. A search of the conversations may find it.")
    lists = {"results": [_row(scope, record) for record in records], "commits": commits, "chats": chats}
    answer = packed(head | {"about": about}, lists, max_tokens)
    answer["results"].sort(key=lambda row: row["began"] or "")
    return answer


def concerning(scope: Scope, path: str) -> list[Record]:
    """The records about a file: those that hold first, then the newest."""
    return _ordered(scope, np.flatnonzero(touching(scope.catalog, path)).tolist())


def naming(scope: Scope, name: str) -> list[Record]:
    """Likewise, the records that have an entity of this name."""
    holders = scope.catalog.once("entities", lambda: _entities(scope.catalog))
    return _ordered(scope, holders.get(name.strip("`").removesuffix("()").lower(), ()))


def _ordered(scope: Scope, entries: Iterable[int]) -> list[Record]:
    own = scope.catalog.shelf("records").of_projects(scope.projects)
    records = [scope.catalog.record(entry) for entry in entries if own[entry]]
    return sorted(records, key=lambda record: (record.live, record.as_of or ""), reverse=True)


def _entities(catalog: Catalog) -> dict[str, list[int]]:
    sql = """SELECT lower(name), list(DISTINCT id ORDER BY id)
             FROM (SELECT id, unnest(body ->> '$.entities[*].name') AS name FROM records) GROUP BY 1"""
    return {name: catalog.entries_of(ids) for name, ids in catalog.database.tuples(sql)}


def _by_any_id(scope: Scope, id: str) -> Record:
    merged_into = scope.catalog.database.value("SELECT id FROM aliases WHERE alias = ?", [id])
    if record := scope.record(id) or scope.record(merged_into):
        return record
    raise NothingFoundError("No record has this id.")


def _with_relatives(scope: Scope, records: list[Record]) -> list[Record]:
    """Each record, followed by all that it is linked with in either direction, nearest first."""
    relatives = scope.catalog.once("relatives", lambda: _relatives(scope.catalog))
    found: dict[str, Record] = {}
    for first in records:
        family = [first]
        for record in family:
            if record.id not in found and len(found) < 2 * _MOST:
                found[record.id] = record
                family += filter(None, map(scope.record, relatives.get(record.id, ())))
    return list(found.values())


def _relatives(catalog: Catalog) -> dict[str, list[str]]:
    relatives = defaultdict(list)
    for one, other in catalog.database.tuples("""
        SELECT id, unnest(body ->> '$.links[*].target') FROM records
        UNION SELECT id, superseded_by FROM records WHERE superseded_by IS NOT NULL ORDER BY 1, 2"""):
        relatives[one].append(other)
        relatives[other].append(one)
    return relatives


def _row(scope: Scope, record: Record) -> Row:
    return record_row(scope, record, citations=2) | {
        "began": began(record),
        **record.model_dump(mode="json", include={"history", "links"}, exclude_defaults=True),
    }
