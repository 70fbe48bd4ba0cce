"""Gives a rule in its latest form, also where no record links the old form to the new.

Two notes are forms of one rule when they mean much the same, share a word, and give another amount of the same unit.
"""

import re
from collections.abc import Iterator, Sequence

from ...models.embeddings import minilm
from ...text.wordlists import NUMBERS
from .choosing import words_of
from .pack import Note, Pack

_AMOUNT = re.compile(
    rf"(?<![\w./#:-])(\d[\d,]*(?:\.\d+)?|(?:{'|'.join(name for name, n in NUMBERS.items() if n > 1)})\b)"
    r"[ -]?(%|[a-z]+\b)(?= ([a-z]+)\b|)",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?<=[.!?;]) +")
_LOOKED_AT = 8  # notes
_SAME_RULE = 0.5  # a cosine
_SHARED = 4  # words besides the amounts, that stand in for the cosine when there is no model
_LEFT = 5  # words, for the rest of an amended note to be worth showing
CHANGED = "[since changed]"


def latest(pack: Pack, notes: Sequence[Note]) -> Iterator[Note]:
    """Yields each note with its other forms, newest first, each without what a later one changed."""
    for note in notes:
        alike = [other for other, _ in pack.matching(words_of(note.text), _LOOKED_AT)] if _amounts(note.text) else []
        others = [other for other in alike if _changed_units(*sorted((note, other), key=_time))]
        forms = sorted([note, *_same_rule(pack, note, others)], key=_time, reverse=True)
        for form in forms:
            units = {unit for new in forms if note in (form, new) for unit in _changed_units(form, new)}
            if not units:
                yield form
            elif len(words_of(text := _without(form.text, units))) >= _LEFT:
                yield form._replace(text=text, label=f"{form.label}, amended since")


def _time(note: Note) -> str:
    return note.at


def _same_rule(pack: Pack, note: Note, others: Sequence[Note]) -> list[Note]:
    if not (others and pack.has_vectors() and minilm.is_here()):
        return [other for other in others if len(_subject(note) & _subject(other)) >= _SHARED]
    own, *theirs = minilm.embed([one.text for one in (note, *others)])
    return [other for other, vector in zip(others, theirs, strict=True) if vector @ own >= _SAME_RULE]


def _subject(note: Note) -> set[str]:
    return {word[:5].removesuffix("s") for word in words_of(_AMOUNT.sub("", note.text))}


def _units(amount: re.Match[str]) -> set[str]:
    """An adjective may stand between a number and its unit."""
    words = [amount[2], *([amount[3]] if amount[3] and not amount[2].endswith("s") and len(amount[2]) > 3 else [])]
    return {word.lower().removesuffix("s") or "s" for word in words if len(word) == 1 or words_of(word)}


def _amounts(text: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for amount in _AMOUNT.finditer(text):
        for unit in _units(amount):
            found.setdefault(unit, set()).add(str(NUMBERS.get(amount[1].lower(), amount[1].replace(",", ""))))
    return found


def _changed_units(old: Note, new: Note) -> set[str]:
    """The assistant amends nobody else, and nobody amends what a person confirmed."""
    if old.label.endswith("confirmed") or ("assistant" in new.label and "assistant" not in old.label):
        return set()
    if (old.chat, old.turn) == (new.chat, new.turn) or not "" < old.at < new.at or old.project != new.project:
        return set()
    if _subject(old).isdisjoint(_subject(new)):
        return set()
    before, after = _amounts(old.text), _amounts(new.text)
    return {unit for unit in before.keys() & after.keys() if before[unit].isdisjoint(after[unit])}


def _without(text: str, units: set[str]) -> str:
    """A sentence with a changed amount goes, unless it has another amount, which may still hold."""
    kept = []
    for sentence in _SENTENCE.split(text):
        changed = [not units.isdisjoint(_units(amount)) for amount in _AMOUNT.finditer(sentence) if _units(amount)]
        if not (changed and all(changed)):
            kept.append(
                _AMOUNT.sub(lambda amount: amount[0] if units.isdisjoint(_units(amount)) else CHANGED, sentence)
            )
    return " ".join(kept)
