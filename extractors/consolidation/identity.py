"""Finds a record again after its wording, its extractor or the splitting of its turn has changed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from ...knowledge.records import AFTERMATH, Kind, Record, Status
from ...text.terms import Terms, all_terms, likeness, numbers, plain, share
from .ids import Place
from .mentions import WAITING

T = TypeVar("T")


class Trace(NamedTuple):
    """What a claim is known again by."""

    kind: Kind
    status: Status
    statement: str
    places: tuple[Place, ...]

    @classmethod
    def of(cls, record: Record) -> "Trace":
        own = [citation.place for citation in record.evidence if citation.purpose not in AFTERMATH]
        return cls(record.kind, record.status, record.statement, tuple(own or [record.evidence[0].place]))

    @property
    def words(self) -> Terms:
        return all_terms(plain(self.statement))


class Finder(Generic[T]):
    def __init__(self, traces: Iterable[tuple[T, Trace]]) -> None:
        self._by_turn: dict[tuple[str, str], list[tuple[T, Trace]]] = defaultdict(list)
        for item, trace in traces:
            for turn in dict.fromkeys(place[:2] for place in trace.places):
                self._by_turn[turn].append((item, trace))

    def find(self, wanted: Trace, *, loosely: bool = False) -> list[T]:
        """For each passage of the wanted claim, the item that is most like it there; best first.

        One passage can yield several claims and one "yes" can accept several offers, so the words must agree too.
        `loosely` waives that, for when any record on the passage is better than none.
        """
        words = wanted.words
        found: list[tuple[float, T]] = []
        for place in wanted.places:
            there = self._by_turn.get(place[:2], [])
            scored = [(_agreement(wanted, words, place, trace, loosely), item) for item, trace in there]
            best = max((score for score, _ in scored), default=0)
            found += [(score, item) for score, item in scored if score == best and best > 0]
        return list(dict.fromkeys(item for _, item in sorted(found, key=lambda pair: -pair[0])))


def _agreement(wanted: Trace, words: Terms, place: Place, trace: Trace, loosely: bool) -> float:
    theirs = trace.words
    alike = likeness(words, theirs) if words or theirs else 1
    if place not in trace.places:
        return alike if alike >= 0.75 and numbers(words) == numbers(theirs) and wanted.kind == trace.kind else 0
    contained = max(share(words, theirs), share(theirs, words), alike)
    whole = set(trace.places) <= set(wanted.places) and place == trace.places[0] and place in wanted.places[:2]
    stance = (wanted.status == "rejected") == (trace.status == "rejected")
    comparable = (wanted.kind in WAITING) == (trace.kind in WAITING)
    if not loosely and not (comparable and (contained >= 0.6 if not stance or not whole else alike > 0)):
        return 0
    return 1 + 2 * alike + stance / 2 + (wanted.kind == trace.kind) / 4


def aliases(
    before: Sequence[Record], after: Sequence[Record], merged: Mapping[str, str], known: Mapping[str, str]
) -> dict[str, str]:
    """Old id to the id that stands for it now, with chains resolved. `merged` has the ids of restatements."""
    live = {record.id for record in after}
    moved = dict(merged)
    lost = [record for record in before if record.id not in live and record.id not in moved]
    if lost:
        finder = Finder((record.id, Trace.of(record)) for record in after)
        for record in lost:
            if found := finder.find(Trace.of(record), loosely=True):
                moved[record.id] = found[0]
    resolved = {alias: moved.get(id, id) for alias, id in known.items()} | moved
    return {alias: id for alias, id in resolved.items() if alias not in live}
