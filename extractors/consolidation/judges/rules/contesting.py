"""Whether a later choice or fact takes the place of an earlier one.

Two things must be shown: that both are about one subject, and that the later one gives the earlier value up. Naming
it does that. So does wording a change, or taking a rival of it. With only half of this, the pair is a conflict.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from .....text.terms import NOTHING, Terms, likeness, numbers, plain, share, stems, terms
from ...mentions import LOOK_BACK, Mention
from ...pairs import Judgement, doubt
from .gist import Gist, gist_of
from .rivals import OPTIONS, families, labels

Scope = Literal["same", "wider", "narrower", "unsaid", "apart"]

_MOST_TERMS, _LONGEST = 12, 140
_UNPARSED = re.compile(r"\b(?:if|unless)\b|^(?:when|now (?:it|there))\b")
_UNITS = (stems("ms second minute hour day week month year"), stems("kb mb gb tb kib mib gib"))
_ALIKE_VERBS = (
    stems("store keep kept save put hold write"),
    stems("host deploy run serve put"),
    stems("build write rewrite"),
)
_BROAD = stems("""
    application site code backend frontend api server client test ui service repository data user work command flag
    function method package module fix line comment output message log error name default case change plan step
    rename
""")

SUPERSEDES = Judgement("supersedes")
LIKELY = Judgement("supersedes", 0.7, sure=False)
CONFLICTS = Judgement("conflicts", 0.8, sure=False)


def contests(earlier: Mention, later: Mention) -> Judgement | None:
    a, b = earlier.gist, later.gist
    if not (a.held and b.held) or (a.negative and b.negative):
        return None
    if not (_plain(earlier) and _plain(later)):
        judgement = _contests(earlier, later)
        return (
            judgement if judgement is None or (judgement.sure and later.by_user) else doubt(min(judgement.score, 0.5))
        )
    return _contests(earlier, later)


def _plain(mention: Mention) -> bool:
    """Whether the shallow grammar can be trusted with it. Reports of work and conditions mislead it."""
    text = plain(mention.candidate.statement)
    return len(mention.gist.words) <= _MOST_TERMS and len(text) <= _LONGEST and not _UNPARSED.search(text)


def _contests(earlier: Mention, later: Mention) -> Judgement | None:
    a, b = earlier.gist, later.gist
    pair = _Contest(earlier, later)
    if earlier.same_turn(later) and not (later.from_dialogue and later.takes_back and later.surely_after(earlier)):
        return None
    if a.negative != b.negative:
        return pair.flipped()
    if not pair.old:
        return None
    if pair.scope == "apart":
        return doubt(0.6) if pair.names(b.dropped) else None
    return pair.without_subject() if pair.scope == "unsaid" else pair.on_one_subject()


def turns_down(option: Mention, later: Mention) -> bool:
    """Whether a contest is won by ruling the earlier value out in words, and not merely by taking another."""
    return option.gist.negative != later.gist.negative or _Contest(option, later).names(later.gist.against)


def _implied(subject: Terms, gist: Gist) -> Terms:
    return (
        subject
        if subject <= gist.value and (gist.negative or (gist.terse and len(gist.value - subject) <= 2))
        else NOTHING
    )


@dataclass
class _Contest:
    earlier: Mention
    later: Mention

    def __post_init__(self) -> None:
        a, b = self.a, self.b = self.earlier.gist, self.later.gist
        self.old, self.new = a.value - b.held, b.value - a.held
        self.rivals = families(self.old) & families(self.new)

    @cached_property
    def scope(self) -> Scope:
        """How the later subject compares with the earlier."""
        a, b = self.a, self.b
        # "Cursor pagination" has no subject by its grammar, but has one beside "switch pagination to offsets".
        first, second = a.subject or _implied(b.subject, a), b.subject or _implied(a.subject, b)
        if not (first and second):
            return "unsaid"
        label = labels(first ^ second, families(a.value) | families(b.value))
        first, second = first - label - b.action, second - label - a.action
        if first == second:
            return "same"
        if not (first and second):
            return "unsaid"
        if first < second:
            told = second <= a.words or (second <= self.earlier.setting and not self.earlier.same_chat(self.later))
            return "same" if told else "narrower"
        return "wider" if second < first and 2 * len(second) >= len(first) else "apart"

    @property
    def specific(self) -> bool:
        """The subject is one thing, unlike "the backend", of which there is much to decide."""
        return not ((self.a.subject & self.b.subject) or (self.a.subject | self.b.subject)) <= _BROAD

    def names(self, given_up: Terms) -> bool:
        """Whether these terms name the earlier value."""
        value = self.a.value if self.b.negative else self.old
        hit = value & given_up
        if not hit or share(given_up, self.a.words) < 0.5 or numbers(given_up) - self.a.words:
            return False
        close = (self.scope in ("same", "wider") and self.specific) or self.earlier.same_chat(self.later)
        if close and share(value, hit) >= 0.5 and (given_up <= self.a.words or self.scope == "same"):
            return True
        whole = hit == value and (len(given_up) > 1 or bool(hit & self.a.names))
        return given_up <= self.a.words and (whole or (bool(hit & OPTIONS) and len(value) <= 4))

    @cached_property
    def named(self) -> bool:
        if self.names(self.b.dropped):
            return True
        nearby = self.later.nearby
        return bool(self.old & terms(plain(nearby))) and self.names(gist_of(nearby).dropped - self.b.held)

    @cached_property
    def changes(self) -> bool:
        return self.b.changes or self.later.turns_back

    @property
    def recalled(self) -> bool:
        """The earlier value is spoken of around the later choice, as in "X keeps crashing. Use Y"."""
        return share(self.old & self.a.names or self.old, self.later.setting) > 0.5

    @property
    def remeasured(self) -> bool:
        """The values differ in their number alone, or in number and unit."""
        if not (self.a.quantity & self.old and self.b.quantity & self.new):
            return False
        old, new = self.old - self.a.quantity, self.new - self.b.quantity
        if old and new:
            return any(old | new <= units for units in _UNITS)
        return not (old or new) or self.changes

    def on_one_subject(self) -> Judgement | None:
        a, b = self.a, self.b
        if self.named or self.names(b.passed_over):
            whole = self.scope != "narrower" or (self.named and self.earlier.same_chat(self.later))
            return SUPERSEDES if whole else CONFLICTS if self.named else doubt(0.5)
        if self.remeasured and self.scope == "same" and a.held - a.quantity == b.held - b.quantity:
            return SUPERSEDES if self.changes or b.henceforth else LIKELY
        if not self.new or b.adds:
            return None
        if not (a.terse and b.terse):
            return doubt(0.5) if self.changes or self.rivals else None
        if self.remeasured or (self.rivals and not self._other_action()):
            if self.scope == "same" and (self.changes or not a.adds):
                return SUPERSEDES if self.changes or b.henceforth else LIKELY
            if self.scope == "wider":
                return LIKELY if self.changes else CONFLICTS
            return CONFLICTS if self.changes else doubt(0.5)
        if not self._comparable() or (b.against and not b.against & a.words):  # it says that it replaces another thing
            return doubt(0.4) if self.changes else None
        alike = bool(self.old & a.names and self.new & b.names) or bool(a.value & b.value)
        if self.scope == "narrower" or not (self.later.from_dialogue or self.earlier.from_dialogue):
            return doubt(0.4)
        # A named tool may be untouched by a change to its subject, and a thing is moved to a tool or to a place.
        lopsided = self.old & a.names or (b.link == "onto" and self.new & b.names)
        parallel = a.link == b.link and a.link not in ("for", "to", "onto")
        if lopsided and not (alike or parallel or self.recalled or self.later.takes_back):
            return CONFLICTS if self.changes else doubt(0.5)
        if self.changes or (b.henceforth and (alike or a.link == "for")) or (self.recalled and alike):
            return LIKELY if self.specific or (self.recalled and alike) else doubt(0.5)
        takes = a.link == b.link == "for" and (alike or len(a.subject) > 1)
        return CONFLICTS if self.scope == "same" and self.specific and takes else doubt(0.5)

    def _other_action(self) -> bool:
        """Dates may be shown in local time and stored in UTC."""
        verbs = self.a.action | self.b.action
        return len(verbs) > 1 and not any(verbs <= alike for alike in _ALIKE_VERBS)

    def _comparable(self) -> bool:
        """Whether the values could answer one question about the subject, unlike its format and its place."""
        a, b = self.a, self.b
        known = bool(families(self.old)), bool(families(self.new))
        if a.adds or all(known) or bool(a.quantity) != bool(b.quantity) or self._other_action():
            return False
        if not (a.link and b.link):
            return bool(a.value & b.value - a.subject - b.subject) or (b.link == "to" and a.terse)
        if b.link == "at" and a.link != "at":
            return a.link in ("in", "on", "onto") and not any(known)
        if self.old & a.names and self.new & b.names:
            return True
        if "be" in (a.link, b.link) or self.earlier.candidate.kind != self.later.candidate.kind:
            return bool(a.value & b.value) or (a.link == b.link and self.b.changes)
        return a.link == b.link or (b.link in ("to", "onto", "for") and (a.link == "for" or not any(known)))

    def without_subject(self) -> Judgement | None:
        a, b, earlier, later = self.a, self.b, self.earlier, self.later
        together = earlier.same_chat(later) and later.from_dialogue
        if self.named:
            return SUPERSEDES if together else LIKELY
        if b.adds:
            return None
        # Whichever of the two has a subject, the talk around the other shows that it was meant there too.
        subject, setting = (a.subject, later.setting) if a.subject else (b.subject, earlier.setting)
        meant = subject - labels(subject, self.rivals) <= setting
        if self.names(b.passed_over):
            if b.subject and not meant:
                return doubt(0.5)
            return LIKELY if meant or together else CONFLICTS if self.rivals else doubt(0.5)
        if not self.new:
            return None
        just_before = together and later.last.turn - earlier.last.turn <= LOOK_BACK
        if not (a.terse and b.terse):
            return None
        parallel = self.rivals or self.remeasured or self._both_named() or (a.action and a.action == b.action)
        parallel = parallel or (self.later.turns_back and len(a.words & b.words) >= 2)
        in_its_place = self.later.takes_back or (self.changes and parallel)
        if just_before and in_its_place and not b.subject and not self._unlike():
            return LIKELY
        if self.rivals and (self.old & OPTIONS or self.new & OPTIONS or a.value & b.value):
            if (self.changes or (b.henceforth and a.value & b.value)) and max(len(self.old), len(self.new)) <= 3:
                return LIKELY if meant or together or self.recalled else CONFLICTS
            return CONFLICTS if not (a.subject or b.subject) and self._differ_in_rivals_alone() else doubt(0.4)
        if self.remeasured and self.old | self.new == numbers(self.old | self.new) and a.held - self.old:
            return LIKELY if a.held - self.old == b.held - self.new and self.changes else doubt(0.5)
        return LIKELY if self.changes and self.recalled and self._both_named() and not b.subject else None

    def _unlike(self) -> bool:
        """Both values are known, and known to do different jobs."""
        return bool(families(self.old) and families(self.new)) and not self.rivals

    def _both_named(self) -> bool:
        return bool(self.old & self.a.names and self.new & self.b.names) and not self._unlike()

    def _differ_in_rivals_alone(self) -> bool:
        return len(self.old) == len(self.new) == 1

    def flipped(self) -> Judgement | None:
        """One of the two rules out what the other takes."""
        a, b = self.a, self.b
        shared = a.held & b.held
        if len(shared) < 2 and not shared & (a.names | b.names) and not self.earlier.same_chat(self.later):
            return None
        if a.held == b.held:
            return SUPERSEDES
        if numbers(a.held ^ b.held) or self.scope == "apart":
            return None
        if b.negative and b.held <= a.words:
            whole = self.names(b.value) or (a.subject <= b.held and len(a.subject) >= 2 and a.adds)
            return LIKELY if whole or likeness(a.held, b.held) >= 0.6 else doubt(0.5)
        if a.negative and a.held <= b.held and a.terse and b.terse and self.later.from_dialogue:
            return LIKELY if self.changes and len(b.held - a.held) <= 2 else CONFLICTS
        if b.negative and a.held <= b.held:
            return doubt(0.5)  # an exception, as a rule
        return doubt(0.5) if likeness(a.held, b.held) >= 0.5 else None
