"""Text to terms, with one stemmer. Words are cut in four ways, each for its own reason.

- `index_terms`, for search, keeps an identifier whole and by its parts, since a query may hold either.
- `terms`, for comparing statements, keeps it whole, and folds synonyms.
- `chat_terms` takes it apart. The chat model's weights were fitted on these terms, so they cannot change.
- `topic_words` keeps five letters of a word, which is enough to tell whether a sentence is about a title's subject.
"""

import hashlib
import re
import string
import threading
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import regex
import Stemmer

from . import wordlists

Terms = frozenset[str]
NOTHING: Terms = frozenset()

# Changing how index terms are made means changing this, which makes the next run rebuild the postings.
VERSION = f"1/{Stemmer.version()}"

_LONGEST = 80
_SEPARATORS = "".join(set(map(chr, range(128))) - set(string.ascii_letters + string.digits + "._-#+")).encode()
_BLANKED = bytes.maketrans(_SEPARATORS, b" " * len(_SEPARATORS))
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
UNSPACED_RUN = regex.compile(f"{_UNSPACED}+")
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

# A tag, a flag, a number, a path or an identifier is one token: its parts say nothing of what a remark is about.
_TOKEN = re.compile(
    r"\[[a-z_]+_[0-9a-f]{6}\]|(?<!\S)--\w[\w-]*|\d+(?:[.:]\d+)*|[^\W\d]\w*(?:(?:-\w+)*[./]+\w[\w-]*)*[+#]*"
)
_NAME = re.compile(r"`[^`\n]+`|\[[A-Z_]+_[0-9a-f]{6}\]|\b\w+(?:[_./]\w+)+|\b[A-Za-z]+[A-Z\d]\w*|(?<=[\w,] )[A-Z][a-z]+")
_NEGATED = re.compile(
    r"\b(?:can(?:'?t|not)|won'?t|(do|does|did|is|are|was|were|has|have|had|should|would|could|must)n'?t)\b"
)
_BRAND_SUFFIX = re.compile(r"(?<=[a-z])\.(?:js|io)\b(?![./]\w)")
_GO = re.compile(r"(?<=[a-z] )Go\b")
_SHORTENED = re.compile(r"'(ll|re|ve|d|m|s)\b")
_LONG_FORMS = {"ll": " will", "re": " are", "ve": " have", "d": " would", "m": " am", "s": ""}
_MARKUP = re.compile(r"[*`\"“”]|\]\([^)\s]*\)|(?<=\d),(?=\d{3}\b)|^[-+•#>\s]+")
_COMPOUNDS = re.compile(
    r"\b(?:sign[- ]in|log-in|(?<=to )log in|sign[- ]up|(?:front|back)[- ]end|e-mail|time[- ]out|time zone)"
)
# Nouns whose stems would be light words.
_BEFORE_STEMMING = {"settings": "configuration", "holdings": "portfolio"}

_TOPIC_TOKEN = re.compile(r"[^\W_]{3,}")
_CHAT_TOKEN = re.compile(r"\b[A-Za-z]{1,2}\d\b|[A-Z]?[a-z]{3,}|[A-Z]{2,}(?![a-z])|\d{2,}|[^\W\x00-\x7f]{2,}")


@lru_cache(maxsize=50_000)
def _snowball(word: str) -> str:
    if not hasattr(_local, "stemmer"):  # a stemmer must not be shared between threads
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return _local.stemmer.stemWord(word)


_CANONICAL = {_snowball(word): _snowball(first) for word, first in wordlists.SYNONYMS.items()}
_SOFTWARE = frozenset(map(_snowball, wordlists.SOFTWARE_WORDS))


def is_common(word: str) -> bool:
    """Whether any software project uses this lower-case word, in one of its forms."""
    return _snowball(word) in _SOFTWARE


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The stem of a lower-case word, which its synonyms share."""
    if not word.isalnum():
        return word
    stemmed = _snowball(_BEFORE_STEMMING.get(word, word))
    return _CANONICAL.get(stemmed, stemmed)


def stems(words: str) -> Terms:
    """The stems of a word list, in which no word is passed over."""
    return frozenset(map(stem, words.split()))


def _tokeniser(token: re.Pattern[str], stop: frozenset[str], stemmer: Callable[[str], str]) -> Callable[[str], Terms]:
    @lru_cache(maxsize=20_000)
    def tokenise(text: str) -> Terms:
        return frozenset(map(stemmer, set(map(str.lower, token.findall(text))) - stop))

    return tokenise


chat_terms = _tokeniser(_CHAT_TOKEN, wordlists.CHAT_STOP_WORDS, _snowball)
_prefixes = _tokeniser(_TOPIC_TOKEN, wordlists.TOPIC_STOP_WORDS, lambda word: word[:5].rstrip("s"))
all_terms = _tokeniser(_TOKEN, wordlists.STATEMENT_STOP_WORDS, stem)  # of `plain` text
LIGHT = frozenset(map(stem, wordlists.LIGHT_WORDS))


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """Lower case, without markup or contractions, so that patterns need one spelling."""
    text = _MARKUP.sub("", " ".join(_GO.sub("golang", text).lower().replace("’", "'").split()))
    text = _NEGATED.sub(lambda found: f"{found[1] or 'will'} not", text)
    text = _SHORTENED.sub(lambda found: _LONG_FORMS[found[1]], text)
    return _COMPOUNDS.sub(lambda found: re.sub("[- ]", "", found[0]), _BRAND_SUFFIX.sub("", text))


def terms(text: str) -> Terms:
    """The terms of `plain` text, without the light words."""
    return all_terms(text) - LIGHT


def topic_words(text: str) -> Terms:
    return _prefixes(text.lower())


def names(text: str) -> Terms:
    """The terms that the original text writes as names: capitalised, in backticks, or as identifiers."""
    return terms(plain(" ".join(_NAME.findall(text))))


def numbers(found: Terms) -> Terms:
    return frozenset(term for term in found if term[0].isdigit())


def share(part: Terms, whole: Terms) -> float:
    """How much of `part` is in `whole`."""
    return len(part & whole) / len(part) if part else 0.0


def likeness(a: Terms, b: Terms) -> float:
    return len(a & b) / len(a | b) if a or b else 0.0


def qualifiers(text: str) -> dict[str, str]:
    """For each term of `plain` text, the one right before it, as "staging" is before "key"."""
    words = [stem(word) if word not in wordlists.STATEMENT_STOP_WORDS else "" for word in _TOKEN.findall(text)]
    return {word: before for before, word in pairwise(words) if word and before and before not in LIGHT}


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
        found += [*run, *bigrams(run)] if run else dict.fromkeys([_term(word), *_spans(word), *_parts(word)])
    return tuple(filter(None, found))


def index_terms(text: str) -> set[str]:
    return {term for piece in set(pieces(text)) for term in terms_of(piece)}


def words(query: str) -> list[Word]:
    found: dict[str, Word] = {}
    for run, word in _WORD.findall(_normal(b" ".join(pieces(query)).decode())):
        if run:
            found |= {pair: Word(pair, pair, pair=True) for pair in bigrams(run) or [run]}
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
    if word in wordlists.INDEX_STOP_WORDS or len(word) > _LONGEST:
        return ""
    if not (word.isascii() and word.isalpha()):
        return word
    return _snowball(wordlists.VERB_FORMS.get(word, word))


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


def bigrams(run: str) -> list[str]:
    """The character bigrams that stand for words in a script without spaces."""
    return [run[n : n + 2] for n in range(len(run) - 1)]
