"""Applies changed rules, settings and forgotten things to what is stored already, down to the file's bytes."""

from collections import Counter
from dataclasses import dataclass, replace

from ...knowledge.conversation import Conversation, Skip
from ...knowledge.errors import describe, is_damage, is_disk_full
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...knowledge.store import erasing, replies, rulings
from ...knowledge.store.conversations import (
    in_batches,
    load_conversations,
    load_provenance,
    save_conversations,
    stored_ids,
)
from ...knowledge.store.database import Database
from ...knowledge.store.inputs import make_all_due
from ...knowledge.store.working import Store
from ...redaction import RedactionError, Redactor
from ..progress import Counts, Progress
from .history import scrub
from .keep_out import compact

_APPLIED, _SETTINGS, FORGOTTEN = "redaction", "redaction_settings", "forgotten"


def rules_applied(database: Database) -> str | None:
    """Returns a hash of the rules and forgotten things that were last applied to the store."""
    return database.state(_APPLIED)


def note_forgotten(store: Store, redactor: Redactor) -> str:
    """Stores and returns a hash of all that is forgotten, by which a snapshot from before a `forget` is known."""
    forgotten = keyed(redactor.key, redactor.forgotten.values, sorted(redactor.forgotten.things))
    if store.state(FORGOTTEN) != forgotten:
        store.set_state(FORGOTTEN, forgotten)
    return forgotten


@dataclass(frozen=True)
class Reredaction:
    home: Home
    store: Store
    redactor: Redactor
    progress: Progress

    def is_due(self) -> bool:
        return self.store.state(_APPLIED) != self._wanted()

    def apply_if_due(self) -> Counts:
        self.redactor.check()
        return self.apply() if self.is_due() else Counter()

    def apply(self) -> Counts:
        from ..incidents.queue import Queue

        store, redactor = self.store, self.redactor
        settings = keyed(redactor.key, redactor.settings.model_dump_json())
        changed, complete = 0, True
        if any(map(store.count, ("conversations", "skips", "inputs"))):
            if gone := [id for id in stored_ids(store) if redactor.forgotten.has_id(redactor.key, id)]:
                erasing.erase(store, gone)
            try:
                with store.transaction():
                    changed, complete = self._redact_all()
            except Exception as error:  # one damaged row must not keep a forgotten value alive
                if is_disk_full(error) or is_damage(error):
                    raise
                complete = False
                self.progress.warn(
                    f"The rules could not be applied to what is stored ({describe(error)}); the next run tries again."
                )
            # This reaches every table. Where the rules were not applied, it changes turns under their quotes.
            if redactor.forgotten.values and erasing.sweep(store, redactor.without_forgotten) and not complete:
                erasing.invalidate(store, stored_ids(store))
            if store.state(_SETTINGS) not in (None, settings):
                make_all_due(store)
            compact(store)
            scrub(self.home, redactor, self.progress)
        Queue(self.home).redact_again(redactor)
        # Noted only now, so that a run that was killed before the file was rewritten does it again.
        with store.transaction():
            store.set_state(_APPLIED, self._wanted() if complete else "")
            store.set_state(_SETTINGS, settings)
            note_forgotten(store, redactor)
        return Counter({"conversations redacted again": changed})

    def repair(self) -> None:
        """Leaves the store as if nothing had been extracted yet. Models' answers and corrections are kept."""
        self.apply()
        erasing.invalidate(self.store, stored_ids(self.store))
        make_all_due(self.store)
        compact(self.store)

    def _wanted(self) -> str:
        return keyed(self.redactor.key, self.redactor.fingerprint, sorted(self.redactor.forgotten.things))

    def _redact_all(self) -> tuple[int, bool]:
        """Returns how many conversations changed, and whether the rules could be applied to every one."""
        store, redactor = self.store, self.redactor
        ids = stored_ids(store)
        changed, failed, said = [], 0, {}
        with self.progress.task("Redacting what is stored", len(ids)) as advance:
            for batch in in_batches(store, ids):
                clean: dict[str, Conversation] = {}
                for old in load_conversations(store, batch):
                    try:
                        if (new := replace(redactor.conversation(old), project=old.project)) != old:
                            said |= self._what_models_said(old)
                            clean[old.id] = new
                    except RedactionError:
                        failed += 1
                    advance(1)
                erasing.rename(store, {id: new.id for id, new in clean.items() if id != new.id})
                changed += (saved := [new.id for new in clean.values()])
                save_conversations(store, list(clean.values()), load_provenance(store, saved))
        if failed:
            reason = "stored conversation that the new rules could not be applied to"
            self.progress.skip(Skip(reason, count=failed, warning=True))
        caches = (replies, rulings)
        if sum(c.rewrite_text(store, lambda text: said.get(text) or redactor.label(text)) for c in caches) or changed:
            erasing.invalidate(store, changed)
        erasing.rewrite_paths(store, redactor.label)
        return len(changed), not failed

    def _what_models_said(self, old: Conversation) -> dict[str, str]:
        """Redacted together with the conversation, because a statement may hold a secret that only a turn labels."""
        texts = [*replies.typed_texts(self.store, old.id), *rulings.typed_texts(self.store, old.id)]
        clean = self.redactor.texts([*texts, *(turn.text for turn in old.turns)]) if texts else []
        return dict(zip(texts, clean, strict=False))
