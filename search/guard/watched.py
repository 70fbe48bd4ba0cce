"""A record as the guard reads it: its words, what it chose, and what it ruled out."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...knowledge.guarded import COMMITS, QUOTES
from ...knowledge.records import Record
from ...text.terms import all_terms, is_common, plain
from .lines import spelling, terms_in, words_in

_REASON, _QUOTE = 0.5, 0.45  # the weight of a word there; one of the statement weighs 1
_QUOTE_LENGTH = 500
_FEWEST = 40  # records; among fewer, no word would count as rare
_COMMON = 0.7
_USUAL_LENGTH = 25  # of a record's weights, summed
_IDENTIFIER = re.compile(r"[a-z\d][A-Z]|[^\W_]_[^\W_]")
_AS_CODE = re.compile(r"`[-.]*([\w-]+)(?:\(\))?`|(?<![\w-])--(\w[\w-]+)")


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
        return terms_in(self.record.statement)

    @cached_property
    def weights(self) -> dict[str, float]:
        record = self.record
        quotes = terms_in(" ".join(citation.quote[:_QUOTE_LENGTH] for citation in record.evidence[:QUOTES]))
        reason = terms_in(" ".join([record.rationale or "", *(old.statement for old in self.replaced)]))
        return dict.fromkeys(quotes, _QUOTE) | dict.fromkeys(reason, _REASON) | dict.fromkeys(self.stated, 1.0)

    @cached_property
    def sides(self) -> tuple[list[str], list[str]]:
        """The statement's words for what it takes, and for what it gives up. Those of its reason are in neither."""
        from ...extractors.consolidation.judges.rules.gist import gist_of

        gist = gist_of(self.record.statement)
        taken, against = gist.held, gist.against
        if gist.negative:
            taken, against = frozenset[str](), against | gist.value
        if self.record.status == "rejected":
            taken, against = frozenset[str](), gist.value if gist.negative else gist.value or gist.held
        tokens = [(token, all_terms(plain(token))) for token in self.record.statement.split()]
        chosen, ruled_out = (
            [word for token, own in tokens if own and own <= side for word in words_in(token)]
            for side in (taken, against)
        )
        return chosen, ruled_out

    @cached_property
    def names(self) -> dict[str, str]:
        """The identifiers and technologies of its statement, by their spelling."""
        return names_in(self.record.statement)

    @cached_property
    def chosen_names(self) -> dict[str, str]:
        return {key: name for key, name in self.names.items() if key in map(spelling, self.sides[0])}

    @cached_property
    def banned_names(self) -> dict[str, str]:
        """Also the technologies of the records that it replaced, if it names one in their place."""
        own = {key: name for key, name in self.names.items() if key in map(spelling, self.sides[1])}
        for old in self.replaced if technologies(self.record.statement) else ():
            chosen = Watched(old).chosen_names
            own |= {key: chosen[key] for key in technologies(old.statement) if key in chosen and key not in self.names}
        return {key: name for key, name in own.items() if key not in self.chosen_names}


def names_in(text: str) -> dict[str, str]:
    coined = [word for word in words_in(text) if _IDENTIFIER.search(word)]
    coined += [name or flag for name, flag in _AS_CODE.findall(text)]
    return {spelling(name): name for name in coined if len(name) > 2} | technologies(text)


def technologies(text: str) -> dict[str, str]:
    """Returns those that are written as one word, by their spelling."""
    from ...extractors.entities.technologies import is_technology, technologies_in

    named = {found.name for found in technologies_in(text)}
    words = [word for word in words_in(text) if named and is_technology(word)]
    return {spelling(w): w for w in words if any(found.name in named for found in technologies_in(f"use {w}"))}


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
        self._norms = {one: max(sum(one.weights.values()) / _USUAL_LENGTH, 0.5) ** 0.4 for one in self.all}

    def rarity(self, term: str) -> float:
        """Returns 1 for a word of one record only, and less the more records or projects have it."""
        rare = math.log(1 + self._size / max(len(self._holders.get(term, ())), 1)) / math.log(1 + self._size)
        return rare * (_COMMON if is_common(term) else 1)

    def scores(self, terms: dict[str, float]) -> Iterator[tuple[Watched, float]]:
        """Yields each record that has any of these weighted terms, with the sum of their weights."""
        sums: Counter[Watched] = Counter()
        for term in sorted(terms.keys() & self._holders.keys()):
            weight = terms[term] * self.rarity(term)
            for watched in self._holders[term]:
                sums[watched] += weight * watched.weights[term]  # pyright: ignore[reportArgumentType]
        return ((watched, total / self._norms[watched]) for watched, total in sums.items())
