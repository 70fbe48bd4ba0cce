"""Finds the notes that a later one changes, also where no record says so, and what is left of them.

A later note changes an earlier one when it is about the same thing, and speaks of a change or gives another amount.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from math import log

import numpy as np

from ...text.terms import chat_terms
from ...text.wordlists import NUMBERS
from .choosing import embedded_text, words_of
from .pack import Note

CHANGED = "[since changed]"

_NUMBERS: dict[str, int] = {name: number for name, number in NUMBERS.items() if number > 1}
_SPELT = "|".join(_NUMBERS)
_AMOUNT = re.compile(
    rf"(?<![\w./#:-])(?P<sign>[$€£₹])?(?P<number>\d[\d,]*(?:\.\d+)?|(?:{_SPELT})\b)"
    r"(?(sign)|[ -]?(?P<unit>%|[a-z]+\b)(?= (?P<next>[a-z]+)\b|))",
    re.IGNORECASE,
)
_TIME, _SIZE = "m s sec second min minute h hour day week month year", "byte kb mb gb tb kib mib gib"
_KINDS: dict[str, str] = {unit: kind for kind in (_TIME, _SIZE) for unit in kind.split()}
_A_CHANGE = re.compile(
    r"\b(?:now|instead|no longer|any ?more|gone|(?:replac|drop|remov|revert|switch|chang)\w*)\b", re.IGNORECASE
)
_THE_REST = re.compile(r"\b(?:unchanged|same|stays?|remains?|rest|else|other|as before|still)\b|n[o']?t change", re.I)
_SENTENCE = re.compile(r"(?<=[.!?;]) +")
# Likeness is the mean of two cosines, with titles and without, plus so much of the cosine of the words.
_WORDS, _SAME, _WORTH_EMBEDDING = 0.6, 0.55, 0.42
_FEW, _RISE = 150, 0.2  # the likeness that is needed rises so much for each tenfold of notes
_SOME_WORDS, _SAME_WORDS = 0.08, 0.3  # the cosine of the words that is always needed, and that without a model
_CANDIDATES = 3
_LEFT = 4  # words, for the rest of a note to be worth showing

Embed = Callable[[Sequence[str]], np.ndarray]


def amendments(notes: Sequence[Note], embed: Embed | None) -> Iterator[tuple[Note, Note, str]]:
    """Yields one project's earlier note, the later one that changes it, and what still holds of the earlier."""
    words = _word_vectors(notes)
    by_words = words @ words.T
    titled = embed([embedded_text(note) for note in notes]) if embed else None
    rough = by_words if titled is None else titled @ titled.T + _WORDS * by_words
    needed = (_SAME if embed else _SAME_WORDS) + _RISE * max(log(len(notes) / _FEW, 10), 0)
    least = needed - (_SAME - _WORTH_EMBEDDING) * bool(embed)
    for row, old in enumerate(notes):
        near = [int(n) for n in np.argsort(-rough[row], kind="stable")[: int((rough[row] >= least).sum())]]
        later = [n for n in near if by_words[row, n] >= _SOME_WORDS and _may_change(old, notes[n])][:_CANDIDATES]
        likeness = rough[row, later]
        if embed and later:
            bare = embed([notes[n].text for n in (row, *later)])
            likeness = (likeness + bare[1:] @ bare[0] + _WORDS * by_words[row, later]) / 2
        if later and likeness.max() >= needed:
            new = notes[later[int(likeness.argmax())]]
            yield old, new, _rest(old, new)


def _word_vectors(notes: Sequence[Note]) -> np.ndarray:
    """Returns unit TF-IDF rows, cut to the words that two notes have."""
    words = [sorted(word for word in chat_terms(embedded_text(note)) if not word.isdigit()) for note in notes]
    counts = Counter(word for own in words for word in own)
    columns = {word: n for n, word in enumerate(word for word, count in counts.items() if count > 1)}
    rows = np.zeros((len(notes), len(columns)), np.float32)
    for row, own in enumerate(words):
        weights = {word: log(len(notes) / counts[word]) for word in own}
        length = sum(weight**2 for weight in weights.values()) ** 0.5 or 1
        for word in columns.keys() & own:
            rows[row, columns[word]] = weights[word] / length
    return rows


def _may_change(old: Note, new: Note) -> bool:
    """Nothing changes what a person confirmed. Mere talk of a change does not outweigh a record or, from the assistant,
    anybody else.
    """
    if not "" < old.at[:10] < new.at[:10] or old.confirmed or old.ruled_out or new.ruled_out or old.states == new.key:
        return False
    if _changed_units(old, new):
        return True
    outranked = (new.by_assistant and not old.by_assistant) or (old.is_record and not _amounts(old.text))
    repeats = _amounts(old.text) and _amounts(old.text) == _amounts(new.text)
    return bool(_A_CHANGE.search(new.text)) and not (outranked or repeats)


def _rest(old: Note, new: Note) -> str:
    """Something is left only if the later note gives just one amount, or says that the rest stands."""
    units = _changed_units(old, new)
    if not units or not (
        _THE_REST.search(new.text) or (len(_AMOUNT.findall(new.text)) == 1 and len(new.text) < len(old.text))
    ):
        return ""
    masked = _AMOUNT.sub(lambda amount: amount[0] if units.isdisjoint(_units(amount)) else CHANGED, old.text)
    rest = " ".join(own for own in _SENTENCE.split(masked) if CHANGED not in own or _amounts(own))
    return rest if len(words_of(rest)) >= _LEFT else ""


def _changed_units(old: Note, new: Note) -> set[str]:
    """Failing the same unit, one of the same kind counts, as hours do for minutes, if it speaks of a change."""
    before, after = _amounts(old.text), _amounts(new.text)
    if shared := before.keys() & after.keys():
        return {unit for unit in shared if before[unit].isdisjoint(after[unit])}
    kinds = {
        _KINDS[unit] for unit in after if unit in _KINDS and (_A_CHANGE.search(new.text) or _THE_REST.search(new.text))
    }
    return {unit for unit in before if _KINDS.get(unit) in kinds}


@lru_cache(maxsize=4096)
def _amounts(text: str) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for amount in _AMOUNT.finditer(text):
        number = amount["number"].lower().replace(",", "")
        for unit in _units(amount):
            found.setdefault(unit, set()).add(str(_NUMBERS.get(number, number)))
    return found


def _units(amount: re.Match[str]) -> set[str]:
    """An adjective may stand between a number and its unit."""
    unit, following = (amount["sign"] or amount["unit"]).lower(), (amount["next"] or "").lower()
    adjective = following and not unit.endswith("s") and len(unit) > 3 and unit not in _KINDS
    words = [unit, following] if adjective else [unit]
    return {word.removesuffix("s") or "s" for word in words if len(word) == 1 or words_of(word)}
