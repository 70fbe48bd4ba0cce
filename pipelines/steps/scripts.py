"""Keeps each project's script library up to date."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...extractors.scripts import ScriptExtractor, find_scripts
from ...extractors.scripts.library import choose
from ...knowledge.conversation import Skip
from ...knowledge.conversation_store import in_batches, load_conversations
from ...knowledge.script_store import Script, load_scripts, script_row
from .context import Run
from .extract import due_for, save_extractions
from .skips import save_skips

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
    with run.listener.task("Finding scripts", len(due)) as advance:
        for batch in in_batches(store, due):
            rows, skips = [], {}
            for conversation in load_conversations(store, batch):
                scripts, routine = find_scripts(conversation)
                rows += map(script_row, scripts)
                skips[conversation.id] = [Skip("routine command", conversation.id, routine)] if routine else []
                advance(1)
            store.load("scripts", rows)
            save_skips(run, "scripts", skips)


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
