"""Keeps forgotten conversations and projects out of the store when they are read again."""

from collections.abc import Sequence
from dataclasses import replace

from ...knowledge.conversation import UNASSIGNED, Conversation, Skip
from ...knowledge.store.conversations import Provenance
from ...knowledge.store.database import Database, among
from ...knowledge.store.erasing import erase
from ...redaction.forgotten import Forgotten
from ...sources.projects.model import folded
from ..context import Run
from ..ingest.assign import assign_projects
from ..skips import tell

_LEFT_OUT = "conversation that you told onrecord to forget"


def unforgotten(run: Run, versions: list[tuple[Conversation, Provenance]]) -> list[tuple[Conversation, Provenance]]:
    """Called by the writer on redacted conversations just before they are stored."""
    redactor = run.redactor
    kept = []
    for conversation, origin in versions:
        if any(redactor.forgotten.has_id(redactor.key, id) for id in (conversation.id, origin.raw_digest)):
            tell(run, Skip(_LEFT_OUT))
        else:
            asked = origin.asked_project and redactor.without_forgotten(origin.asked_project)
            kept.append((_without_forgotten_turns(run, conversation), replace(origin, asked_project=asked)))
    return kept


def _without_forgotten_turns(run: Run, conversation: Conversation) -> Conversation:
    """A fork or a resumed session starts with a copy of the turns that it came from."""
    forgotten = run.redactor.forgotten
    if not (forgotten.things and conversation.global_anchors):
        return conversation
    gone = {turn.anchor for turn in conversation.turns if forgotten.has_id(run.home.key, _turn_id(turn.anchor))}
    if not gone:
        return conversation
    return replace(
        conversation,
        title="Untitled",  # it is often made from the first turn
        turns=tuple(turn for turn in conversation.turns if turn.anchor not in gone),
        activities=tuple(activity for activity in conversation.activities if activity.turn_anchor not in gone),
        artefacts=tuple(artefact for artefact in conversation.artefacts if artefact.turn_anchor not in gone),
    )


def drop_forgotten_projects(run: Run) -> None:
    """Called right after projects are assigned: only then is it known that a new chat belongs to one of them."""
    forgotten, key = run.redactor.forgotten, run.home.key
    if not forgotten.things:
        return
    dropped = []
    for project, ids in run.store.tuples("SELECT project, list(conversation_id) FROM assignments GROUP BY 1"):
        if project != UNASSIGNED and forgotten.has_thing(key, "project", folded(project)):
            forgotten = forgotten.with_thing(key, "project", folded(project), traces(run.store, ids))
            dropped += ids
    if dropped:
        remember(run, forgotten)
        erase(run.store, dropped)
        run.store.rewrite()
        assign_projects(run)
        reason = "conversation in a project that you told onrecord to forget; `forget --undo` lets it back in"
        tell(run, Skip(reason, count=len(dropped), warning=True))
        drop_forgotten_projects(run)  # the projects that are left may place chats differently


def traces(database: Database, ids: Sequence[str]) -> list[str]:
    """All by which these conversations, or copies of their turns, are known when they are read again."""
    condition, parameters = among("id", ids)
    versions = database.column(f"SELECT raw_digest FROM conversations WHERE {condition}", parameters)
    anchors = database.column(
        f"SELECT anchor FROM turns JOIN conversations ON id = conversation_id WHERE global_anchors AND {condition}",
        parameters,
    )
    return [*ids, *filter(None, versions), *map(_turn_id, anchors)]


def remember(run: Run, forgotten: Forgotten) -> None:
    """Saved before anything is erased, so that the next run finishes the work if this one is killed."""
    forgotten.save(run.home)
    run.redactor = replace(run.redactor, forgotten=forgotten)


def _turn_id(anchor: str) -> str:
    return f"turn {anchor}"
