"""`onrecord issues sync`: takes in the owners' replies, then files what is most worth filing."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from ...knowledge.attention import open_to_veto, that_matter
from ...knowledge.errors import OnrecordError
from ...knowledge.records import Record
from ...knowledge.settings.issues import TrackerSettings
from ...knowledge.store.corrections import stored_corrections
from ...knowledge.store.database import Database
from ...knowledge.store.issues import latest_activity
from ...knowledge.store.records import load_records
from ...redaction import Redactor
from ...renderers.issues import LONGEST_TITLE, Draft, fitted
from ...sources.git.repositories import open_repository
from ...trackers import Issue, NoAnswerError, RefusedError, Tracker, TrackerError
from ...trackers.api import NoTokenError
from ...trackers.folder import Folder
from .. import stages
from ..gaps import compare
from ..ingest.assign import repositories_of
from ..publish.reports import Reports
from ..session import Session
from . import replies as issues_replies
from .destination import open_tracker, too_public
from .ledger import SETTLING, Identities, Ledger
from .replies import Heard


@dataclass(frozen=True)
class Request:
    project: str | None = None
    apply: bool = False
    limit: int | None = None  # none: the project's setting
    folder: Path | None = None  # file there, whatever the settings say


@dataclass(frozen=True)
class Proposal:
    draft: Draft
    title: str
    body: str


@dataclass
class Synced:
    """What was done for one project, or in a dry run what would be."""

    project: str
    tracker: str = ""
    replies: list[Heard] = field(default_factory=list)
    filed: list[tuple[Proposal, Issue | None]] = field(default_factory=list)  # no issue in a dry run
    present: int = 0  # filed before
    over_limit: int = 0
    unconfirmed: list[Draft] = field(default_factory=list)  # offline records that wait for a person, best first


def sync(session: Session, request: Request) -> list[Synced]:
    """A dry run only reads. After `apply`, replies reach the records with `stages.refresh`."""
    identities = Identities(session.store, load_records(session.store))
    results = []
    for project in compare.chosen_projects(session.home, session.store, request.project):
        results.append(result := Synced(project))
        try:
            _sync(session, request, identities, result)
        except OnrecordError as error:
            session.progress.fail(f"{project}: {error}")
    return results


def _sync(session: Session, request: Request, identities: Identities, result: Synced) -> None:
    project = result.project
    settings = session.home.settings.issues.project(project)
    limit = settings.limit if request.limit is None else request.limit
    try:
        tracker = Folder(request.folder) if request.folder else _configured_tracker(session, project)
    except NoTokenError as error:
        if request.apply:
            raise
        session.progress.warn(f"{project}: the tracker was not read, so some of these may be filed already. {error}")
        result.tracker = settings.tracker
        due = _due(session, Ledger(session.store, session.redactor, "", identities), result, limit)
        result.filed = [(_proposal(session.redactor, draft, identities, markdown=False), None) for draft in due]
        return
    with closing(tracker):
        result.tracker = tracker.name
        barred = tracker.public() and not settings.allow_public
        ledger = Ledger(session.store, session.redactor, tracker.address, identities)
        ledger.see(tracker.issues())
        for heard in list(issues_replies.new_replies(session.progress, project, tracker, ledger, settings)):
            if request.apply:
                issues_replies.take(stages.corrections(session), heard)
            result.replies.append(heard)
        if request.apply:
            ledger.save()
        due = _due(session, ledger, result, limit)
        if due and barred:
            raise too_public(tracker)
        for draft in due:
            proposal = _proposal(session.redactor, draft, identities, markdown=isinstance(tracker, Folder))
            if not request.apply:
                result.filed.append((proposal, None))
            elif issue := _file(stages.reports(session), tracker, ledger, proposal, settings):
                result.filed.append((proposal, issue))


def _configured_tracker(session: Session, project: str) -> Tracker:
    roots = repositories_of(session.store, session.home.settings).get(project)
    return open_tracker(session.home, project, open_repository(roots[0]) if roots else None)


def _due(session: Session, ledger: Ledger, result: Synced, limit: int) -> list[Draft]:
    settled = {heard.record.id for heard in result.replies}
    records = [record for record in ledger.identities.records.values() if record.project == result.project]
    due = []
    for draft in _drafts(session, result.project, records):
        record = draft.record
        if filed := ledger.filed.get((draft.kind, record.id)):
            result.present += 1
            if filed.state == "sent":
                session.progress.note(f"The issue for {record.id} may still arrive, so it is not sent again yet.")
        elif record.extractor == "offline" and not record.reviewed:
            result.unconfirmed.append(draft)
        elif record.id not in settled:
            due.append(draft)
    result.over_limit = len(due[limit:])
    return due[:limit]


def _drafts(session: Session, project: str, records: Sequence[Record]) -> Iterator[Draft]:
    """Best first: what misleads a reader, what waits for an answer, what may be vetoed, what is not written down."""
    comparison = compare.compare_project(session, project)
    found = compare.gaps_of(comparison.findings) if comparison else []
    confirmed = _confirmed_choices(session.store)
    newest = sorted(records, key=lambda record: (record.reviewed, record.as_of or "", record.id), reverse=True)
    current = [record for record in newest if record.current]
    questions = [record for record in current if record.kind == "open_question"]
    now, mattering = latest_activity(session.store), that_matter(records)
    own = {
        record.id: record
        for record in current
        if record.kind == "decision" and record.id in mattering and open_to_veto(record, now)
        if record.by == "assistant" or any(citation.conversation_id in confirmed for citation in record.evidence)
    }
    yield from (Draft("gap", gap.record, gap) for gap in found if gap.state == "contradicted")
    yield from (Draft("question", record) for record in sorted(questions, key=lambda record: not record.options))
    yield from (Draft("decision", record) for record in own.values())
    # What may yet be vetoed is not ripe for the docs.
    yield from (Draft("gap", gap.record, gap) for gap in found if gap.state == "missing" and gap.record.id not in own)


def _confirmed_choices(database: Database) -> set[str]:
    """Confirming the assistant's choice makes it the user's. These are the corrections that did so."""
    corrections = (entry.correction for entry in stored_corrections(database))
    return {
        c.conversation_id
        for c in corrections
        if c.action == "accept" and c.record and (c.record.by, c.record.status) == ("assistant", "accepted")
    }


def _proposal(redactor: Redactor, draft: Draft, identities: Identities, markdown: bool) -> Proposal:
    replaced = [identities.records[id] for id in draft.record.linked("supersedes") if id in identities.records]
    marks, _, words = draft.body(identities.others(draft.record), replaced).partition("\n\n")
    # Side by side, texts that were redacted apart may match a rule. The marks must stay as they are.
    title, words = redactor.texts([draft.title(markdown), words])
    # A tag may be longer than what it masks.
    return Proposal(draft, title[:LONGEST_TITLE], fitted(f"{marks}\n\n{words}"))


def _file(
    reports: Reports, tracker: Tracker, ledger: Ledger, proposal: Proposal, settings: TrackerSettings
) -> Issue | None:
    record = proposal.draft.record
    key = (proposal.draft.kind, record.id)
    ledger.note(key, None)
    ledger.save()  # first, so that a sync which is killed now does not send it again at once
    try:
        issue = tracker.create(proposal.title, proposal.body, settings.labels)
    except NoAnswerError as error:
        ledger.see(tracker.issues())
        if key not in ledger.issues:
            minutes = SETTLING.seconds // 60
            raise TrackerError(f"{error} A sync in {minutes} minutes files {record.id} if it has not come.") from None
        issue = ledger.issues[key][0]
    except TrackerError as error:
        del ledger.filed[key]
        ledger.save()
        if not isinstance(error, RefusedError):
            raise
        reports.progress.fail(f"{record.id} was not filed: {error}")
        return None
    if isinstance(tracker, Folder):
        reports.note_issue(Path(issue.url), [citation.conversation_id for citation in record.evidence])
    ledger.note(key, issue)
    ledger.save()
    return issue
