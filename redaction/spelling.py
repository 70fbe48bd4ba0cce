"""One spelling of a text however it was spaced, wrapped, cased or composed, for finding what the user named."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

_BREAK = r"(?:[\n\r\x85\u2028\u2029]|\\{1,2}[nr])"
_BLANK = r"(?:[^\S\n\r\x85\u2028\u2029]|\\{1,2}t|&nbsp;)"
_MARGIN = rf"(?:{_BLANK}*+(?:>+|#+|//+|--|[*+])(?=\s))*+"  # of a quotation, a comment or a diff
# The look-ahead lets the search skip what cannot start a gap, and a lone space, which needs no change.
GAP = re.compile(rf"(?=[\s\\&])(?! [^\s\\&])(?:{_BREAK}{_MARGIN}|{_BLANK})++")
_NOT_ASCII = re.compile(r"[!-~]?[^\0-\x7f]+")
_SAME = str.maketrans("İ‘’ʼ“”‐‑‒–—−", "i'''\"\"------", "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")

Edit = tuple[int, int, str]


class Spelling:
    """`text` has one space for each gap, composed letters and no capitals. `place` leads back to the original.

    With `joined`, a gap that holds a line break is nothing at all, as in a long word or in Chinese that was wrapped.
    """

    def __init__(self, original: str, *, joined: bool = False) -> None:
        self._original = original
        self._gap: Callable[[re.Match[str]], str] = _unwrapped if joined else lambda _: " "
        self._spaced = GAP.sub(_unwrapped if joined else " ", original)
        plain = self._spaced.isascii()
        self.text = (self._spaced if plain else _NOT_ASCII.sub(_letters_of, self._spaced)).lower()

    def place(self, start: int, end: int) -> tuple[int, int]:
        for shifts in self._shifts:
            start, end = shifts.source(start)[0], shifts.source(end - 1)[1]
        return start, end

    @cached_property
    def _shifts(self) -> "tuple[_Shifts, _Shifts]":
        gaps = ((*gap.span(), self._gap(gap)) for gap in GAP.finditer(self._original))
        return _Shifts(_letter_edits(self._spaced)), _Shifts(gaps)


class _Shifts:
    """Where each character of an edited text came from."""

    def __init__(self, edits: Iterator[Edit]) -> None:
        self._rows = [(0, 0, 0, 0)]  # each edit's new start and end, and its old ones
        for start, end, new in edits:
            if not end - start == len(new) == 1:
                first = self._rows[-1][1] + start - self._rows[-1][3]
                self._rows.append((first, first + len(new), start, end))

    def source(self, position: int) -> tuple[int, int]:
        _, last, start, end = self._rows[bisect_right(self._rows, position, key=lambda row: row[0]) - 1]
        return (start, end) if position < last else (end + position - last, end + position - last + 1)


def _unwrapped(gap: re.Match[str]) -> str:
    return "" if re.search(_BREAK, gap[0]) else " "


def _letters_of(run: re.Match[str]) -> str:
    return "".join(new for _, new in _letters(run[0]))


def _letter_edits(text: str) -> Iterator[Edit]:
    for run in _NOT_ASCII.finditer(text):
        start = run.start()
        for length, new in _letters(run[0]):
            yield start, start + length, new
            start += length


def _letters(run: str) -> Iterator[tuple[int, str]]:
    """The length of each letter with its accents, and its one spelling."""
    import regex

    return map(_letter, regex.findall(r"\X", run))


@lru_cache(maxsize=16384)
def _letter(letter: str) -> tuple[int, str]:
    return len(letter), unicodedata.normalize("NFKC", letter).translate(_SAME).casefold().lower()


def cased(text: str, position: int) -> bool:
    """Whether a letter that has a case, or its accent, stands there. Other scripts put no space around a Latin word."""
    char = text[position : position + 1] if position >= 0 else ""
    return char.islower() or char.isupper() or "\u0300" <= char <= "\u036f"


def spellings(text: str) -> Iterator[Spelling]:
    """The text with its line breaks as spaces, and, if it has any, with its lines joined."""
    yield Spelling(text)
    if "\n" in text or "\\n" in text:
        yield Spelling(text, joined=True)
