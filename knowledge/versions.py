"""Joining two versions of one conversation, so that no turn is lost whichever of them is read first."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from typing import TypeVar

from .checkpoints import CHECKPOINT
from .conversation import DOCUMENT, Conversation

T = TypeVar("T")

# SpecStory retells an agent's log under the log's own id but without its message ids, so the two cannot be woven.
_RETOLD = "specstory"
# Starts the anchors that are read from the poorer of two stores in which an agent keeps one chat.
RETOLD = "retold-"


def merge(stored: Conversation, read: Conversation) -> Conversation:
    """The later version has the last word. Turns that only the earlier one has stay in their place."""
    if (stored.source == _RETOLD) != (read.source == _RETOLD):
        return stored if read.source == _RETOLD else read
    if _is_retold(stored) != _is_retold(read):
        return _with_sequel(stored, read) if _is_retold(read) else _with_sequel(read, stored)
    if not _is_retold(read) and (own := stored.without(_retold_turns(stored))) != stored:
        return _with_sequel(merge(own, read), stored)
    old, new = (stored, read) if is_later(read, stored) else (read, stored)
    present = {turn.anchor for turn in new.turns}
    old_turns = [
        replace(turn, abandoned=True) if new.whole and turn.anchor not in present else turn for turn in old.turns
    ]
    turns = _weave(old_turns, new.turns, lambda turn: turn.anchor)
    shown = {artefact.name: artefact for artefact in old.artefacts if artefact.content is not None}
    artefacts = [shown.get(a.name, a) if a.content is None and not a.deleted else a for a in new.artefacts]
    blanks = {field.name: getattr(old, field.name) for field in fields(new) if getattr(new, field.name) in (None, "")}
    return replace(
        replace(new, **blanks),
        started_at=min(filter(None, (old.started_at, new.started_at)), default=None),
        turns=turns,
        activities=_weave(old.activities, new.activities, lambda activity: activity.anchor),
        artefacts=_weave(old.artefacts, artefacts, lambda artefact: artefact.name),
    )


def is_later(read: Conversation, stored: Conversation) -> bool:
    if read.source == DOCUMENT:  # a file in a working tree is what holds now, whatever its dates say
        return True
    if read.updated_at and stored.updated_at and read.updated_at != stored.updated_at:
        return read.updated_at > stored.updated_at
    live = {turn.anchor for turn in stored.turns if not turn.abandoned}
    return not {turn.anchor for turn in read.turns} < live


def _is_retold(conversation: Conversation) -> bool:
    calls = (activity for activity in conversation.activities if activity.tool != CHECKPOINT)
    anchors = [part.anchor for part in (*conversation.turns, *calls)]
    return bool(anchors) and all(anchor.startswith(RETOLD) for anchor in anchors)


def _retold_turns(conversation: Conversation) -> set[str]:
    return {turn.anchor for turn in conversation.turns if turn.anchor.startswith(RETOLD)}


def _with_sequel(full: Conversation, retold: Conversation) -> Conversation:
    """The two have no ids in common, so the poorer adds only the exchanges after the other's last prompt."""
    full = full.without(_retold_turns(full))
    last = next((turn for turn in reversed(full.turns) if turn.role == "user" and not turn.abandoned), None)
    if last is None and not full.whole:  # damage took its prompts
        return retold
    prompts = [n for n, turn in enumerate(retold.turns) if turn.role == "user"]
    same = [n for n in prompts if last and retold.turns[n].text == last.text]
    start = next((n for n in prompts if same and n > same[-1]), len(retold.turns))
    start -= start < len(retold.turns) and retold.turns[start].act == "answer"  # which needs its question
    sequel = [turn for turn in retold.turns[start:] if turn.anchor.startswith(RETOLD)]
    if sequel and last and (at := sequel[0].at) and at < (full.updated_at or ""):
        sequel = []  # the fuller store knew of it, so it was withdrawn
    anchors, names = {turn.anchor for turn in sequel}, {artefact.name for artefact in full.artefacts}
    added = [
        one
        for one in retold.activities
        if one.turn_anchor in anchors or (one.tool == CHECKPOINT and one not in full.activities)
    ]
    return replace(
        full,
        turns=(*full.turns, *sequel),
        activities=(*full.activities, *added),
        artefacts=(*full.artefacts, *(a for a in retold.artefacts if a.turn_anchor in anchors and a.name not in names)),
        cwd=full.cwd or retold.cwd,
        repository=full.repository or retold.repository,
    )


def _weave(old: Sequence[T], new: Sequence[T], key: Callable[[T], str]) -> tuple[T, ...]:
    """`new`, with each item that only `old` has placed after the item that it followed there."""
    present = {key(item) for item in new}
    following: dict[str | None, list[T]] = {}
    last = None
    for item in old:
        if key(item) in present:
            last = key(item)
        else:
            following.setdefault(last, []).append(item)
    woven = following.pop(None, [])
    for item in new:
        woven += [item, *following.pop(key(item), [])]
    return tuple(woven)
