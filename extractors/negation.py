"""Compares what a statement affirms and denies with its quotes, clause by clause. English only.

A negation reaches the next few words of its clause. A word on which the two sides differ is a conflict only if no
other word, such as "removed", could carry the negation instead.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ..text.terms import Terms, all_terms, plain
from ..text.wordlists import NEGATIONS

Conflict = Literal["reversed", "doubtful"]

_REACH = 2  # words that carry meaning
_ROOT = 5  # letters by which forms of a word of absence are matched
_SAME_CLAUSE = 0.7  # the share of their words at which two clauses differ in nothing but the negation

_WORD = re.compile(r"[^\W_]+")
_ASIDE = re.compile(r"\(([^()]*)\)")
_CLAUSE_END = re.compile(r"[,;:.!?]\s|[()—–]| - | (?:but|because|since|so|unless|when|if|until|while|which|that) ")
DENIAL = re.compile(r"\b(?:not(?! (?:only|just|sure)\b)|cannot|never|no longer|no|without|instead of|rather than)\b")
# These set a choice against another, which its quotes may tell of as what there was before.
_CONTRAST = re.compile(r"instead of|rather than|without")
# Whatever else can say that something is absent, past or ruled out.
ABSENCE = re.compile(
    rf"\b(?:{NEGATIONS}|nor|neither|nope|nah|without|instead|rather|only|unless|except|over|against"
    r"|from|off|out|away|alone|as.is|un[a-z]{4,}|non\S*|\w+less|\w+-free|lack\w*|miss\w*|absen\w+|empty|fail\w*|remov\w+"
    r"|drop\w*|skip\w*|avoid\w*|reject\w*|refus\w+|stop\w*|disabl\w+|disallow\w*|delet\w+|omit\w*|exclud\w+|replac\w+"
    r"|renam\w+|prevent\w*|forbid\w*|ban|banned|block\w*|ignor\w+|leave|left|defer\w*|postpon\w+|revert\w*|abandon\w*"
    r"|declin\w+|hid(?:e|es|den)|suppress\w*|rid|ditch\w*|scra(?:p|tch)\w*|retir\w+|deprecat\w+|optional|overkill)\b"
)
# A reason often tells what the ruled-out option would have done.
_SUPPOSING = re.compile(r"\b(?:would|otherwise)\b")
REFUSAL = re.compile(r"\W*(?:no|nope|nah|never|neither|do not)\b")


class _Denial(NamedTuple):
    words: tuple[str, ...]
    contrast: bool


class _Clause(NamedTuple):
    words: Terms
    denials: Sequence[_Denial]
    negated: Terms  # all that follows a negation
    absences: Terms  # its other words for what is absent, past or ruled out

    def likeness(self, other: "_Clause") -> float:
        return len(self.words & other.words) / len(self.words | other.words)

    def may_deny(self, word: str, other: "_Clause") -> bool:
        """A negation may stand elsewhere in a clause. A word of absence that both have accounts for no difference."""
        moved = all(any(not denial.contrast for denial in clause.denials) for clause in (self, other))
        return word in self.negated or moved or bool(self.absences - other.absences)


def conflict(text: str, quotes: Sequence[str]) -> Conflict | None:
    """Says whether the text denies what its quotes affirm, or affirms what they deny, and how plainly."""
    text, quotes = plain(text), [plain(quote) for quote in quotes]
    if _SUPPOSING.search(text):
        return None
    ours, theirs = list(_clauses(text)), [clause for quote in quotes for clause in _clauses(quote)]
    pairs = list(_dropped(ours, theirs))
    if not any(map(REFUSAL.match, quotes)):  # a "no" to another quote may account for any negation
        pairs += _added(ours, theirs)
    if not pairs:
        return None
    return "reversed" if any(one.likeness(other) >= _SAME_CLAUSE for one, other in pairs) else "doubtful"


def _dropped(ours: Sequence[_Clause], theirs: Sequence[_Clause]) -> Iterator[tuple[_Clause, _Clause]]:
    """A quote denies it, the text has it and nowhere denies it, and no quote that is as like the text affirms it."""
    for quoted in theirs:
        for words, _ in quoted.denials:
            stating = [clause for clause in ours if clause.words.issuperset(words)]
            if not stating or any(clause.may_deny(words[0], quoted) for clause in stating):
                continue
            stated = max(stating, key=quoted.likeness)
            if any(word[:_ROOT] in quoted.absences - stated.absences for word in quoted.negated):
                continue  # a double negative
            agreeing = (c for c in theirs if c.words.issuperset(words) and words[0] not in c.negated)
            if all(stated.likeness(other) < stated.likeness(quoted) for other in agreeing):
                yield stated, quoted


def _added(ours: Sequence[_Clause], theirs: Sequence[_Clause]) -> Iterator[tuple[_Clause, _Clause]]:
    """The text denies it, and the quote that is most like the text has it with no hint of absence."""
    for stated in ours:
        for words, contrast in stated.denials:
            quoting = [clause for clause in theirs if words[0] in clause.words]
            if contrast or not quoting or any(words[0] in clause.negated for clause in quoting):
                continue
            quoted = max(quoting, key=stated.likeness)
            if not quoted.may_deny(words[0], stated):
                yield stated, quoted


def _clauses(text: str) -> Iterator[_Clause]:
    """What is in brackets is a clause of its own, and does not part the one around it."""
    for part in _CLAUSE_END.split(", ".join([_ASIDE.sub("", text), *_ASIDE.findall(text)])):
        denials, negated = [], set[str]()
        for found in DENIAL.finditer(part):
            if following := [term for word in _WORD.findall(part[found.end() :]) for term in sorted(all_terms(word))]:
                contrast = bool(_CONTRAST.match(found[0])) or (found[0] == "not" and not found.start())
                denials.append(_Denial(tuple(following[:_REACH]), contrast))
                negated.update(following)
        bare = DENIAL.sub(" ", part)
        if words := all_terms(bare):
            yield _Clause(words, denials, frozenset(negated), frozenset(word[:_ROOT] for word in ABSENCE.findall(bare)))
