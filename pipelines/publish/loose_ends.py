"""Gathers what ACTIONS.md lists, from the store alone: no tracker, doc or clock is consulted."""

from collections import Counter

from ...knowledge.attention import open_to_veto, still_waits, that_matter
from ...knowledge.conversation import CORRECTION
from ...knowledge.records import Record
from ...knowledge.store.database import Database
from ...knowledge.store.issues import Filed, latest_activity, load_gaps, loose_ends
from ...renderers.actions import Action, actions_page
from ...renderers.entries import assumed
from ..issues.ledger import Identities, load_filed

_VERBS = {"blocker": "Unblock", "open_question": "Answer", "promise": "Follow up"}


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
