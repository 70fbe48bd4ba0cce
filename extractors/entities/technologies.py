"""Finds the technologies that a text names, by looking its words up in the catalogue."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .catalogue import CATALOGUE


class Technology(NamedTuple):
    name: str
    category: str


class _Spelling(NamedTuple):
    technology: Technology
    text: str
    everyday: bool  # also an ordinary word


_TOKEN = re.compile(r"(?:(?<!\w)\.(?=NET))?[^\W_]\w*(?:\.\w+)*(?:\+\+|#)?")
_LONGEST_NAME = 3  # tokens
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n|])[\s\"'“*_#>(`\d.-]*$")
# What follows a product at the start of a sentence, where its capital letter says nothing.
_AS_A_NAME = re.compile(r"\W*$|[*`]*(?:[,:]|\.(?:\s|$)| v?\d| (?:is|was|has|it is|instead|vs|or|and [A-Z])\b)")
_CHOSEN = re.compile(r"\b(?:use|using|uses|switch to|migrate to|written in|go with) $", re.IGNORECASE)
# Lower-cased, these are far more often plain words than products, even after "use".
_PLAIN = frozenset({"go", "node", "rest", "lambda", "cursor", "windows", "express", "bootstrap", "black", "temporal"})


def technologies_in(text: str) -> list[Technology]:
    """Each technology once, in order of first mention, as `(canonical name, category)`."""
    return list(dict.fromkeys(_mentions(text)))


def is_technology(name: str) -> bool:
    return _key(name) in _spellings()


def _key(name: str) -> tuple[str, ...]:
    return tuple(token.lower() for token in _TOKEN.findall(name))


@cache
def _spellings() -> dict[tuple[str, ...], _Spelling]:
    return {
        _key(name): _Spelling(Technology(names[0].lstrip("!"), row.category), name.lstrip("!"), name.startswith("!"))
        for row in CATALOGUE
        for names in row.technologies
        for name in names
    }


@cache
def _first_words() -> frozenset[str]:
    return frozenset(key[0] for key in _spellings())


def _mentions(text: str) -> Iterator[Technology]:
    words = list(map(str.lower, _TOKEN.findall(text)))
    first_words, spellings, taken = _first_words(), _spellings(), 0
    if first_words.isdisjoint(words):
        return
    tokens = list(_TOKEN.finditer(text))
    for n, word in enumerate(words):
        if n < taken or word not in first_words:
            continue
        for stop in range(min(n + _LONGEST_NAME, len(words)), n, -1):
            spelling = spellings.get(tuple(words[n:stop]))
            if spelling and _is_meant(spelling, text, tokens[n].start(), tokens[stop - 1].end()):
                yield spelling.technology
                taken = stop
                break


def _is_meant(spelling: _Spelling, text: str, start: int, end: int) -> bool:
    written, before = text[start:end], text[max(0, start - 16) : start]
    if len(written) != len(spelling.text) or ("," in written):
        return False
    if not spelling.everyday:
        return True
    if written != spelling.text:
        return written.lower() not in _PLAIN and bool(_CHOSEN.search(before))
    return written.isupper() or not _SENTENCE_START.search(before) or bool(_AS_A_NAME.match(text, end))
