"""From a change and a project's records to what the guard has to say."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...knowledge.records import Record
from ...sources.git.repositories import Repository
from .bearing import Bearing, bearings
from .change import FileChange, Piece
from .origins import origins_of
from .reversal import Reversals, is_neutral, is_product
from .watched import Watchlist

Level = Literal["undoes", "touches"]

_READ = 8  # records that are weighed for one piece
_SHOWN = 3  # for one piece
_TOUCHES = 2.0  # the least score
_QUIET = 2.0  # times that, for comments, messages, tests and docs
_NEAR_BEST = 0.5
_NOMINATED = 1.0


@dataclass(frozen=True)
class Finding:
    level: Level
    reason: str  # it follows "The change", and quotes no code
    record: Record
    piece: Piece
    score: float
    shown: bool = True  # or else it is only worth a judge's look

    @property
    def path(self) -> str:
        return self.piece.file.path

    @property
    def line(self) -> int:
        return self.piece.line


def findings(
    repository: Repository, base: str, files: Sequence[FileChange], records: Sequence[Record]
) -> list[Finding]:
    """Returns one finding for each record that the change from `base` may bear on, most serious first."""
    files = [file for file in files if file.pieces]
    if not (files and records):
        return []
    watchlist = Watchlist(records)
    origins, reversals = origins_of(repository, watchlist.all, files), Reversals(watchlist, files, repository, base)
    found = []
    for piece in (piece for file in files for piece in file.pieces):
        near = bearings(watchlist, piece, origins[piece.file.path])[:_READ]
        least = _TOUCHES * (1 if is_product(piece.file.path) and not is_neutral(piece) else _QUIET)
        for rank, one in enumerate(near):
            if undone := reversals.reason(one, closest=rank == 0):
                found.append(Finding("undoes", undone, one.watched.record, piece, one.score))
            elif one.score >= _NOMINATED:
                shown = rank < _SHOWN and one.score >= max(least, _NEAR_BEST * near[0].score)
                found.append(Finding("touches", _touching(one), one.watched.record, piece, one.score, shown))
    return in_order(list({finding.record.id: finding for finding in reversed(in_order(found))}.values()))


def in_order(found: Sequence[Finding]) -> list[Finding]:
    return sorted(found, key=lambda f: (f.level != "undoes", not f.shown, -f.score, f.path, f.line, f.record.id))


def _touching(bearing: Bearing) -> str:
    return "edits lines that it is tied to" if bearing.own >= 0.5 else "edits lines on its subject"
