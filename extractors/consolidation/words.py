"""Text to the set of stems that say what it is about."""

import re
from functools import lru_cache
from itertools import pairwise

import Stemmer

Terms = frozenset[str]
NOTHING: Terms = frozenset()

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

_FUNCTION_WORDS = """
    a an the this that these those it its they them their there here we us our ours i me my you your he she his her im
    ive ill lets let is are am was were be been being do does did doing have has had having will would shall should can
    could may might must to of for in on at by as with from into onto via through over about and or but so then than if
    when while which what who whom whose how why where whether not no never nor yes yeah yep ok okay sure right well hm
    hmm oh ah please just really very quite also too again still already now today all any some each every both either
    such own one ones thing things stuff way etc up out per s t anyway btw fyi maybe perhaps probably definitely simply
    always instead rather actually ahead back let like want wants wanted need needs needed think thought guess going go
    goes went gone get gets got make makes made use uses used using decide decided decision decisions agree agreed
    choose chose chosen pick picked opt opted settle settled stick sticking adopt adopted prefer preferred propose
    proposed suggest suggested recommend recommended switch switched switching move moved moving change changed
    changing final finally reminder remember context note rule officially everywhere everything forward onwards fine
    good great cool thanks know ago earlier previously said say says e.g i.e eg ie and/or gonna
"""
# Words that restatements add and drop freely.
_LIGHT_WORDS = """
    store storing stored storage keep kept stay put hold held live run running ran set add added create build built
    implement implementation introduce write written wrote file format approach option solution system provider vendor
    library tool framework platform engine based new current existing plain simple proper entire whole project handle
    manage save come came take give ensure try start continue remain happen serve question issue
"""
_SYNONYMS = """
    postgres postgresql pg psql | database db | kubernetes k8s | javascript js | typescript ts | mongodb mongo
    authentication auth authenticate | login signin | configuration config configure | repository repo
    certificate cert | documentation docs doc | environment env | production prod | development dev | application app
    directory folder dir | image picture photo | email mail | integer int | minute min mins | second sec secs
    hour hr hrs | maximum max | yaml yml | dependency dep deps | specification spec | amount money | website site
    delete remove | send sent | pay paid | buy bought | parameter param | administrator admin
    fix repair | show shown display
    expire expiry expiration | retain retention | approve approval | deploy deployment | price pricing
    2 two | 3 three | 4 four | 5 five | 6 six | 7 seven | 8 eight | 9 nine | 10 ten | 12 twelve | 15 fifteen
    20 twenty | 30 thirty | 60 sixty | 90 ninety | 100 hundred
"""

# Nouns whose stems would be light words.
_BEFORE_STEMMING = {"settings": "configuration", "holdings": "portfolio"}
_STOP = frozenset(_FUNCTION_WORDS.split())
_STEMMER = Stemmer.Stemmer("english")
_CANONICAL = {
    _STEMMER.stemWord(word): _STEMMER.stemWord(group.split()[0])
    for group in re.split(r"[|\n]", _SYNONYMS)
    for word in group.split()
}


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if not word.isalnum():
        return word
    stemmed = _STEMMER.stemWord(_BEFORE_STEMMING.get(word, word))
    return _CANONICAL.get(stemmed, stemmed)


def stems(words: str) -> Terms:
    """For word lists, in which no word is passed over."""
    return frozenset(map(stem, words.split()))


LIGHT = stems(_LIGHT_WORDS)


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    """Lower case, without markup or contractions, so that patterns need one spelling."""
    text = _MARKUP.sub("", " ".join(_GO.sub("golang", text).lower().replace("’", "'").split()))
    text = _NEGATED.sub(lambda found: f"{found[1] or 'will'} not", text)
    text = _SHORTENED.sub(lambda found: _LONG_FORMS[found[1]], text)
    return _COMPOUNDS.sub(lambda found: re.sub("[- ]", "", found[0]), _BRAND_SUFFIX.sub("", text))


@lru_cache(maxsize=20_000)
def all_terms(text: str) -> Terms:
    """Of plain text."""
    return frozenset(map(stem, set(_TOKEN.findall(text)) - _STOP))


def terms(text: str) -> Terms:
    """Of plain text, without the light words."""
    return all_terms(text) - LIGHT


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
    """Of plain text: for each term, the one right before it, as "staging" is before "key"."""
    words = [stem(word) if word not in _STOP else "" for word in _TOKEN.findall(text)]
    return {word: before for before, word in pairwise(words) if word and before and before not in LIGHT}
