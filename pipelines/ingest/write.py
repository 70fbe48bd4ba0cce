"""The one writer: merges redacted conversations with what is stored, and loads them in bulk."""

from collections import Counter
from dataclasses import replace

from ...knowledge.conversation import Conversation, Skip
from ...knowledge.home import Home
from ...knowledge.store import sightings
from ...knowledge.store.conversations import (
    Provenance,
    anchor_owners,
    load_conversations,
    load_provenance,
    save_conversations,
)
from ...knowledge.store.database import Row
from ...knowledge.store.inputs import save_inputs, save_skips
from ...knowledge.store.snapshot import MASKED_LATER
from ...knowledge.store.working import Store
from ...knowledge.versions import merge
from ...redaction import RedactionError, Redactor
from ...redaction.view import TAG
from ..forget.keep_out import unforgotten
from ..forget.outlines import ForgottenChats
from ..progress import Counts, Progress
from .identity import Identities, with_anchors_of
from .read import Version
from .rereading import corrected, drop_imported_copies, silence_tool_output, under_stored_ids

_BATCH_CHARACTERS = 8_000_000


class Writer:
    """An input is marked as read in the transaction that stores its last conversation, so a crash loses nothing."""

    def __init__(self, store: Store, redactor: Redactor, progress: Progress, project: str | None) -> None:
        self.store, self.redactor, self.progress, self.project = store, redactor, progress, project
        self.counts: Counts = Counter()
        self.present: set[str] = set()  # the keys of the inputs that the run found
        # Of the input that is being read. Its chats without ids are told apart when all of them are known.
        self._unnamed: list[tuple[Conversation, Provenance]] = []
        self._unchanged: list[str] = []
        self._identities: Identities | None = None
        self._reset()

    def _reset(self) -> None:
        self.versions: list[tuple[Conversation, Provenance]] = []
        self.found_again: dict[str, str] = {}
        self.inputs: list[Row] = []
        self.skips: dict[str, list[Skip]] = {}
        self.size = 0

    def add(self, version: Version, input_key: str, folder: str | None) -> None:
        conversation = version.conversation
        if conversation is None:
            self.found_again[version.id] = input_key
            self._unchanged.append(version.id)
            return
        origin = Provenance(input_key, folder, self.project, version.raw_digest)
        if sightings.lacks_id(conversation):
            self._unnamed.append((conversation, origin))
        else:
            self._queue(conversation, origin)
        if self.size > _BATCH_CHARACTERS:
            self.flush()

    def _queue(self, conversation: Conversation, origin: Provenance) -> None:
        self.versions.append((conversation, origin))
        self.size += conversation.size

    def finish(self, input_row: Row, skips: list[Skip] | None) -> None:
        if self._unnamed:
            self._name(input_row["key"])
        self._unnamed, self._unchanged = [], []
        self.inputs.append(input_row)
        if skips is not None:
            self.skips[input_row["key"]] = skips
        if self.size > _BATCH_CHARACTERS:
            self.flush()

    def _name(self, finished: str) -> None:
        if self._identities is None:
            forgotten = ForgottenChats.load(Home(self.store.path.parent), self.store, self.redactor.forgotten)
            self._identities = Identities(self.store, self.redactor.key, forgotten, self.present)
        input_key = self._unnamed[0][1].input_key or finished
        # Of an input that is read in parts, it is not known what else it still holds.
        unchanged = self._unchanged if input_key == finished else None
        ids = self._identities.settle([chat for chat, _ in self._unnamed], input_key, unchanged)
        for (chat, origin), id in zip(self._unnamed, ids, strict=True):
            if isinstance(id, Skip):
                self.progress.skip(id)
            else:
                self._queue(replace(chat, id=id), origin)

    def flush(self) -> None:
        if not (self.versions or self.inputs):
            return
        with self.store.transaction():
            save_inputs(self.store, self.inputs, self.found_again)
            self._save_versions()
            sightings.save(self.store, [*self.found_again.items(), *((c.id, o.input_key) for c, o in self.versions)])
            save_skips(self.store, "read", self.skips)
        if self._identities:
            self._identities.saved()
        self._reset()

    def _save_versions(self) -> None:
        store, counts = self.store, self.counts
        versions = under_stored_ids(store, unforgotten(self.redactor, self.progress, self.versions))
        ids = list(dict.fromkeys(conversation.id for conversation, _ in versions))
        stored = {conversation.id: conversation for conversation in load_conversations(store, ids)}
        merged, provenance = dict(stored), load_provenance(store, ids)
        owners = anchor_owners(store, "anchor", [t.anchor for c, _ in versions if c.global_anchors for t in c.turns])
        for conversation, origin in versions:
            id, own = conversation.id, self._without_copies(conversation, owners)
            if id in merged:
                if sightings.lacks_id(own):
                    own = with_anchors_of(self.redactor.key, merged[id], own)
                same_input = provenance[id].input_key == origin.input_key
                merged[id] = merge(corrected(store, merged[id], own, same_input=same_input), own)
                provenance[id] = replace(
                    origin,
                    folder=origin.folder or provenance[id].folder,
                    asked_project=origin.asked_project or provenance[id].asked_project,
                )
            elif own.turns or own.activities or own.artefacts:
                merged[id], provenance[id] = own, origin
        as_read = {conversation.id: conversation for conversation, _ in self.versions}
        merged = {id: c if c is as_read.get(id) else self._redacted(c) for id, c in merged.items()}
        save_conversations(store, list(merged.values()), provenance)
        if any(_masks_more(before, merged[id]) for id, before in stored.items()):
            store.set_state(MASKED_LATER, store.revision)
        silence_tool_output(store, self.skips)
        for skip in drop_imported_copies(store) if merged else ():
            self.progress.skip(skip)
            self.skips[skip.subject] = [skip]
        for id, conversation in merged.items():
            before = stored.get(id)
            counts["new conversations"] += before is None
            counts["changed conversations"] += before is not None and before != replace(
                conversation, project=before.project
            )
            counts["new turns"] += max(0, len(conversation.turns) - len(before.turns if before else ()))

    def _redacted(self, merged: Conversation) -> Conversation:
        try:
            return replace(self.redactor.merged(merged), id=merged.id, project=merged.project)
        except RedactionError:
            return merged  # each version was redacted, and the data checks will look again

    def _without_copies(self, conversation: Conversation, owners: dict[str, str]) -> Conversation:
        if not conversation.global_anchors:
            return conversation
        copied = {
            t.anchor for t in conversation.turns if owners.setdefault(t.anchor, conversation.id) != conversation.id
        }
        if not copied:
            return conversation
        skip = Skip("turn copied from another conversation", conversation.id, len(copied))
        self.progress.skip(skip)
        self.skips[conversation.id] = [skip]
        first_copy = next(turn.anchor for turn in conversation.turns if turn.anchor in copied)
        return replace(conversation.without(copied), parent_id=conversation.parent_id or owners[first_copy])


def _masks_more(before: Conversation, now: Conversation) -> bool:
    """Says whether a value that was stored bare may now be masked, as when a later turn calls it a password."""
    old, new = (
        {("title", ""): c.title}
        | {("turn", turn.anchor): turn for turn in c.turns}
        | {("activity", activity.anchor): activity for activity in c.activities}
        | {("artefact", artefact.name): artefact for artefact in c.artefacts}
        for c in (before, now)
    )
    changed = (key for key in old.keys() & new.keys() if old[key] != new[key])
    return any(len(TAG.findall(str(new[key]))) > len(TAG.findall(str(old[key]))) for key in changed)
