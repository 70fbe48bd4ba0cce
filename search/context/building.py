"""Makes the pack from a snapshot. A project that has not changed keeps its part of the last one."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from ... import __version__
from ...knowledge.errors import OnrecordError
from ...knowledge.hashing import digest
from ...knowledge.home import Home
from ...knowledge.process import Share
from ...knowledge.records import Record
from ...knowledge.store import projects
from ...knowledge.store.database import Database
from ...knowledge.store.records import records_of
from ...knowledge.store.snapshot import MASKED_LATER
from ...models.embeddings import minilm
from ...models.embeddings.static import as_bytes
from ...renderers import selection
from ..index.documents import Text, texts
from ..questions.projects import repositories
from . import pack
from .amending import amendments
from .choosing import embedded_text, unit_rows
from .notes import record_notes, section_notes, settling_turns, tied_files
from .pack import Note
from .packing import configured_places, has_model
from .sections import weighty_sections

_TABLES = f"""
    CREATE TABLE notes ({", ".join(Note._fields)}, number INTEGER PRIMARY KEY);
    CREATE INDEX by_key ON notes (key);
    CREATE INDEX by_record ON notes (states);
    CREATE INDEX by_chat ON notes (chat);
    CREATE TABLE vectors (project, key, digest);
    CREATE TABLE embedded (digest, vector, project, PRIMARY KEY (digest, project));
    CREATE TABLE amendments (project, key, later, rest);
    CREATE TABLE files (project, path, key, rank);
    CREATE TABLE opening (project, key);
    CREATE TABLE places (project, kind, value);
    CREATE TABLE cuts (project, digest, sections, PRIMARY KEY (project, digest));  -- so that only new turns are cut
    CREATE TABLE made (project, version);
    CREATE TABLE basis (digest);
    CREATE VIRTUAL TABLE words USING fts5(text, about, content=notes, content_rowid=number, tokenize=porter);
"""
_BY_PROJECT = ("vectors", "embedded", "amendments", "files", "opening", "cuts", "made")
_OPENING = 12  # records
_EMBEDDED = 800  # notes of one project
_CUT_AT_ONCE = 400_000  # characters
_PLACES = 2**24  # a project's notes are numbered from a multiple of this


def build(home: Home, snapshot: Database, share: Share) -> bytes:
    # An index keeps traces of deleted words, so nothing but vectors outlasts the masking of stored text.
    basis = digest(__version__, has_model(home), *map(snapshot.state, ("redaction", "forgotten", MASKED_LATER)))
    for old in pack.files(home.path):
        with suppress(sqlite3.Error), closing(sqlite3.connect(":memory:")) as made, closing(pack.connect(old)) as last:
            if last.execute("SELECT * FROM basis").fetchall() == [(basis,)]:
                last.backup(made)
                return _Packing(home, snapshot, made, share).brought_up_to_date()
    with closing(sqlite3.connect(":memory:")) as made:
        made.executescript(_TABLES)
        made.execute("INSERT INTO basis VALUES (?)", [basis])
        known = dict(_kept(home, "SELECT digest, vector FROM embedded"))
        return _Packing(home, snapshot, made, share, known).brought_up_to_date()


def _kept(home: Home, sql: str) -> Iterator[Any]:
    """Yields rows of the last pack, if it can be read."""
    for old in pack.files(home.path):
        with suppress(sqlite3.Error), closing(pack.connect(old)) as before:
            yield from before.execute(sql)


@dataclass(frozen=True)
class _Packing:
    home: Home
    snapshot: Database
    made: sqlite3.Connection
    share: Share
    vectors: dict[str, bytes] = field(default_factory=dict)
    cuts: dict[str, str] = field(default_factory=dict)  # each text's sections as JSON, by its digest

    def brought_up_to_date(self) -> bytes:
        versions = {project: str(sum) for project, sum in projects.sums(self.snapshot).items()}
        before = dict(self.made.execute("SELECT * FROM made"))
        due = {project for project in {*versions, *before} if versions.get(project) != before.get(project)}
        records = {project: records_of(self.snapshot, project) for project in due}
        crossing = self._crossing([*chain(*records.values())])
        records |= {project: records_of(self.snapshot, project) for project in crossing - due}
        self.made.execute("PRAGMA secure_delete = ON")
        for project in records:
            self._remove(project)
        citing = [record for project in sorted(crossing) for record in records[project]]
        for project in sorted(records.keys() & versions):
            whole = self._add(project, records[project], citing if project in crossing else records[project])
            self._insert("made", [(project, versions[project] if whole and project not in crossing else "")])
        self.made.execute("DELETE FROM places")
        self._insert("places", [*configured_places(self.home), *_places(self.snapshot)])
        self.made.commit()
        return self.made.serialize()

    def _crossing(self, records: Sequence[Record]) -> set[str]:
        """Returns the projects on both sides of a record that was moved away from its chat. They are always due."""
        cited = {(record.project, citation.conversation_id) for record in records for citation in record.evidence}
        owners = projects.project_of(self.snapshot, [id for _, id in cited])
        return {name for own, id in cited if owners.get(id, own) != own for name in (own, owners[id])}

    def _remove(self, project: str) -> None:
        run, own = self.made.execute, _numbers(project)
        self.vectors.update(run("SELECT digest, vector FROM embedded WHERE project = ?", [project]))
        self.cuts.update(run("SELECT digest, sections FROM cuts WHERE project = ?", [project]))
        notes = f"FROM notes WHERE number BETWEEN {own[0]} AND {own[-1]}"
        run(f"INSERT INTO words (words, rowid, text, about) SELECT 'delete', number, text, about {notes}")
        run(f"DELETE {notes}")
        for table in _BY_PROJECT:
            run(f"DELETE FROM {table} WHERE project = ?", [project])

    def _add(self, project: str, records: Sequence[Record], citing: Sequence[Record]) -> bool:
        """Returns False if the model failed."""
        turns = settling_turns(self.snapshot, project)
        wanted = sorted({turn["digest"] for turn in turns})
        new = texts(self.snapshot, "turns", [key for key in wanted if key not in self.cuts], _CUT_AT_ONCE)
        self.cuts.update(chain.from_iterable(self.share(_cut, new)))
        self._insert("cuts", [(project, key, self.cuts[key]) for key in wanted])
        notes = [*record_notes(records), *section_notes(turns, self.cuts, citing)]
        numbered = list(zip(_numbers(project), notes, strict=False))
        self._insert("notes", [(*note, number) for number, note in numbered])
        self._insert("words (rowid, text, about)", [(number, note.text, note.about) for number, note in numbered])
        shown = {note.key for note in notes}
        self._insert("files", [row for record in records if record.id in shown for row in tied_files(record)])
        first = selection.undropped(selection.holding(records))[:_OPENING]
        self._insert("opening", [(project, record.id) for record in first])
        # The model is too slow for more than the records and the weightiest sections.
        weighty = sorted(notes, key=lambda note: -note.weight - note.is_record)[:_EMBEDDED]
        return not weighty or self._compare(project, weighty)

    def _compare(self, project: str, notes: Sequence[Note]) -> bool:
        vectors = _Vectors(self.vectors)
        embed = vectors.of if has_model(self.home) and vectors.can_embed(notes) else None
        self._insert("vectors", [(project, note.key, _digest(embedded_text(note))) for note in notes if embed])
        self._insert("amendments", [(project, old.key, new.key, rest) for old, new, rest in amendments(notes, embed)])
        self._insert("embedded", [(*row, project) for row in sorted(vectors.used.items())])
        return bool(embed) == has_model(self.home)

    def _insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            self.made.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def _numbers(project: str) -> range:
    """They break ties, so they do not depend on the order in which projects were packed."""
    first = int(digest(project, length=9), 16) * _PLACES
    return range(first, first + _PLACES)


def _cut(batch: Sequence[Text]) -> Iterable[tuple[str, str]]:
    found = weighty_sections([text for _, text, _ in batch])
    return ((key, json.dumps(own, ensure_ascii=False)) for (key, *_), own in zip(batch, found, strict=True))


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


def _places(snapshot: Database) -> Iterator[tuple[str, str, str]]:
    """Yields what a project is known by, the most telling first."""
    held = repositories(snapshot)
    yield from ((project, "remote", remote) for project, remote, _ in held if remote)
    names = snapshot.column("SELECT project FROM assignments UNION SELECT project FROM records ORDER BY 1")
    yield from ((project, "name", pack.plain(project)) for project in names)
    yield from ((project, "name", pack.plain(name)) for project, _, name in held if name)
