"""One spelling of a text however it was spaced, wrapped, cased or composed, for finding what the user named."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache

_ESCAPE = re.compile(r"\\\\?[nrt]")
_MARGIN = re.compile(r"\n(?:[ \t]*+(?:>+|#+|//+|--|[*+])(?=\s))++")  # of a quotation, a comment or a diff
_GAP = re.compile(r"\s+")
_ACCENT = re.compile("[\u0300-\u036f]")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_WITH_BASE = re.compile(r"[!-~]?[^\0-\x7f]+")  # slower, and needed only where an accent may follow an ASCII letter
_SAME = str.maketrans("İ‘’ʼ“”‐‑‒–—−", "i'''\"\"------", "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff")

Edit = tuple[int, int, str]


def blanked(text: str) -> str:
    """The text at the same length, with white space for the escapes and margins that a line break brings with it."""
    text = _ESCAPE.sub(lambda escape: (" " if escape[0][-1] == "t" else "\n") * len(escape[0]), text)
    return _MARGIN.sub(lambda margin: "\n" * len(margin[0]), text.replace("&nbsp;", " " * 6))


class Spelling:
    """`text` has one space for each gap, composed letters and no capitals. `place` leads back to the original.

    With `joined`, a gap that holds a line break is nothing at all, as in a long word or in Chinese that was wrapped.
    """

    def __init__(self, original: str, *, joined: bool = False) -> None:
        self._blanked, self._joined = blanked(original), joined
        lines = self._blanked.split("\n") if joined else [self._blanked]
        self._spaced = "".join([" ".join(line.split()) for line in lines])
        self._runs = _WITH_BASE if not self._spaced.isascii() and _ACCENT.search(self._spaced) else _NOT_ASCII
        self.text = (self._spaced if self._spaced.isascii() else self._runs.sub(_respelled, self._spaced)).lower()

    def place(self, start: int, end: int) -> tuple[int, int]:
        for shifts in self._shifts:
            start, end = shifts.source(start)[0], shifts.source(end - 1)[1]
        return start, end

    @cached_property
    def _shifts(self) -> "tuple[_Shifts, _Shifts]":
        return _Shifts(self._letter_edits()), _Shifts(self._gap_edits())

    def _gap_edits(self) -> Iterator[Edit]:
        for gap in _GAP.finditer(self._blanked):
            start, end = gap.span()
            dropped = start == 0 or end == len(self._blanked) or (self._joined and "\n" in gap[0])
            yield start, end, "" if dropped else " "

    def _letter_edits(self) -> Iterator[Edit]:
        for run in self._runs.finditer(self._spaced):
            start = run.start()
            for length, new in _letters(run[0]):
                yield start, start + length, new
                start += length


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


def _respelled(run: re.Match[str]) -> str:
    return "".join([new for _, new in _letters(run[0])])


@lru_cache(maxsize=1024)
def _letters(run: str) -> list[tuple[int, str]]:
    """The length of each letter with its accents, and its one spelling."""
    import regex

    return list(map(_letter, regex.findall(r"\X", run)))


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
