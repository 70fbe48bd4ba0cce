"""The part of a commit that a record is about, as marks that can be looked for later."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename
from typing import NamedTuple

import numpy as np

from ....extractors.entities import entities_in
from ....extractors.entities.technologies import is_technology
from ....knowledge.records import Record
from ....sources.git.changes import Edit
from ....text.file_kinds import is_aside, is_code
from ....text.terms import index_terms
from .marks import Marker, among, tokens

_BLOCK = 15  # lines
_MOST_BLOCKS = 1500
_MOST_FILES = 3
_MOST_AROUND = 30  # blocks
_MOST_MARKS = 120
_NEAR_BEST = 0.6
_REMOVES = re.compile(
    r"(?:\S+: )?\W*(?:remov|delet|drop|revert|disabl|deprecat|stop|strip|retir|undo|get rid|no\b|do not|don.t|never)"
    r"|.*\b(?:removed|deleted|dropped|no longer)\b",
    re.IGNORECASE,
)
_CONTRASTS = re.compile(r"\b(?:renam\w+|replac\w+|instead|rather|not|from)\b|→|->", re.IGNORECASE)
_TAKES_OUT = re.compile(
    r"\b(?:remove|delete|drop|revert|retire)s?\b:?(.+?)(?= (?:from|in|and|for|to) |[;,+]|$)", re.IGNORECASE
)
_COMPOUND = re.compile(r"(?<![\w-])(?=[\w-]*?(?:[a-z\d][A-Z]|[^\W_][_-][^\W_]))[^\W\d][\w-]{4,60}")
_COINED = re.compile(r"[a-z][A-Z][a-z]|[^\W\d_][_.-][^\W\d_]")
_QUOTED = re.compile(r"`[-.]*([\w./-]{3,60})(?:\(\))?`")
_NUMBER = re.compile(r"(?<![\w#.@-])v?(\d+(?:\.\d+)+|\d{2,})(?![\d-])")
_NAMING = ("file", "function", "class", "variable", "package", "technology", "error")


class Trace(NamedTuple):
    commit: str
    lines: list[int]  # what it added; for a removal, what it took out
    around: list[int]  # what else it added on the subject
    names: list[int]  # that the statement gives, and these lines brought to their files
    kindred: list[int]  # other new names, which share a word with the statement
    files: list[int]  # by name
    words: list[int]  # of the statement, which these lines have; of a value, its number
    naming: bool  # the lines have a name that the statement gives, new or not, and not as what it replaces
    sure: bool  # the lines are the record's own beyond doubt
    removal: bool
    value: bool  # the lines set a number that the statement gives
    aside: bool  # they are in tests or examples


@dataclass(frozen=True)
class Block:
    edit: Edit
    went: bytes
    came: bytes

    @cached_property
    def words(self) -> tuple[set[str], set[str]]:
        return index_terms(self.went.decode(errors="replace")), index_terms(self.came.decode(errors="replace"))


class Choice(NamedTuple):
    blocks: list[Block]
    around: list[Block]  # the others that are on the subject
    removal: bool
    sure: bool


def blocks_of(edits: Sequence[Edit]) -> list[Block]:
    """Cuts hunks into short pieces, the product's own files first."""
    return [
        Block(edit, b"\n".join(went[n : n + _BLOCK]), b"\n".join(came[n : n + _BLOCK]))
        for edit in sorted(edits, key=lambda edit: is_aside(edit.path))
        for went, came in edit.hunks
        for n in range(0, max(len(went), len(came)), _BLOCK)
    ]


def removes(record: Record) -> bool:
    return bool(_REMOVES.match(record.statement))


def taken_out(title: str) -> str:
    """Returns what a commit's subject says that it removes."""
    return " ".join(_TAKES_OUT.findall(title))


def names_in(text: str) -> list[str]:
    """Returns what a text names that code would name too."""
    found = [basename(e.name) if e.type == "file" else e.name for e in entities_in(text) if e.type in _NAMING]
    found += [name for name in _COMPOUND.findall(text) if "-" not in name]
    return sorted(name for name in {*found, *map(basename, _QUOTED.findall(text))} if name)


def is_coined(name: str) -> bool:
    """Whether a name is made of several words, and is neither a product's nor that of a file that is not read."""
    return bool(_COINED.search(name)) and is_code(name) and not is_technology(name)


def identifiers_used(statement: str) -> list[str]:
    """Returns the identifiers that are set as code, unless the statement may give them as what was given up."""
    if _CONTRASTS.search(statement):
        return []
    return [name for name in _QUOTED.findall(statement) if name.isidentifier() and is_coined(name)]


def choose(record: Record, blocks: Sequence[Block], own: bool, whole: bool) -> Choice | None:
    """Narrows a commit to the blocks that share the record's rarer words.

    The commit is its `own` if it is about the record, and `whole` if it is about nothing else.
    """
    words, removal = index_terms(record.statement), removes(record)
    blocks = [block for block in blocks if (block.went if removal else block.came)][:_MOST_BLOCKS]
    blocks = [block for block in blocks if not is_aside(block.edit.path)] or blocks
    shared = [words & (block.words[not removal] | index_terms(basename(block.edit.path))) for block in blocks]
    weight = {word: math.log(1 + len(blocks) / n) for word, n in Counter(w for one in shared for w in one).items()}
    scores = [math.fsum(weight[word] for word in one) for one in shared]
    if not blocks or not (whole or any(scores)):
        return None
    best = max(scores)
    top = shared[scores.index(best)]
    named = any(index_terms(name) <= top for name in names_in(record.statement))
    close = len(top) >= 2 and len(top) >= 0.5 * len(words)
    if not (whole or named or close or len(top) >= (2 if own else 3)):
        return None
    ranked = sorted(zip(scores, blocks, strict=True), key=lambda pair: -pair[0])
    chosen = [block for score, block in ranked if score >= _NEAR_BEST * best or (whole and len(blocks) <= 6)]
    files = list(dict.fromkeys(block.edit.path for block in chosen))[:_MOST_FILES]
    around = [b for score, b in ranked if b.edit.path not in files and score > (0 if whole else _NEAR_BEST * best)]
    chosen = [block for block in chosen if block.edit.path in files]
    return Choice(chosen, [] if removal else around[:_MOST_AROUND], removal, whole or (own and close))


def trace(record: Record, commit: str, choice: Choice, others: Mapping[str, np.ndarray], marker: Marker) -> Trace:
    """`others` has the marks of each file on the other side of the change, which are no sign of the record."""
    words, given = index_terms(record.statement), {marker.name(name) for name in names_in(record.statement)}
    lines: list[int] = []
    values: list[int] = []
    names: set[int] = set()
    kindred: set[int] = set()
    for block in choice.blocks:
        text, other = block.went if choice.removal else block.came, others[block.edit.path]
        marks = marker.shingles(tokens(text))
        lines += sorted(set(marks) - among(marks, other))
        marks = [] if choice.removal else list(_values(record.statement, words, block, marker))
        values += sorted(set(marks) - among(marks, other))
        names |= among(given, marker.file(text, block.edit.path)) - among(given, other)
        compounds = set(_COMPOUND.findall(text.decode(errors="replace")))
        akin = {marker.name(name) for name in compounds if len(index_terms(name) & words) >= 2}
        kindred |= among(akin, marker.file(text)) - among(akin, other)
    around = [
        mark
        for block in ([] if values else choice.around)
        for mark in sorted(set(marker.shingles(tokens(block.came))) - set(marker.shingles(tokens(block.went))))
    ]
    naming = any(among(given, marker.file(block.came)) for block in choice.blocks)
    said = words & {word for block in choice.blocks for word in block.words[not choice.removal]}
    return Trace(
        commit,
        _sample(values or lines),
        _sample(around),
        sorted(names),
        sorted(kindred - names),
        sorted({marker.name(basename(block.edit.path)) for block in choice.blocks}),
        sorted(map(marker.name, _NUMBER.findall(record.statement)) if values else map(marker.word, said)),
        naming and not _CONTRASTS.search(record.statement),
        choice.sure,
        choice.removal,
        bool(values),
        is_aside(choice.blocks[0].edit.path),
    )


def _sample(marks: list[int]) -> list[int]:
    return list(dict.fromkeys(marks))[:: len(set(marks)) // _MOST_MARKS + 1]


def _values(statement: str, words: set[str], block: Block, marker: Marker) -> Iterator[int]:
    """Yields the mark of a number that the statement gives, with the word before it, on a line about the same thing."""
    numbers = _NUMBER.findall(statement)
    for line in block.came.decode(errors="replace").splitlines() if 0 < len(numbers) <= 2 else ():
        for found in _NUMBER.finditer(line):
            before = line[: found.start()]
            if found[1] in numbers and any(word.isalpha() for word in index_terms(before) & words):
                name = tokens(before.encode())[-1:]
                # The version of something new is a detail: only one that the commit changed is the decision.
                if "." not in found[1] or set(name) <= set(tokens(block.went)):
                    yield from marker.shingles([*name, *tokens(found[0].encode())])
