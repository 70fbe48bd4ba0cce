"""How much a piece of a change has to do with each record: by shared words, and by whose lines it changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from posixpath import splitext

from .change import Piece
from .lines import terms_in
from .origins import Origin
from .watched import Watched, Watchlist

# The weight of a word by where it stands.
_TURNED, _CHANGED, _NEAR = 1.0, 0.7, 0.3
_DAMPED = 0.65  # the power of the sum in each place
_USUAL_TERMS = 40  # a piece with more shares words with anything
# What a record's score is multiplied by, over and above, if its commit wrote these lines, or others of the file.
_OWN_LINES, _OWN_FILE = 0.7, 0.3
_COVERED = 1.0  # likewise, if the lines have all the words of its statement
_TIED = 0.5  # of the lines
_SLACK = 3  # lines


@dataclass(frozen=True)
class Bearing:
    watched: Watched
    piece: Piece
    score: float
    own: float  # the share of the piece that the record's commits wrote; 1 within its span
    turns: bool  # a word of the record comes or goes
    origins: Sequence[Origin]

    @property
    def tied(self) -> bool:
        return self.own >= _TIED


def bearings(watchlist: Watchlist, piece: Piece, origins: Mapping[Watched, Sequence[Origin]]) -> list[Bearing]:
    """Returns the records that share a word with a piece, closest first."""
    went, came = piece.went.terms, piece.came.terms
    around = (piece.near.terms | terms_in(splitext(piece.file.path)[0].replace("/", " "))) - went - came
    scale = min(1, _USUAL_TERMS / len(went | came or [0])) ** 0.5
    places = ((went ^ came, _TURNED), (went & came, _CHANGED), (around, _NEAR))
    sums = [(watchlist.scores(terms), weight) for terms, weight in places]
    found, changed = [], went | came
    for watched in set().union(*(scores for scores, _ in sums)):
        # Many words in one place say less than some in each.
        score = sum(weight * (scale * scores.get(watched, 0)) ** _DAMPED for scores, weight in sums)
        tied = origins.get(watched, ())
        spans = [span for span in watched.record.code if span.path == (piece.file.old_path or piece.file.path)]
        own = max((_share(piece, origin) for origin in tied), default=0)
        if any(span.start - _SLACK <= piece.old.stop and piece.old.start < span.end + _SLACK for span in spans):
            own = max(own, _TIED if tied else 1)
        score *= 1 + _OWN_LINES * own + _OWN_FILE * bool(tied or spans)
        score *= 1 + _COVERED * len(watched.stated & changed) / (len(watched.stated) + 1) * scale
        found.append(Bearing(watched, piece, score, own, watched in sums[0][0], tied))
    return sorted(found, key=lambda one: (-one.score, one.watched.record.id))


def _share(piece: Piece, origin: Origin) -> float:
    """Lines that are only added have no writer, so they go by their neighbours."""
    went, came = piece.went.phrases, piece.came.phrases
    pairs = ((went or piece.near.phrases, origin.brought), (went - came, origin.brought), (came - went, origin.took))
    return max((len(own & theirs) / len(own) for own, theirs in pairs if own), default=0)
