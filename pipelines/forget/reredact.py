"""Applies changed rules, settings and forgotten things to what is stored already, down to the file's bytes."""

from collections.abc import Sequence
from dataclasses import replace

from ...extractors.llm import cache
from ...knowledge.conversation import Conversation, Skip
from ...knowledge.errors import describe
from ...knowledge.hashing import keyed
from ...knowledge.store.conversations import in_batches, load_conversations, load_provenance, save_conversations
from ...knowledge.store.erasing import erase, invalidate, rename, rewrite_column, sweep
from ...redaction import RedactionError
from ..context import Run
from ..skips import tell
from . import history

_APPLIED, _SETTINGS = "redaction", "redaction_settings"
_PATHS = (("inputs", "label"), ("skips", "subject"), ("conversations", "folder"))


def reredact(run: Run) -> None:
    store, redactor = run.store, run.redactor
    redactor.check()
    if store.state(_APPLIED) != _wanted(run):
        apply_rules(run)


def apply_rules(run: Run) -> None:
    store, redactor = run.store, run.redactor
    settings = keyed(redactor.key, redactor.settings.model_dump_json())
    complete = True
    if store.value("SELECT (SELECT count(*) FROM conversations) + (SELECT count(*) FROM skips) + count(*) FROM inputs"):
        _erase_forgotten(run)
        try:
            with store.transaction():
                complete = _apply(run)
        except Exception as error:  # one damaged row must not keep a forgotten value alive
            complete = False
            run.warn(f"The rules could not be applied to what is stored ({describe(error)}); the next run tries again.")
        _sweep_forgotten(run, complete)
        if store.state(_SETTINGS) not in (None, settings):
            read_everything_again(run)
        store.rewrite()
        history.scrub(run)
    # Noted only now, so that a run that was killed before the file was rewritten does it again.
    with store.transaction():
        store.set_state(_APPLIED, _wanted(run) if complete else "")
        store.set_state(_SETTINGS, settings)


def read_everything_again(run: Run) -> None:
    """Masking cannot be undone, so what is allowed again can only come back from the sources that are still there."""
    with run.store.transaction():
        run.store.execute("UPDATE inputs SET stamp = '', digest = '', context = ''")
        run.store.execute("UPDATE conversations SET raw_digest = NULL")


def _wanted(run: Run) -> str:
    return keyed(run.home.key, run.redactor.fingerprint, sorted(run.redactor.forgotten.things))


def _erase_forgotten(run: Run) -> None:
    stored = run.store.column("SELECT id FROM conversations")
    if gone := [id for id in stored if run.redactor.forgotten.has_id(run.home.key, id)]:
        erase(run.store, gone)


def _sweep_forgotten(run: Run, complete: bool) -> None:
    """Reaches every table. Where the rules were not applied, it changes turns behind the backs of their quotes."""
    store, redactor = run.store, run.redactor
    if redactor.forgotten.values and sweep(store, redactor.without_forgotten) and not complete:
        invalidate(store, store.column("SELECT id FROM conversations"))


def _apply(run: Run) -> bool:
    """Returns whether the rules could be applied to every conversation."""
    store, redactor = run.store, run.redactor
    ids = store.column("SELECT id FROM conversations ORDER BY id")
    changed, failed, said = [], 0, {}
    with run.listener.task("Redacting what is stored", len(ids)) as advance:
        for batch in in_batches(store, ids):
            pairs = []
            for old in load_conversations(store, batch):
                try:
                    if (new := replace(redactor.conversation(old), project=old.project)) != old:
                        said |= _what_models_said(run, old)
                        pairs.append((old, new))
                except RedactionError:
                    failed += 1
                advance(1)
            changed += _save(run, pairs)
    if failed:
        tell(run, Skip("stored conversation that the new rules could not be applied to", count=failed, warning=True))
    run.report.counts["conversations redacted again"] += len(changed)
    altered = cache.rewrite_text(store, lambda text: said.get(text) or redactor.label(text))
    if changed or altered:
        invalidate(store, changed)
    for table, column in _PATHS:
        rewrite_column(store, table, column, redactor.label)
    return not failed


def _what_models_said(run: Run, old: Conversation) -> dict[str, str]:
    """Redacted together with the conversation, because a statement may hold a secret that only a turn labels."""
    texts: list[str] = []
    for reading in cache.load(run.store, [old.id])[old.id]:
        for finding in reading.findings:
            if finding.item:
                finding.item.rewritten(lambda text: texts.append(text) or text)
    if not texts:
        return {}
    return dict(zip(texts, run.redactor.texts([*texts, *(turn.text for turn in old.turns)]), strict=False))


def _save(run: Run, pairs: Sequence[tuple[Conversation, Conversation]]) -> list[str]:
    if not pairs:
        return []
    rename(run.store, {old.id: new.id for old, new in pairs if old.id != new.id})
    ids = [new.id for _, new in pairs]
    save_conversations(run.store, [new for _, new in pairs], load_provenance(run.store, ids))
    return ids
