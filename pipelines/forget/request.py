"""`onrecord forget`: what to erase, the erasing, and what could not be reached."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ...knowledge.corrections import CorrectionsFile, parse
from ...knowledge.errors import OnrecordError, UsageError, describe
from ...knowledge.files import write_atomically
from ...knowledge.home import Home
from ...knowledge.settings import Settings, load_settings
from ...knowledge.settings.search import EmbeddingSettings
from ...knowledge.store import snapshot
from ...knowledge.store.database import Database
from ...knowledge.store.erasing import NAMELESS, Change, changed_cell
from ...redaction.forgotten import SHORTEST
from ...redaction.view import TAG
from ...renderers.project import render_project
from ...search.index import indexing
from ...sources.projects.model import folded
from ...text.decoding import decode
from ..context import Run
from ..publish import files as page_files
from ..publish import reports
from ..review.files import all_files, stored_corrections
from ..review.moves import find_conversation
from .keep_out import remember, traces
from .reredact import apply_rules, read_everything_again

_ESCAPE = re.compile(r"\\(?=[\W_])")
_LARGEST_FILE_CHECKED = 20_000_000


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


def plan(database: Database, request: Request) -> Plan:
    """Changes nothing, so that the user can be asked first."""
    for value in request.values:
        if len(value) < SHORTEST:
            raise UsageError(f"A value to forget needs {SHORTEST} characters or more: a shorter one is everywhere.")
        if TAG.search(value):
            raise UsageError("That is a tag, and the value behind it was never stored. Give the value itself.")
    holding = database.value(
        """SELECT count(*) FROM turns
           WHERE EXISTS (FROM unnest(?::VARCHAR[]) v(value) WHERE contains(lower(text), lower(value)))""",
        [list(request.values)],
    )
    ids = [find_conversation(database, given) for given in request.conversations]
    return Plan(
        request.values,
        holding,
        {id: _with_dependants(database, [id]) for id in ids},
        {name: _with_dependants(database, _members(database, name)) for name in request.projects},
    )


def _members(database: Database, project: str) -> list[str]:
    rows = database.tuples("SELECT conversation_id, project FROM assignments")
    if ids := [id for id, name in rows if folded(name) == folded(project)]:
        return ids
    raise OnrecordError("No stored project has that name. `onrecord projects` lists them.")


def _with_dependants(database: Database, ids: list[str]) -> list[str]:
    """With the logs of the agents that they started, and the corrections that repeat their records."""
    found = set(ids)
    spawned = database.tuples(
        """SELECT id, parent_id FROM conversations
           WHERE parent_id IS NOT NULL AND id NOT IN (SELECT conversation_id FROM turns WHERE role = 'user')"""
    )
    quoting = [
        (entry.correction.conversation_id, target.anchors[0][0])
        for entry in stored_corrections(database)
        for target in entry.correction.targets
    ]
    while more := {id for id, origin in (*spawned, *quoting) if origin in found} - found:
        found |= more
    return sorted(found)


def forget(run: Run, plan: Plan, refresh: Callable[[Run], None]) -> list[Path]:
    """Erases first and rebuilds after, so that no fault in a later step can keep anything alive.

    Returns the files that may still hold some of it, and are not onrecord's to change or are in use.
    """
    key, forgotten = run.home.key, run.redactor.forgotten
    for value in plan.values:
        forgotten = forgotten.with_value(key, value)
    for id, ids in plan.conversations.items():
        forgotten = forgotten.with_thing(key, "conversation", id, traces(run.store, ids))
    for name, ids in plan.projects.items():
        forgotten = forgotten.with_thing(key, "project", folded(name), traces(run.store, ids))
    folders = [written.folder for written in page_files.load_register(run.home)]
    remember(run, forgotten)
    apply_rules(run)
    left = [file.path for file in all_files(run.home) if not _clean_corrections(run, file)]
    rebuilt = _rebuild(run, refresh)
    indexing.drop_stale(run.store, "records")
    run.store.rewrite()
    snapshot.publish(run.store, run.home)
    left += snapshot.remove_old(run.home)
    left += _renew_pages(run, rebuilt)
    reports.clean_outdated(run)
    return sorted({*left, *_leftovers(run, plan, folders)})


def undo(run: Run, request: Request) -> None:
    """Lets things back in. What was erased returns only when its source is read again."""
    key, forgotten = run.home.key, run.redactor.forgotten
    for value in request.values:
        forgotten = forgotten.without_value(key, value)
    for id in request.conversations:
        forgotten = forgotten.without_thing(key, "conversation", id)
    for name in request.projects:
        forgotten = forgotten.without_thing(key, "project", folded(name))
    if forgotten == run.redactor.forgotten:
        raise OnrecordError("That was never forgotten. For a conversation, give its whole id.")
    with run.store.transaction():
        run.store.delete("inputs", "label", [NAMELESS])
        read_everything_again(run)
    remember(run, forgotten)


class _UnpaidHome(Home):
    """The home with no remote embedding model, so that forgetting sends nothing anywhere."""

    @cached_property
    def settings(self) -> Settings:
        settings = load_settings(self.settings_file)
        if settings.search.embedding.provider not in ("openai", "gemini"):
            return settings
        search = settings.search.model_copy(update={"embedding": EmbeddingSettings(provider="none")})
        return settings.model_copy(update={"search": search})


def _rebuild(run: Run, refresh: Callable[[Run], None]) -> bool:
    try:
        refresh(replace(run, home=_UnpaidHome(run.home.path), forgetting=True))
    except Exception as error:
        run.report.failed = True
        run.warn(f"The pages could not be made again ({describe(error)}), so they were removed until the next run.")
        return False
    return True


def _renew_pages(run: Run, rebuilt: bool) -> Iterator[Path]:
    """A refresh writes only where pages went last. Yields the folders that cannot be written."""
    for written in page_files.load_register(run.home):
        if (rebuilt and written.folder in run.report.folders.values()) or not written.folder.is_dir():
            continue
        try:
            if rebuilt:
                renamed = page_files.other_names(run, written.folder, render_project(run.store, written.project))
                pages = render_project(run.store, written.project, renamed)
                page_files.put(run, written.folder, {renamed.get(name, name): text for name, text in pages.items()})
            else:
                page_files.clear(run, written.folder)
        except OSError:
            yield written.folder


def _clean_corrections(run: Run, file: CorrectionsFile) -> bool:
    redactor = run.redactor
    try:
        corrections, _ = parse(file.content() or b"")
        file.remove([c.id for c in corrections if redactor.forgotten.has_id(redactor.key, c.conversation_id)])
        lines = (file.content() or b"").decode(errors="surrogateescape").split("\n")
        cleaned = [_cleaned_line(line, redactor.without_forgotten) for line in lines]
        if cleaned != lines:
            write_atomically(file.path, "\n".join(cleaned).encode(errors="surrogateescape"))
    except (OSError, OnrecordError):
        return False
    return True


def _cleaned_line(line: str, change: Change) -> str:
    """A line without an id is given the one that it had from its wording, so that its record stays the same."""
    if change(line) == line:
        return line
    corrections, _ = parse(line.encode(errors="surrogateescape"))
    return changed_cell(corrections[0].line(), change) + "\r" * line.endswith("\r") if corrections else change(line)


def _leftovers(run: Run, plan: Plan, folders: Sequence[Path]) -> Iterator[Path]:
    """Masks values in the kept copies of edited pages, and names every other file that holds something."""
    cited = [id[:8] for id in plan.ids]
    files = {path for folder in (run.home.path, *folders) for path in folder.rglob("*") if path.suffix != ".duckdb"}
    files.update(path for folder in folders for path in folder.parent.glob("*.md.edited-*"))
    for path in sorted(files):
        try:
            if not path.is_file() or path.suffix == ".lock" or path.stat().st_size > _LARGEST_FILE_CHECKED:
                continue
            text = decode(path.read_bytes())
            if ".md" in path.name:  # a page's escapes would hide a value
                plain = _ESCAPE.sub("", text)
                text = plain if run.redactor.without_forgotten(plain) != plain else text
            cleaned = run.redactor.without_forgotten(text)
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
