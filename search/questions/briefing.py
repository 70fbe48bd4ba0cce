"""What an agent should know of a project before it starts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from ...knowledge.attribution import changed_at
from ...knowledge.records import Record
from ...knowledge.store.database import Row, among
from ...renderers import selection
from . import failures
from .answers import Answer, NothingFoundError, Scope, brief_row, citation_row, packed

_SOLVING = ("learning", "outcome")
_MOST_PROBLEMS = 5
# A language's own error classes stand for any number of unrelated bugs.
_ANY_BUG = re.compile(r"(?:Type|Value|Key|Index|Attribute|Name|Syntax|Reference|Runtime|Assertion|NullPointer)\w+")


def briefing(scope: Scope, head: Answer, days: int, max_tokens: int) -> Answer:
    """`days` count back from the project's last change, so that the list says something after a long pause too."""
    shelf = scope.catalog.shelf("records")
    rules = (shelf.entries["scope"] == "global") & shelf.of_projects(scope.readable)
    entries = np.flatnonzero(shelf.of_projects(scope.projects) | rules).tolist()
    records = selection.ranked(map(scope.catalog.record, entries))
    own = [record for record in records if record.project in scope.projects]
    last = selection.last_change(own)
    since = last and (date.fromisoformat(last[:10]) - timedelta(days)).isoformat()
    lately = [record for record in own if since and changed_at(record) >= since and not record.collected]
    lately.sort(key=lambda record: (record.status in ("superseded", "closed"), record.as_of), reverse=True)

    problems = sorted(
        [*_recorded_problems(own), *failures.recurring(scope, _MOST_PROBLEMS)], key=lambda row: -row["seen_in"]
    )
    holds = selection.undropped(selection.holding(records))
    lists = {
        "holds": [brief_row(record) | ({"topic": record.topic} if record.topic else {}) for record in holds],
        "open": [brief_row(record) for record in selection.undropped(selection.waiting(own))],
        "changed": [_change(scope, record) for record in lately if record.status not in ("proposed", "open")],
        "ruled_out": [_change(scope, record) for record in selection.undropped(selection.ruled_out(own))],
        "recurring": problems[:_MOST_PROBLEMS],
    }
    if not any(lists.values()):
        raise NothingFoundError("No record was found in this project's conversations.")
    totals = {name: len(rows) for name, rows in lists.items()}
    answer = packed(head | {"as_of": last, "changed_since": since, "totals": totals}, lists, max_tokens, "holds")
    # Rank decides what fits. What fits is then laid out as on CURRENT.md: by topic, and promises after what is open.
    rows = {row["id"]: row for row in answer["holds"]}
    topics = selection.by_topic(record for record in holds if record.id in rows)
    answer["holds"] = [rows[record.id] for group in topics.values() for record in group]
    answer["open"].sort(key=lambda row: row["kind"] == "promise")
    return answer


def overview(scope: Scope) -> list[Row]:
    condition, parameters = among("project", scope.readable)
    return scope.catalog.database.rows(
        f"""SELECT project, conversations, coalesce(records, 0) AS records, last_at
            FROM (
                SELECT project, count(*) AS conversations, max(coalesce(updated_at, started_at)) AS last_at
                FROM assignments JOIN conversations ON id = conversation_id GROUP BY 1
            ) LEFT JOIN (SELECT project, count(*) AS records FROM records GROUP BY 1) USING (project)
            WHERE {condition} ORDER BY project""",
        parameters,
    )


def _change(scope: Scope, record: Record) -> Row:
    successor = scope.record(record.superseded_by)
    return brief_row(record) | (
        {"successor": {"id": successor.id, "statement": successor.statement}} if successor else {}
    )


def _recorded_problems(records: list[Record]) -> Iterator[Row]:
    """An error that records from several conversations name, or a blocker that was raised in several."""
    groups: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        errors = [
            entity.name for entity in record.entities if entity.type == "error" and not _ANY_BUG.fullmatch(entity.name)
        ]
        for problem in errors or ([record.statement] if record.kind == "blocker" else []):
            groups[problem].append(record)
    for problem, group in groups.items():
        cited = [c for record in group for c in record.evidence if c.purpose not in ("closes", "implements")]
        seen_in = max(len({citation.conversation_id for citation in cited}), *(record.seen_in for record in group))
        if seen_in > 1 and cited:
            latest = max(cited, key=lambda citation: citation.at or "")
            closing = [citation_row(c) for record in group for c in record.evidence if c.purpose == "closes"]
            lessons = [brief_row(record) for record in group if record.holds and record.kind in _SOLVING]
            yield {
                "problem": problem,
                "seen_in": seen_in,
                "last_seen": latest.at,
                "conversation_id": latest.conversation_id,
                "solved_by": [*closing, *lessons][:2],
            }
