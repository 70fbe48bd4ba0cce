"""Makes the pack from a snapshot: the records that hold, and the sections of turns in which rules are settled."""

import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...knowledge.conversation import COMMIT, CORRECTION, DOCUMENT, UNASSIGNED
from ...knowledge.errors import OnrecordError
from ...knowledge.files import write_atomically
from ...knowledge.hashing import digest
from ...knowledge.home import Home
from ...knowledge.records import Record
from ...knowledge.store.database import Database, Row
from ...knowledge.store.records import records_of
from ...knowledge.store.snapshot import current_path, open_snapshot
from ...models.embeddings import minilm
from ...models.embeddings.embedders import DEFAULT, embedder_for
from ...models.embeddings.static import as_bytes
from ...renderers import selection
from ...renderers.citations import short_id
from ...renderers.markdown import one_line, shorten
from ..index.documents import texts
from ..questions.projects import remote_key, repositories
from ..retrieval import paths
from . import pack
from .amending import amendments
from .choosing import embedded_text, unit_rows
from .pack import Note
from .sections import Section, weigh, weighty_sections

_TABLES = f"""
    CREATE TABLE notes ({", ".join(Note._fields)}, number INTEGER PRIMARY KEY);
    CREATE INDEX by_key ON notes (key);
    CREATE INDEX by_record ON notes (states);
    CREATE INDEX by_chat ON notes (chat);
    CREATE TABLE vectors (project, key, digest);
    CREATE TABLE embedded (digest PRIMARY KEY, vector);
    CREATE TABLE amendments (project, key, later, rest);
    CREATE TABLE files (project, path, key, rank);
    CREATE TABLE opening (project, key);
    CREATE TABLE places (project, kind, value);
    CREATE TABLE cuts (digest PRIMARY KEY, sections);  -- so that the next pack cuts only new turns
    CREATE VIRTUAL TABLE words USING fts5(text, about, content=notes, content_rowid=number, tokenize=porter);
"""
# The user's words, commits, documents, approved plans, and the assistant's last word before the user's next.
# A correction counts only through its record, which a later one may have removed.
_SETTLING = f"""
    SELECT * FROM (
        SELECT conversation_id AS chat, turn, role, act, coalesce("at", started_at) AS "at", title, source,
               t.digest, md5(text) AS hash,  -- after a fault, `forget` changes a text and leaves its digest
               coalesce(project, '{UNASSIGNED}') AS project,
               lead(role, 1, 'user') OVER (PARTITION BY conversation_id ORDER BY turn) AS next
        FROM turns t JOIN conversations c ON id = conversation_id LEFT JOIN assignments USING (conversation_id)
        WHERE NOT abandoned AND source <> '{CORRECTION}'
    ) WHERE role = 'user' OR act = 'approved_plan' OR (act = 'speech' AND next = 'user') ORDER BY "at", chat, turn"""
_OPENING = 12  # records
_EMBEDDED = 800  # notes of one project
_FEW_FILES = 3  # a change to more says little about any one of them
_STATEMENT, _WHY = 500, 200  # characters
_KEPT_DAYS = 30


def is_current(home: Home) -> bool:
    return not current_path(home) or (pack.files(home.path) == [_path(home)] and pack.opens(_path(home)))


def refresh(home: Home) -> list[Path]:
    """Makes the current snapshot's pack, for the holder of the home's lock. Returns old ones that a reader holds."""
    if is_current(home):
        return []
    path = _path(home)
    try:
        if not pack.opens(path):
            write_atomically(path, _made(home))
    finally:  # an old one may hold what is forgotten
        too_old = time.time() - _KEPT_DAYS * 86400
        for other in set(path.parent.glob("*")) - {path}:
            with suppress(OSError):
                if other.suffix != pack.TOLD or other.stat().st_mtime < too_old:
                    other.unlink()
    return [other for other in pack.files(home.path) if other != path]


def _path(home: Home) -> Path:
    snapshot = current_path(home)
    basis = snapshot and snapshot.name, [*_configured(home)], _has_model(home)
    return pack.folder(home.path) / f"{digest(*basis, length=12)}{pack.SUFFIX}"


def _made(home: Home) -> bytes:
    with open_snapshot(home) as snapshot, closing(sqlite3.connect(":memory:")) as made:

        def add(table: str, rows: Sequence[Sequence[object]]) -> None:
            if rows:
                made.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

        records, turns = records_of(snapshot, None), snapshot.rows(_SETTLING)
        cuts = _cuts(home, snapshot, {turn["digest"]: turn["hash"] for turn in turns})
        notes = [*_record_notes(records), *_section_notes(turns, cuts, records)]
        shown = {note.key for note in notes}
        made.executescript(_TABLES)
        add("notes", [(*note, None) for note in notes])
        add("cuts", sorted(cuts.items()))
        vectors = _Vectors(dict(_kept(home, "SELECT * FROM embedded")))
        for weighty in _weightiest(notes):
            embed = vectors.of if _has_model(home) and vectors.can_embed(weighty) else None
            add("vectors", [(note.project, note.key, _digest(embedded_text(note))) for note in weighty if embed])
            add("amendments", [(old.project, old.key, new.key, rest) for old, new, rest in amendments(weighty, embed)])
        add("embedded", sorted(vectors.used.items()))
        add("files", [row for record in records if record.id in shown for row in _files(record)])
        for project in sorted({record.project for record in records}):
            first = selection.undropped(selection.holding([record for record in records if record.project == project]))
            add("opening", [(project, record.id) for record in first[:_OPENING]])
        add("places", [*_configured(home), *_places(snapshot)])
        made.execute("INSERT INTO words (words) VALUES ('rebuild')")
        made.commit()
        return made.serialize()


def _kept(home: Home, sql: str) -> Iterator[Any]:
    """Yields rows of the last pack, if it can be read."""
    for old in pack.files(home.path):
        with suppress(sqlite3.Error), closing(pack.connect(old)) as before:
            yield from before.execute(sql)


def _cuts(home: Home, snapshot: Database, hashes: dict[str, str]) -> dict[str, str]:
    """Returns each text's sections as JSON, by its hash. `hashes` has that for each digest."""
    wanted = set(hashes.values())
    cuts = {key: own for key, own in _kept(home, "SELECT * FROM cuts") if key in wanted}
    for batch in texts(snapshot, "turns", sorted(key for key, hash in hashes.items() if hash not in cuts)):
        found = weighty_sections([text for _, text, _ in batch])
        cuts |= {hashes[key]: json.dumps(own, ensure_ascii=False) for (key, *_), own in zip(batch, found, strict=True)}
    return cuts


def _record_notes(records: Sequence[Record]) -> Iterator[Note]:
    own = [record for record in records if record.holds and record.kind not in ("script", "outcome")]
    for project in sorted({record.project for record in records}):
        own += selection.ruled_out([record for record in records if record.project == project])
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


def _section_notes(turns: Sequence[Row], cuts: dict[str, str], records: Sequence[Record]) -> Iterator[Note]:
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
        for section in (Section(*own) for own in json.loads(cuts[turn["hash"]])):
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


def _has_model(home: Home) -> bool:
    return embedder_for(home.settings.search.embedding, "records") is DEFAULT


def _weightiest(notes: Sequence[Note]) -> list[list[Note]]:
    """Returns each project's records and weightiest sections. The model is too slow for all."""
    projects: dict[str, list[Note]] = defaultdict(list)
    for note in sorted(notes, key=lambda note: -note.weight - note.is_record):
        projects[note.project].append(note)
    return [own[:_EMBEDDED] for own in projects.values()]


def _digest(text: str) -> str:
    return digest(text, length=16)


@dataclass(frozen=True)
class _Vectors:
    """Embeds only what the last pack did not."""

    known: dict[str, bytes]
    used: dict[str, bytes] = field(default_factory=dict)

    def of(self, texts: Sequence[str]) -> np.ndarray:
        keys = [*map(_digest, texts)]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in self.known}:
            self.known.update(zip(new, map(np.ndarray.tobytes, as_bytes(minilm.embed([*new.values()]))), strict=True))
        self.used.update((key, self.known[key]) for key in keys)
        return unit_rows([self.known[key] for key in keys])

    def can_embed(self, notes: Sequence[Note]) -> bool:
        with suppress(OnrecordError):  # the index has warned of it
            return bool(len(self.of([embedded_text(note) for note in notes])))
        return False


def _files(record: Record) -> Iterator[tuple[str, str, str, float]]:
    tied = {span.path for span in record.code} or (record.paths if len(record.paths) <= _FEW_FILES else ())
    named = [entity.name for entity in record.entities if entity.type == "file" and entity.name in record.statement]
    for path in sorted({*map(paths.normal, (*tied, *named))}):
        yield record.project, path, record.id, record.reviewed + record.importance


def _configured(home: Home) -> Iterator[tuple[str, str, str]]:
    for name, project in home.settings.projects.items():
        yield from ((name, "folder", str(repo.resolve())) for repo in [project.repo] if repo)
        yield from ((name, "remote", remote_key(remote)) for remote in project.remotes)


def _places(snapshot: Database) -> Iterator[tuple[str, str, str]]:
    """Yields what a project is known by, the most telling first."""
    held = repositories(snapshot)
    yield from ((project, "remote", remote) for project, remote, _ in held if remote)
    names = snapshot.column("SELECT project FROM assignments UNION SELECT project FROM records ORDER BY 1")
    yield from ((project, "name", pack.plain(project)) for project in names)
    yield from ((project, "name", pack.plain(name)) for project, _, name in held if name)
