"""Keeps the store in step with the corrections files. The files are the truth; the store has their redacted copy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from ...knowledge.conversation import CORRECTION, Conversation, Turn
from ...knowledge.corrections import FILE_NAME, Correction, CorrectionsFile, parse
from ...knowledge.errors import OnrecordError, describe
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...knowledge.store.conversations import Provenance, save_conversations, stored_ids
from ...knowledge.store.corrections import Filed, anchored, oldest_first, replace_corrections, stored_corrections
from ...knowledge.store.database import Database
from ...knowledge.store.projects import former_names, project_of
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ..progress import Counts, Progress

_FAULTS_SHOWN = 5


def file_of(home: Home, project: str) -> CorrectionsFile:
    settings = home.settings.project(project)
    if not settings.corrections:
        return CorrectionsFile(home.path / FILE_NAME)
    return CorrectionsFile(home.within(project, settings.corrections))


def all_files(home: Home) -> dict[CorrectionsFile, list[str]]:
    """Each file, and the projects that name it."""
    files: dict[CorrectionsFile, list[str]] = {CorrectionsFile(home.path / FILE_NAME): []}
    for name, settings in home.settings.projects.items():
        if settings.corrections:
            files.setdefault(file_of(home, name), []).append(name)
    return files


def editing(home: Home) -> FileLock:
    """Returns the lock for changing a corrections file. Unlike the store's, it is only ever held for a moment."""
    return FileLock(home.path / "corrections.lock")


def file_key(home: Home, path: Path) -> str:
    return keyed(home.key, "corrections", path.relative_to(home.path) if path.is_relative_to(home.path) else path)


@dataclass(frozen=True)
class Corrections:
    home: Home
    store: Store
    redactor: Redactor
    progress: Progress

    def are_due(self) -> bool:
        stored = stored_corrections(self.store)
        return stored != self._wanted(stored, ())

    def sync(self, withdrawn: Sequence[str] = ()) -> Counts:
        """Stores what the files hold. A deleted line is withdrawn; a missing or faulty file withdraws nothing."""
        from ..forget.keep_out import unforgotten  # with Polars, which the web app's start has no time for
        from ..ingest.assign import assign_projects

        stored = stored_corrections(self.store)
        wanted, present = self._wanted(stored, withdrawn), set(stored_ids(self.store, CORRECTION))
        same = {entry.correction.conversation_id for entry in set(stored) & set(wanted)} & present
        versions = [
            (entry.correction.conversation(entry.project), Provenance(asked_project=entry.project))
            for entry in wanted
            if entry.correction.conversation_id not in same
        ]
        versions = unforgotten(self.redactor, self.progress, versions)
        gone = sorted((present | {entry.correction.conversation_id for entry in stored}) - same)
        if not (versions or gone):
            return Counter()
        new = {conversation.id: provenance for conversation, provenance in versions}
        with self.store.transaction():
            replace_corrections(self.store, gone, (e for e in wanted if e.correction.conversation_id in new))
            save_conversations(self.store, [conversation for conversation, _ in versions], new)
            return assign_projects(self.home, self.store, self.progress)

    def _wanted(self, stored: Sequence[Filed], withdrawn: Sequence[str]) -> list[Filed]:
        known = {entry.digest: entry.correction for entry in stored}
        wanted: dict[str, Filed] = {}
        sound = set()
        for file, owners in all_files(self.home).items():
            key = file_key(self.home, file.path)
            corrections, whole = self._read(file)
            for position, correction in enumerate(corrections):
                if owners and correction.project not in owners:  # a teammate's name for the same project
                    correction = correction.model_copy(update={"project": owners[0]})
                digest = keyed(self.home.key, correction.line(), self.redactor.fingerprint)
                clean = known.get(digest) or self._checked(file, correction)
                whole = whole and clean is not None
                if clean:
                    wanted.setdefault(clean.id, Filed(clean, clean.project, key, position, digest))
            if whole:
                sound.add(key)
        for entry in stored:
            if entry.file not in sound and entry.correction.id not in withdrawn:
                wanted.setdefault(entry.correction.id, entry)
        return _placed(self.store, oldest_first(wanted.values()))

    def _read(self, file: CorrectionsFile) -> tuple[list[Correction], bool]:
        """Returns its corrections, and whether they are known to be all that it is meant to hold."""
        try:
            content = file.content()
        except OnrecordError as error:
            self._warn(f"{error} The corrections last read from it still apply.")
            return [], False
        corrections, faults = parse(content or b"")
        for fault in faults[:_FAULTS_SHOWN]:
            self._warn(f"{file.path}: {fault}. The line was left as it is, and earlier corrections still apply.")
        if len(faults) > _FAULTS_SHOWN:
            self._warn(f"{file.path}: {len(faults) - _FAULTS_SHOWN} more lines cannot be read.")
        return corrections, content is not None and not faults

    def _checked(self, file: CorrectionsFile, correction: Correction) -> Correction | None:
        """A line may have been written by hand, or under older rules."""
        try:
            clean = redacted(self.redactor, correction)
        except OnrecordError as error:
            self._warn(f"{file.path}: correction {correction.id} was left out. {error}")
            return None
        if clean != correction:
            self._warn(f"{file.path}: correction {correction.id} holds a private value. Edit it out before you commit.")
        return clean

    def _warn(self, message: str) -> None:
        self.progress.warn(message, once=True)  # the files are read more than once in a run


def redacted(redactor: Redactor, correction: Correction) -> Correction:
    """Its texts are redacted together, since a secret that one of them names may stand bare in another."""
    targets = {name: target for name in ("record", "other") if (target := getattr(correction, name))}
    texts = {name: text for name in ("text", "why", "author", "url") if (text := getattr(correction, name))}
    turns = [Turn(name, "user", text) for name, text in (texts | {n: t.statement for n, t in targets.items()}).items()]
    try:
        clean = redactor.conversation(Conversation(correction.conversation_id, CORRECTION, "", tuple(turns)))
    except Exception as error:
        raise OnrecordError(f"Its text could not be redacted ({describe(error)}).") from None
    said = {turn.anchor: turn.text for turn in clean.turns}
    changes = {name: target.model_copy(update={"statement": said[name]}) for name, target in targets.items()}
    return correction.model_copy(update={**said, **changes})


def _placed(database: Database, filed: Sequence[Filed]) -> list[Filed]:
    """Each correction follows its record: to where it was last reassigned, else to where its chat is filed now."""
    projects = project_of(database, anchored(filed))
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
    former = former_names(database) if filed else {}
    placed = ((entry, place(entry.correction)) for entry in filed)
    return [replace(entry, project=former.get(project, project)) for entry, project in placed]
