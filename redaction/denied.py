"""The deny list: words and phrases that are masked however they are spelled."""

from collections.abc import Iterable, Iterator
from typing import Any

import re2

from .spelling import Spelling, cased, spellings


class DenyList:
    def __init__(self, entries: Iterable[str]) -> None:
        spelled = {text for entry in entries for text in (Spelling(entry).text, entry.lower()) if text}
        self._entries = sorted(spelled, key=lambda entry: (-len(entry), entry))
        self._pattern: Any = re2.compile(f"(?i){'|'.join(map(re2.escape, self._entries))}")

    def places(self, text: str) -> Iterator[tuple[int, int]]:
        """Where its entries stand as whole words."""
        if self._entries:
            # As it stands too: the `\r` of `CORP\ravi` is no line break.
            written = (match.span() for match in self._pattern.finditer(text))
            yield from (place for place in (*written, *self._respelled(text)) if _is_word(text, *place))

    def _respelled(self, text: str) -> Iterator[tuple[int, int]]:
        for spelling in spellings(text):
            for match in self._pattern.finditer(spelling.text):
                start, end = match.span()
                yield (place := spelling.place(start, end))
                if not _is_word(text, *place):  # "Blue Herons" is no "Blue Heron", and still holds "Blue"
                    shorter = (entry for entry in self._entries if spelling.text.startswith(entry, start))
                    yield from (spelling.place(start, start + len(entry)) for entry in shorter)


def _is_word(text: str, start: int, end: int) -> bool:
    """Whether it is no mere part of a word. A change of case, as in `acmeClient`, also ends a word."""
    right = text[end : end + 1]
    escaped = text[max(0, start - 2) : start - 1] == "\\"
    joined_left = cased(text, start - 1) and text[start].islower() and not escaped
    return not joined_left and not (cased(text, end) and not right.isupper() and cased(text, end - 1))
