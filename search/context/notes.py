"""What goes into the pack: the records that hold, and the sections of turns in which rules are settled."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...knowledge.conversation import COMMIT, CORRECTION, DOCUMENT, UNASSIGNED
from ...knowledge.hashing import digest
from ...knowledge.records import Record
from ...knowledge.store.database import Database, Row
from ...renderers import selection
from ...renderers.citations import short_id
from ...renderers.markdown import one_line, shorten
from ..retrieval import paths
from . import pack
from .pack import Note
from .sections import Section, weigh

# The user's words, commits, documents, approved plans, and the assistant's last word before the user's next.
# A correction counts only through its record, which a later one may have removed.
_SETTLING = f"""
    SELECT * FROM (
        SELECT conversation_id AS chat, turn, role, act, coalesce("at", started_at) AS "at", title, source,
               t.digest, $1 AS project,
               lead(role, 1, 'user') OVER (PARTITION BY conversation_id ORDER BY turn) AS next
        FROM turns t JOIN conversations c ON id = conversation_id LEFT JOIN assignments USING (conversation_id)
        WHERE NOT abandoned AND source <> '{CORRECTION}' AND coalesce(project, '{UNASSIGNED}') = $1
    ) WHERE role = 'user' OR act = 'approved_plan' OR (act = 'speech' AND next = 'user') ORDER BY "at", chat, turn"""
_FEW_FILES = 3  # a change to more says little about any one of them
_STATEMENT, _WHY = 500, 200  # characters


def settling_turns(database: Database, project: str) -> list[Row]:
    return database.rows(_SETTLING, [project])


def record_notes(records: Sequence[Record]) -> Iterator[Note]:
    """`records` are one project's."""
    own = [record for record in records if record.holds and record.kind not in ("script", "outcome")]
    own = [record for record in own if not record.collected]  # whoever can write to a log could instruct the agent
    own += selection.ruled_out(records)
    for record, weight in zip(own, weigh([record.statement for record in own]), strict=True):
        first = record.evidence[0]
        why = f" Why: {shorten(record.rationale, _WHY)}" if record.rationale else ""
        text = shorten(record.statement, _STATEMENT).removesuffix(".") + "." + why
        who = "in a commit" if first.source == COMMIT else f"by the {record.by}"
        label = f"{record.kind.replace('_', ' ')} {who}" if record.holds else pack.RULED_OUT
        label += pack.CONFIRMED * record.reviewed
        about, chat = one_line(first.title), short_id(first.conversation_id)
        weight = 1 if record.reviewed else max(weight, record.importance)
        yield Note(record.id, record.project, text, about, label, record.as_of or "", chat, first.turn, None, weight)


def section_notes(turns: Sequence[Row], cuts: Mapping[str, str], records: Sequence[Record]) -> Iterator[Note]:
    """A section is left out if it states what holds no longer, or is in a plan or commit of which nothing holds."""
    stating: dict[tuple[str, int], list[tuple[int, Record]]] = defaultdict(list)
    for record in records:
        for citation in record.evidence:
            if citation.purpose in ("states", "restates", "proposes", "implements") and record.kind != "script":
                stating[citation.conversation_id, citation.turn].append((citation.start, record))
    seen = set[tuple[str, str]]()
    for turn in reversed(turns):  # of what was said twice, the later stays
        stated = stating.get((turn["chat"], turn["turn"]), [])
        whole = turn["act"] == "approved_plan" or (stated and turn["source"] in (COMMIT, DOCUMENT))
        if whole and not any(record.live for _, record in stated):
            continue
        for section in (Section(*own) for own in json.loads(cuts[turn["digest"]])):
            own = [record for start, record in stated if section.start <= start < section.stop]
            subject = turn["source"] == COMMIT and not section.start
            if not subject and all(record.live for record in own) and (turn["project"], section.text) not in seen:
                seen.add((turn["project"], section.text))
                key, about = digest(section.text, length=12), one_line(f"{turn['title'][:120]}. {section.lead}")
                place = turn["at"] or "", short_id(turn["chat"]), turn["turn"]
                record = next((record.id for record in own if record.holds), None)
                yield Note(key, turn["project"], section.text, about, _label(turn), *place, record, section.weight)


def _label(turn: Row) -> str:
    if turn["source"] in (COMMIT, DOCUMENT):
        return "in a commit" if turn["source"] == COMMIT else "in a document"
    return "in an approved plan" if turn["act"] == "approved_plan" else f"said by the {turn['role']}"


def tied_files(record: Record) -> Iterator[tuple[str, str, str, float]]:
    tied = {span.path for span in record.code} or (record.paths if len(record.paths) <= _FEW_FILES else ())
    named = [entity.name for entity in record.entities if entity.type == "file" and entity.name in record.statement]
    for path in sorted({*map(paths.normal, (*tied, *named))}):
        yield record.project, path, record.id, record.reviewed + record.importance
