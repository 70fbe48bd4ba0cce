"""Groups a project's records into named topics."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from ...knowledge.records import Record

OTHER = "Other"


def with_topics(records: Sequence[Record], before: Sequence[Record]) -> list[Record]:
    """Returns the records, each with a topic. One that had a topic before keeps it."""
    had = {record.id: record.topic for record in before}
    return [r.model_copy(update={"topic": had.get(r.id) or _folder(r)}) for r in records]


def _folder(record: Record) -> str:
    return (PurePosixPath(record.paths[0]).parent.name if record.paths else "") or OTHER
