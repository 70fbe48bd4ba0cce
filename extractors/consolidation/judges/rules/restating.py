"""Whether two mentions say the same, or the later one says more."""

from datetime import datetime, timedelta

from .....text.terms import Terms, likeness, numbers, share, stems
from ...mentions import Mention
from ...pairs import Judgement
from .gist import Gist
from .rivals import OPTIONS, families, labels

# With one of these, the longer statement is a special case of the shorter.
_NARROWS = stems("""
    only except unless staging production development integration test local admin internal external public private
    old legacy first second last before after min max increase decrease disable temporary less more
""")
_CHERRY_PICK = timedelta(days=3)


def restates(earlier: Mention, later: Mention) -> Judgement | None:
    a, b = earlier.gist, later.gist
    if a.negative != b.negative or 6 * len(a.words & b.words) < max(len(a.held), len(b.held)):
        return None
    if earlier.from_commit and later.from_commit:
        return Judgement("same") if _one_change(earlier, later) else None
    if len(a.words) >= 4 and earlier.candidate.statement == later.candidate.statement:
        return Judgement("same")
    if _opposed(a, b) or _opposed(b, a):
        return None
    if _read_twice(earlier, later) or _told_again(earlier, later):
        return Judgement("same")
    label = labels(a.held ^ b.held, families(a.held & b.held))
    first, second = a.held - label, b.held - label
    shared = first & second
    if (len(shared) < 2 and not shared & OPTIONS) or _swapped(a, b):
        return None
    if first == second:
        return Judgement("same") if _stands_alone(earlier, later, shared) else None
    differing = first ^ second
    telling = numbers(differing) or differing & (a.names | b.names | _NARROWS) or families(differing)
    score = likeness(first, second)
    if first < second or second < first:
        if not telling and len(shared) >= 3 and score >= 0.7:
            return Judgement("same", score)
        if second < first and not telling and score >= 0.5 and len(shared) >= 2 and a.value <= second:
            return Judgement("same", score, sure=False)  # a short reminder
        whole = a.terse and (shared & a.names or len(shared) >= 3) and len(a.words - b.words) <= len(shared)
        if first < second and whole and len(shared) >= 2 and score >= 0.3 and not earlier.same_turn(later):
            return Judgement("refines", score, sure=False)
    elif not telling and len(shared) >= 6 and score >= 0.75:
        return Judgement("same", score, sure=False)
    return None


def takes_up(option: Mention, later: Mention) -> Judgement | None:
    """Whether a later choice is an option that was put forward before, which is seldom repeated word for word."""
    a, b = option.gist, later.gist
    if a.negative != b.negative or _opposed(a, b) or _opposed(b, a) or option.same_turn(later):
        return None
    if numbers(a.held) and numbers(b.held) - a.held:
        return None
    shared = a.held & b.held
    new = b.held - a.words - option.setting - labels(b.held, families(shared))
    named = bool(shared & a.names & b.value)
    if a.subject and b.subject - a.words and a.subject - b.words - later.setting and a.link == b.link:
        return None
    if not new and (named or (len(shared) >= 2 and (share(a.held, shared) >= 0.5 or len(shared) >= 3))):
        return Judgement("same", likeness(a.held, b.held), sure=False) if b.value <= a.words else None
    if len(shared) >= 3 and a.held <= b.held and len(new) <= 2:
        return Judgement("same", likeness(a.held, b.held), sure=False)
    return None


def _opposed(a: Gist, b: Gist) -> bool:
    return not a.negative and share(a.against, b.held) >= 0.5


def _swapped(a: Gist, b: Gist) -> bool:
    """ "Copy orders to invoices" and "copy invoices to orders" have the same terms."""
    return a.link == b.link and bool(a.subject & b.value and a.value & b.subject)


def _read_twice(a: Mention, b: Mention) -> bool:
    """One passage read by two extractors, or an offer cited both alone and with its reply."""
    if not a.same_chat(b):
        return False
    spans = {(citation.place, citation.start) for citation in a.own}
    if not any((citation.place, citation.start) in spans for citation in b.own):
        return False
    first, second = a.gist.words, b.gist.words
    if a.candidate.extractor != b.candidate.extractor:
        return likeness(first, second) >= 0.6 and numbers(first) == numbers(second)
    return first == second


def _told_again(a: Mention, b: Mention) -> bool:
    """A finding is often repeated in its chat's summary, with its clauses in another order."""
    first, second = a.gist.words, b.gist.words
    alike = len(first & second) >= 6 and likeness(first, second) >= 0.65
    named = (first ^ second) & a.gist.names and (first ^ second) & b.gist.names
    return a.family == "learning" and a.same_chat(b) and alike and not named and not numbers(first ^ second)


def _stands_alone(a: Mention, b: Mention, held: Terms) -> bool:
    """ "Fix the tests" in two chats is two events, unless the words are enough to name one thing."""
    return a.family in ("rule", "fact") or a.same_chat(b) or len(held) >= 3 or a.candidate.kind != "outcome"


def _one_change(a: Mention, b: Mention) -> bool:
    """Commits repeat subjects such as "Increase instance size" for years. The same reason or day makes them one."""
    if a.candidate.statement != b.candidate.statement or a.candidate.replaces != b.candidate.replaces:
        return False
    if a.candidate.rationale and a.candidate.rationale == b.candidate.rationale:
        return True
    return bool(a.at and b.at) and abs(_moment(b) - _moment(a)) <= _CHERRY_PICK


def _moment(mention: Mention) -> datetime:
    return datetime.fromisoformat(mention.at or "")
