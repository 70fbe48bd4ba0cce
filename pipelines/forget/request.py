"""`onrecord forget`: what to erase, the erasing, and what could not be reached."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...knowledge.corrections import CorrectionsFile, parse
from ...knowledge.errors import OnrecordError, UsageError, describe, is_damage, is_disk_full
from ...knowledge.files import write_atomically
from ...knowledge.home import Home
from ...knowledge.store import erasing, projects, snapshot
from ...knowledge.store.corrections import stored_corrections
from ...knowledge.store.database import Database
from ...knowledge.store.erasing import Change, changed_cell
from ...knowledge.store.inputs import make_all_due
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ...redaction.forgotten import SHORTEST, Forgotten
from ...redaction.view import TAG
from ...search.context import packing
from ...search.index import upkeep
from ...search.questions.filing import find_conversation
from ...sources.projects.model import folded
from ...text.decoding import decode
from .. import stages
from ..publish import files as page_files
from ..publish.pages import pages_for
from ..review.files import all_files, editing
from ..session import Session
from . import unfinished
from .keep_out import traces
from .outlines import ForgottenChats

_ESCAPE = re.compile(r"\\(?=[\W_])")
_LARGEST_FILE_CHECKED = 20_000_000


class UnfinishedError(OnrecordError):
    pass


@dataclass(frozen=True)
class Request:
    values: Sequence[str] = field(default=(), repr=False)
    conversations: Sequence[str] = ()  # as the user gave them
    projects: Sequence[str] = ()


@dataclass(frozen=True)
class Plan:
    values: Sequence[str] = field(repr=False)
    holding: int  # stored turns that hold one of the values
    conversations: dict[str, list[str]]  # each, and the ids that go with it
    projects: dict[str, list[str]]

    @property
    def ids(self) -> set[str]:
        return {id for group in (self.conversations, self.projects) for ids in group.values() for id in ids}


def still_to_do(home: Home, request: Request) -> Request:
    """Returns it without the conversations and projects that are forgotten, and so can no longer be found."""
    has = partial(Forgotten.load(home).has_thing, home.key)
    conversations = [id for id in request.conversations if not has("conversation", id)]
    return Request(
        request.values, conversations, [name for name in request.projects if not has("project", folded(name))]
    )


def plan(database: Database, request: Request) -> Plan:
    """Changes nothing, so that the user can be asked first."""
    for value in request.values:
        if len(value) < SHORTEST:
            raise UsageError(f"A value to forget needs {SHORTEST} characters or more: a shorter one is everywhere.")
        if TAG.search(value):
            raise UsageError("That is a tag, and the value behind it was never stored. Give the value itself.")
    ids = [find_conversation(database, given) for given in request.conversations]
    return Plan(
        request.values,
        _turns_holding(database, request.values),
        {id: _with_dependants(database, [id]) for id in ids},
        {name: _with_dependants(database, _members(database, name)) for name in request.projects},
    )


def _turns_holding(database: Database, values: Sequence[str]) -> int:
    """Counted as they will be masked, in any spelling. Nothing is kept, so any key will do."""
    key, forgotten = bytes(32), Forgotten()
    for value in values:
        forgotten = forgotten.with_value(key, value)
    return erasing.turns_changed(database, Redactor(key, forgotten=forgotten).without_forgotten) if values else 0


def _members(database: Database, project: str) -> list[str]:
    if ids := [id for id, (name, _) in projects.load_assignments(database).items() if folded(name) == folded(project)]:
        return ids
    raise OnrecordError("No stored project has that name. `onrecord projects` lists them.")


def _with_dependants(database: Database, ids: list[str]) -> list[str]:
    """With the logs of the agents that they started, and the corrections that repeat their records."""
    found = set(ids)
    spawned = erasing.spawned(database)
    quoting = [
        (entry.correction.conversation_id, target.anchors[0][0])
        for entry in stored_corrections(database)
        for target in entry.correction.targets
    ]
    while more := {id for id, origin in (*spawned, *quoting) if origin in found} - found:
        found |= more
    return sorted(found)


def forget(session: Session, plan: Plan) -> list[Path]:
    """Notes what is forgotten, and erases it. If that is cut off, the next job that opens the home finishes it.

    Returns the files that may still hold some of it, and are not onrecord's to change or are in use.
    """
    home, store, forgotten = session.home, session.store, session.redactor.forgotten
    earlier = unfinished.exists(home)
    try:
        for value in plan.values:
            forgotten = forgotten.with_value(home.key, value)
        for id, ids in plan.conversations.items():
            forgotten = forgotten.with_thing(home.key, "conversation", id, traces(home, store, ids))
        for name, ids in plan.projects.items():
            forgotten = forgotten.with_thing(home.key, "project", folded(name), traces(home, store, ids))
        cited = {id[:8] for id in plan.ids} | set(unfinished.load(home).cited)
        unfinished.save(home, forgotten, sorted(cited))
        forgotten.save(home)
    except OSError as error:
        if not earlier:
            unfinished.remove(home)
        raise not_begun(error) from None
    return _finish(session)


def not_begun(error: Exception) -> OnrecordError:
    return OnrecordError(f"Nothing was forgotten: {describe(error)}. Mend that, and give the command again.")


def finish_cut_off(session: Session) -> None:
    home, progress = session.home, session.progress
    noted = unfinished.was_noted(home, session.redactor.forgotten)
    try:
        left = _finish(session)
    except UnfinishedError as error:
        if error.__cause__ and is_disk_full(error.__cause__):
            raise
        progress.fail(str(error))  # and go on, since this job may be the one that mends it
        return
    progress.warn(
        "An earlier `onrecord forget` was cut off, and is finished now."
        if noted
        else "An earlier `onrecord forget` was cut off before it began, and forgot nothing. Give it again."
    )
    for path in left:
        progress.warn(f"{path} may still hold some of what you forgot. Edit or delete it.")


def _finish(session: Session) -> list[Path]:
    try:
        left = _erase(session, unfinished.load(session.home).cited)
    except Exception as error:
        if is_damage(error):
            raise
        raise UnfinishedError(
            f"The forgetting is not finished: {describe(error).rstrip('.')}. It is noted, but the store, searches and "
            "pages may still hold what you forgot. Mend that, and the next `onrecord run` finishes it."
        ) from error
    unfinished.remove(session.home)
    return left


def _erase(session: Session, cited: Sequence[str]) -> list[Path]:
    """Erases first and rebuilds after, so that no fault in a later stage can keep anything alive."""
    home, store = session.home, session.store
    folders = [written.folder for written in page_files.load_register(home)]
    stages.reredaction(session).apply()
    with editing(home):
        left = [file.path for file in all_files(home) if not _clean_corrections(session.redactor, file)]
    rebuilt = False
    try:
        stages.run_directly(session, stages.Options(), stages.FORGET)
        rebuilt = True
    except Exception as error:
        if is_disk_full(error) or is_damage(error):
            raise
        fault = f"The pages could not be made again ({describe(error)}), so they were removed until the next run."
        session.progress.fail(fault)
    upkeep.drop_stale(store, "records")
    store.rewrite()
    snapshot.publish(store, home, anew=True)
    left += snapshot.remove_old(home) + packing.refresh(home)
    for written in page_files.load_register(home):  # the stage writes only where pages went last
        try:
            if written.folder.is_dir():
                pages = pages_for(store, session.progress, written.project, written.folder) if rebuilt else {}
                page_files.put(session.progress, written.folder, pages)
        except OSError as error:
            if is_disk_full(error):
                raise
            left.append(written.folder)
    stages.reports(session).clean_outdated()
    return sorted({*left, *home.damaged_stores, *_leftovers(home, session.redactor, cited, folders)})


def undo(home: Home, store: Store, request: Request) -> None:
    """Lets things back in. What was erased returns only when its source is read again."""
    forgotten = before = Forgotten.load(home)
    for value in request.values:
        forgotten = forgotten.without_value(home.key, value)
    for id in request.conversations:
        forgotten = forgotten.without_thing(home.key, "conversation", id)
    for name in request.projects:
        forgotten = forgotten.without_thing(home.key, "project", folded(name))
    if forgotten == before:
        raise OnrecordError("That was never forgotten. For a conversation, give its whole id.")
    with store.transaction():
        erasing.let_back_in(store)
        make_all_due(store)
    forgotten.save(home)
    ForgottenChats.load(home, store, forgotten).save()


def _clean_corrections(redactor: Redactor, file: CorrectionsFile) -> bool:
    try:
        corrections, _ = parse(file.content() or b"")
        # One that was written since the last run is in no store yet, so it is known by the chat that it repeats.
        sources = {c.id: (c.conversation_id, *(target.anchors[0][0] for target in c.targets)) for c in corrections}
        is_forgotten = partial(redactor.forgotten.has_id, redactor.key)
        file.remove([id for id, own in sources.items() if any(map(is_forgotten, own))])
        lines = (file.content() or b"").decode(errors="surrogateescape").split("\n")
        cleaned = [_cleaned_line(line, redactor.without_forgotten) for line in lines]
        if cleaned != lines:
            write_atomically(file.path, "\n".join(cleaned).encode(errors="surrogateescape"))
    except (OSError, OnrecordError) as error:
        if is_disk_full(error.__context__ or error) or is_disk_full(error):
            raise
        return False
    return True


def _cleaned_line(line: str, change: Change) -> str:
    """A line without an id is given the one that it had from its wording, so that its record stays the same."""
    if change(line) == line:
        return line
    corrections, _ = parse(line.encode(errors="surrogateescape"))
    return changed_cell(corrections[0].line(), change) + "\r" * line.endswith("\r") if corrections else change(line)


def _leftovers(home: Home, redactor: Redactor, cited: Sequence[str], folders: Sequence[Path]) -> Iterator[Path]:
    """Masks values in the kept copies of edited pages, and names every other file that holds something."""
    files = {
        path
        for folder in (home.path, *folders)
        for path in folder.rglob("*")
        if path.suffix not in (".duckdb", ".sqlite")
    }
    files.update(path for folder in folders for path in folder.parent.glob("*.md.edited-*"))
    for path in sorted(files):
        try:
            if not path.is_file() or path.suffix == ".lock" or path.stat().st_size > _LARGEST_FILE_CHECKED:
                continue
            text = decode(path.read_bytes())
            if ".md" in path.name:  # a page's escapes would hide a value
                plain = _ESCAPE.sub("", text)
                text = plain if redactor.without_forgotten(plain) != plain else text
            cleaned = redactor.without_forgotten(text)
            if ".md.edited-" not in path.name:
                if cleaned != text:
                    yield path
                continue
            if cleaned != text:
                write_atomically(path, cleaned.encode())
            if any(id in text for id in cited):
                yield path
        except OSError:
            yield path
