"""Cuts a long turn to the stretch that matches a query best."""

from collections.abc import Iterator, Mapping
from itertools import islice

from ...text.terms import Word, pieces, terms_of
from ...text.wordlists import VERB_FORMS
from ..index.documents import PROSE, searchable

LENGTH = 700

_LEAD = 150  # how far before the first match an excerpt may start
_SPAN = 450  # how far after it other matches still count
_MOST_HITS = 20  # for each spelling of a word
_OTHER = 0.7  # a match in code or a log, against one in prose


def excerpt(text: str, weights: Mapping[Word, float]) -> tuple[int, int]:
    """The start and end of a slice of about `LENGTH` characters."""
    if len(text) <= LENGTH:
        return 0, len(text)
    found = sorted(_hits(text, weights))
    # Splitting is slow, and what lies well past the last match has no bearing.
    passages = list(searchable(text[: found[-1][0] + 2 * LENGTH] if found else text))
    hits = []  # place, term, worth, start of its passage
    waiting = iter(passages)
    passage = next(waiting, None)
    for place, term, worth in found:
        while passage and passage.end <= place:
            passage = next(waiting, None)
        if passage and passage.start <= place:
            hits.append((place, term, worth * (1 if passage.kind in PROSE else _OTHER), passage.start))
    if hits:
        place, _, _, opening = hits[_densest(hits)]
        start = opening if place - opening <= _LEAD else _after_gap(text, place - _LEAD, place)
    else:
        start = next((passage.start for passage in passages if passage.kind in PROSE), 0)
    if start + LENGTH >= len(text):
        return start, len(text)
    ends = [passage.end for passage in passages if start + LENGTH - 80 <= passage.end <= start + LENGTH]
    gap = max(text.rfind(mark, start + LENGTH - 80, start + LENGTH) for mark in " \n")
    return start, ends[-1] if ends else gap if gap > 0 else start + LENGTH


def _hits(text: str, weights: Mapping[Word, float]) -> list[tuple[int, str, float]]:
    worths = {part: weight / 2 / len(word.parts) for word, weight in weights.items() for part in word.parts}
    worths |= {word.term: weight for word, weight in weights.items()}
    # Finding a piece's terms is slow, so first see whether it could hold one of these at all.
    openings = {term[: max(2, len(term) - 2)] for term in worths} | {
        form for form, verb in VERB_FORMS.items() if verb in worths or verb[:-1] in worths
    }
    hits = []
    for piece in _likely(set(pieces(text)), openings):
        if found := worths.keys() & terms_of(piece):
            spelling = piece.decode()
            for place in islice(_places(text, spelling), _MOST_HITS):
                hits += [(place + max(spelling.find(term), 0), term, worths[term]) for term in found]
    return hits


def _likely(distinct: set[bytes], openings: set[str]) -> set[bytes]:
    lines = b"\n".join([b"", *distinct, b""])
    likely, lowered = {piece for piece in distinct if not piece.isascii()}, lines.lower()
    for opening in map(str.encode, openings):
        end = 0
        while (place := lowered.find(opening, end)) >= 0:
            end = lines.index(b"\n", place)
            likely.add(lines[lines.rindex(b"\n", 0, place) + 1 : end])
    return likely


def _places(text: str, spelling: str) -> Iterator[int]:
    place = text.find(spelling)
    while place >= 0:
        end = place + len(spelling)
        if not (text[place - 1 : place].isalnum() or text[end : end + 1].isalnum()):
            yield place
        place = text.find(spelling, end)


def _densest(hits: list[tuple[int, str, float, int]]) -> int:
    """The first hit of the stretch in which the different terms are worth most."""
    following: dict[str, tuple[int, float]] = {}
    most, first = 0.0, 0
    for n in reversed(range(len(hits))):
        place, term, worth, _ = hits[n]
        following[term] = (place, worth)
        total = sum([worth for at, worth in following.values() if at - place <= _SPAN])
        if total >= most - 1e-9:
            most, first = total, n
    return first


def _after_gap(text: str, start: int, end: int) -> int:
    return next((gap + 1 for mark in "\n " if (gap := text.find(mark, start, end)) >= 0), start)
