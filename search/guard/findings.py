"""From a change and a project's records to what the guard has to say."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...knowledge.records import Record
from ...sources.git.repositories import Repository
from .bearing import Bearing, bearings
from .change import FileChange, Piece
from .lines import terms_in
from .origins import origins_of
from .reversal import Reversals
from .watched import Watchlist
from .whole import Whole, is_product

Level = Literal["undoes", "touches"]

_READ = 8  # records that are weighed for one piece
_SHOWN = 3  # for one piece
# The least score to be shown: on its own lines, where a word of it comes or goes, and where its words only stand by.
_IF_TIED, _IF_TURNED, _BY_SETTING = 1.2, 1.6, 2.2
_LIGHTLY = 3.5  # for a change of comments, messages, names, tests or docs
_NOMINATED = 1.0  # for a judge
_NEAR_BEST, _AS_CLOSE = 0.35, 0.8  # of the best score for a piece


@dataclass(frozen=True)
class Finding:
    level: Level
    reason: str  # it follows "The change", and quotes no code
    record: Record
    piece: Piece
    score: float
    shown: bool = True  # or else it is only worth a judge's look
    certain: bool = False  # enough to end the record, though a commit's message says nothing of it
    meant: bool = False  # a commit of the change names the record as undone

    @property
    def fails(self) -> bool:
        """Whether it fails a strict check."""
        return self.level == "undoes" and not self.meant

    @property
    def path(self) -> str:
        return self.piece.file.path

    @property
    def line(self) -> int:
        return self.piece.line


def findings(
    repository: Repository, base: str, files: Sequence[FileChange], records: Sequence[Record], complete: bool = True
) -> list[Finding]:
    """Returns one finding for each record that the change from `base` may bear on, most serious first.

    Unless the files are the `complete` change, what goes from them may have arrived in another.
    """
    files = [file for file in files if file.pieces]
    if not (files and records):
        return []
    watchlist, whole = Watchlist(records), Whole(repository, base, files, complete)
    origins, reversals = origins_of(repository, watchlist.all, files), Reversals(watchlist, whole)
    found = []
    for piece in (piece for file in files for piece in file.pieces):
        near = bearings(watchlist, piece, origins[piece.file.path])
        acts = is_product(piece.file.path) and not whole.rewords(piece)
        arriving = terms_in(" ".join(piece.came.technologies - piece.went.technologies))
        for rank, one in enumerate(near):
            if rank >= _READ and arriving.isdisjoint(one.watched.weights):
                continue
            if sign := reversals.sign(one, closest=one.score >= _AS_CLOSE * near[0].score):
                found.append(Finding("undoes", sign.reason, one.watched.record, piece, one.score, certain=sign.certain))
            elif rank < _READ and one.score >= _NOMINATED:
                least = max(_least(one, acts), _NEAR_BEST * near[0].score)
                shown = rank < (_SHOWN if acts else 1) and one.score >= least
                found.append(Finding("touches", _touching(one), one.watched.record, piece, one.score, shown))
    return in_order(list({finding.record.id: finding for finding in reversed(in_order(found))}.values()))


def in_order(found: Sequence[Finding]) -> list[Finding]:
    return sorted(found, key=lambda f: (f.level != "undoes", not f.shown, -f.score, f.path, f.line, f.record.id))


def _least(bearing: Bearing, acts: bool) -> float:
    if not acts:
        return _LIGHTLY
    named = not bearing.piece.came.technologies.isdisjoint(bearing.watched.ruled_out.technologies)
    return _IF_TIED if bearing.tied or named else _IF_TURNED if bearing.turns else _BY_SETTING


def _touching(bearing: Bearing) -> str:
    return "edits lines that it is tied to" if bearing.tied else "edits lines on its subject"
