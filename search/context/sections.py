"""Cuts a turn into sections: a paragraph, list item or table row, short enough to be shown whole."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...extractors.offline.accounts.grader import load
from ...renderers.markdown import one_line
from ..index.documents import searchable
from .choosing import steering, words_of

_LONGEST = 480  # characters
_LONGEST_TURN = 20_000
_FEWEST_WORDS = 6
_LIGHTEST = 0.2
_LONGEST_LEAD = 100
_WORD = re.compile(r"(?<!\S)[^\W\d]{2,}")
_MARKS = re.compile(r"^(?:[-*+•]|#{1,6}|\d{1,2}[.)]) +|\*\*")
_TRAILER_OR_LOG = re.compile(r"^[A-Z][a-z]+(?:-[A-Za-z]+)+: |^\[(?![A-Z_]+_[0-9a-f]{6}\])\w+\] |\d:\d\d:\d\d")
_REPORT = 0.35  # the share of steering words in a report of progress


class Section(NamedTuple):
    start: int
    stop: int
    text: str
    lead: str  # the heading or lead-in that it stands under
    weight: float = 0  # from 0 to 1: how much it reads like a rule, and not like a report or a request


def weighty_sections(texts: Sequence[str]) -> list[list[Section]]:
    """Returns, for each text, the sections that may state a rule."""
    cut = [[*_sections(text)] for text in texts]
    weights = iter(weigh([section.text for own in cut for section in own]))
    weighed = ([section._replace(weight=next(weights)) for section in own] for own in cut)
    return [[section for section in own if section.weight >= _LIGHTEST] for own in weighed]


def weigh(texts: Sequence[str]) -> list[float]:
    return [round(weight, 2) for weight in load().statements(texts)["weight"].tolist()]


def _sections(text: str) -> Iterator[Section]:
    """Leaves out code, logs, others' words, reports of progress and what only asks."""
    lead = ""
    prose = (p for p in searchable(text[:_LONGEST_TURN]) if p.kind in ("prose", "heading", "table"))
    for _, sentences in groupby(prose, lambda passage: passage.line):
        spans: list[tuple[int, int]] = []
        for sentence in sentences:
            start = spans.pop()[0] if spans and sentence.end - spans[-1][0] <= _LONGEST else sentence.start
            spans.append((start, sentence.end))
        for start, stop in spans:
            own = one_line(_MARKS.sub("", text[start:stop]))
            if len(own) <= _LONGEST_LEAD and (own.endswith(":") or text[start] == "#" or _is_bold(text[start:stop])):
                lead = own.rstrip(":")
            elif _says_something(own):
                yield Section(start, stop, own, lead)


def _is_bold(line: str) -> bool:
    return line.startswith("**") and line.find("**", 2) == len(line) - 2


def _says_something(text: str) -> bool:
    only_asks = text.endswith("?") and ". " not in text
    if only_asks or len(_WORD.findall(text)) < _FEWEST_WORDS or _TRAILER_OR_LOG.search(text):
        return False
    return steering(words_of(text)) < _REPORT
