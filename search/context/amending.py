"""Gives a rule in its latest form, also where no record links the old form to the new.

Two notes are forms of one rule when they mean much the same, share a word, and give another amount of the same unit.
"""

import re
from collections.abc import Iterator, Sequence

from ...models.embeddings import minilm
from ...text.wordlists import NUMBERS
from .choosing import embedded_text, words_of
from .pack import Note, Pack

_SPELT = [name for name, number in NUMBERS.items() if number > 1]
_AMOUNT = re.compile(
    rf"(?<![\w./#:-])(?P<sign>[$€£₹])?(?P<number>\d[\d,]*(?:\.\d+)?|(?:{'|'.join(_SPELT)})\b)"
    r"(?(sign)|[ -]?(?P<unit>%|[a-z]+\b)(?= (?P<next>[a-z]+)\b|))",
    re.IGNORECASE,
)
# Units that measure the same thing. A rule that goes from one to another has changed, if it says that it replaces.
_KINDS = {
    unit: kind
    for kind, units in {
        "time": "m s sec second min minute h hour day week month year",
        "size": "byte kb mb gb tb kib mib gib",
    }.items()
    for unit in units.split()
}
_REPLACES = re.compile(r"\b(?:now|instead|replac\w+|no longer|any ?more)\b", re.IGNORECASE)
_SENTENCE = re.compile(r"(?<=[.!?;]) +")
_LOOKED_AT, _COMPARED = 16, 3  # notes
_SAME_RULE, _EACH_WORD = 0.55, 0.03  # a cosine, and what a shared word adds to it
_SHARED = 4  # words besides the amounts, that stand in for the cosine when there is no model
_LEFT = 5  # words, for the rest of an amended note to be worth showing
CHANGED = "[since changed]"


def latest(pack: Pack, notes: Sequence[Note]) -> Iterator[Note]:
    """Yields each note with its other forms, newest first, each without what a later one changed."""
    for note in notes:
        alike = (
            [other for other, _ in pack.matching(words_of(embedded_text(note)), _LOOKED_AT)]
            if _amounts(note.text)
            else []
        )
        others = [other for other in alike if _changed_units(*sorted((note, other), key=_time))]
        forms = sorted([note, *_same_rule(pack, note, others[:_COMPARED])], key=_time, reverse=True)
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
    cosines = zip(others, (vector @ own for vector in theirs), strict=True)
    shared = {other: min(len(_subject(note) & _subject(other)), _SHARED) for other in others}
    return [other for other, cosine in cosines if shared[other] and cosine + _EACH_WORD * shared[other] >= _SAME_RULE]


def _subject(note: Note) -> set[str]:
    return {word[:5].removesuffix("s") for word in words_of(_AMOUNT.sub("", embedded_text(note)))}


def _units(amount: re.Match[str]) -> set[str]:
    """An adjective may stand between a number and its unit."""
    unit, following = amount["sign"] or amount["unit"], amount["next"]
    words = [unit, *([following] if following and not unit.endswith("s") and len(unit) > 3 else [])]
    return {word.lower().removesuffix("s") or "s" for word in words if len(word) == 1 or words_of(word)}


def _amounts(text: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for amount in _AMOUNT.finditer(text):
        for unit in _units(amount):
            found.setdefault(unit, set()).add(
                str(NUMBERS.get(amount["number"].lower(), amount["number"].replace(",", "")))
            )
    return found


def _changed_units(old: Note, new: Note) -> set[str]:
    """The assistant amends nobody else, and nobody amends what a person confirmed."""
    if old.label.endswith("confirmed") or ("assistant" in new.label and "assistant" not in old.label):
        return set()
    if (old.chat, old.turn) == (new.chat, new.turn) or not "" < old.at < new.at or old.project != new.project:
        return set()
    before, after = _amounts(old.text), _amounts(new.text)
    changed = {unit for unit in before.keys() & after.keys() if before[unit].isdisjoint(after[unit])}
    if not changed and _REPLACES.search(new.text):
        kinds = {_KINDS[unit] for unit in after.keys() & _KINDS.keys() - before.keys()}
        return {unit for unit in before.keys() - after.keys() if _KINDS.get(unit) in kinds}
    return changed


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
