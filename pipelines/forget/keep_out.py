"""Keeps forgotten conversations and projects out of the store when they are read again."""

from collections.abc import Sequence
from dataclasses import replace

from ...knowledge.conversation import UNASSIGNED, Conversation, Skip
from ...knowledge.home import Home
from ...knowledge.store import projects
from ...knowledge.store.conversations import Provenance, anchor_owners, load_provenance
from ...knowledge.store.database import Database
from ...knowledge.store.erasing import erase
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ...redaction.forgotten import Forgotten
from ...search.index import upkeep
from ...sources.projects.model import folded
from ..progress import Progress
from .outlines import KEPT_OUT, remember

Versions = list[tuple[Conversation, Provenance]]


def unforgotten(redactor: Redactor, progress: Progress, versions: Versions) -> Versions:
    """Returns what may be stored of these redacted conversations."""
    kept = []
    for conversation, origin in versions:
        if any(redactor.forgotten.has_id(redactor.key, id) for id in (conversation.id, origin.raw_digest)):
            progress.skip(KEPT_OUT)
        else:
            asked = origin.asked_project and redactor.without_forgotten(origin.asked_project)
            kept.append((_without_forgotten_turns(redactor, conversation), replace(origin, asked_project=asked)))
    return kept


def _without_forgotten_turns(redactor: Redactor, conversation: Conversation) -> Conversation:
    """A fork or a resumed session starts with a copy of the turns that it came from."""
    turns = conversation.turns if conversation.global_anchors else ()
    gone = {turn.anchor for turn in turns if redactor.forgotten.has_id(redactor.key, _turn_id(turn.anchor))}
    # The title is often made from the first turn.
    return replace(conversation.without(gone), title="Untitled") if gone else conversation


def drop_forgotten_projects(home: Home, store: Store, progress: Progress) -> bool:
    """Erases the chats that were just assigned to a forgotten project, and returns whether there were any."""
    forgotten, dropped = Forgotten.load(home), []
    for project in projects.names(store) if forgotten.things else ():
        if project != UNASSIGNED and forgotten.has_thing(home.key, "project", folded(project)):
            dropped += (ids := projects.members(store, project))
            forgotten = forgotten.with_thing(home.key, "project", folded(project), traces(home, store, ids))
    if dropped:
        forgotten.save(home)  # first, so that the next run finishes the work if this one is killed
        erase(store, dropped)
        compact(store)
        reason = "conversation in a project that you told onrecord to forget; `forget --undo` lets it back in"
        progress.skip(Skip(reason, count=len(dropped), warning=True))
    return bool(dropped)


def compact(store: Store) -> None:
    """Takes the last traces of deleted turns out of the index and out of the file's bytes."""
    upkeep.drop_stale(store, "turns")
    store.rewrite()


def traces(home: Home, database: Database, ids: Sequence[str]) -> list[str]:
    """Returns all by which these conversations, or copies of their turns, are known when they are read again."""
    versions = (origin.raw_digest for origin in load_provenance(database, ids).values())
    copies = map(_turn_id, anchor_owners(database, "id", ids))
    return [*ids, *filter(None, versions), *copies, *remember(home, database, ids)]


def _turn_id(anchor: str) -> str:
    return f"turn {anchor}"
