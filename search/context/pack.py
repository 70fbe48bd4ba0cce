"""Reads the pack: a small SQLite file that each run makes from its snapshot.

A hook has half a second, and opening the snapshot with DuckDB and pydantic would take all of it.
"""

import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from ...knowledge.errors import OnrecordError, UsageError
from ...sources.git.repositories import enclosing_repository
from ..retrieval import paths

SUFFIX = ".1.sqlite"  # raise the number when the pack is made in another way
TOLD = ".told"
CONFIRMED, RULED_OUT = ", confirmed", "ruled out"


class NoPackError(OnrecordError):
    pass


class Note(NamedTuple):
    """A record, or a section of a turn."""

    key: str  # a record's id, or a hash of the section
    project: str
    text: str
    about: str  # the titles that it stands under
    label: str  # what it is, and whose
    at: str
    chat: str
    turn: int
    states: str | None  # the id of a record that this section states
    weight: float  # from 0 to 1: how much it reads like a rule

    @property
    def is_record(self) -> bool:
        return self.key[1] == "-"

    @property
    def confirmed(self) -> bool:
        return self.label.endswith(CONFIRMED)

    @property
    def ruled_out(self) -> bool:
        return self.label.startswith(RULED_OUT)

    @property
    def by_assistant(self) -> bool:
        return "by the assistant" in self.label


_NOTE = ", ".join(f"notes.{name}" for name in Note._fields)


def folder(home: Path) -> Path:
    return home / "context"


def files(home: Path) -> list[Path]:
    return sorted(folder(home).glob("*.sqlite"))


def connect(path: Path) -> sqlite3.Connection:
    if not path.name.endswith(SUFFIX):
        raise sqlite3.DatabaseError("another release made it")
    # With an empty host, since SQLite refuses that of a network folder.
    return sqlite3.connect(re.sub("^file://(?=[^/])", "file:////", path.resolve().as_uri()) + "?mode=ro", uri=True)


def opens(path: Path) -> bool:
    with suppress(sqlite3.Error), closing(connect(path)) as connection:
        return bool(connection.execute("SELECT count(*) FROM places").fetchone())
    return False


def plain(name: str) -> str:
    return re.sub(r"[ _-]+", "-", name.casefold())


class Pack:
    """One project's part of the pack, or with neither a name nor a folder, all of it."""

    def __init__(self, home: Path, project: str | None, within: Path | None) -> None:
        newest = max(files(home), key=lambda path: path.stat().st_mtime, default=None)
        if newest is None or not opens(newest):
            raise NoPackError(f"Nothing is stored in {home} yet. Start with `onrecord run PATH`.")
        self.connection = connect(newest)
        try:
            self.project = self._named(project) if project else self._of_folder(within.resolve()) if within else None
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.connection.close()

    def notes(self, keys: Iterable[str], project: str | None = None) -> list[Note]:
        sql = f"SELECT {_NOTE} FROM notes WHERE key = ? AND project = coalesce(?, project) ORDER BY number LIMIT 1"
        return [Note(*row) for key in keys for row in self.connection.execute(sql, [key, project or self.project])]

    def matching(self, words: Sequence[str], limit: int) -> list[tuple[Note, float]]:
        """Returns the notes with any of the words, and their BM25 scores, best first."""
        rows = self.connection.execute(
            f"""SELECT {_NOTE}, -bm25(words, 1, 2) AS score FROM words JOIN notes ON number = words.rowid
                WHERE words MATCH ? AND project = coalesce(?, project) ORDER BY score DESC LIMIT ?""",
            [" OR ".join(f'"{word}"' for word in words) or '""', self.project, limit],
        )
        return [(Note(*row[:-1]), row[-1]) for row in rows]

    def around(self, note: Note, turns: int, limit: int) -> list[Note]:
        """Returns the weightiest notes within so many turns of one."""
        sql = f"SELECT {_NOTE} FROM notes WHERE chat = ? AND abs(turn - ?) <= ? AND project = ? ORDER BY weight DESC"
        rows = self.connection.execute(f"{sql} LIMIT ?", [note.chat, note.turn, turns, note.project, limit])
        return [Note(*row) for row in rows]

    def stating(self, id: str) -> Note | None:
        """Returns the weightiest section that states a record."""
        sql = f"SELECT {_NOTE} FROM notes WHERE states = ? ORDER BY weight DESC LIMIT 1"
        return next((Note(*row) for row in self.connection.execute(sql, [id])), None)

    def count(self, word: str) -> int:
        """Returns how many notes of any project have a word."""
        return self.connection.execute("SELECT count(*) FROM words WHERE words MATCH ?", [f'"{word}"']).fetchone()[0]

    def size(self) -> int:
        return self.connection.execute("SELECT count(*) FROM notes").fetchone()[0]

    def vectors(self) -> list[tuple[str, bytes]]:
        return self._own("SELECT key, (SELECT vector FROM embedded WHERE digest = v.digest) FROM vectors v").fetchall()

    def latest(self, note: Note) -> list[Note]:
        """Returns a note's newest form, and then what still holds of the forms before it."""
        following = "SELECT later FROM amendments WHERE key = ? AND project = ?"
        while later := self.connection.execute(following, [note.key, note.project]).fetchone():
            (note,) = self.notes(later, note.project)
        forms = [note]
        before = "SELECT key, rest FROM amendments WHERE later = ? AND project = ? AND rest != ''"
        for form in forms:
            for key, rest in self.connection.execute(before, [form.key, form.project]).fetchall():
                (old,) = self.notes([key], form.project)
                forms.append(old._replace(text=rest, label=f"{old.label}, amended since"))
        return forms

    def opening(self) -> list[Note]:
        return self.notes(key for (key,) in self._own("SELECT key FROM opening"))

    def tied_to(self, files: Sequence[str]) -> list[tuple[str, float]]:
        """Returns the ids of the records that are tied to these files, with their importance, highest first."""
        wanted = [paths.normal(file) for file in files]
        rows = self._own("SELECT key, rank, path FROM files")
        tied = {key: rank for key, rank, path in rows if any(paths.same_file(path, one) for one in wanted)}
        return sorted(tied.items(), key=lambda item: -item[1])

    def _own(self, select: str) -> sqlite3.Cursor:
        sql = f"{select} WHERE project = coalesce(?, project) ORDER BY project, rowid"
        return self.connection.execute(sql, [self.project])

    def _places(self) -> list[tuple[str, str, str]]:
        return self.connection.execute("SELECT * FROM places ORDER BY rowid").fetchall()

    def _named(self, name: str) -> str:
        found = [project for project, kind, value in self._places() if (kind, value) == ("name", plain(name))]
        if not found:
            raise UsageError("No project has that name. `onrecord projects` lists them.")
        return name if name in found else found[0]

    def _of_folder(self, within: Path) -> str:
        repository, places = enclosing_repository(str(within)), self._places()
        roots = [within, repository.main_root] if repository else [within]
        holding = [(len(v), p) for p, kind, v in places if kind == "folder" and any(r.is_relative_to(v) for r in roots)]
        remote = repository and repository.remote
        signs = [("remote", remote and remote.key), ("name", plain(repository.name if repository else within.name))]
        found = [project for sign in signs for project, kind, value in places if (kind, value) == sign]
        if not (holding or found):
            raise OnrecordError("No project on record belongs to this folder. Name one with --project.")
        return max(holding)[1] if holding else found[0]
