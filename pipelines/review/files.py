"""Keeps the store in step with the corrections files. The files are the truth; the store has their redacted copy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...knowledge.conversation import CORRECTION, Conversation, Turn
from ...knowledge.corrections import FILE_NAME, Correction, CorrectionsFile, parse
from ...knowledge.errors import OnrecordError, describe
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...knowledge.store.conversations import Provenance, save_conversations
from ...knowledge.store.database import Database, among
from ..context import Run
from ..forget.keep_out import unforgotten
from ..ingest.assign import assign_projects

_FAULTS_SHOWN = 5


@dataclass(frozen=True)
class Filed:
    correction: Correction
    project: str
    file: str
    position: int
    digest: str


def file_of(home: Home, project: str) -> CorrectionsFile:
    settings = home.settings.project(project)
    if not settings.corrections:
        return CorrectionsFile(home.path / FILE_NAME)
    return CorrectionsFile(((settings.repo or home.path) / settings.corrections.expanduser()).resolve())


def all_files(home: Home) -> dict[CorrectionsFile, list[str]]:
    """Each file, and the projects that name it."""
    files: dict[CorrectionsFile, list[str]] = {CorrectionsFile(home.path / FILE_NAME): []}
    for name, settings in home.settings.projects.items():
        if settings.corrections:
            files.setdefault(file_of(home, name), []).append(name)
    return files


def file_key(home: Home, path: Path) -> str:
    return keyed(home.key, "corrections", path.relative_to(home.path) if path.is_relative_to(home.path) else path)


def stored_corrections(database: Database) -> list[Filed]:
    """Oldest first."""
    rows = database.tuples("SELECT body, project, file, position, digest FROM corrections")
    return _in_order([Filed(Correction.model_validate_json(body), *rest) for body, *rest in rows])


def _in_order(filed: Sequence[Filed]) -> list[Filed]:
    return sorted(filed, key=lambda entry: (entry.correction.at or "~", entry.position, entry.correction.id))


def sync_corrections(run: Run, withdrawn: Sequence[str] = ()) -> None:
    """A line that is deleted from its file is withdrawn. A file that is missing or has a fault withdraws nothing."""
    stored = stored_corrections(run.store)
    known = {entry.digest: entry.correction for entry in stored}
    wanted: dict[str, Filed] = {}
    sound = set()
    for file, owners in all_files(run.home).items():
        key = file_key(run.home, file.path)
        corrections, whole = _read(run, file)
        for position, correction in enumerate(corrections):
            if owners and correction.project not in owners:  # a teammate's name for the same project
                correction = correction.model_copy(update={"project": owners[0]})
            digest = keyed(run.home.key, correction.line(), run.redactor.fingerprint)
            clean = known.get(digest) or _checked(run, file, correction)
            whole = whole and clean is not None
            if clean:
                wanted.setdefault(clean.id, Filed(clean, clean.project, key, position, digest))
        if whole:
            sound.add(key)
    for entry in stored:
        if entry.file not in sound and entry.correction.id not in withdrawn:
            wanted.setdefault(entry.correction.id, entry)
    if wanted or stored:
        _save(run, stored, _placed(run.store, _in_order(list(wanted.values()))))


def _read(run: Run, file: CorrectionsFile) -> tuple[list[Correction], bool]:
    """Its corrections, and whether they are known to be all that it is meant to hold."""
    try:
        content = file.content()
    except OnrecordError as error:
        _warn(run, f"{error} The corrections last read from it still apply.")
        return [], False
    corrections, faults = parse(content or b"")
    for fault in faults[:_FAULTS_SHOWN]:
        _warn(run, f"{file.path}: {fault}. The line was left as it is, and earlier corrections still apply.")
    if len(faults) > _FAULTS_SHOWN:
        _warn(run, f"{file.path}: {len(faults) - _FAULTS_SHOWN} more lines cannot be read.")
    return corrections, content is not None and not faults


def _warn(run: Run, message: str) -> None:
    if message not in run.report.warnings:  # the files are read more than once in a run
        run.warn(message)


def _checked(run: Run, file: CorrectionsFile, correction: Correction) -> Correction | None:
    """A line may have been written by hand, or under older rules."""
    try:
        clean = redacted(run, correction)
    except OnrecordError as error:
        _warn(run, f"{file.path}: correction {correction.id} was left out. {error}")
        return None
    if clean != correction:
        _warn(run, f"{file.path}: correction {correction.id} holds a private value. Edit it out before you commit.")
    return clean


def redacted(run: Run, correction: Correction) -> Correction:
    """Its texts are redacted together, since a secret that one of them names may stand bare in another."""
    targets = {name: target for name in ("record", "other") if (target := getattr(correction, name))}
    texts = {name: text for name in ("text", "why", "author", "url") if (text := getattr(correction, name))}
    turns = [Turn(name, "user", text) for name, text in (texts | {n: t.statement for n, t in targets.items()}).items()]
    try:
        clean = run.redactor.conversation(Conversation(correction.conversation_id, CORRECTION, "", tuple(turns)))
    except Exception as error:
        raise OnrecordError(f"Its text could not be redacted ({describe(error)}).") from None
    said = {turn.anchor: turn.text for turn in clean.turns}
    changes = {name: target.model_copy(update={"statement": said[name]}) for name, target in targets.items()}
    return correction.model_copy(update={**said, **changes})


def _placed(database: Database, filed: Sequence[Filed]) -> list[Filed]:
    """Each correction follows its record: to where it was last reassigned, else to where its chat is filed now."""
    anchored = {anchor[0] for entry in filed for target in entry.correction.targets for anchor in target.anchors}
    condition, parameters = among("conversation_id", sorted(anchored))
    projects = database.mapping(f"SELECT conversation_id, project FROM assignments WHERE {condition}", parameters)
    moves = [(c.record, c.to) for c in (entry.correction for entry in filed) if c.record and c.to]
    moved = {target.id: to for target, to in moves}
    moved_passages = {anchor: to for target, to in moves for anchor in target.anchors}
    moved_turns = {anchor[0]: to for anchor, to in moved_passages.items()}

    def place(correction: Correction) -> str:
        record = correction.record
        if not record:
            return moved_turns.get(correction.conversation_id, correction.project)
        if record.id in moved:
            return moved[record.id]
        if any(moved_passages.get(anchor) == correction.project for anchor in record.anchors):
            return correction.project  # the moved record, under a later id
        return next((projects[id] for id, _, _ in record.anchors if id in projects), correction.project)

    projects |= {
        entry.correction.conversation_id: place(entry.correction) for entry in filed if not entry.correction.record
    }
    return [replace(entry, project=place(entry.correction)) for entry in filed]


def _save(run: Run, stored: Sequence[Filed], wanted: Sequence[Filed]) -> None:
    store = run.store
    present = set(store.column("SELECT id FROM conversations WHERE source = ?", [CORRECTION]))
    same = {entry.correction.conversation_id for entry in set(stored) & set(wanted)} & present
    versions = [
        (entry.correction.conversation(entry.project), Provenance(asked_project=entry.project))
        for entry in wanted
        if entry.correction.conversation_id not in same
    ]
    versions = unforgotten(run, versions) if versions else []
    gone = sorted((present | {entry.correction.conversation_id for entry in stored}) - same)
    if not (versions or gone):
        return
    new = {conversation.id: provenance for conversation, provenance in versions}
    with store.transaction():
        store.delete("conversations", "id", gone)
        for table in ("turns", "assignments", "corrections"):
            store.delete(table, "conversation_id", gone)
        save_conversations(store, [conversation for conversation, _ in versions], new)
        rows = [
            {
                "conversation_id": entry.correction.conversation_id,
                "project": entry.project,
                "file": entry.file,
                "position": entry.position,
                "digest": entry.digest,
                "body": entry.correction.line(),
            }
            for entry in wanted
            if entry.correction.conversation_id in new
        ]
        store.load("corrections", rows)
        assign_projects(run)
