"""GAPS.md, ACTIONS.md and issues in a folder: files that quote chats, and that a run does not make again.

`reports.json` in the home lists them with the redaction rules of their day, so that none outlives `onrecord forget`.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from ...knowledge.errors import OnrecordError, describe
from ...knowledge.files import write_atomically
from ...knowledge.hashing import digest
from ...knowledge.home import Home
from ...redaction import Redactor
from ...renderers.issues import withdrawn
from ...trackers import folder as issue_folder
from ..progress import Counts, Progress
from . import files


@dataclass(frozen=True)
class _Entry:
    path: Path
    rules: str
    issue: bool = False
    quotes: tuple[str, ...] = ()  # the conversations that an issue cites
    version: str = ""  # a hash of a page and of what it was made from


_ENTRIES = TypeAdapter(list[_Entry])


@dataclass(frozen=True)
class Reports:
    home: Home
    redactor: Redactor
    progress: Progress
    counts: Counts = field(default_factory=Counter)

    def write_page(self, folder: Path, name: str, text: str, basis: str = "") -> Path | None:
        """Returns where it went, which is another name if somebody's file has this one."""
        try:
            path = folder / files.other_names(self.progress, folder, [name]).get(name, name)
            self._note(self._page(path, text, basis))
            self.counts["pages written"] += files.write_page(self.progress, path, text)
        except OSError as error:
            self.progress.fail(f"Cannot write {folder / name}: {describe(error)}.")
            return None
        return path

    def is_current(self, path: Path, basis: str) -> bool:
        """Says whether a page is as it was written, and was made from this."""
        with suppress(OSError):
            return self._page(path, files.read_page(path), basis) in self._load()
        return False

    def _page(self, path: Path, text: str | None, basis: str) -> _Entry:
        return _Entry(path, self._rules(), version=basis and digest(basis, text))

    def note_issue(self, path: Path, conversation_ids: Sequence[str]) -> None:
        self._note(_Entry(path, self._rules(), True, tuple(sorted(set(conversation_ids)))))

    def paths(self) -> list[Path]:
        return [entry.path for entry in self._load()]

    def clean_outdated(self) -> None:
        """Removes pages and redacts issues again, after `forget` or a change of redaction rules."""
        with self._lock():
            self._clean_outdated()

    def _lock(self) -> FileLock:
        """`onrecord incident` notes its issues without the home's lock."""
        return FileLock(self.home.path / "reports.lock")

    def _clean_outdated(self) -> None:
        entries, kept = self._load(), []
        for entry in entries:
            try:
                if entry.rules == self._rules():
                    kept.append(entry)
                elif entry.issue:
                    kept += [self._cleaned(replace(entry, path=path)) for path in issue_folder.locate(entry.path)]
                elif (text := files.read_page(entry.path)) is not None:
                    files.keep_edits(self.progress, entry.path, text)
                    entry.path.unlink()
                    if entry.path.name.startswith("GAPS"):
                        self.progress.note("A GAPS.md from before this redaction was removed; run `onrecord gaps`.")
                        if not any(entry.path.parent.iterdir()):
                            entry.path.parent.rmdir()
            except (OSError, OnrecordError) as error:
                kept.append(entry)
                fault = describe(error)
                self.progress.warn(f"{entry.path} may hold what is now redacted, and could not be cleaned: {fault}.")
        if kept != entries:
            self._save(kept)

    def _cleaned(self, entry: _Entry) -> _Entry:
        if any(self.redactor.forgotten.has_id(self.home.key, id) for id in entry.quotes):
            issue_folder.withdraw(entry.path, withdrawn)
            entry = replace(entry, quotes=())
        issue_folder.rewrite(entry.path, self.redactor.text)
        return replace(entry, rules=self._rules())

    def _rules(self) -> str:
        return digest(self.redactor.fingerprint, sorted(self.redactor.forgotten.things.items()), length=16)

    def _note(self, entry: _Entry) -> None:
        with self._lock():
            if entry not in (entries := self._load()):
                self._save([*(other for other in entries if other.path != entry.path), entry])

    def _load(self) -> list[_Entry]:
        try:
            return _ENTRIES.validate_json((self.home.path / "reports.json").read_bytes())
        except (FileNotFoundError, ValidationError):
            return []

    def _save(self, entries: list[_Entry]) -> None:
        write_atomically(self.home.path / "reports.json", _ENTRIES.dump_json(entries, indent=1))
