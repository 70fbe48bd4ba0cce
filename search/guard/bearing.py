"""How much a piece of a change has to do with each record: by shared words, and by whose lines it changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from posixpath import splitext

from .change import Piece
from .lines import terms_in
from .origins import Origin
from .watched import Watched, Watchlist

# The weight of a word by where it stands.
_TURNED, _CHANGED, _NEAR, _IN_PATH = 1.0, 0.7, 0.35, 0.35
_USUAL_TERMS = 40  # a piece with more shares words with anything
# What a record's score is multiplied by, over and above, if its commit wrote these lines, or others of the file.
_OWN_LINES, _OWN_FILE = 0.8, 0.3
_SLACK = 3  # lines


@dataclass(frozen=True)
class Bearing:
    watched: Watched
    piece: Piece
    score: float
    own: float  # the share of the piece that the record's commits wrote; 1 within its span
    origins: Sequence[Origin]


def bearings(watchlist: Watchlist, piece: Piece, origins: Mapping[Watched, Sequence[Origin]]) -> list[Bearing]:
    """Returns the records that share a word with a piece, closest first."""
    went, came = piece.went.terms, piece.came.terms
    scale = min(1, _USUAL_TERMS / len(went | came or [0])) ** 0.5
    terms = (
        dict.fromkeys(terms_in(splitext(piece.file.path)[0].replace("/", " ")), _IN_PATH)
        | dict.fromkeys(piece.near.terms, _NEAR * scale)
        | dict.fromkeys(went & came, _CHANGED * scale)
        | dict.fromkeys(went ^ came, _TURNED * scale)
    )
    found = []
    for watched, score in watchlist.scores(terms):
        tied = origins.get(watched, ())
        spans = [span for span in watched.record.code if span.path == (piece.file.old_path or piece.file.path)]
        own = max((_share(piece, origin) for origin in tied), default=0)
        if any(span.start - _SLACK <= piece.old.stop and piece.old.start < span.end + _SLACK for span in spans):
            own = max(own, 0.5 if tied else 1)
        found.append(
            Bearing(watched, piece, score * (1 + _OWN_LINES * own + _OWN_FILE * bool(tied or spans)), own, tied)
        )
    return sorted(found, key=lambda one: (-one.score, one.watched.record.id))


def _share(piece: Piece, origin: Origin) -> float:
    """Lines that are only added have no writer, so they go by their neighbours."""
    lines = piece.went.phrases or piece.near.phrases
    lost, gained = piece.went.phrases - piece.came.phrases, piece.came.phrases - piece.went.phrases
    pairs = ((lines, origin.brought), (lost, origin.brought), (gained, origin.took))
    return max((len(own & theirs) / len(own) for own, theirs in pairs if own), default=0)
