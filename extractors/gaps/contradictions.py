"""Sentences that cannot be true beside a record. Each rule needs the same subject and a difference that it can name."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...text.terms import LIGHT, plain, stem, stems, terms
from ...text.wordlists import NEGATIONS
from ..entities.catalogue import CATALOGUE
from ..entities.technologies import Technology, technologies_in
from .retrieval import Library, words_of
from .sentences import Sentence

# A sentence with one of these tells of the past, of a choice or of something avoided, and may name anything.
_NOT_A_CLAIM = re.compile(
    r"\b(?:previously|formerly|originally|used to|we used|no longer|legacy|deprecated|old|earlier|was|were|had"
    r"|migrat\w+|replac\w+|instead|rather than|unlike|alternativ\w+|such as|for example|e\.g|if|could|would"
    r"|might|consider\w*|optional\w*|also)\b"
)
_NEGATION = re.compile(rf"\b(?:{NEGATIONS}|neither)\b")
_AVOIDANCE = re.compile(r"\b(?:without|avoid|hid|forbid|prohibit|disabl|exclud|omit|remov|drop|stop|block|only|un)\w*")
_GIVEN_UP = re.compile(
    r"(?i)(?:\b(?:instead of|rather than|in place of|not|never|no more|no longer|drop|remove|ditch|retire|replace"
    r"|stop using|away from)|\bfrom(?=.* (?:in)?to ))\b(.*?)(?=[,;:]|\. | (?:to|into|with|for|because|and use) |$)"
)
_FIGURE = re.compile(r"(?<![\w.:])(\w+(?:\.\d+)?)(?=[ -]?(%|(?<=[ -])[a-z]+))")
_IDENTIFIER = re.compile(r"\b\w+(?:[-_/]\w+){2,}")  # a product inside one names a thing, and chooses nothing
_MANY = {row.category for row in CATALOGUE if row.many}
_SECONDS = {stem(unit): size for unit, size in [
    ("second", 1), ("minute", 60), ("hour", 3600), ("day", 86_400), ("week", 604_800), ("month", 2_592_000),
    ("year", 31_536_000),
]}  # fmt: skip
_NO_SUBJECT = LIGHT | stems("replace drop")
_SAME_SUBJECT, _SAME_CLAIM = 0.55, 0.85


@dataclass(frozen=True, slots=True)
class Contradiction:
    sentence: Sentence
    reason: str


def contradictions(statement: str, replaced: Sequence[str], library: Library) -> list[Contradiction]:
    """Of a statement that holds, given those that it replaced. The surest comes first."""
    rules = (*(_outdated(statement, old, library) for old in replaced), *(rule(statement, library) for rule in _RULES))
    found: dict[Sentence, Contradiction] = {}
    for contradiction in (contradiction for rule in rules for contradiction in rule):
        found.setdefault(contradiction.sentence, contradiction)
    return list(found.values())


def revivals(rejected: str, library: Library) -> list[Contradiction]:
    """Sentences that state as a fact what was turned down."""
    words = _subject(rejected)
    if len(words) < 2 or _NEGATION.search(plain(rejected)) or _choices(rejected)[1]:
        return []
    return [
        Contradiction(sentence, "the docs state what was turned down")
        for sentence in _about(words, _SAME_CLAIM, library)
        if words.keys() <= words_of(sentence.text).keys() and not hedged(sentence.text)
    ]


def _outdated(statement: str, old: str, library: Library) -> Iterator[Contradiction]:
    """The sentence has what only the old statement says, and nothing of what only the new one says."""
    before, now = _subject(_kept(old)), _subject(_kept(statement))
    dropped, added = before.keys() - now.keys(), now.keys() - before.keys()
    for sentence in _about(before, 0.7, library) if len(before) > 1 else ():
        said = words_of(sentence.text).keys()
        if said & dropped and not said & added and _negated(sentence.text) == _negated(_kept(old)):
            yield Contradiction(sentence, "the docs still state what this replaced")


def _rival(statement: str, library: Library) -> Iterator[Contradiction]:
    chosen, given_up = _choices(statement)
    if not (chosen or given_up):
        return
    names = {term for technology in (*chosen, *given_up) for term in terms(plain(technology.name))}
    subject = {term: word for term, word in _subject(statement).items() if term not in names}
    subject = {term: word for term, word in subject.items() if not technologies_in(word)}
    for sentence in _about(subject, _SAME_SUBJECT, library) if subject else ():
        named = _choices(sentence.text)[0]
        if _negated(sentence.text) or set(chosen) & set(technologies_in(sentence.text)):
            continue
        for other in named:
            ours = [t.name for t in chosen if t.category == other.category and t.category not in _MANY]
            if other in given_up:
                yield Contradiction(sentence, f"the docs name {other.name}, which this gives up")
            elif ours:
                yield Contradiction(sentence, f"the docs name {other.name}, the record {ours[0]}")


def _other_figure(statement: str, library: Library) -> Iterator[Contradiction]:
    ours = _figures(_kept(statement))
    units = {*ours, *_SECONDS} - {"time"}
    subject = {term: word for term, word in _subject(statement).items() if not (term[0].isdigit() or term in units)}
    for sentence in _about(subject, 0.6, library) if ours and subject else ():
        theirs = _figures(sentence.text)
        shared = ours.keys() & theirs.keys()
        if shared and not any(abs(a - b) <= a / 25 for unit in shared for a in ours[unit] for b in theirs[unit]):
            yield Contradiction(sentence, "the docs give another figure")


def _opposite(statement: str, library: Library) -> Iterator[Contradiction]:
    words = _subject(statement)
    if len(words) < 3 or _AVOIDANCE.search(plain(statement)) or re.search(r"[,;]", statement):
        return
    for sentence in _about(words, _SAME_CLAIM, library):
        text, said = plain(sentence.text), _subject(sentence.text)
        alone = len(said.keys() - words.keys()) <= 1 and not (_AVOIDANCE.search(text) or re.search(r"[,;]", text))
        if alone and _negated(text) != _negated(statement):
            yield Contradiction(sentence, "one of the two denies what the other states")


_RULES: tuple[Callable[[str, Library], Iterator[Contradiction]], ...] = (_rival, _other_figure, _opposite)


def _about(words: dict[str, str], least: float, library: Library) -> list[Sentence]:
    """The claims of the docs that hold this share of the words, and at least one of them to the letter."""
    coverage = library.coverage(words)
    rows = sorted((n for n in library.holding(words) if coverage[n] >= least), key=lambda n: -coverage[n].round(4))
    sentences = (library.sentences[n] for n in rows[:20])
    return [sentence for sentence in sentences if sentence.asserts and not _NOT_A_CLAIM.search(plain(sentence.text))]


def _subject(text: str) -> dict[str, str]:
    return {term: word for term, word in words_of(text).items() if term not in _NO_SUBJECT}


def _kept(statement: str) -> str:
    return _GIVEN_UP.sub(" ", statement) if _GIVEN_UP.search(statement, 4) else statement


@lru_cache(maxsize=5000)
def _choices(text: str) -> tuple[list[Technology], list[Technology]]:
    """The technologies that a text takes, and those that it gives up."""
    text = _IDENTIFIER.sub("it", text)
    given_up = [t for clause in _GIVEN_UP.findall(text) for t in technologies_in(f"use{clause}")[:1] if _is(t, clause)]
    return [technology for technology in technologies_in(text) if technology not in given_up], given_up


def _is(technology: Technology, clause: str) -> bool:
    """Tells "not MongoDB" from "never log the queries sent to MongoDB"."""
    return technology in technologies_in("use " + " ".join(clause.split()[:2]))


def _figures(text: str) -> dict[str, set[float]]:
    """The numbers of a text by the word that they count; all durations are in seconds, under "time"."""
    found: dict[str, set[float]] = {}
    for number, unit in _FIGURE.findall(plain(text)):
        value = stem(number)
        if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", value) and (unit == "%" or terms(unit)):
            size = _SECONDS.get(stem(unit))
            found.setdefault("time" if size else stem(unit), set()).add(float(value) * (size or 1))
    return found


def _negated(text: str) -> bool:
    return bool(_NEGATION.search(plain(text)))


def hedged(text: str) -> bool:
    return _negated(text) or bool(_AVOIDANCE.search(plain(text)) or re.search(r"(?i)\b(?:reject|against)", text))
