"""Finds the inputs that changed, and has them read, redacted and stored."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...knowledge.conversation import COMMIT, Skip
from ...knowledge.errors import UsageError
from ...knowledge.hashing import keyed
from ...knowledge.settings import Settings
from ...knowledge.store.conversations import raw_digests, stored_ids
from ...knowledge.store.database import Database, Row
from ...knowledge.store.inputs import load_inputs, load_parts, load_skips, part_row, save_skips, summed
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ...sources import intake
from ..progress import Counts, Progress
from ..workers import WorkerPool
from .read import PartEnd, Reader, Reading, unreadable
from .shards import read_all
from .write import Writer

_UNFINISHED = "file that is still being downloaded or written; a later run reads it"


def paths_in(settings: Settings) -> tuple[Path, ...]:
    return (*settings.sources, *(project.repo for project in settings.projects.values() if project.repo))


def input_key(key: bytes, path: Path) -> str:
    return keyed(key, "input", path)


def changed(key: bytes, database: Database | None, paths: Sequence[Path], quiet_seconds: float = 0) -> Iterator[str]:
    """Yields a hash for each complete input whose sizes and times are not the stored ones. It reads none of them."""
    stored = {name: row["stamp"] for name, row in load_inputs(database).items()} if database else {}
    for source in intake.discover(paths):
        with suppress(OSError):  # gone since it was listed
            if isinstance(source, intake.Input) and intake.is_complete(source, quiet_seconds):
                name, stamp = input_key(key, source.path), keyed(key, intake.stamp(source))
                if stored.get(name) != stamp:
                    yield name + stamp


class Ingest:
    """`project` files all that is read. A file must have been left alone for `quiet_seconds`."""

    def __init__(
        self,
        store: Store,
        redactor: Redactor,
        progress: Progress,
        workers: WorkerPool,
        project: str | None = None,
        quiet_seconds: float = 0,
    ) -> None:
        self.store, self.redactor, self.progress, self.workers = store, redactor, progress, workers
        self.project, self.quiet_seconds = project, quiet_seconds
        self.reader = Reader(redactor.key, redactor, raw_digests(store))
        self.writer = Writer(store, redactor, progress, project)
        self.counts = self.writer.counts
        self.parts = load_parts(store)

    def read(self, paths: Sequence[Path], may_wait: bool = False) -> Counts:
        """With `may_wait`, it is no failure that all there is to read is still being written."""
        if not (paths or self.reader.seen):
            raise UsageError(
                "Give a PATH to read: an export, a folder of logs or a repository. Or run `onrecord init`."
            )
        if not paths:
            return self.counts
        if due := list(self._find_due(paths)):
            self._read(due)
        self.writer.flush()
        if not (self.counts["conversations in the input"] or (may_wait and self.progress.skipped[_UNFINISHED])):
            self.progress.fail(
                "No conversation was found. `onrecord status --skipped` lists what was passed over, and why."
            )
        return self.counts

    def _find_due(self, paths: Sequence[Path]) -> Iterator[tuple[Reading, Row]]:
        stored = load_inputs(self.store)
        skips: list[Skip] = []
        with self.progress.task("Looking for changes") as advance:
            for found in intake.discover(paths):
                advance(1)
                if isinstance(found, Skip):
                    skips.append(found)
                    continue
                self.writer.present.add(key := input_key(self.redactor.key, found.path))
                before = stored.get(key)
                try:
                    if not intake.is_complete(found, self.quiet_seconds):
                        self.progress.skip(Skip(_UNFINISHED, self.redactor.label(str(found.path)), warning=found.named))
                        continue
                    row = self._describe(found, before)
                except OSError as error:
                    skips.append(unreadable(found, error))
                    continue
                filed_alike = before is not None and before["context"] == row["context"]
                if before and filed_alike and row["digest"] == before["digest"]:
                    self._unchanged(row, before)
                else:  # commits never change, so those stored are passed over, unless they must be filed anew
                    resume = found.kind == "repository" and filed_alike
                    stamps = {key: part["stamp"] for key, part in self.parts.get(row["key"], {}).items()}
                    yield Reading(found, row["digest"], row["context"], resume, stamps), row
        skips = summed(replace(self.reader.redacted_skip(skip), retry=False) for skip in skips)
        self.progress.skip(*skips)
        if skips != load_skips(self.store, "find", ""):
            save_skips(self.store, "find", {"": skips})

    def _describe(self, source: intake.Input, before: Row | None) -> Row:
        key = self.redactor.key
        stamp = keyed(key, intake.stamp(source))
        same = before is not None and before["stamp"] == stamp
        return {
            "key": input_key(key, source.path),
            "label": before["label"] if before else self.redactor.label(str(source.path)),
            "kind": source.kind,
            "stamp": stamp,
            "digest": before["digest"] if before and same else keyed(key, intake.content_hash(source)),
            "context": keyed(key, intake.reader_version(), source.folder, self.project),
            "conversations": before["conversations"] if before else 0,
        }

    def _unchanged(self, row: Row, before: Row) -> None:
        self.counts.update({"inputs unchanged": 1, "conversations in the input": row["conversations"]})
        if not row["conversations"]:
            self.progress.skip(*load_skips(self.store, "read", row["key"]))
        if row != before:
            self.writer.finish(row, None)

    def _read(self, due: Sequence[tuple[Reading, Row]]) -> None:
        commits = frozenset(stored_ids(self.store, COMMIT))
        contents = read_all(self.workers, self.reader, [reading for reading, _ in due], commits)
        with self.progress.task("Reading and redacting") as advance:
            for (reading, row), content in zip(due, contents, strict=True):
                folder = reading.source.folder and self.redactor.label(reading.source.folder)
                count, skips, retry = 0, [], False
                for found in content:
                    if isinstance(found, Skip):
                        skips.append(found)
                    elif isinstance(found, PartEnd):
                        count += self._end_part(found, row["key"])
                        retry |= not found.stamp
                    else:
                        self.writer.add(found, row["key"], folder)
                        count += 1
                        advance(1)
                self.progress.skip(*summed(skips))
                count = max(count, row["conversations"]) if reading.resume else count
                self.counts.update({"inputs read": int(count > 0), "conversations in the input": count})
                retry |= any(skip.retry for skip in skips)
                again = {"stamp": "", "digest": "", "context": ""} if retry else {}
                self.writer.finish({**row, **again, "conversations": count}, skips)

    def _end_part(self, part: PartEnd, input_key: str) -> int:
        """Marks a part as read. Returns how many conversations it holds if it was passed over as unchanged."""
        if part.skips is None:
            return self.parts[input_key][part.key]["conversations"]
        self.progress.skip(*summed(part.skips))
        self.writer.finish(part_row(input_key, part.key, part.stamp, part.conversations), list(part.skips))
        return 0
