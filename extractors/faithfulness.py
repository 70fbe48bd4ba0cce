"""Checks what a model typed against the passages that it cited: numbers, names and negation.

The test is one of words, not of meaning. It is built to catch a changed fact and to let a paraphrase through.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..knowledge.records import Candidate
from ..text.terms import UNSPACED_RUN, all_terms, bigrams, plain, share, stem, stems, terms
from ..text.wordlists import NUMBERS
from .negation import ABSENCE, DENIAL, REFUSAL, conflict

_LEAST_SHARED = 0.2
_NEGATION = "a negation other than that of its quotes"
DOUBTFUL = "a negation that may not be that of its quotes"  # the one fault that a person is asked to judge

_FIGURE = r"\d+(?:[.:]\d+)*"
_NUMBER = re.compile(rf"(?<![\w.:])({_FIGURE}|(?:{'|'.join(NUMBERS)})\b)[ -]?([a-z%]*)")
_TICKET = re.compile(r"(?:#|\b[A-Z]{2,}-)\d+\b")  # a name, though it is made of digits
_LIST_MARKER = re.compile(r"^\W*\d{1,2}[.)]\W* ")
_MULTIPLES = {"k": 10**3, "thousand": 10**3, "lakh": 10**5, "m": 10**6, "million": 10**6}
_MEASURES = "ms millisecond|s second|minute|h hour|d day|week|month|year|byte|kb kib|mb mib|gb gib|tb tib"
_UNITS = {stem(spelling): group for group in _MEASURES.split("|") for spelling in group.split()}

_IDENTIFIER = r"\[[A-Z_]+_[0-9a-f]{6}\]|`[^`\n]+`|--[a-z][\w-]+|\b\w{2,}(?:[_.]\w+)+|\b[a-z]+[A-Z]\w*"
_PROPER = (
    r"\b[A-Za-z]+[A-Z\d]\w*|(?<=[\w,] )[A-Z][a-z]+\b"
    r"|^[A-Z][a-z]+(?= (?:is|will|replaces|holds|stays|remains|handles|owns)\b)"
)
_NAME = re.compile(f"(?P<ticket>{_TICKET.pattern})|(?P<identifier>{_IDENTIFIER})|(?P<proper>{_PROPER})", re.MULTILINE)
_NEXT_WORD = re.compile(r" (\w+)")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")
# Words for a sort of thing, which a statement may add to make sense alone.
_GENERIC = stems("ai api assistant ci cli cpu css db html http id pr readme sdk ui url user ux")

_TURNING_DOWN = re.compile(r"\b(?:instead|rather|wrong|too|overkill|(?:reject|drop|skip|scrap|cancel|abandon)\w*)\b")
_ASSENT = re.compile(r"\b(?:go|do it|fine|good|right|yes|ok|okay|problem|objections?|worries|agreed?|that one)\b")


def unfaithful(candidate: Candidate, setting: str = "") -> str | None:
    """Why the statement or the rationale cannot stand, as a phrase that quotes neither.

    `setting` is the rest of the conversation. A statement may borrow its subject's name from there, but never in
    place of a name that its quotes have.
    """
    quotes = [citation.quote for citation in candidate.evidence]
    # A question, or the option that was turned down, is rightly worded without the quotes' "no".
    asserts = candidate.kind != "open_question" and candidate.status not in ("rejected", "superseded")
    if asserts and _accepts_what_was_refused(candidate):
        return _NEGATION
    fault = unsupported(candidate.statement, quotes, setting, asserts=asserts)
    return fault or (unsupported(candidate.rationale, quotes, setting) if candidate.rationale else None)


def unsupported(text: str, quotes: Sequence[str], setting: str = "", *, asserts: bool = True) -> str | None:
    if _changes_a_number(text, quotes):
        return "a number that is not in its quotes"
    if _changes_a_name(text, quotes, setting):
        return "a name that is not in its quotes"
    own = _vocabulary(text)
    if len(own & _vocabulary(" ".join(quotes))) < _LEAST_SHARED * len(own):
        return "words that its quotes do not bear out"
    if asserts and (found := conflict(text, quotes)):
        return _NEGATION if found == "reversed" else DOUBTFUL
    return None


def refuses(quote: str) -> bool:
    """Whether the words could turn something down."""
    return bool(REFUSAL.match(said := plain(quote)) or DENIAL.search(said) or _TURNING_DOWN.search(said))


def assents(quote: str) -> bool:
    return bool(_ASSENT.search(plain(quote)))


def _changes_a_number(text: str, quotes: Sequence[str]) -> bool:
    quoted = " ; ".join(plain(_LIST_MARKER.sub("", quote)) for quote in quotes)
    given = list(_numbers(quoted))
    figures = {value for value, _, _ in given} | {_value(part) for part in re.findall(rf"(?<![\d.]){_FIGURE}", quoted)}
    for value, unit, spelled in _numbers(plain(_TICKET.sub(" ", _LIST_MARKER.sub("", text)))):
        units = {_UNITS.get(other) for same, other, _ in given if same == value}
        if unit in _UNITS and units and not units & {None, _UNITS[unit]}:
            return True
        # "Two flags" may just count what the quotes list, unless they count the same things otherwise.
        counts = spelled and int(value) <= 3 and not any(unit and unit == other for _, other, _ in given)
        if value not in figures and not counts:
            return True
    return False


def _numbers(text: str) -> Iterator[tuple[str, str, bool]]:
    """Each number's value, the word after it, and whether it was spelled out."""
    for number, word in _NUMBER.findall(text):
        value = str(NUMBERS[number]) if number in NUMBERS else _value(number)
        if word in _MULTIPLES and value.replace(".", "", 1).isdecimal():
            value = str(round(float(value) * _MULTIPLES[word]))
        yield value, stem(word), number in NUMBERS


def _value(figure: str) -> str:
    return re.sub(r"^0+(?=\d)|[.:]0+$", "", figure)


def _changes_a_name(text: str, quotes: Sequence[str], setting: str) -> bool:
    quoted, said = _spellings(" ".join(quotes)), _spellings(text)
    dropped = [name for name in _names(quotes[0]) if not _is_among(name[0], said)]
    return any(
        name[0].strip("`").casefold() not in setting.casefold()
        or any(_stands_for(name, other) for other in dropped)
        or _takes_a_place(name, quotes)
        for name in _names(text)
        if not _is_among(name[0], quoted)
    )


def _names(text: str) -> list[re.Match[str]]:
    return [found for found in _NAME.finditer(text) if all_terms(plain(found[0]))]


def _stands_for(name: re.Match[str], dropped: re.Match[str]) -> bool:
    """A name that only qualifies a noun ("the Harbour app") is an addition, unless another name qualified that noun."""
    return name.lastgroup == dropped.lastgroup and _qualified(name) in (frozenset(), _qualified(dropped))


def _qualified(name: re.Match[str]) -> frozenset[str]:
    following = _NEXT_WORD.match(name.string, name.end())
    return terms(following[1].casefold()) if following else frozenset()


def _spellings(text: str) -> set[str]:
    """Words as they are and by their humps, so that `retry_limit` and RetryLimit both match "retry limit"."""
    words = _WORD.findall(text.casefold())
    humps = _WORD.findall(_HUMP.sub(" ", text).casefold())
    return {stem(word) for word in (*words, *humps, *map("".join, pairwise(words)))}


def _is_among(name: str, spellings: set[str]) -> bool:
    return any(
        all(stem(word) in _GENERIC or stem(word) in spellings for word in _WORD.findall(form.casefold()))
        for form in (name, _HUMP.sub(" ", name))
    )


def _takes_a_place(name: re.Match[str], quotes: Sequence[str]) -> bool:
    """Whether a quote has another word between the name's neighbours. People often type names in lower case."""
    before = _WORD.findall(name.string[: name.start()].casefold())[-1:]
    after = _WORD.findall(name.string[name.end() :].casefold())[:1]
    slot = " ".join([*map(re.escape, before), r"(\w+)", *map(re.escape, after)])
    others = re.findall(rf"\b{slot}\b", " ; ".join(quotes).casefold()) if before or after else []
    return bool(terms(" ".join(others)) - _spellings(name.string))


def _vocabulary(text: str) -> set[str]:
    pairs = {pair for run in UNSPACED_RUN.findall(text) for pair in bigrams(run)}
    return pairs | all_terms(plain(UNSPACED_RUN.sub(" ", _HUMP.sub(" ", text))))


def _accepts_what_was_refused(candidate: Candidate) -> bool:
    """The user said no to a proposal, and the statement is that proposal and nothing of the reply."""
    offers, replies = (
        " ".join(plain(citation.quote) for citation in candidate.evidence if citation.purpose == purpose)
        for purpose in ("proposes", "accepts")
    )
    statement = plain(candidate.statement)
    return bool(
        REFUSAL.match(replies)
        and not _ASSENT.search(replies)
        and not ABSENCE.search(statement)
        and not re.search(r"\b(?:keep|stay|remain)", statement)
        and not terms(statement) & terms(replies)
        and share(terms(statement), terms(offers)) >= 0.6
    )
