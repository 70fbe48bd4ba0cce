"""Writes ACTIONS.md from the store alone: no tracker, doc or clock is consulted."""

from collections import Counter
from pathlib import Path

from ...knowledge.attention import open_to_veto, still_waits, that_matter
from ...knowledge.conversation import CORRECTION
from ...knowledge.home import Home
from ...knowledge.records import Record
from ...knowledge.store.database import Database
from ...knowledge.store.issues import Filed, latest_activity, load_gaps, loose_ends
from ...renderers.actions import Action, actions_page
from ...renderers.entries import assumed
from ..issues.ledger import Identities, load_filed
from ..progress import Counts
from .files import project_folders
from .pages import renderers_version
from .reports import Reports

_VERBS = {"blocker": "Unblock", "open_question": "Answer", "promise": "Follow up"}


def write_actions(database: Database, reports: Reports, out: Path | None = None) -> Counts:
    """Writes ACTIONS.md, and cleans GAPS.md and issue files of what has since been forgotten."""
    reports.clean_outdated()
    basis = database.revision + renderers_version()
    if (folder := _folder(reports.home, out)) and not reports.is_current(folder / "ACTIONS.md", basis):
        reports.write_page(folder, "ACTIONS.md", render_actions(database), basis)
    return reports.counts


def render_actions(database: Database) -> str:
    records = loose_ends(database)
    identities = Identities(database, records)
    filed = {key: row for key, row in load_filed(database, identities).items() if row.state != "sent"}
    gaps = {
        record.id: state
        for id, state in load_gaps(database).items()
        if (record := identities.find([id]))
        and (record.holds or (record.status, state) == ("rejected", "contradicted"))
    }
    actions: list[Action] = []
    missing: Counter[str] = Counter()
    now, mattering, dormant = latest_activity(database), that_matter(records), 0
    for record in records:
        question, decision, gap = (filed.get((kind, record.id)) for kind in ("question", "decision", "gap"))
        if record.status == "open" and not (question or still_waits(record, now)):
            dormant += 1
        elif record.status == "open":
            actions.append(Action(_VERBS[record.kind], record, question and question.number, question and question.url))
        elif assumed(record) and not decision and record.id in mattering and open_to_veto(record, now):
            actions.append(Action("Keep or veto", record))
        elif record.holds and decision and decision.state == "open" and not _approved(record, decision):
            actions.append(Action("Keep or veto", record, decision.number, decision.url, decision.at))
        if record.id in gaps and not (gap and gap.state != "open"):
            if gaps[record.id] == "contradicted" or gap:
                verb = "Correct the docs" if gaps[record.id] == "contradicted" else "Document"
                actions.append(Action(verb, record, gap and gap.number, gap and gap.url))
            else:
                missing[record.project] += 1
    return actions_page(actions, missing, dormant)


def _approved(record: Record, issue: Filed) -> bool:
    """A person has had their say since the issue was filed."""
    return any((c.source, c.role) == (CORRECTION, "user") and (c.at or "") > (issue.at or "") for c in record.evidence)


def _folder(home: Home, out: Path | None) -> Path | None:
    """Never inside a repository that holds only one project's pages, since the page speaks of all."""
    settings = home.settings
    if chosen := out or settings.issues.actions:
        return chosen.expanduser().resolve()
    folders = project_folders(home)
    for project, folder in reversed(folders.items()):
        own = settings.project(project)
        if not (own.out and folder.is_relative_to(home.within(project, own.out))):
            return folder.parent
    return home.path if folders else None
