"""GAPS.md, ACTIONS.md and issues in a folder: files that quote chats, and that a run does not make again.

`reports.json` in the home lists them with the redaction rules of their day, so that none outlives `onrecord forget`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ...knowledge.errors import OnrecordError, describe
from ...knowledge.files import write_atomically
from ...knowledge.hashing import digest
from ...renderers.issues import withdrawn
from ...trackers import folder as issue_folder
from ..context import Run
from . import files


@dataclass(frozen=True)
class _Entry:
    path: Path
    rules: str
    issue: bool = False
    quotes: tuple[str, ...] = ()  # the conversations that an issue cites


_ENTRIES = TypeAdapter(list[_Entry])


def project_folders(run: Run) -> dict[str, Path]:
    """Where each project's pages went last."""
    return {written.project: written.folder for written in files.load_register(run.home)}


def write_page(run: Run, folder: Path, name: str, text: str) -> Path | None:
    """Returns where it went, which is another name if somebody's file has this one."""
    try:
        path = folder / files.other_names(run, folder, [name]).get(name, name)
        _note(run, _Entry(path, _rules(run)))
        if (present := files.read_page(path)) != text:
            files.keep_edits(run, path, present)
            write_atomically(path, text.encode())
            run.report.counts["pages written"] += 1
    except OSError as error:
        run.report.failed = True
        run.warn(f"Cannot write {folder / name}: {describe(error)}.")
        return None
    return path


def note_issue(run: Run, path: Path, conversation_ids: Sequence[str]) -> None:
    _note(run, _Entry(path, _rules(run), True, tuple(sorted(set(conversation_ids)))))


def clean_outdated(run: Run) -> None:
    """After `forget` or a change of redaction rules, pages are removed and issues are redacted again."""
    entries, rules = _load(run), _rules(run)
    kept = []
    for entry in entries:
        try:
            if entry.rules == rules:
                kept.append(entry)
            elif entry.issue:
                kept += [_cleaned(run, replace(entry, path=path), rules) for path in issue_folder.locate(entry.path)]
            elif (text := files.read_page(entry.path)) is not None:
                files.keep_edits(run, entry.path, text)
                entry.path.unlink()
                if entry.path.name.startswith("GAPS"):
                    run.report.notes.append("A GAPS.md from before this redaction was removed; run `onrecord gaps`.")
                    _remove_if_empty(entry.path.parent)
        except (OSError, OnrecordError) as error:
            kept.append(entry)
            run.warn(f"{entry.path} may hold what is now redacted, and could not be cleaned: {describe(error)}.")
    if kept != entries:
        _save(run, kept)


def _cleaned(run: Run, entry: _Entry, rules: str) -> _Entry:
    if any(run.redactor.forgotten.has_id(run.home.key, id) for id in entry.quotes):
        issue_folder.withdraw(entry.path, withdrawn)
        entry = replace(entry, quotes=())
    issue_folder.rewrite(entry.path, run.redactor.text)
    return replace(entry, rules=rules)


def _remove_if_empty(folder: Path) -> None:
    if not any(folder.iterdir()):
        folder.rmdir()


def _rules(run: Run) -> str:
    return digest(run.redactor.fingerprint, sorted(run.redactor.forgotten.things.items()), length=16)


def _note(run: Run, entry: _Entry) -> None:
    entries = _load(run)
    if entry not in entries:
        _save(run, [*(other for other in entries if other.path != entry.path), entry])


def _load(run: Run) -> list[_Entry]:
    try:
        return _ENTRIES.validate_json((run.home.path / "reports.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        return []


def _save(run: Run, entries: list[_Entry]) -> None:
    write_atomically(run.home.path / "reports.json", _ENTRIES.dump_json(entries, indent=1))
