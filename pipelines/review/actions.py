"""Files the user's corrections, from the command line or from a tracker.

Each function writes the corrections file and the store. `pipelines.stages.refresh` then brings
records and pages up to date.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from ...extractors.consolidation.identity import Trace
from ...extractors.consolidation.ids import record_id
from ...extractors.consolidation.mentions import WAITING, family
from ...knowledge.corrections import WORDED, Action, Correction, Target
from ...knowledge.errors import OnrecordError, UsageError
from ...knowledge.hashing import digest
from ...knowledge.home import Home
from ...knowledge.records import STATUSES, Kind, Record
from ...knowledge.store import projects
from ...knowledge.store.corrections import stored_corrections
from ...knowledge.store.database import Database
from ...knowledge.store.records import find_record, former_ids, ids_starting, is_pending
from ...redaction import Redactor
from ...text.times import iso
from .files import Corrections, all_files, editing, file_key, file_of, redacted

LONGEST = 4000  # characters of a correction's text
_LONGEST_NAME = 200
_SHORTEST_ID = 6


@dataclass(frozen=True)
class Origin:
    """Who said it, when and where. What has a `url` is filed once, however often it is offered."""

    at: str | None = None  # now, if not given
    author: str | None = None
    url: str | None = None


HERE = Origin()


def look_up(database: Database, id: str) -> Record:
    """By its id, one that it used to have, or the start of its id."""
    id = id.strip(" `#").lower()
    if record := find_record(database, id):
        return record
    ids = ids_starting(database, id) if len(id) >= _SHORTEST_ID else []
    if len(ids) == 1 and (record := find_record(database, ids[0])):
        return record
    if ids:
        raise UsageError("More than one record's id starts so. Give the whole id.")
    raise UsageError("No record has that id. Pages, `onrecord search` and `onrecord review list` show ids.")


def correct(
    book: Corrections,
    action: Action,
    ids: Sequence[str],
    *,
    text: str | None = None,
    why: str | None = None,
    other: str | None = None,
    to: str | None = None,
    origin: Origin = HERE,
) -> list[Correction]:
    """One correction for each record, or none at all if the action does not suit one of them."""
    records = {record.id: record for record in (look_up(book.store, id) for id in ids)}
    second = look_up(book.store, other) if other else None
    if action == "reassign":
        to = _project(book, project_name(to))
    drafts = [drafted(book.store, action, record, second, text=text, why=why, to=to) for record in records.values()]
    return _file(book, drafts, origin)


def drafted(
    database: Database,
    action: Action,
    record: Record,
    other: Record | None = None,
    *,
    text: str | None = None,
    why: str | None = None,
    to: str | None = None,
) -> Correction:
    """Returns the correction, not yet redacted or dated."""
    waits = not record.reviewed and is_pending(database, record.id)
    text = _required(text, "the text") if action in WORDED else _optional(text)
    to = project_name(to) if action == "reassign" else None
    if fault := unsuited(action, record, other, to, waits):
        raise UsageError(f"{record.id} {fault}.")
    target = _target(record)
    if action in ("reject", "reassign"):
        parts = (record.id, *former_ids(database, record.id))
        target = target.model_copy(update={"parts": parts, "extractor": record.extractor})
    targets = {"record": target, "other": other and _target(other)}
    return Correction(action=action, text=text, why=_optional(why), to=to, project=record.project, **targets)


def add(
    book: Corrections,
    project: str | None,
    text: str,
    kind: Kind = "decision",
    why: str | None = None,
    by: Literal["assistant"] | None = None,
) -> Correction:
    """`project` may be left out while the home has just one."""
    if project is None:
        if len(names := projects.names(book.store)) != 1:
            raise UsageError("Say which project the record belongs to, with --project.")
        project = names[0]
    if kind == "script":
        raise UsageError("A script cannot be added: scripts come from the commands that were run.")
    name = _project(book, project_name(project))
    text = _required(text, "the text")
    draft = Correction(action="add", text=text, kind=kind, why=_optional(why), by=by, project=name)
    return _file(book, [draft], HERE)[0]


def record_of(correction: Correction) -> str:
    """The id of the record that it corrected or added."""
    if correction.record:
        return correction.record.id
    return record_id(correction.kind or "decision", (correction.conversation_id, correction.id, 0))


def undo(book: Corrections, id: str | None = None) -> Correction:
    """Withdraws a correction: the one with this id, the latest of the record with this id, or the user's latest."""
    book.sync()
    corrections = [entry.correction for entry in stored_corrections(book.store)]
    if id is not None:
        record = find_record(book.store, id)
        ids = {id, record.id if record else id}
        cited = {citation.conversation_id for citation in record.evidence} if record else set()
        corrections = [c for c in corrections if c.id == id or record_of(c) in ids or c.conversation_id in cited]
    else:
        corrections = [c for c in corrections if not c.by]
    if not corrections:
        raise UsageError("There is no such correction to undo. `onrecord review log` lists them.")
    with editing(book.home):
        for file in all_files(book.home):
            file.remove([corrections[-1].id])
    book.sync(withdrawn=[corrections[-1].id])
    return corrections[-1]


def unsuited(
    action: Action, record: Record, other: Record | None = None, to: str | None = None, waits: bool = False
) -> str | None:
    """Why the action makes no sense for the record, if it does not."""
    kind = record.kind.replace("_", " ")
    can_give_way = "superseded" in STATUSES[record.kind]
    if action in ("supersede", "unlink", "merge"):
        if other is None or other.id == record.id:
            return "needs a second record, other than itself"
        if other.project != record.project:
            return f"and {other.id} are in different projects. Reassign one of them first"
        if action == "merge" and not can_merge(record, other):
            return f"cannot be merged into {other.id}: a {kind} is no {other.kind.replace('_', ' ')}"
        if action == "supersede" and not (can_give_way and "superseded" in STATUSES[other.kind]):
            return f"cannot be superseded by {other.id}: only choices, rules, facts and learnings supersede one another"
        if action == "supersede" and not (
            other.current or other.status == "proposed" or other.superseded_by == record.id
        ):
            return f"cannot be superseded by {other.id}, which is {other.status}. Restore that one first"
    if action == "close" and record.kind not in WAITING:
        return f"is no question, promise or blocker, so it cannot be closed. To withdraw this {kind}, veto it"
    if action == "answer" and record.kind != "open_question":
        return "is no question, so it cannot be answered"
    if action == "veto" and not can_give_way:
        return f"cannot be vetoed. If this {kind} is wrong, reject it" + "; if it is over, close it" * (
            family(record.kind) in WAITING
        )
    if action == "veto" and record.status in ("rejected", "superseded"):
        return f"is {record.status} already"
    if action == "restore" and (record.current or record.status == "proposed"):
        return f"is {record.status}, so there is nothing to restore"
    if action == "reassign" and to == record.project:
        return "is in that project already"
    if action in ("pin", "drop") and record.placement == {"pin": "pinned", "drop": "dropped"}[action]:
        return f"is {record.placement} already"
    if action == "pin" and not record.live:
        return "does not hold and is not open, so it cannot be pinned"
    if action == "drop" and waits:
        return "is only a candidate, and so on no page. If it is wrong, reject it"
    return None


def can_merge(record: Record, into: Record) -> bool:
    return family(record.kind) == family(into.kind) or {record.kind, into.kind} == {"learning", "outcome"}


def project_name(name: str | None) -> str:
    name = " ".join(_required(name, "a project").split())
    if len(name) > _LONGEST_NAME:
        raise UsageError(f"A project's name may have {_LONGEST_NAME} characters at most.")
    return name


def _target(record: Record) -> Target:
    anchors = tuple(dict.fromkeys(Trace.of(record).places))
    return Target(
        statement=record.statement, id=record.id, kind=record.kind, status=record.status, by=record.by, anchors=anchors
    )


def _optional(text: str | None) -> str | None:
    if text and len(text) > LONGEST:
        raise UsageError(f"The text is longer than {LONGEST:,} characters. Say it in a sentence or two.")
    return (text or "").encode(errors="replace").decode().strip() or None


def _required(text: str | None, what: str) -> str:
    if given := _optional(text):
        return given
    raise UsageError(f"Give {what}: it is empty.")


def _project(book: Corrections, name: str) -> str:
    """A known project's own spelling. A new name is allowed, but is pointed out, since it may be a slip."""
    known = {*projects.names(book.store), *book.home.settings.projects}
    same = [project for project in sorted(known) if project.casefold() == name.casefold()]
    if known and not same:
        book.progress.warn(f"{name} is a new project. If that is a slip, `onrecord review undo` takes it back.")
    return name if name in known or not same else same[0]


def _file(book: Corrections, drafts: Sequence[Correction], origin: Origin) -> list[Correction]:
    book.sync()
    with editing(book.home):
        corrections = write(book.home, book.store, book.redactor, drafts, origin)
    book.sync()
    return corrections


def write(
    home: Home, database: Database, redactor: Redactor, drafts: Sequence[Correction], origin: Origin = HERE
) -> list[Correction]:
    """Redacts drafts and adds them to their files. For the holder of `editing`; the database is only read."""
    stored = stored_corrections(database)
    by_id = {entry.correction.id: entry.correction for entry in stored}
    said = {"at": iso(origin.at or datetime.now(UTC)), "author": origin.author, "url": origin.url}
    corrections = []
    for draft in drafts:
        clean, size = (
            redacted(redactor, draft.model_copy(update=said)),
            len(file_of(home, draft.project).content() or b""),
        )
        identity = (clean.url, clean.action, clean.text) if origin.url else (clean.line(), len(stored), size)
        corrections.append(clean.model_copy(update={"id": digest(*identity, length=10)}))
    new = [c for c in corrections if not (origin.url and c.id in by_id)]
    for project in dict.fromkeys(c.project for c in new):
        file, repo = file_of(home, project), home.settings.project(project).repo
        if repo and file.path.is_relative_to(repo.resolve()) and not repo.is_dir():
            raise OnrecordError(f"The repository of {project} is not at {repo}, so its corrections cannot be written.")
        # A file that has gone missing starts again from the store's copy, or its old lines would count as withdrawn.
        key = file_key(home, file.path)
        lost = [entry.correction for entry in stored if entry.file == key] if file.content() is None else []
        file.append([*lost, *(c for c in new if c.project == project)])
    return [by_id.get(correction.id) or correction for correction in corrections]
