"""Moves of chats between projects. One that is asked for during a run waits in a file, which the next run takes in."""

import time
from collections.abc import Mapping
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ...knowledge.conversation import UNASSIGNED
from ...knowledge.errors import OnrecordError, describe
from ...knowledge.files import write_atomically
from ...knowledge.home import Home
from ...knowledge.store import projects
from ...knowledge.store.conversations import stored_ids
from ...knowledge.store.database import Database
from ...knowledge.store.working import Store
from ...search.questions.filing import spelt_as_known
from ..progress import Progress

Moves = Mapping[str, str | None]  # each conversation's project; None lets go of it

_MOVES = TypeAdapter(dict[str, str | None])


def as_known(home: Home, database: Database, name: str) -> str:
    return spelt_as_known(name, [*home.settings.projects, *projects.names(database), UNASSIGNED])


def ask(home: Home, moves: Moves) -> None:
    """Leaves the moves for the next run, and needs no lock."""
    last = max((int(path.stem) for path in waiting(home)), default=0)
    path = home.path / "moves" / f"{max(time.time_ns(), last + 1):020}.json"
    try:
        write_atomically(path, _MOVES.dump_json(dict(moves)))
    except OSError as error:
        raise OnrecordError(f"Cannot write {path}: {describe(error)}. Nothing was moved.") from None


def waiting(home: Home) -> list[Path]:
    """Oldest first."""
    return sorted(path for path in (home.path / "moves").glob("*.json") if path.stem.isdecimal())


def take_in(home: Home, store: Store, progress: Progress) -> None:
    for path in waiting(home):
        try:
            moves = _MOVES.validate_json(path.read_bytes())
        except ValidationError:
            progress.warn(f"{path} is damaged, so its chats were not moved. Delete it, and move them again.")
            continue
        stored = set(stored_ids(store))  # one may have been forgotten since
        with store.transaction():
            for id in stored.intersection(moves):
                projects.save_move(store, id, moves[id])
        path.unlink()


def move(home: Home, store: Store, progress: Progress, id: str, name: str | None) -> None:
    """Pins a conversation to a project at once, or with None lets go of it."""
    take_in(home, store, progress)
    before = projects.moves_of(store, [id]).get(id)
    if name is None and before is None:
        raise OnrecordError("That conversation was never moved, so there is nothing to undo.")
    project = name and as_known(home, store, name)
    if project != before:
        projects.save_move(store, id, project)
