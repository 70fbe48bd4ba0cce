"""Takes every string of a conversation through the masker and puts the conversation together again."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

from ..knowledge.conversation import Activity, Artefact, Conversation, Turn
from ..knowledge.hashing import content_digest
from .masking import Masker
from .view import TAG, storable

Part = TypeVar("Part", Conversation, Turn, Activity, Artefact)

END = 600  # characters kept from each end of a tool's output
_CUT = "\n[…]\n"
# Any field that is named in neither set is redacted as text, so a new field is covered from the start.
_FIXED = {"role", "act", "kind", "outcome", "origin", "source", "digest"}
_IDS = {"id", "anchor", "turn_anchor", "parent_id", "collection", "account"}
_TIMES = {"at", "started_at", "updated_at"}
_TIME = re.compile(r"[\d-]{10}T[\d:.]{8,15}(?:Z|\+00:00)")
_ORDINARY_ID = re.compile(r"(?:[0-9a-f]{1,64}|(?:toolu|call|msg)_[A-Za-z0-9_]{1,64})(?:[-:#/][0-9a-f]{1,64})*|\d+\.\d+")
_DIGEST = re.compile(r"[0-9a-f]{32}")


def redact(conversation: Conversation, masker: Masker) -> Conversation:
    texts: dict[str, str] = {}
    ids: dict[str, str] = {}
    for part in (conversation, *conversation.turns, *conversation.activities, *conversation.artefacts):
        for name, value in _strings(part):
            (ids if name in _IDS else texts)[value] = storable(value)
    masked_texts, masked_ids = masker.mask(
        [*texts.values(), *_dropped_lines(conversation.artefacts)],
        ids=ids.values(),
        exchanges=[(texts[a.text], texts[b.text]) for a, b in pairwise(conversation.turns) if a.text and b.text],
    )
    new_texts = {old: masked_texts[text] for old, text in texts.items()}
    new_ids = _kept_apart({old: masked_ids[id] for old, id in ids.items()})
    file_names = _kept_apart({a.name: new_texts[a.name] for a in conversation.artefacts if a.name})

    def renewed(part: Part) -> Part:
        changes = {name: (new_ids if name in _IDS else new_texts)[value] for name, value in _strings(part)}
        if isinstance(part, Artefact) and part.name:
            changes["name"] = file_names[part.name]
        return part if all(getattr(part, name) == new for name, new in changes.items()) else replace(part, **changes)

    return replace(
        renewed(conversation),
        turns=tuple(map(renewed, conversation.turns)),
        activities=_shortened([renewed(activity) for activity in conversation.activities], masker),
        artefacts=tuple(renewed(_hashed(artefact, masker.key)) for artefact in conversation.artefacts),
    )


@cache
def _field_names(kind: type[Any]) -> list[str]:
    return [field.name for field in fields(kind) if field.name not in _FIXED]


def _strings(part: Conversation | Turn | Activity | Artefact) -> Iterator[tuple[str, str]]:
    """The fields that could hold something private, which a well-formed time or an ordinary id cannot."""
    for name in _field_names(type(part)):
        value = getattr(part, name)
        if not value or not isinstance(value, str) or (name in _TIMES and _TIME.fullmatch(value)):
            continue
        if name not in _IDS or not _ORDINARY_ID.fullmatch(value):
            yield name, value


def _hashed(artefact: Artefact, key: bytes) -> Artefact:
    """With the hashes of its true content. One that has them already was redacted before, and keeps them."""
    if artefact.digest is not None:
        return artefact
    return replace(
        artefact,
        digest=None if artefact.content is None else content_digest(key, artefact.content),
        earlier=tuple(text if _DIGEST.fullmatch(text) else content_digest(key, text) for text in artefact.earlier),
    )


def _dropped_lines(artefacts: Iterable[Artefact]) -> Iterator[str]:
    """What only earlier versions of a file held. It is not kept, but it may name a secret that is bare elsewhere."""
    for artefact in artefacts:
        if artefact.earlier and artefact.digest is None:
            last = set((artefact.content or "").split("\n"))
            lines = dict.fromkeys(line for text in artefact.earlier for line in text.split("\n") if line not in last)
            yield storable("\n".join(lines))


def _kept_apart(names: dict[str, str]) -> dict[str, str]:
    """Names that differed must still differ, even if they differed only in the case of a masked value."""
    taken = {old for old, new in names.items() if old == new}
    result = dict(names)
    for old, new in names.items():
        if old != new:
            number = 1
            while result[old] in taken:
                number += 1
                result[old] = f"{new}~{number}"
            taken.add(result[old])
    return result


def _shortened(activities: list[Activity], masker: Masker) -> tuple[Activity, ...]:
    ends = {a.output: _ends(a.output) for a in activities if a.output and len(a.output) > 3 * END}
    if not ends:
        return tuple(activities)
    # A cut changes what stands next to what, so the rules get the last word.
    masked, _ = masker.mask(ends.values())
    return tuple(replace(a, output=masked[ends[a.output]]) if a.output in ends else a for a in activities)


def _ends(output: str) -> str:
    head, tail = END, len(output) - END
    for tag in TAG.finditer(output, 0, END + 50):
        if tag.start() < head < tag.end():
            head = tag.end()
    for tag in TAG.finditer(output, tail - 50):
        if tag.start() < tail < tag.end():
            tail = tag.start()
    return output[:head] + _CUT + output[tail:]
