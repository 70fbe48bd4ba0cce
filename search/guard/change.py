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
    def lines(self) -> tuple[Lines, Lines]:
        return Lines(tuple(self.rows[0]), self.path), Lines(tuple(self.rows[1]), self.path)

    @cached_property
    def pieces(self) -> list["Piece"]:
        """A change of spacing or line ends alone is none."""
        old, new = ([" ".join(row.split()) for row in rows] for rows in self.rows)
        found = []
        for hunks in _hunks(old, new):
            went, came = (range(hunks[0][side].start, hunks[-1][side].stop) for side in (0, 1))
            changed = [{n for hunk in hunks for n in hunk[side]} for side in (0, 1)]
            for n in range(0, max(len(went), len(came)), _PIECE):
                parts = [side[n : n + _PIECE] or range(side.stop, side.stop) for side in (went, came)]
                lines = [
                    Lines(tuple(rows[n] for n in part if n in own and rows[n]), self.path)
                    for rows, part, own in zip(self.rows, parts, changed, strict=True)
                ]
                found.append(Piece(self, parts[0], parts[1], lines[0], lines[1]))
        return [piece for piece in found if piece.went.rows or piece.came.rows]


@dataclass(frozen=True, eq=False)
class Piece:
    file: FileChange
    old: range  # of lines, counted from 0
    new: range
    went: Lines
    came: Lines

    @property
    def line(self) -> int:
        """Where it starts in the new file; for lines that only went, the one in their place."""
        return max(1, min(self.new.start + 1, len(self.file.rows[1]) - self.file.after.endswith("\n")))

    @cached_property
    def sides(self) -> tuple[Lines, Lines]:
        """Before and after, with the unchanged lines within it, by which a new order shows."""
        (old, new), path = self.file.rows, self.file.path
        return Lines(tuple(old[n] for n in self.old), path), Lines(tuple(new[n] for n in self.new), path)

    @cached_property
    def near(self) -> Lines:
        """The lines before and after it, and those that open the blocks that it is in."""
        rows, start, stop = self.file.rows[0], self.old.start, self.old.stop
        own = [*self.went.rows, *self.came.rows]
        depth = min((_depth(row) for row in own if row), default=0)
        opening: list[str] = []
        for n in range(start - 1, -1, -1) if depth else ():
            if _OPENS.match(rows[n]) and _depth(rows[n]) < depth:
                opening, depth = [rows[n], *opening], _depth(rows[n])
                if not depth:
                    break
        return Lines((*opening, *rows[max(0, start - _AROUND) : stop + _AROUND]), self.file.path)


def _depth(row: str) -> int:
    return len(row) - len(row.lstrip())


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[list[tuple[range, range]]]:
    """Yields the lines that differ, with neighbouring hunks together."""
    shorter = min(len(old), len(new))
    start = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    same = next((n for n in range(shorter - start) if old[-1 - n] != new[-1 - n]), shorter - start)
    old, new = old[start : len(old) - same], new[start : len(new) - same]
    if len(old) * len(new) > _MOST_COMPARED:
        yield [(range(start, start + len(old)), range(start, start + len(new)))]
        return
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_JOINED // 2):
        yield [
            (range(start + a, start + b), range(start + c, start + d)) for how, a, b, c, d in group if how != "equal"
        ]
