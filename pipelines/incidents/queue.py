"""`incidents/` in the home: a file for each distinct error, which holds its redacted text only while work is left.

It has a lock of its own, held for one write, so that taking an error in never waits for a run or a tracker.
"""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from ...knowledge.errors import OnrecordError
from ...knowledge.files import write_atomically
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...redaction import RedactionError, Redactor
from ...sources.projects.model import folded
from .intake import Error

MOST_WAITING = 500  # distinct errors
HOUR = 3600
_KEPT = 30 * 24 * HOUR  # after all was done for an error; from then on its issue is found by its marker alone
_DELIVERIES = 100


class FullError(OnrecordError):
    pass


class Entry(BaseModel):
    """Times are seconds since the epoch."""

    fingerprint: str
    project: str = ""
    error: Error | None = None
    # The marker says how many of this batch it has counted, so that telling it twice does no harm.
    batch: str = ""
    count: int = 0
    counted: int = 0
    first: float = 0
    last: float = 0
    deliveries: list[str] = []  # keyed hashes of the senders' ids
    sent: float = 0  # when its issue was sent, while it is unknown whether that arrived
    tracker: str = ""  # a keyed hash
    number: int = 0
    url: str = ""
    news: Literal["", "filed", "reopened"] = ""  # yet to be announced
    fix_due: bool = False
    fix_runs: list[float] = []
    other_runs: dict[int, float] = {}  # by issue: those that other homes will have started

    @property
    def waiting(self) -> bool:
        """For the tracker, or the announcement."""
        return self.count > self.counted or bool(self.news)


class Queue:
    def __init__(self, home: Home) -> None:
        self.home, self.folder = home, home.path / "incidents"

    def add(self, error: Error, project: str, delivery: str = "") -> str:
        """Returns the error's key once it is on the disk. A `delivery` that came before is not counted again."""
        fingerprint, now = error.fingerprint, time.time()
        key, delivery = (
            keyed(self.home.key, folded(project), part, length=20) * bool(part) for part in (fingerprint, delivery)
        )
        with self.changing(key, fingerprint) as entry:
            if delivery in entry.deliveries:
                return key
            if not entry.error:
                if sum(bool(other and other.error) for other in self.entries().values()) >= MOST_WAITING:
                    raise FullError(f"{MOST_WAITING} errors are waiting already, so this one was not taken.")
                entry.batch, entry.count, entry.counted, entry.first = f"b{secrets.token_hex(4)}", 0, 0, now
            entry.project, entry.error, entry.count, entry.last = project, error, entry.count + 1, now
            entry.deliveries = [*entry.deliveries, *[delivery] * bool(delivery)][-_DELIVERIES:]
        return key

    def entries(self) -> dict[str, Entry | None]:
        """Oldest first. None stands for a damaged file."""
        found = {file.stem: self._load(file.stem) for file in self.folder.glob("[0-9a-f]*.json")}
        return dict(sorted(found.items(), key=lambda item: item[1].first if item[1] else 0))

    @contextmanager
    def changing(self, key: str, fingerprint: str = "") -> Iterator[Entry]:
        """Yields an entry as it is now, and stores what was made of it."""
        with self.lock("queue"):
            yield (entry := self._load(key) or Entry(fingerprint=fingerprint))
            if not (entry.waiting or entry.fix_due):
                entry.error, entry.project = None, ""
            write_atomically(self.folder / f"{key}.json", entry.model_dump_json().encode(), mode=0o600)
            with suppress(OSError):  # the new name must outlast a power cut too; Windows cannot open a folder
                descriptor = os.open(self.folder, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)

    def lock(self, name: str) -> FileLock:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        return FileLock(self.folder / f"{name}.lock")

    def prune(self) -> None:
        with self.lock("queue"):
            for key, entry in self.entries().items():
                if entry and not entry.error and entry.last < time.time() - _KEPT:
                    (self.folder / f"{key}.json").unlink()

    def redact_again(self, redactor: Redactor) -> None:
        """Applies today's rules and forgotten values to what waits, and drops the errors of forgotten projects."""
        for key in self.entries():
            with self.changing(key) as entry:
                if redactor.forgotten.has_thing(redactor.key, "project", folded(entry.project)):
                    entry.counted, entry.news, entry.fix_due = entry.count, "", False
                elif error := entry.error:
                    try:
                        entry.error = error.redacted(redactor)
                    except RedactionError:  # filing tries again, and sends nothing until it works
                        texts = (error.message, error.trace, error.service, error.environment)
                        entry.error = Error(*map(redactor.without_forgotten, texts))

    def _load(self, key: str) -> Entry | None:
        with suppress(FileNotFoundError, ValidationError):
            return Entry.model_validate_json((self.folder / f"{key}.json").read_bytes())
        return None
