"""Keeps each project's script library up to date."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from ...extractors.offline.scripts import ScriptExtractor, find_scripts
from ...extractors.offline.scripts.library import choose
from ...knowledge.conversation import Conversation, Skip
from ...knowledge.store.conversations import in_batches, load_conversations, load_in_shards
from ...knowledge.store.database import Row
from ...knowledge.store.scripts import Script, load_scripts, script_row
from ..context import Run
from ..shards import SHARD_CHARACTERS, share
from ..skips import save_skips
from .candidates import due_for, save_extractions

_STATE = "scripts"


def extract_scripts(run: Run) -> None:
    """Repeats fold across a project, so a chat that is new, moved or forgotten can change what another one yields."""
    store = run.store
    due = due_for(store, ScriptExtractor({}))
    if not due and (store.state(_STATE) or "") == _membership(run):
        return
    with store.transaction():
        _find(run, due)
        by_chat, changed = _choose(run)
        store.delete("scripts", "conversation_id", sorted(changed))
        store.load("scripts", [script_row(script) for id in sorted(changed) for script in by_chat[id]])
        extractor = ScriptExtractor(by_chat)
        for batch in in_batches(store, sorted(changed | set(due))):
            conversations = load_conversations(store, batch, speech_only=True)
            save_extractions(run, extractor, conversations, extractor.extract(conversations))
        store.set_state(_STATE, _membership(run))


def _membership(run: Run) -> str:
    sql = """SELECT md5(string_agg(conversation_id || project, '' ORDER BY conversation_id)) FROM assignments
             WHERE conversation_id IN (SELECT conversation_id FROM scripts)"""
    return run.store.value(sql) or ""


def _find(run: Run, due: Sequence[str]) -> None:
    store = run.store
    store.delete("scripts", "conversation_id", due)
    shards = load_in_shards(store, due, SHARD_CHARACTERS)
    rows, skips = [], {}
    with run.listener.task("Finding scripts", len(due)) as advance:
        for id, own, routine in chain.from_iterable(share(run, _scripts_in, shards)):
            rows += own
            skips[id] = [Skip("routine command", id, routine)] if routine else []
            advance(1)
    store.load("scripts", rows)
    save_skips(run, "scripts", skips)


def _scripts_in(conversations: Sequence[Conversation]) -> Iterator[tuple[str, list[Row], int]]:
    for conversation in conversations:
        scripts, routine = find_scripts(conversation)
        yield conversation.id, list(map(script_row, scripts)), routine


def _choose(run: Run) -> tuple[dict[str, list[Script]], set[str]]:
    """Every conversation's scripts, marked anew, and the conversations in which a mark changed."""
    by_chat: dict[str, list[Script]] = defaultdict(list)
    changed: set[str] = set()
    for project in run.store.column("SELECT DISTINCT project FROM assignments JOIN scripts USING (conversation_id)"):
        scripts = load_scripts(run.store, project)
        chosen = {script.place for script in choose(scripts)}
        for script in scripts:
            by_chat[script.conversation_id].append(replace(script, chosen=script.place in chosen))
            if script.chosen != (script.place in chosen):
                changed.add(script.conversation_id)
    return by_chat, changed
