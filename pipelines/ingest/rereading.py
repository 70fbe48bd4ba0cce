"""Squares a new reading with what the store holds: corrections of an earlier reading, and another tool's copies."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from ...knowledge.conversation import Conversation, Skip, Turn
from ...knowledge.hashing import digest
from ...knowledge.store import twins
from ...knowledge.store.conversations import Provenance, load_conversations, load_provenance, save_conversations
from ...knowledge.store.database import Database
from ...knowledge.store.working import Store
from ...sources.reader import TOOL_OUTPUT

Versions = list[tuple[Conversation, Provenance]]

# Its entries have no ids, so theirs are made from their dates, which a later reader may read better.
_TAKEOUT = "gemini_takeout"
_REMOVED = "removed turns"
_TELLING = 200  # characters of a chat that no other is likely to repeat word for word


def corrected(store: Store, stored: Conversation, read: Conversation, *, same_input: bool = False) -> Conversation:
    """Returns `stored` with what is now known to be nobody's speech, and what was withdrawn, marked so."""
    times = {turn.anchor: turn.at for turn in read.turns}
    redated = any(times.get(turn.anchor, turn.at) != turn.at for turn in stored.turns)
    if same_input and redated and all(turn.anchor in times for turn in stored.turns):
        # A misread date would otherwise pass for the later version's, or for the chat's start.
        stored = replace(stored, started_at=read.started_at, updated_at=read.updated_at)
    withheld, withdrawn = set(read.withheld), set(read.withdrawn)
    kept = _silenced(store, stored, withheld).turns
    return replace(stored, turns=tuple(replace(t, abandoned=True) if t.anchor in withdrawn else t for t in kept))


def under_stored_ids(store: Store, versions: Versions) -> Versions:
    """Gives a Takeout chat whose dates are now read differently the id and the anchors under which it is stored."""
    dated = [conversation for conversation, _ in versions if conversation.source == _TAKEOUT]
    prompts = [digest(turn.text) for conversation in dated for turn in conversation.turns]
    if not (ids := twins.opening_with(store, prompts, _TAKEOUT) if dated else []):
        return versions
    origins = load_provenance(store, ids)
    by_opening: dict[str, list[Conversation]] = {}
    for stored in load_conversations(store, ids, speech_only=True):
        by_opening.setdefault(stored.turns[0].text, []).append(stored)
    current = {conversation.id for conversation in dated}

    def twin(read: Conversation, origin: Provenance, start: int) -> Conversation | None:
        for stored in by_opening.get(read.turns[start].text, ()):
            size = len(stored.turns)
            telling = size > 1 and sum(len(turn.text) for turn in stored.turns) >= _TELLING
            alike = _words(stored.turns) == _words(read.turns[start : start + size])
            known = stored.id not in current and (telling or origins[stored.id].input_key == origin.input_key)
            if alike and known and _is_misread(stored.turns[0].at, read.turns[start].at):
                current.add(stored.id)
                return stored
        return None

    result: Versions = []
    for read, origin in versions:
        # Entries that had no date were a conversation each, and stay so.
        starts = range(len(read.turns)) if read.source == _TAKEOUT else ()
        found = {start: stored for start in starts if (stored := twin(read, origin, start))}
        result += [(part, origin) for part in (_parts(read, found) if found else [read])]
    return result


def drop_imported_copies(store: Store) -> list[Skip]:
    """Takes out of each imported chat the turns that its original has. Without the original, it is the only copy."""
    skips = []
    for id, original_id in twins.imports(store):
        copy, original = load_conversations(store, [id, original_id])
        copied = list(_repeated(copy.turns, original.turns))
        if any(turn.role == "assistant" for turn in copied) or len(copied) == len(copy.turns):
            save_conversations(store, [copy.without({turn.anchor for turn in copied})], load_provenance(store, [id]))
            _note_removed(store, len(copied))
            skips.append(Skip("turn imported from another tool's conversation", id, len(copied)))
    return skips


def silence_tool_output(store: Store, skips: Mapping[str, Sequence[Skip]]) -> None:
    """Marks as nobody's speech the transcripts that were read from a tool's output. `skips` are by input."""
    keys = [key for key, own in skips.items() if any(s.reason == TOOL_OUTPUT and "!" not in s.subject for s in own)]
    ids = twins.transcripts_from(store, keys) if keys else []
    stored = load_conversations(store, ids) if ids else []
    if silenced := [own for c in stored if (own := _silenced(store, c, {turn.anchor for turn in c.turns})) != c]:
        save_conversations(store, silenced, load_provenance(store, ids))


def _silenced(store: Store, stored: Conversation, anchors: set[str]) -> Conversation:
    """The turns stay, since the store may be their only copy, but no record can rest on them."""
    _note_removed(store, sum(turn.anchor in anchors and turn.act != "notice" for turn in stored.turns))
    turns = (
        replace(t, role="assistant", act="notice", author=None) if t.anchor in anchors else t for t in stored.turns
    )
    return replace(stored, turns=tuple(turns))


def removed_turns(database: Database) -> int:
    """Returns how many turns were ever removed or silenced here, which the data checks do not take for a loss."""
    return int(database.state(_REMOVED) or 0)


def _note_removed(store: Store, count: int) -> None:
    if count:
        store.note(_REMOVED, str(removed_turns(store) + count))


def _words(turns: Iterable[Turn]) -> list[tuple[str, str]]:
    return [(turn.role, turn.text) for turn in turns]


def _is_misread(stored: str | None, read: str | None) -> bool:
    """Whether two times differ by no more than a zone and a half of the day can explain."""
    if stored == read or not (stored and read):
        return stored != read
    return abs(datetime.fromisoformat(stored) - datetime.fromisoformat(read)) <= timedelta(hours=27)


def _parts(read: Conversation, found: dict[int, Conversation]) -> Iterator[Conversation]:
    """Cuts `read` where each stored conversation starts. Files and tool calls stay with the first part."""
    starts = sorted({0, *found})
    for start, end in zip(starts, [*starts[1:], len(read.turns)], strict=True):
        part = replace(read, turns=read.turns[start:end], **({"activities": (), "artefacts": ()} if start else {}))
        if stored := found.get(start):
            anchors = {new.anchor: old.anchor for new, old in zip(part.turns, stored.turns, strict=False)}
            part = replace(
                part,
                id=stored.id,
                turns=tuple(replace(turn, anchor=anchors.get(turn.anchor, turn.anchor)) for turn in part.turns),
                artefacts=tuple(replace(a, turn_anchor=anchors.get(a.turn_anchor or "")) for a in part.artefacts),
            )
        yield part


def _repeated(copy: Sequence[Turn], original: Sequence[Turn]) -> Iterator[Turn]:
    """Yields the turns of `copy` that `original` has in the same order, up to a prompt that it lacks."""
    place = 0
    for turn in copy:
        # The pieces of one reply are one turn in a log, and several in its import.
        same = (n for n in range(place, len(original)) if original[n].role == turn.role and _has(original[n], turn))
        if (found := next(same, None)) is not None:
            place = found + (turn.role == "user")
            yield turn
        elif turn.role == "user":
            return


def _has(whole: Turn, piece: Turn) -> bool:
    return f"\n{piece.text.strip()}\n" in f"\n{whole.text.strip()}\n"
