"""From an error or a stack trace to the commits, decisions and earlier fixes that bear on it."""

import re
from datetime import date
from itertools import chain, zip_longest

from ...knowledge.records import Record
from ...knowledge.store.database import Row
from ...text.errors import error_line, speaks_of, without_particulars
from ..retrieval import paths
from ..retrieval.record_search import RecordFilter, search_records
from ..retrieval.turn_search import TurnFilter, search_turns
from . import failures
from .answers import Answer, NothingFoundError, Scope, packed, record_row, turn_row
from .changes import changed_files, changes
from .history import concerning

_MOST_FILES = 6
_COMMITS_PER_FILE = 3
_LESSONS = ("learning", "outcome")
_FILE = re.compile(r"(?<![\w./\\@~-])(?:[\w./\\@~-]|(?<=/)[\[(]|[\])](?=/)){1,300}\.[A-Za-z]\w{0,7}(?![\w/\\(]|\.\w)")
_LIBRARY = re.compile(r"(?:^|/)(?:(?:site|dist)-packages|node_modules|gems|vendor|pkg/mod|\.cargo|lib/python[\d.]*)/")


def trace(scope: Scope, head: Answer, text: str, max_tokens: int, today: date) -> Answer:
    text = text if len(text) <= 40_000 else f"{text[:20_000]}\n{text[-20_000:]}"
    spellings = _files(scope, text)
    by_file = [changes(scope, names, commits=True, limit=_COMMITS_PER_FILE) for names in spellings.values()]
    commits: dict[str, Row] = {}
    for commit in filter(None, chain.from_iterable(zip_longest(*by_file))):  # each file's last commit comes first
        known = commits.setdefault(commit["conversation_id"], commit)
        known["paths"] = sorted({*known["paths"], *commit["paths"]})

    line = error_line(text) or next(iter(text.strip().splitlines()), "")[:300]
    error = without_particulars(line)
    files = list(spellings)
    about_error = search_records(scope.catalog, error, RecordFilter(scope.projects), 8, today).results if error else []
    related = _related(scope, files, set(commits)) + [record for record in about_error if record.kind != "script"]
    records = list({record.id: record for record in related if record.status != "superseded"}.values())
    fixes = [record for record in about_error if _fixed(record, error)]
    turns = search_turns(scope.catalog, error, TurnFilter(scope.projects), 3, today).results
    same = failures.same_error(scope, error)
    lists = {
        "commits": list(commits.values()),
        "results": [record_row(scope, record, citations=1) for record in records if record not in fixes][:10],
        "fixes": [record_row(scope, record) for record in fixes],
        "failures": [failures.problem_row(scope, same)] if same else [],
        "mentions": [turn_row(turn, turn["start"], turn["end"]) for turn in turns],
    }
    if not (files or any(lists.values())):
        raise NothingFoundError("No stored commit changed a file that this error names, and it has not come up before.")
    return packed(head | {"files": files}, lists, max_tokens)


def _fixed(record: Record, error: str) -> bool:
    """A lesson that still holds, or a blocker that was cleared, which speaks of this very error."""
    ended = record.status == "closed" if record.kind == "blocker" else record.kind in _LESSONS and record.holds
    said = (record.statement, record.rationale or "", *(citation.quote for citation in record.evidence))
    return ended and any(speaks_of(f"{record.statement} {text}", error) for text in said)


def _files(scope: Scope, text: str) -> dict[str, list[str]]:
    """For each of the project's files in a trace, innermost first, its paths in commits, if it has any."""
    named = [paths.normal(path) for path in _FILE.findall(text)]
    if "Traceback (most recent" in text:
        named.reverse()
    found: dict[str, list[str]] = {}
    for path in list(dict.fromkeys(path for path in named if not _LIBRARY.search(path)))[:30]:
        if spellings := _spellings(scope, path):
            found.setdefault(min(spellings, key=len), spellings)
        elif concerning(scope, path):
            found.setdefault(path, [])
        if len(found) == _MOST_FILES:
            break
    return found


def _spellings(scope: Scope, path: str) -> list[str]:
    name = path.rsplit("/", 1)[-1]
    return paths.nearest(path, changed_files(scope, name, lambda other: other.rsplit("/", 1)[-1] == name, commits=True))


def _related(scope: Scope, files: list[str], hashes: set[str]) -> list[Record]:
    """The records of these very commits, then what holds for the files."""
    records = [_latest(scope, record) for file in files for record in concerning(scope, file)]
    return sorted(records, key=lambda r: (hashes.isdisjoint((r.sha, *r.linked("implemented_by"))), not r.live))


def _latest(scope: Scope, record: Record) -> Record:
    """What replaced a record need not name the file again."""
    seen = {record.id}
    while (successor := scope.record(record.superseded_by)) and successor.id not in seen:
        seen.add(successor.id)
        record = successor
    return record
