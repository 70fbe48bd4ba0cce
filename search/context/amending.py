"""Gives a rule in its latest form, also where no record links the old form to the new.

Two notes are forms of one rule when they share their subject's words and give another amount of the same unit.
"""

import re
from collections.abc import Iterator, Sequence

from ...text.wordlists import NUMBERS
from .choosing import words_of
from .pack import Note, Pack

_AMOUNT = re.compile(
    rf"(?<![\w./#:-])(\d[\d,]*(?:\.\d+)?|(?:{'|'.join(name for name, n in NUMBERS.items() if n > 1)})\b)"
    r"[ -]?(%|[a-z]+\b)(?= ([a-z]+)\b|)",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"(?<=[.!?;]) +")
_LATER = 5  # notes that are looked at
_SHARED, _SHARE = 2, 0.2  # words besides the amounts, and their share of the shorter note's
CHANGED = "[since changed]"


def latest(pack: Pack, notes: Sequence[Note]) -> Iterator[Note]:
    """Yields each note, after any that amend it, and without what those changed."""
    for note in notes:
        later = pack.matching(words_of(note.text), _LATER, after=f"{note.at[:10]}~") if _amounts(note.text) else []
        amending = sorted((new for new, _ in later if _changed_units(note, new)), key=lambda new: new.at, reverse=True)
        forms = [*amending, note]
        for n, form in enumerate(forms):
            units = {unit for new in forms[:n] if new.at[:10] > form.at[:10] for unit in _changed_units(form, new)}
            if text := _without(form.text, units):
                yield form._replace(text=text, label=f"{form.label}, amended since") if units else form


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
    before, after = _amounts(old.text), _amounts(new.text)
    theirs, ours = ({word[:5].removesuffix("s") for word in words_of(_AMOUNT.sub("", n.text))} for n in (old, new))
    if len(theirs & ours) < min(_SHARED, _SHARE * min(len(theirs), len(ours))):
        return set()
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
