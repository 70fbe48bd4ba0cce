"""`onrecord agents note`: puts an agent's own decision or question on record, as the assistant's."""

from collections.abc import Iterator

from ...knowledge.corrections import NoteKind
from ...knowledge.records import LinkType
from ...knowledge.store.database import Database
from ...knowledge.store.records import find_record
from ...pipelines import stages
from ...pipelines.review import actions
from ...pipelines.session import Session
from ..choices import short, summary

_WARNINGS: dict[LinkType, str] = {"conflicts_with": "goes against", "revives": "goes back to"}


def note(session: Session, text: str, kind: NoteKind, why: str | None, project: str) -> Iterator[str]:
    """Yields what became of it."""
    correction = actions.add(stages.corrections(session), project, text, kind, why, by="assistant")
    yield summary(correction)
    stages.run_directly(session, stages.Options(free=True), stages.REFRESH)
    yield from _standing(session.store, actions.record_of(correction))


def _standing(database: Database, id: str) -> Iterator[str]:
    if not (record := find_record(database, id)):
        return
    if record.id != id:
        yield f"It repeats {record.id}, and is quoted there: {short(record.statement)}"
        return
    for type, words in _WARNINGS.items():
        for other in filter(None, (find_record(database, target) for target in record.linked(type))):
            yield f"Tell the user that it {words} {other.id}, which is {other.status}: {short(other.statement)}"
    yield f"It is unconfirmed, and waits for the user in `onrecord review` as {id}."
