"""A record as the guard reads it: its words, what it chose, and what it ruled out."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ...extractors.consolidation.judges.rules.gist import gist_of
from ...extractors.entities.technologies import is_technology, technologies_in
from ...knowledge.guarded import COMMITS, QUOTES
from ...knowledge.records import Record
from ...text.terms import NOTHING, all_terms, is_common, plain
from .lines import spelling, terms_in, words_in

_REASON, _QUOTE = 0.5, 0.5  # the weight of a word there; one of the statement weighs 1
_QUOTE_LENGTH = 500
_FEWEST = 40  # records; among fewer, no word would count as rare
_COMMON = 0.8
_USUAL_LENGTH = 25  # of a record's weights, summed
_SHORTER = 0.4  # how much a long record is marked down
_IDENTIFIER = re.compile(r"[a-z\d][A-Z][a-z]|[^\W_]_[^\W_]")
_AS_CODE = re.compile(r"`[-.]*([\w-]+)(?:\(\))?`|(?<![\w-])--(\w[\w-]+)")


@dataclass(frozen=True)
class Side:
    """What a record takes, or what it gives up."""

    words: dict[str, str]  # by their spelling
    names: dict[str, str]  # those of them that are written as code
    technologies: set[str]


@dataclass(frozen=True, eq=False)
class Watched:
    record: Record
    replaced: tuple[Record, ...] = ()

    @property
    def commits(self) -> list[str]:
        """Those that state it, carry it out, or took in the edits of its exchange."""
        record = self.record
        own = [record.sha, *record.linked("implemented_by")[:COMMITS], *record.landed_in[:COMMITS]]
        return list(dict.fromkeys(filter(None, own))) if record.status != "rejected" else []

    @cached_property
    def stated(self) -> set[str]:
        return _terms(self.record.statement)

    @cached_property
    def weights(self) -> dict[str, float]:
        record = self.record
        quotes = terms_in(" ".join(citation.quote[:_QUOTE_LENGTH] for citation in record.evidence[:QUOTES]))
        reason = terms_in(record.rationale or "").union(*(_terms(old.statement) for old in self.replaced))
        return dict.fromkeys(quotes, _QUOTE) | dict.fromkeys(reason, _REASON) | dict.fromkeys(self.stated, 1.0)

    @property
    def negative(self) -> bool:
        """Whether all that it says is what not to do."""
        return gist_of(self.record.statement).negative

    @cached_property
    def chosen(self) -> Side:
        gist = gist_of(self.record.statement)
        return self._side(NOTHING if gist.negative or self.record.status == "rejected" else gist.held)

    @cached_property
    def ruled_out(self) -> Side:
        """With the technologies of the records that it replaced, if it takes another in their place."""
        gist = gist_of(self.record.statement)
        if self.record.status == "rejected":
            return self._side(gist.value)
        own = self._side(gist.against | (gist.value if gist.negative else NOTHING))
        named = {found.name for found in technologies_in(self.record.statement)}
        earlier = {
            name for old in self.replaced if self.chosen.technologies for name in Watched(old).chosen.technologies
        }
        return Side(own.words, own.names, (own.technologies - self.chosen.technologies) | (earlier - named))

    def _side(self, terms: frozenset[str]) -> Side:
        statement = self.record.statement
        tokens = [token for token in statement.split() if (own := all_terms(plain(token))) and own <= terms]
        words = {spelling(word): word for token in tokens for word in words_in(token)}
        coded = {spelling(name or flag) for name, flag in _AS_CODE.findall(statement)}
        names = {key: word for key, word in words.items() if len(key) > 2 and (key in coded or is_coined(word))}
        named = {found.name for found in technologies_in(f"use {' '.join(tokens)}")}
        return Side(words, names, named & {found.name for found in technologies_in(statement)})


def is_coined(word: str) -> bool:
    """Whether a word is an identifier of several parts, which no other code would have by chance."""
    return bool(_IDENTIFIER.search(word)) and not is_technology(word)


def _terms(statement: str) -> set[str]:
    return terms_in(" ".join([statement, *(found.name for found in technologies_in(statement))]))


class Watchlist:
    """A project's records, found by their words."""

    def __init__(self, records: Sequence[Record]) -> None:
        replaced: dict[str | None, list[Record]] = defaultdict(list)
        for record in records:
            replaced[record.superseded_by].append(record)
        self.all = [Watched(r, tuple(replaced[r.id])) for r in records if r.status != "superseded"]
        self._holders: dict[str, list[Watched]] = defaultdict(list)
        for watched in self.all:
            for term in watched.weights:
                self._holders[term].append(watched)
        self._size = max(len(self.all), _FEWEST)
        self._norms = {one: max(sum(one.weights.values()) / _USUAL_LENGTH, 0.5) ** _SHORTER for one in self.all}

    def rarity(self, term: str) -> float:
        """Returns 1 for a word of one record only, and less the more records or projects have it."""
        rare = math.log(1 + self._size / max(len(self._holders.get(term, ())), 1)) / math.log(1 + self._size)
        return rare * (_COMMON if is_common(term) else 1)

    def scores(self, terms: set[str]) -> dict[Watched, float]:
        """Returns each record that has any of these terms, with the sum of their weights."""
        sums: dict[Watched, float] = defaultdict(float)
        for term in sorted(terms & self._holders.keys()):
            rarity = self.rarity(term)
            for watched in self._holders[term]:
                sums[watched] += rarity * watched.weights[term] / self._norms[watched]
        return sums
