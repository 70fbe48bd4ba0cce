"""Finds the inputs that changed, and has them read, redacted and stored."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ... import sources
from ...knowledge.conversation import COMMIT, Skip
from ...knowledge.errors import UsageError
from ...knowledge.hashing import keyed
from ...knowledge.settings import Settings
from ...knowledge.store.database import Row
from ..context import Run
from ..skips import load_skips, save_skips, summed, tell
from .read import Reader, unreadable
from .shards import Reading, read_all
from .write import Writer

_UNFINISHED = "file that is still being downloaded or written; a later run reads it"


@dataclass(frozen=True)
class _Due:
    source: sources.Input
    row: Row  # for the `inputs` table
    before: Row | None

    @property
    def resumes(self) -> bool:
        """Commits never change, so those stored are passed over, unless they must be filed anew."""
        filed_alike = self.before is not None and self.before["context"] == self.row["context"]
        return self.source.kind == "repository" and filed_alike


def ingest(run: Run) -> None:
    paths = run.options.paths or paths_in(run.home.settings)
    if not paths:
        if not run.store.value("SELECT count(*) FROM conversations"):
            raise UsageError(
                "Give a PATH to read: an export, a folder of logs or a repository. Or run `onrecord init`."
            )
        return
    reader = Reader(run.home.key, run.redactor, run.store.mapping("SELECT id, raw_digest FROM conversations"))
    writer = Writer(run)
    due = list(_find_due(run, reader, writer, paths))
    if due:
        run.helpers.start()
        _read(run, reader, writer, due)
    writer.flush()
    if not (run.report.counts["conversations in the input"] or (run.unattended and run.report.skipped[_UNFINISHED])):
        run.report.failed = True
        run.warn("No conversation was found. `onrecord status --skipped` lists what was passed over, and why.")


def paths_in(settings: Settings) -> tuple[Path, ...]:
    return (*settings.sources, *(project.repo for project in settings.projects.values() if project.repo))


def input_key(key: bytes, path: Path) -> str:
    return keyed(key, "input", path)


def _find_due(run: Run, reader: Reader, writer: Writer, paths: tuple[Path, ...]) -> Iterator[_Due]:
    stored = {row["key"]: row for row in run.store.rows("SELECT * FROM inputs")}
    skips: list[Skip] = []
    quiet = run.home.settings.nightly.quiet_seconds if run.unattended and not run.options.paths else 0
    with run.listener.task("Looking for changes") as advance:
        for found in sources.discover(paths):
            advance(1)
            if isinstance(found, Skip):
                skips.append(found)
                continue
            before = stored.get(input_key(run.home.key, found.path))
            try:
                if not sources.is_complete(found, quiet):
                    tell(run, Skip(_UNFINISHED, run.redactor.label(str(found.path)), warning=found.named))
                    continue
                row = _describe(run, found, before)
            except OSError as error:
                skips.append(unreadable(found, error))
                continue
            if before and (row["digest"], row["context"]) == (before["digest"], before["context"]):
                _unchanged(run, writer, row, before)
            else:
                yield _Due(found, row, before)
    skips = summed([replace(reader.redacted_skip(skip), retry=False) for skip in skips])
    for skip in skips:
        tell(run, skip)
    if skips != load_skips(run, "find", ""):
        with run.store.transaction():
            save_skips(run, "find", {"": skips})


def _describe(run: Run, source: sources.Input, before: Row | None) -> Row:
    key = run.home.key
    stamp = keyed(key, sources.stamp(source))
    same = before is not None and before["stamp"] == stamp
    return {
        "key": input_key(key, source.path),
        "label": before["label"] if before else run.redactor.label(str(source.path)),
        "kind": source.kind,
        "stamp": stamp,
        "digest": before["digest"] if before and same else keyed(key, sources.content_hash(source)),
        "context": keyed(key, sources.reader_version(), source.folder, run.options.project),
        "conversations": before["conversations"] if before else 0,
    }


def _unchanged(run: Run, writer: Writer, row: Row, before: Row) -> None:
    run.report.counts["inputs unchanged"] += 1
    run.report.counts["conversations in the input"] += row["conversations"]
    if not row["conversations"]:
        for skip in load_skips(run, "read", row["key"]):
            tell(run, skip)
    if row != before:
        writer.finish(row, None)


def _read(run: Run, reader: Reader, writer: Writer, due: list[_Due]) -> None:
    commits = frozenset(run.store.column("SELECT id FROM conversations WHERE source = ?", [COMMIT]))
    readings = [Reading(item.source, item.row["digest"], item.row["context"], item.resumes) for item in due]
    with run.listener.task("Reading and redacting") as advance:
        for item, content in zip(due, read_all(run, reader, readings, commits), strict=True):
            folder = item.source.folder and run.redactor.label(item.source.folder)
            count, skips = 0, []
            for found in content:
                if isinstance(found, Skip):
                    skips.append(found)
                else:
                    writer.add(found, item.row["key"], folder)
                    count += 1
                    advance(1)
            for skip in summed(skips):
                tell(run, skip)
            count = max(count, item.row["conversations"]) if item.resumes else count
            run.report.counts["inputs read"] += count > 0
            run.report.counts["conversations in the input"] += count
            again = {"stamp": "", "digest": "", "context": ""} if any(skip.retry for skip in skips) else {}
            writer.finish({**item.row, **again, "conversations": count}, skips)
