"""Keeps each project's script library up to date."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from ...extractors.offline import SCRIPTS, SCRIPTS_VERSION
from ...knowledge.conversation import Conversation, Skip
from ...knowledge.store import projects
from ...knowledge.store.conversations import in_batches, load_conversations, load_in_shards
from ...knowledge.store.database import Database
from ...knowledge.store.extractions import due_for
from ...knowledge.store.inputs import save_skips
from ...knowledge.store.scripts import Script, load_scripts, memberships, save_scripts
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ..progress import Counts, Progress
from ..workers import SHARD_CHARACTERS, WorkerPool
from .candidates import save_extractions

_STATE = "scripts"


def is_due(database: Database) -> bool:
    """Repeats fold across a project, so a chat that is new, moved or forgotten can change what another one yields."""
    return bool(_unseen(database)) or (database.state(_STATE) or "") != _membership(database)


def extract_scripts(store: Store, redactor: Redactor, progress: Progress, workers: WorkerPool) -> Counts:
    counts: Counts = Counter()
    if not is_due(store):
        return counts
    from ...extractors.offline.scripts import ScriptExtractor

    due, found, skips = _unseen(store), [], {}
    with progress.task("Finding scripts", len(due)) as advance:
        results = workers.map_shards(_scripts_in, load_in_shards(store, due, SHARD_CHARACTERS))
        for id, own, routine in chain.from_iterable(results):
            found += own
            skips[id] = [Skip("routine command", id, routine)] if routine else []
            advance(1)
    with store.transaction():
        save_scripts(store, due, found)
        save_skips(store, "scripts", skips)
        by_chat, changed = _choose(store, _affected(store, due))
        save_scripts(store, sorted(changed), (script for id in sorted(changed) for script in by_chat[id]))
        extractor = ScriptExtractor(by_chat)
        for batch in in_batches(store, sorted(changed | set(due))):
            chats = load_conversations(store, batch, speech_only=True)
            counts += save_extractions(store, redactor, progress, extractor, chats, extractor.extract(chats))
        store.set_state(_STATE, _membership(store))
    return counts


def _unseen(database: Database) -> list[str]:
    return due_for(database, SCRIPTS, SCRIPTS_VERSION)


def _scripts_in(conversations: Sequence[Conversation]) -> Iterator[tuple[str, list[Script], int]]:
    from ...extractors.offline.scripts import find_scripts

    return ((conversation.id, *find_scripts(conversation)) for conversation in conversations)


def _membership(database: Database) -> str:
    return " ".join(memberships(database).values())


def _affected(database: Database, due: Sequence[str]) -> list[str]:
    known = (database.state(_STATE) or "").split()
    changed = (project for project, own in memberships(database).items() if own not in known)
    return sorted({*changed, *projects.project_of(database, due).values()})


def _choose(database: Database, names: Sequence[str]) -> tuple[dict[str, list[Script]], set[str]]:
    """Returns these projects' scripts, marked anew, and the conversations in which a mark changed."""
    from ...extractors.offline.scripts.library import choose

    by_chat: dict[str, list[Script]] = defaultdict(list)
    changed: set[str] = set()
    for project in names:
        scripts = load_scripts(database, project)
        chosen = {script.place for script in choose(scripts)}
        for script in scripts:
            by_chat[script.conversation_id].append(replace(script, chosen=script.place in chosen))
            if script.chosen != (script.place in chosen):
                changed.add(script.conversation_id)
    return by_chat, changed
