"""Evidence that a piece of a change reverses a record. A reason may quote the record, but never the code."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from ...sources.git.pending import holding
from ...sources.git.repositories import Repository
from ...text.file_kinds import is_aside, is_code
from ...text.terms import is_common
from .bearing import Bearing
from .change import FileChange, Piece
from .lines import Lines, spelling, terms_in, words_in
from .watched import Watchlist, technologies

_ABOUT = 2.0  # the score from which a piece is about a record
_RESTORED = 0.6  # of the phrases that came
_OWN = 0.6  # of the lines that went
_TELLING = 1.0  # the rarity of the record's words that went, summed
_NUMBER = re.compile(r"(?<![\w#.@-])(\d+(?:\.\d+)+|\d[\d,_]*\d|[2-9])(?![\d-]|\.\d)")


class Reversals:
    """Reads one whole change, since what leaves one place may arrive in another."""

    def __init__(self, watchlist: Watchlist, files: Sequence[FileChange], repository: Repository, base: str) -> None:
        self._watchlist = watchlist
        self._pieces = [piece for file in files if is_product(file.path) for piece in file.pieces]
        self._in_use = cache(lambda name: any(map(is_product, holding(repository, base, name))))
        self._whole: Callable[[FileChange, int], Lines] = cache(lambda f, side: Lines(tuple(f.rows[side]), f.path))

    def reason(self, bearing: Bearing, closest: bool) -> str | None:
        """Returns why the piece undoes the record, if it does. Weaker signs count only for the closest record."""
        piece = bearing.piece
        if not is_product(piece.file.path) or is_neutral(piece):
            return None
        if commit := bearing.watched.record.removed_in:
            return f"takes out its code, in commit {commit[:8]}"
        signs = [self._swaps, self._brings_back]
        if bearing.score >= _ABOUT and bearing.watched.record.status != "rejected":
            signs += [self._renumbers, self._drops_name, *([self._restores, self._deletes] if closest else [])]
        return next(filter(None, (sign(bearing) for sign in signs)), None)

    @cached_property
    def _went(self) -> Lines:
        return Lines(tuple(row for piece in self._pieces for row in piece.went.acting))

    @cached_property
    def _came(self) -> Lines:
        return Lines(tuple(row for piece in self._pieces for row in piece.came.acting))

    def _swaps(self, bearing: Bearing) -> str | None:
        """What it chose goes, and what it gave up or a rival takes that place."""
        piece, watched = bearing.piece, bearing.watched
        lost = (piece.went.unquoted - piece.came.unquoted) & set(map(spelling, watched.sides[0]))
        if not lost:
            return None
        gained = piece.came.unquoted - piece.went.unquoted
        chosen = [word for word in watched.sides[0] if spelling(word) in lost]
        others = [word for word in (*watched.sides[1], *watched.banned_names.values()) if spelling(word) in gained]
        if others and bearing.score >= _ABOUT:
            return f"puts `{others[0]}` in the place of `{chosen[0]}`"
        return None

    def _brings_back(self, bearing: Bearing) -> str | None:
        """A name that it rules out is new to the file, and either new to the product or used on its subject."""
        piece, watched = bearing.piece, bearing.watched
        for key, name in watched.banned_names.items():
            if not _has(piece.came, key) or _has(self._went, key) or _has(self._whole(piece.file, 0), key):
                continue
            restored = any(_has(origin.went, key) and not _has(origin.came, key) for origin in bearing.origins)
            subject = (watched.stated - terms_in(" ".join(watched.names.values()))) & _around(piece)
            if restored or (self._weight(subject) >= _TELLING and bearing.score >= _ABOUT):
                return f"brings in `{name}`, which it rules out"
            if (not is_common(key) or key in technologies(name)) and not self._in_use(name):
                return f"brings in `{name}`, which it rules out"
        return None

    def _renumbers(self, bearing: Bearing) -> str | None:
        """Only a number changes on a line that has a word of its statement, and it is the number that it gives."""
        piece, watched = bearing.piece, bearing.watched
        given = {re.sub("[,_]", "", number): number for number in _NUMBER.findall(watched.record.statement)}
        chosen = set(map(spelling, watched.sides[0]))
        for old in piece.went.acting if given else ():
            before = [*map(spelling, words_in(old))]
            for after in ([*map(spelling, words_in(new))] for new in piece.came.acting):
                differing = [(a, b) for a, b in zip(before, after, strict=False) if a != b]
                if len(before) != len(after) or not all(a[0].isdigit() and b[0].isdigit() for a, b in differing):
                    continue
                named = any(term.isalpha() for term in terms_in(old) & watched.stated)
                for number in (a for a, _ in differing if a in given and a in piece.went.unquoted):
                    if named and set(words_in(given[number])) <= chosen and number not in piece.came.words:
                        return f"changes the {given[number]} that it sets"
        return None

    def _drops_name(self, bearing: Bearing) -> str | None:
        """A name that it chose leaves the file, and arrives nowhere else."""
        piece = bearing.piece
        for key, name in bearing.watched.chosen_names.items():
            if key in piece.went.unquoted and not _has(self._came, key) and not _has(self._whole(piece.file, 1), key):
                return f"removes `{name}`, which it chose"
        return None

    def _restores(self, bearing: Bearing) -> str | None:
        """The lines are again as they were before its commit."""
        piece = bearing.piece
        gained, lost = piece.came.phrases - self._went.phrases, piece.went.phrases - self._came.phrases
        turned = (piece.went.acting_terms ^ piece.came.acting_terms) & bearing.watched.weights.keys()
        for origin in bearing.origins if gained and turned else ():
            back, undone = gained & origin.took, lost & origin.brought
            if len(back) >= _RESTORED * len(gained) and (undone or len(back) >= 3):
                return f"brings back lines that its commit {origin.commit[:8]} took out"
        return None

    def _deletes(self, bearing: Bearing) -> str | None:
        """Lines of its own go, with words of its statement that arrive nowhere else."""
        piece, watched = bearing.piece, bearing.watched
        lost = piece.went.unquoted - self._came.words
        terms = terms_in(" ".join(word for word in piece.went.written if spelling(word) in lost))
        terms = (terms - self._came.acting_terms) & watched.stated - terms_in(" ".join(watched.sides[1]))
        if bearing.own >= _OWN and self._weight(terms) >= _TELLING:
            return "removes code that it brought in"
        return None

    def _weight(self, terms: set[str]) -> float:
        return sum(map(self._watchlist.rarity, sorted(terms)))


def is_product(path: str) -> bool:
    return is_code(path) and not is_aside(path)


def is_neutral(piece: Piece) -> bool:
    """Whether only comments, log messages or layout change."""
    return _bare(piece.went) == _bare(piece.came)


def _bare(lines: Lines) -> str:
    return re.sub(r"[\s,;'\"`]", "", "".join(lines.acting))


def _has(lines: Lines, key: str) -> bool:
    """As a word, or as a part of an identifier."""
    return key in lines.words or (key.isalpha() and bool(own := terms_in(key)) and own <= lines.acting_terms)


def _around(piece: Piece) -> set[str]:
    return piece.came.terms | piece.near.terms | terms_in(piece.file.path.replace("/", " "))
