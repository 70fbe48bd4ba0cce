"""Whether the user changes an earlier rule in part, and the whole rule as it then stands."""

import re
from collections.abc import Iterator

from .....text.terms import Terms, numbers, plain, qualifiers, share, stem, stems, terms
from .....text.wordlists import NEGATIONS, NUMBERS
from ...mentions import Mention
from ...pairs import Judgement
from .gist import gist_of

_FIGURE = re.compile(
    rf"(?<![\w.])([$€£₹]?)(\d[\d,]*(?:\.\d+)?|(?:{'|'.join(NUMBERS)})\b)(?:[ -]?(%|[a-z]+))?", re.IGNORECASE
)
_SCALES = (stems("second minute hour day week month year"), stems("kb mb gb tb"), stems("% percent"))
_EXCEPTS = re.compile(r"\b(?:except\w*|exempt\w*|unless|apart from|also|as well|too$)", re.IGNORECASE)
_DENIAL = re.compile(rf"\b(?:{NEGATIONS})\b")
_CONJUNCT = re.compile(r",? and |; |, (?=(?:by|in|on|with|only|never|always|no)\b)", re.IGNORECASE)
_LEAD_IN = re.compile(r"^[^:]{3,70}: (?=\S+ \S+ \S)")
# Words about a rule, and not of it.
_OF_RULES = stems("""
    rule policy change update exception amend tweak small earlier before agreed must always never make raise lower
    extend shorten increase reduce cut bump limit cap deadline window now let lets rename move switch fix add remove
""")
_SAME_RULE = 0.33  # the share of a rule's terms that an exception to it repeats
_IN_ONE_GO = 6  # turns
_MOST_TERMS = 14  # longer statements, as in agent logs, share a few words by chance


def revises(earlier: Mention, later: Mention) -> Judgement | None:
    a, b = earlier.gist, later.gist
    if not (later.from_dialogue and later.by_user and later.last.role == "user" and later.surely_after(earlier)):
        return None
    if earlier.same_turn(later) or max(len(a.words), len(b.words)) > _MOST_TERMS:
        return None
    turns = later.turns_back or b.changes
    old, new = plain(earlier.candidate.statement), plain(later.candidate.statement)
    units = frozenset(unit for text in (old, new) for _, unit in _figures(text))
    about = terms(old) - units - _OF_RULES - numbers(a.words)
    shared = about & terms(new)
    if not shared or _other_subject(old, new, shared):
        return None
    follows = earlier.same_chat(later) and later.last.turn - earlier.last.turn <= _IN_ONE_GO
    if _narrows(old, new):
        sure = (turns or bool(re.search(r"\b(?:except|exempt)", new))) and len(shared) >= 2
        sure = sure and share(about, shared) >= _SAME_RULE
    elif _refigured(old, new):
        news = len(_news(old, new))
        again = news == 0 and (follows or len(shared) >= 2)
        sure = again or (news <= 1 + later.turns_back and (turns or b.henceforth))
    else:
        # "X keeps failing. We'll do it with Y": the talk around the later one is about what the earlier one chose.
        given_up = (a.value or a.held) - b.held
        around = terms(plain(later.nearby)) | later.setting - terms(plain(later.conversation.title))
        same_subject = bool(a.subject) and a.subject - a.action <= b.held and not b.subject - b.action - a.words
        on_it = same_subject or (bool(b.subject) and b.subject <= a.words)
        recalled = share(a.subject, shared) >= 0.5 and share(given_up, around) >= 0.5
        beside = plain(later.nearby.replace(later.last.quote, " "))
        withdraws = len(shared) >= 2 and bool(gist_of(beside).dropped & a.words)
        objects = follows and on_it and (turns or bool(_DENIAL.search(beside)))
        sure = withdraws or objects or (recalled and (turns or b.henceforth or same_subject))
        beside_it = b.adds or b.negative or (b.dropped and a.subject < b.subject)
        sure = sure and not beside_it and bool(b.held - a.words) and bool(given_up)
    return Judgement("supersedes", 0.6 + 0.3 * share(terms(old), shared), sure=False) if sure else None


def as_it_stands(old: str, new: str) -> str | None:
    """Returns the earlier statement with the change worked in, or None if the later one says it all."""
    change = _LEAD_IN.sub("", new)
    if _narrows(plain(old), plain(new)):
        word = "" if _EXCEPTS.search(change) else "except that "
        return f"{old}; {word}{change[0].lower() + change[1:] if change.split()[0].istitle() else change}"
    figures = _refigured(old, new)
    if not figures or not _news(plain(new), plain(old)):
        return None
    if len(_news(plain(old), plain(new))) <= 1:  # a change that brings more than its figure does not fit the old words
        was, now = figures
        return old[: was.start()] + now[0] + old[was.end() :]
    parts = _CONJUNCT.split(old)
    untouched = [part for part in parts[1:] if len(own := terms(plain(part))) >= 2 and not own & terms(plain(new))]
    return f"{change}; {'; '.join(untouched)}" if untouched else None


def _news(old: str, new: str) -> Terms:
    """Returns what `new` says beyond `old`, apart from figures and words of change."""
    return terms(_FIGURE.sub("", _LEAD_IN.sub("", new))) - terms(old) - _OF_RULES


def _narrows(old: str, new: str) -> bool:
    """Whether the later one makes an exception or an addition, or speaks of one sort of the earlier one's subject."""
    mine, theirs = qualifiers(old), qualifiers(_LEAD_IN.sub("", new))
    sorts = {theirs[term] for term in terms(old) & theirs.keys() - mine.keys()} & _news(old, new)
    exempts = "only" in new and " if " not in new and bool(_DENIAL.search(new)) != bool(_DENIAL.search(old))
    restricts = sorts or ("only" in new and "only" not in old)
    return bool(_EXCEPTS.search(new) or (restricts and (_refigured(old, new) or exempts)))


def _figures(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Yields each amount with its unit."""
    for found in _FIGURE.finditer(text):
        if unit := found[1] or stem((found[3] or "").lower()):
            yield found, unit


def _refigured(old: str, new: str) -> tuple[re.Match[str], re.Match[str]] | None:
    """Returns the one amount that changes, as it was and as it is."""
    stood = {found[0].lower() for found, _ in _figures(old)}
    pairs = [
        (was, now, unit == other)
        for was, unit in _figures(old)
        for now, other in _figures(new)
        if now[0].lower() not in stood and (unit == other or any({unit, other} <= scale for scale in _SCALES))
    ]
    pairs = [pair for pair in pairs if pair[2]] or pairs
    return pairs[0][:2] if len(pairs) == 1 else None


def _other_subject(old: str, new: str, shared: Terms) -> bool:
    """ "Audit logs" are not "debug logs"."""
    mine, theirs = qualifiers(old), qualifiers(new)
    return any(
        mine[term] not in terms(new) | _OF_RULES and theirs[term] not in terms(old) | _OF_RULES
        for term in shared & mine.keys() & theirs.keys()
    )
