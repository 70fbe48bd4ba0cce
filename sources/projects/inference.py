"""Placing an unfiled chat by the names and terms of known projects.

A project's score is the share of the chat's term weight that points to it, plus a fixed amount if the chat names it.
A term points to a project as far as it is used there and nowhere else. When in doubt, the chat stays unassigned.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ...knowledge.conversation import UNASSIGNED
from .model import Placement, words_of
from .names import Name
from .terms import KEPT, Terms

ENOUGH = 0.075
MARGIN = 2  # times the runner-up's score

_LEANING = 0.2  # a score, before other unfiled chats are heard, at which a chat stops counting against the project
_BACKGROUND = 2  # how strongly a term's use in other unfiled chats counts against it
_RARELY = 0.01  # a rate of use this low says little: a long history holds nearly every word once
_PADDING = 60  # weight added to each chat's own, so that two words of a tiny chat do not decide
_FEWEST_TERMS = 4  # shared ones, unless one of them is a file name or an identifier


@dataclass(frozen=True, slots=True)
class Mention:
    name: Name
    prominent: bool  # in the title, in the opening message, or in several messages

    @property
    def worth(self) -> float:
        if self.name.kind == "term":
            return 4 * ENOUGH
        return ENOUGH * (1 if self.prominent else 0.5) * (1 if self.name.kind == "distinct" else 0.67)


@dataclass(frozen=True, slots=True)
class Unfiled:
    id: str
    terms: Terms
    mentions: Sequence[Mention] = ()


@dataclass
class Profiles:
    """How often each project's own conversations use each term."""

    sizes: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    uses: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    only: frozenset[str] | None = None  # the terms that will be asked about, if they are known

    def add(self, project: str, terms: Sequence[str], *, chat: bool) -> None:
        # A commit says far less than a chat, so it counts as a fraction of one.
        self.sizes[project] += 1 if chat else len(terms) / KEPT
        for term in terms if self.only is None else self.only.intersection(terms):
            self.uses[term][project] += 1


def infer(chats: Sequence[Unfiled], profiles: Profiles) -> dict[str, Placement]:
    """A placement for each chat; one that stays unassigned is told why."""
    # Words that many unfiled chats share are everyday words, unless those chats are all about the same project.
    background: dict[str, Counter[str | None]] = defaultdict(Counter)
    for chat, leaning in zip(chats, leanings := [_leaning(chat, profiles) for chat in chats], strict=True):
        for term in chat.terms:
            background[term][leaning] += 1
    placed = {}
    for chat, leaning in zip(chats, leanings, strict=True):
        others = {term: background[term] - Counter([leaning]) for term in chat.terms}
        placed[chat.id] = _decide(chat, _shares(chat, profiles, others, len(chats)))
    return placed


def _leaning(chat: Unfiled, profiles: Profiles) -> str | None:
    scores = {project: sum(shares.values()) for project, shares in _shares(chat, profiles, {}, 0).items()}
    best = max(sorted(scores), key=scores.__getitem__, default=None)
    return best if best and scores[best] >= _LEANING else None


def _shares(
    chat: Unfiled, profiles: Profiles, others: Mapping[str, Counter[str | None]], unfiled: int
) -> dict[str, Terms]:
    """For each project, what each term adds to its score."""
    total = sum(chat.terms.values()) + _PADDING
    shares: dict[str, Terms] = defaultdict(dict)
    for term, weight in chat.terms.items():
        uses, elsewhere = profiles.uses.get(term, {}), others.get(term) or Counter()
        rates = {project: min(1, n / (profiles.sizes[project] + 2)) for project, n in uses.items()}
        for project, n in uses.items():
            against = _BACKGROUND * (elsewhere.total() - elsewhere[project]) / (unfiled + 10)
            purity = rates[project] / (sum(rates.values()) + against + _RARELY)
            # One use is all that a project with one chat can show, but is chance in a large one.
            support = n / (n + min(1, max(0, profiles.sizes[project] - 1) / 8))
            shares[project][term] = weight * purity**2 * support / total
    return shares


def _decide(chat: Unfiled, shares: Mapping[str, Terms]) -> Placement:
    named = {m.name.project: m for m in sorted(chat.mentions, key=lambda m: (m.worth, m.name.text))}
    scores, shared = {}, {}
    for project in {*shares, *named}:
        mention = named.get(project)
        said = words_of(mention.name.text) if mention else ()
        terms = {term: share for term, share in shares.get(project, {}).items() if term not in said}
        shared[project] = sorted(terms, key=lambda term: (-terms[term], term))[:4]
        if mention or len(terms) >= _FEWEST_TERMS or any(map(_is_identifier, terms)):
            scores[project] = sum(terms.values()) + (mention.worth if mention else 0)
    best, *rest = sorted(scores, key=lambda project: (-scores[project], project)) or [None]
    if best is None or scores[best] < ENOUGH:
        return Placement(UNASSIGNED, "none", "nothing in it points clearly to a known project")
    if rest and scores[best] < MARGIN * scores[rest[0]]:
        return Placement(UNASSIGNED, "none", f"it could belong to {best} or to {rest[0]}")
    return Placement(best, "inferred", f"inferred: it {' and '.join(_grounds(named.get(best), shared[best]))}")


def _is_identifier(term: str) -> bool:
    return "_" in term or "." in term


def _grounds(mention: Mention | None, terms: Sequence[str]) -> Iterable[str]:
    if mention:
        yield f'mentions "{mention.name.text}"' + (" (`terms` in onrecord.toml)" if mention.name.kind == "term" else "")
    if terms:
        yield f"uses the project's terms {', '.join(terms)}"
