"""Writes ACTIONS.md from the store alone: no tracker, doc or clock is consulted."""

from collections import Counter
from pathlib import Path

from ...knowledge.conversation import CORRECTION
from ...knowledge.records import Record
from ...knowledge.store.database import Database
from ...knowledge.store.records import load_records
from ...renderers.actions import Action, actions_page
from ...renderers.entries import assumed
from ..context import Run
from ..issues.ledger import Filed, Identities, load_filed
from . import reports

_VERBS = {"blocker": "Unblock", "open_question": "Answer", "promise": "Follow up"}
_WAITING = """status = 'open' OR (kind = 'decision' AND status = 'accepted' AND "by" = 'assistant')
    OR id IN (SELECT coalesce(a.id, record_id) FROM (SELECT record_id FROM gaps UNION SELECT record_id FROM issues)
              LEFT JOIN aliases a ON alias = record_id)"""


def write_actions(run: Run) -> None:
    """A step, for after the pages. It also cleans GAPS.md and issue files of what has since been forgotten."""
    reports.clean_outdated(run)
    if folder := _folder(run):
        reports.write_page(run, folder, "ACTIONS.md", render_actions(run.store))


def render_actions(database: Database) -> str:
    records = load_records(database, _WAITING)
    identities = Identities(database, records)
    filed = {key: row for key, row in load_filed(database, identities).items() if row.state != "sent"}
    gaps = {
        record.id: state
        for id, state in database.tuples("SELECT record_id, state FROM gaps")
        if (record := identities.find([id]))
        and (record.current or (record.status, state) == ("rejected", "contradicted"))
    }
    actions: list[Action] = []
    missing: Counter[str] = Counter()
    for record in records:
        question, decision, gap = (filed.get((kind, record.id)) for kind in ("question", "decision", "gap"))
        if record.status == "open":
            actions.append(Action(_VERBS[record.kind], record, question and question.number, question and question.url))
        elif record.current and assumed(record) and not decision:
            actions.append(Action("Keep or veto", record))
        elif record.current and decision and decision.state == "open" and not _approved(record, decision):
            actions.append(Action("Keep or veto", record, decision.number, decision.url, decision.at))
        if record.id in gaps and not (gap and gap.state != "open"):
            if gaps[record.id] == "contradicted" or gap:
                verb = "Correct the docs" if gaps[record.id] == "contradicted" else "Document"
                actions.append(Action(verb, record, gap and gap.number, gap and gap.url))
            else:
                missing[record.project] += 1
    return actions_page(actions, missing)


def _approved(record: Record, issue: Filed) -> bool:
    """A person has had their say since the issue was filed."""
    return any(c.source == CORRECTION and (c.at or "") > (issue.at or "") for c in record.evidence)


def _folder(run: Run) -> Path | None:
    """Never inside a repository that holds only one project's pages, since the page speaks of all."""
    settings = run.home.settings
    if chosen := run.options.out or settings.issues.actions:
        return chosen.expanduser().resolve()
    folders = reports.project_folders(run)
    for project, folder in reversed(folders.items()):
        own = settings.project(project)
        if not (own.out and folder.is_relative_to(((own.repo or run.home.path) / own.out.expanduser()).resolve())):
            return folder.parent
    return run.home.path if folders else None
