"""Text to index terms. Identifiers are kept whole and by their parts; scripts without spaces become pairs of signs."""

import hashlib
import string
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import regex
import Stemmer

from .wordlists import STOP_WORDS, VERB_FORMS

# Changing how terms are made means changing this, which makes the next run rebuild the postings.
VERSION = f"1/{Stemmer.version()}"

_LONGEST = 80
_SEPARATORS = "".join(set(map(chr, range(128))) - set(string.ascii_letters + string.digits + "._-#+")).encode()
_BLANKED = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_SIGN = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{_UNSPACED}]"
_WORD = regex.compile(
    rf"({_UNSPACED}+)|(#\d+\b|\b[A-Za-z](?:\+\+|#)(?!\w)|{_SIGN}+(?:(?:[.-]|_+){_SIGN}+)*)", regex.VERSION1
)
_PART = regex.compile(r"[^._#-]+")
_HUMP = regex.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_VERSION_NUMBER = regex.compile(r"(?<!\d)(\d+\.\d+)(?:\.\d+)*")
_COMMIT = regex.compile(r"(?=.*[a-f])[0-9a-f]{8,40}")
_LATIN_ACCENT = regex.compile(r"(?<=[A-Za-z])\p{Mn}+")
_local = threading.local()


@dataclass(frozen=True, slots=True)
class Word:
    """A word of a query. A text that lacks its term but has all of its parts matches it less well."""

    text: str
    term: str
    parts: tuple[str, ...] = ()
    pair: bool = False  # two signs of a script without spaces, which may straddle two words


def pieces(text: str) -> list[bytes]:
    """A rough and very quick split. `terms_of` finishes it, once for each distinct piece."""
    return text.encode(errors="ignore").translate(_BLANKED).split()


@lru_cache(maxsize=100_000)
def terms_of(piece: bytes) -> tuple[str, ...]:
    if piece.isalpha() and piece[1:].islower():
        term = _term(piece.decode())
        return (term,) if term else ()
    found: list[str] = []
    for run, word in _WORD.findall(_normal(piece.decode())):
        found += [*run, *_pairs(run)] if run else dict.fromkeys([_term(word), *_spans(word), *_parts(word)])
    return tuple(filter(None, found))


def terms(text: str) -> set[str]:
    return {term for piece in set(pieces(text)) for term in terms_of(piece)}


def words(query: str) -> list[Word]:
    found: dict[str, Word] = {}
    for run, word in _WORD.findall(_normal(b" ".join(pieces(query)).decode())):
        if run:
            found |= {pair: Word(pair, pair, pair=True) for pair in _pairs(run) or [run]}
        elif term := _term(word):
            parts = () if _VERSION_NUMBER.fullmatch(word) else tuple(dict.fromkeys(filter(None, _parts(word))))
            found.setdefault(term, Word(word, term, () if parts == (term,) else parts))
    return list(found.values())


def term_id(corpus: str, term: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{corpus} {term}".encode(), digest_size=8).digest(), signed=True)


def _normal(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text)))


@lru_cache(maxsize=50_000)
def _term(word: str) -> str:
    """Empty for a word that is not worth indexing."""
    word = word.casefold()
    if word in STOP_WORDS or len(word) > _LONGEST:
        return ""
    if not (word.isascii() and word.isalpha()):
        return word
    if not hasattr(_local, "stemmer"):  # a stemmer must not be shared between threads
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return _local.stemmer.stemWord(VERB_FORMS.get(word, word))


def _spans(word: str) -> Iterator[str]:
    """What a longer name holds: `PY_API_URL` in `process.env.PY_API_URL`, `10.2` in `v10.2.1`."""
    if "." in word:
        segments = word.split(".")
        yield from map(_term, [*segments, ".".join(segments[-2:])])
        for number in _VERSION_NUMBER.finditer(word):
            yield from (number[0], number[1])
    if not word.isalnum():
        yield from map(_term, _PART.findall(word))


def _parts(word: str) -> Iterator[str]:
    if _COMMIT.fullmatch(word):
        yield word[:7]
    elif len(word) > 2 and not word.endswith("+"):
        for part in _PART.findall(word):
            yield from map(_term, _HUMP.findall(part) if part.isascii() and part.isalpha() else [part])


def _pairs(run: str) -> list[str]:
    return [run[n : n + 2] for n in range(len(run) - 1)]
