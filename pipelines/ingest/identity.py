"""Gives each chat whose source has no ids the id of the chat that it is a version of, or else one of its own.

A reader can only propose a stand-in, made from the shape of the opening, which other chats may share.
"""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

from ...knowledge.conversation import Activity, Artefact, Conversation, Skip
from ...knowledge.hashing import digest
from ...knowledge.store import sightings
from ...knowledge.store.conversations import load_conversations
from ...knowledge.store.database import Database
from ..forget.outlines import ForgottenChats
from .likeness import Kinship, Outline, Place, aligned, kinship

Part = TypeVar("Part", Activity, Artefact)

_STAND_IN = re.compile(r"[0-9a-f]{16}(?:\W.*)?")
_COMPARED = 20  # of the chats that share a turn with one, those that share the most text


def with_anchors_of(key: bytes, stored: Conversation, read: Conversation) -> Conversation:
    """Returns `read` with the stored anchor on each turn that is the same or was edited, and on no other turn."""
    pairs = aligned(Outline.of(key, stored), Outline.of(key, read))
    twins = {read.turns[j].anchor: stored.turns[i].anchor for i, j in pairs}
    held = {turn.anchor for turn in stored.turns}
    taken = held | {turn.anchor for turn in read.turns}
    anchors: dict[str, str] = {}
    for own in (turn.anchor for turn in read.turns if _STAND_IN.fullmatch(turn.anchor)):
        if own in twins:
            anchors[own] = twins[own]
        elif own in held:
            anchors[own] = next(free for n in count(2) if (free := f"{own.partition('~')[0]}~{n}") not in taken)
            taken.add(anchors[own])

    def follows(part: Part) -> Part:
        turn = part.turn_anchor or ""
        moved = replace(part, turn_anchor=anchors[turn]) if turn in anchors else part
        if turn in anchors and isinstance(moved, Activity) and moved.anchor.startswith(turn):
            return replace(moved, anchor=anchors[turn] + moved.anchor.removeprefix(turn))  # it is named after its turn
        return moved

    turns = tuple(replace(turn, anchor=anchors.get(turn.anchor, turn.anchor)) for turn in read.turns)
    return replace(
        read,
        turns=turns,
        activities=tuple(map(follows, read.activities)),
        artefacts=tuple(map(follows, read.artefacts)),
    )


class Identities:
    """For one run. `present` has the keys of the inputs that the run found, read or not."""

    def __init__(self, database: Database, key: bytes, forgotten: ForgottenChats, present: Collection[str]) -> None:
        self.database, self.key, self.forgotten, self.present = database, key, forgotten, present
        self.inputs: dict[str, set[str]] = defaultdict(set)  # in which each chat has been seen
        self.held: dict[str, set[str]] = defaultdict(set)  # the other way round
        self.sharing: dict[str, set[str]] = defaultdict(set)  # a turn's anchor or digest to the chats that have it
        self.versions: dict[str, list[Outline]] = defaultdict(list)  # the stored one, and those not yet saved
        for id, input_key in sightings.load(database):
            self._saw(id, input_key)
        for id, *names in sightings.turns(database):
            self._index(id, names)

    def settle(
        self, chats: Sequence[Conversation], input_key: str, unchanged: Iterable[str] | None
    ) -> list[str | Skip]:
        """Returns the ids of the chats that one input holds beside `unchanged`; a skip for a forgotten one."""
        outlines = [Outline.of(self.key, chat) for chat in chats]
        # A chat that the input still holds as it was cannot also have been edited into another.
        held = {*self.held[input_key], *self.forgotten.held_by(input_key)}
        vacant = set[str]() if unchanged is None else held - set(unchanged)
        ids: dict[int, str | Skip] = {}
        for least in (Kinship.CONTINUED, Kinship.EDITED):
            for n, (chat, outline) in enumerate(zip(chats, outlines, strict=True)):
                if n in ids:
                    continue
                found = self._best(chat, outline, vacant, least)
                if found is None and least is Kinship.CONTINUED:
                    continue
                vacant.discard(found or "")
                if skip := self.forgotten.keep_out(found, chat.id, input_key, alone=len(chats) == 1):
                    ids[n] = skip
                    continue
                ids[n] = id = found or self._free(chat.id)
                self._saw(id, input_key)
                self._index(id, (name for turn in chat.turns for name in (turn.anchor, digest(turn.text))))
                self._add_version(id, outline)
        return [ids[n] for n in range(len(chats))]

    def saved(self) -> None:
        """Says that all chats so far are in the store."""
        self.versions.clear()

    def _best(self, chat: Conversation, read: Outline, vacant: set[str], least: Kinship) -> str | None:
        if chat.source == "github" and chat.started_at and (chat.id in self.inputs or self.forgotten.has_id(chat.id)):
            return chat.id  # which is made from the number and time
        found = []
        for id, known, inputs, shown in self._candidates(chat, read, vacant):
            place: Place = "here" if id in vacant else "beside" if any(i in self.present for i in inputs) else "unseen"
            kin, share = kinship(known, shown, place)
            if kin >= least:
                found.append((kin, place == "here", share, id == chat.id, id))
        return max(found)[-1] if found else None

    def _candidates(
        self, chat: Conversation, read: Outline, vacant: set[str]
    ) -> Iterator[tuple[str, Outline, Collection[str], Outline]]:
        """Yields known versions with their chats' ids and inputs, each with `read` in a form to compare with it."""
        shared: Counter[str] = Counter()
        for name, size in {name: len(t.text) for t in chat.turns for name in (t.anchor, digest(t.text))}.items():
            for id in self.sharing.get(name, ()):
                shared[id] += size
        ranked = heapq.nsmallest(_COMPARED, shared, key=lambda id: (id not in vacant, -shared[id], id))
        ids = list(dict.fromkeys([*ranked, *(vacant if len(vacant) <= _COMPARED else ()), chat.id]))
        if unloaded := [id for id in ids if id in self.inputs and id not in self.versions]:
            for known in load_conversations(self.database, unloaded, speech_only=True):
                self.versions[known.id].append(Outline.of(self.key, known))
        yield from ((id, known, self.inputs[id], read) for id in ids for known in self.versions.get(id, ()))
        blurred = read.blurred(self.key) if self.forgotten.chats else read
        # An edited copy can overwrite nothing of a forgotten chat, so it is no matter whether the original is there.
        yield from ((token, gone.outline, (), blurred) for token, gone in self.forgotten.chats.items())

    def _free(self, proposed: str) -> str:
        """The proposed id if no other chat has it. Those after it are numbered, and so tell no more of the text."""
        stem, _, shape = proposed.rpartition("-")
        ids = (proposed if n == 1 else f"{stem}-{digest(proposed, n, length=len(shape))}" for n in count(1))
        return next(id for id in ids if id not in self.inputs and not self.forgotten.has_id(id))

    def _add_version(self, id: str, outline: Outline) -> None:
        """Of two that start alike only the longer counts, or a bare greeting would join all chats that open with it."""
        others, alike = [], [outline]
        for known in self.versions[id]:
            (alike if kinship(known, outline, "beside")[0] is Kinship.CONTINUED else others).append(known)
        self.versions[id] = [*others, max(alike, key=lambda one: len(one.turns))]

    def _saw(self, id: str, input_key: str) -> None:
        self.inputs[id].add(input_key)
        self.held[input_key].add(id)

    def _index(self, id: str, names: Iterable[str]) -> None:
        for name in names:
            self.sharing[name].add(id)
