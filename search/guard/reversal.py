"""Evidence that a piece of a change reverses a record. A reason may quote the record, but never the code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...text.terms import is_common
from .bearing import Bearing
from .change import Piece
from .lines import Lines, spelling, terms_in, words_in
from .technologies import rivals_of, spellings_of
from .watched import Watched, Watchlist, is_coined
from .whole import Whole, is_product

_ABOUT = 2.0  # the score from which a piece is about a record
_PLAINLY_ABOUT = 3.0
_SLIGHT = 8  # changed lines in a file
_RESTORED = 0.6  # of the phrases that came
_OWN = 0.6  # of the lines that went
_TELLING = 1.0  # the rarity of some of a record's words, summed
_OFF = frozenset(("false", "off", "no"))
_SWITCH = _OFF | {"true", "on", "yes"}
_INVERTED = terms_in("disable skip no not ignore without hide block deny")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")
_AMOUNT = re.compile(r"(?<![\w#.@-])\d[\d_]*(?:\.\d+)*")


class Sign(NamedTuple):
    reason: str
    certain: bool = False  # enough to end the record, though the commit's message says nothing of it


class Reversals:
    def __init__(self, watchlist: Watchlist, whole: Whole) -> None:
        self._watchlist, self._whole = watchlist, whole

    def sign(self, bearing: Bearing, closest: bool) -> Sign | None:
        """Returns why the piece undoes the record, if it does. Weaker signs count only for the closest record."""
        piece, record = bearing.piece, bearing.watched.record
        if not is_product(piece.file.path) or self._whole.is_neutral(piece):
            return None
        if record.removed_in:
            return Sign(f"takes out its code, in commit {record.removed_in[:8]}")
        if record.kind == "learning":  # it tells what was, so its words take no side
            return None
        signs = [self._swaps, self._brings_back]
        if bearing.score >= _ABOUT and record.status != "rejected":
            signs += [self._resets, self._restores] if closest else [self._resets]
            signs += [self._drops_name, self._deletes] if closest and self._whole.complete else []
        return next((sign for read in signs for sign in read(bearing, closest)), None)

    def _swaps(self, bearing: Bearing, closest: bool) -> Iterator[Sign]:
        """What it chose goes, and what it gave up, or a rival, takes that place."""
        piece, watched = bearing.piece, bearing.watched
        went, came = piece.went, piece.came
        for name in sorted((went.technologies - self._whole.came.technologies) & watched.chosen.technologies):
            rivals = (came.technologies - went.technologies) & (rivals_of(name) | watched.ruled_out.technologies)
            if rivals - watched.chosen.technologies and (closest or bearing.score >= _ABOUT):
                yield Sign(f"puts {min(rivals)} in the place of {name}")
        lost, gained = went.code_words - came.code_words, came.code_words - went.code_words
        chosen = [word for key, word in watched.chosen.words.items() if key in lost - self._whole.renamed.keys()]
        others = [word for key, word in watched.ruled_out.words.items() if key in gained]
        named = bearing.tied or self._weight(went.terms & came.terms & watched.stated) >= _TELLING / 2
        if chosen and others and named and bearing.score >= _ABOUT and len(lost | gained) <= 3 * len(chosen + others):
            yield Sign(f"puts `{others[0]}` in the place of `{chosen[0]}`", closest and bearing.own >= _OWN)

    def _brings_back(self, bearing: Bearing, closest: bool) -> Iterator[Sign]:
        """What it rules out is new to the file, and either new to the product or used on its subject."""
        piece, watched, whole = bearing.piece, bearing.watched, self._whole
        banned, before = watched.ruled_out, piece.file.lines[0]
        subject = (watched.stated - terms_in(" ".join([*banned.words.values(), *banned.technologies]))) & _around(piece)
        about = bearing.score >= _ABOUT and self._weight(subject) >= _TELLING
        for name in sorted(banned.technologies & piece.came.technologies):
            new = name not in whole.went.technologies and name not in before.technologies
            if new and ((about and rivals_of(name)) or not any(map(whole.was_used, spellings_of(name)))):
                yield Sign(f"brings in {name}, which it rules out")
        for key, name in banned.names.items():
            if key in piece.came.code_words and key not in whole.went.words and key not in before.words:
                restored = any(key in origin.went.words - origin.came.words for origin in bearing.origins)
                if restored or (about and is_coined(name)) or not (is_common(key) or whole.was_used(name)):
                    yield Sign(f"brings in `{name}`, which it rules out")

    def _resets(self, bearing: Bearing, closest: bool) -> Iterator[Sign]:
        """Only a value changes, on a line that has words of its statement."""
        piece, watched = bearing.piece, bearing.watched
        given = set(map(spelling, _AMOUNT.findall(_THOUSANDS.sub("", watched.record.statement))))
        for row, old, new in _values(piece):
            named = self._naming(row, watched)
            if old in watched.ruled_out.words or (new in given and new not in watched.ruled_out.words):
                continue
            # The value may stand unchanged on a line that is more plainly the record's.
            others = (line for line, words in _spelt(piece.file.lines[1]) if old in words)
            if any(self._naming(line, watched) > named for line in others):
                continue
            if old in given and named >= _TELLING / 2:
                yield Sign(f"alters the {old} that it sets", closest and len(given) <= 2 and _is_its(row, bearing))
            elif closest and bearing.own >= _OWN and named >= _TELLING and (old in _SWITCH or given) and "." not in old:
                yield Sign("alters a value that it set")
            elif closest and _goes_against(old, row, watched) and _is_its(row, bearing):
                yield Sign(f"switches {'on' if watched.negative else 'off'} what it settled")

    def _drops_name(self, bearing: Bearing, closest: bool) -> Iterator[Sign]:
        """A name that it chose leaves the file, and arrives nowhere else."""
        piece, whole = bearing.piece, self._whole
        for key, name in bearing.watched.chosen.names.items():
            gone = key in piece.went.code_words and key not in whole.came.words | piece.file.lines[1].words
            renamed = key in whole.renamed or any(key in word for word in piece.came.words)
            if gone and not renamed and (bearing.own >= _OWN or not bearing.watched.commits):
                yield Sign(f"removes `{name}`, which it chose")

    def _restores(self, bearing: Bearing, closest: bool) -> Iterator[Sign]:
        """The lines are again as they were before its commit."""
        piece, whole = bearing.piece, self._whole
        gained, lost = piece.came.phrases - whole.went.phrases, piece.went.phrases - whole.came.phrases
        turned = (piece.went.acting_terms ^ piece.came.acting_terms) & bearing.watched.weights.keys()
        for origin in bearing.origins if gained and turned else ():
            back, undone = gained & origin.took, lost & origin.brought
            if len(back) >= _RESTORED * len(gained) and (undone or len(back) >= 3):
                yield Sign(f"brings back lines that its commit {origin.commit[:8]} took out")

    def _deletes(self, bearing: Bearing, closest: bool) -> Iterator[Sign]:
        """Lines of its own go, with words of its choice that arrive nowhere else.

        In a file that changes much, the words must leave it altogether, or it may only have been written anew.
        """
        piece, whole = bearing.piece, self._whole
        lost = piece.went.code_words - whole.came.words - whole.renamed.keys()
        terms = terms_in(" ".join(word for word in words_in(piece.went.code) if spelling(word) in lost))
        terms = (terms - whole.came.acting_terms) & terms_in(" ".join(bearing.watched.chosen.words.values()))
        if bearing.own >= _OWN and bearing.score >= _PLAINLY_ABOUT and terms:
            slight = sum(len(one.went.acting) + len(one.came.acting) for one in piece.file.pieces) <= _SLIGHT
            if self._weight(terms if slight else terms - piece.file.lines[1].acting_terms) >= _TELLING:
                yield Sign("removes code that it brought in")

    def _naming(self, row: str, watched: Watched) -> float:
        return self._weight({term for term in terms_in(row) & watched.stated if term.isalpha()})

    def _weight(self, terms: set[str]) -> float:
        return sum(map(self._watchlist.rarity, sorted(terms)))


def _goes_against(old: str, row: str, watched: Watched) -> bool:
    """Whether a switch leaves the position that the record's wording asks for."""
    return old in _SWITCH and (old in _OFF) == watched.negative and not _INVERTED & terms_in(row)


def _is_its(row: str, bearing: Bearing) -> bool:
    """Whether a setting can only be the record's: its commit wrote it, or the line has no words but the record's."""
    parts = " ".join(part for part in _PART.findall(row) if part.lower() not in _SWITCH)
    named, watched = terms_in(parts), bearing.watched
    return bearing.own >= _OWN or (len(named & watched.stated) >= 2 and named <= watched.weights.keys())


def _values(piece: Piece) -> Iterator[tuple[str, str, str]]:
    """Yields each line in which nothing but numbers and switches change, with an old value and its new one."""
    for old, before in _spelt(piece.went):
        for _, after in _spelt(piece.came):
            pairs = [(a, b) for a, b in zip(before, after, strict=False) if a != b]
            values = all((a[0].isdigit() and b[0].isdigit()) or {a, b} <= _SWITCH for a, b in pairs)
            if values and len(before) == len(after):
                yield from ((old, a, b) for a, b in pairs if a not in piece.came.code_words or a in _SWITCH)


def _spelt(lines: Lines) -> Iterator[tuple[str, list[str]]]:
    return ((row, [*map(spelling, words_in(row))]) for row in lines.code.split("\n"))


def _around(piece: Piece) -> set[str]:
    return piece.came.terms | piece.near.terms | terms_in(piece.file.path.replace("/", " "))
