"""A change as short pieces, each with the lines that went, those that came and those around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from .lines import Lines

_PIECE = 25  # lines
_JOINED = 2  # unchanged lines between two hunks that are read as one
_AROUND = 6
_MOST_COMPARED = 25_000_000  # pairs of lines; past that, a file counts as written anew
_OPENS = re.compile(r"\s*[^\s)\]}#/*]")


@dataclass(frozen=True, eq=False)
class FileChange:
    """Its text is raw."""

    path: str
    before: str
    after: str
    old_path: str = ""

    @cached_property
    def rows(self) -> tuple[list[str], list[str]]:
        before, after = (
            [row.rstrip() for row in text.split("\n")] if text else [] for text in (self.before, self.after)
        )
        return before, after

    @cached_property
    def pieces(self) -> list["Piece"]:
        """A change of spacing or line ends alone is none."""
        old, new = ([" ".join(row.split()) for row in rows] for rows in self.rows)
        found = []
        for went, came in _hunks(old, new):
            for n in range(0, max(len(went), len(came)), _PIECE):
                own = went[n : n + _PIECE], came[n : n + _PIECE]
                ends = (range(side.stop, side.stop) for side in (went, came))
                found.append(Piece(self, *(part or end for part, end in zip(own, ends, strict=True))))
        return [piece for piece in found if piece.went.rows or piece.came.rows]


@dataclass(frozen=True, eq=False)
class Piece:
    file: FileChange
    old: range  # of lines, counted from 0
    new: range

    @property
    def line(self) -> int:
        """Where it starts in the new file; for lines that only went, the one in their place."""
        return max(1, min(self.new.start + 1, len(self.file.rows[1]) - self.file.after.endswith("\n")))

    @cached_property
    def went(self) -> Lines:
        return self._only(*self._sides)

    @cached_property
    def came(self) -> Lines:
        return self._only(*reversed(self._sides))

    @cached_property
    def near(self) -> Lines:
        """The lines before and after it, and those that open the blocks that it is in."""
        rows, start, stop = self.file.rows[0], self.old.start, self.old.stop
        own = [*self._sides[0], *self._sides[1]]
        depth = min((_depth(row) for row in own if row), default=0)
        opening: list[str] = []
        for n in range(start - 1, -1, -1) if depth else ():
            if _OPENS.match(rows[n]) and _depth(rows[n]) < depth:
                opening, depth = [rows[n], *opening], _depth(rows[n])
                if not depth:
                    break
        return Lines((*opening, *rows[max(0, start - _AROUND) : stop + _AROUND]), self.file.path)

    @property
    def _sides(self) -> tuple[list[str], list[str]]:
        old, new = self.file.rows
        return old[self.old.start : self.old.stop], new[self.new.start : self.new.stop]

    def _only(self, rows: list[str], others: list[str]) -> Lines:
        kept = set(map(str.strip, others))
        return Lines(tuple(row for row in rows if row and row.strip() not in kept), self.file.path)


def _depth(row: str) -> int:
    return len(row) - len(row.lstrip())


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    shorter = min(len(old), len(new))
    start = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    same = next((n for n in range(shorter - start) if old[-1 - n] != new[-1 - n]), shorter - start)
    old, new = old[start : len(old) - same], new[start : len(new) - same]
    if len(old) * len(new) > _MOST_COMPARED:
        yield range(start, start + len(old)), range(start, start + len(new))
        return
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_JOINED // 2):
        first, last = (next(step for step in steps if step[0] != "equal") for steps in (group, reversed(group)))
        yield range(start + first[1], start + last[2]), range(start + first[3], start + last[4])
