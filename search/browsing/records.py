"""Records to browse: each project's, filtered lists, look-alikes, and one record's story."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

from ...knowledge.attribution import author, named, stated_at
from ...knowledge.records import Citation, LinkType, Record
from ...knowledge.store.records import records_of
from ...renderers.project import CurrentPage, current_page
from ...text.terms import Terms, likeness, plain, terms
from ..retrieval.catalog import Catalog

_BEFORE: dict[LinkType, str] = {"supersedes": "Replaces", "refines": "Refines", "revives": "Goes back to"}
_LEAST_ALIKE = 0.1


# All that a project's records and its CURRENT.md are made from.
_CHECKSUMS = """
    SELECT project, sum(part) FROM (
        SELECT project, hash(body) AS part FROM records UNION ALL SELECT project, hash(body, 1) FROM pending
        UNION ALL SELECT project, hash(state) FROM artefact_states state
    ) GROUP BY 1"""


@dataclass
class Stored:
    checksum: int | None
    records: Sequence[Record]
    pending: Sequence[Record]
    page: CurrentPage | None = None  # once it was asked for

    @cached_property
    def by_id(self) -> dict[str, Record]:
        return {record.id: record for record in (*self.records, *self.pending)}


_kept: dict[str, Stored] = {}  # from one snapshot to the next, since most runs change one project


def of_project(catalog: Catalog, name: str) -> Stored:
    def checksums() -> dict[str, int]:
        for gone in _kept.keys() - catalog.projects:
            _kept.pop(gone, None)
        return catalog.database.mapping(_CHECKSUMS)

    def load() -> Stored:
        checksum, known = catalog.once("checksums", checksums).get(name), _kept.get(name)
        if not known or known.checksum != checksum:
            database = catalog.database
            known = _kept[name] = Stored(checksum, records_of(database, name), records_of(database, name, "pending"))
        return known

    return catalog.once(("stored", name), load)


def page_of(catalog: Catalog, name: str) -> CurrentPage:
    own = of_project(catalog, name)
    if own.page is None:
        own.page = catalog.once(("page", name), lambda: current_page(catalog.database, name, list(own.records)))
    return own.page


def by_id(catalog: Catalog, id: str) -> Record | None:
    sql = "SELECT id, project FROM records UNION ALL SELECT id, project FROM pending"
    project = catalog.once("owners", lambda: catalog.database.mapping(sql)).get(id)
    return of_project(catalog, project).by_id[id] if project else None


def pending_ids(catalog: Catalog) -> set[str]:
    return catalog.once("pending", lambda: set(catalog.database.column("SELECT id FROM pending")))


def standing_of(record: Record) -> str:
    """Returns its status, but `holds` or `gone` in the place of `accepted`."""
    return record.status if record.status != "accepted" else "holds" if record.holds else "gone"


def person(record: Record) -> str:
    """Returns the name of whoever settled it, if the source gives one, else `user` or `assistant`."""
    return named(record.by, author(record))


def settled_at(record: Record) -> str:
    return stated_at(record) or ""


FACETS: dict[str, Callable[[Record], str]] = {
    "topic": lambda record: record.topic or "",
    "kind": lambda record: record.kind,
    "status": standing_of,
    "person": person,
}


def filtered(records: Iterable[Record], wanted: Mapping[str, str], since: str = "", until: str = "") -> list[Record]:
    """Returns those with the `wanted` value of each facet, settled between two days, both included."""
    found = list(records)
    for name, value in wanted.items():
        found = [record for record in found if FACETS[name](record) == value]
    if since or until:
        found = [record for record in found if (day := settled_at(record)[:10]) and since <= day <= (until or day)]
    return found


def choices(records: Sequence[Record]) -> dict[str, list[tuple[str, int]]]:
    """Returns each facet's values, with how many records have each."""
    counts = {name: Counter(filter(None, map(value_of, records))) for name, value_of in FACETS.items()}
    return {name: sorted(own.items(), key=lambda pair: pair[0].casefold()) for name, own in counts.items()}


def most_like(record: Record, others: Iterable[Record], count: int) -> list[Record]:
    own = wording(record.statement)
    scored = ((likeness(own, wording(other.statement)), other.id, other) for other in others if other.id != record.id)
    return [other for score, _, other in heapq.nlargest(count, scored) if score >= _LEAST_ALIKE]


@lru_cache(maxsize=50_000)
def wording(statement: str) -> Terms:
    return terms(plain(statement))


@dataclass(frozen=True, slots=True)
class Event:
    at: str
    label: str = ""  # how the other record relates to it
    quotes: Sequence[Citation] = ()  # of one turn
    record: Record | None = None


def story(record: Record, others: Mapping[str, Record]) -> list[Event]:
    """Returns what came before it, its quotes in the order in which they were said, and what came after."""
    before = [
        Event(settled_at(others[id]), label, record=others[id])
        for type, label in _BEFORE.items()
        for id in record.linked(type)
        if id in others
    ]
    after = [("Replaced by", record.superseded_by), *(("Settled by", id) for id in record.linked("settled_by"))]
    after += [("In conflict with", id) for id in record.linked("conflicts_with")]
    return [
        *sorted(before, key=lambda event: event.at),
        *(Event(quotes[0].at or "", quotes=quotes) for quotes in by_turn(record.evidence)),
        *(Event(settled_at(others[id]), label, record=others[id]) for label, id in after if id in others),
    ]


def by_turn(citations: Iterable[Citation]) -> list[list[Citation]]:
    """Groups quotes in the order in which they were said."""
    ordered = sorted(citations, key=lambda c: (c.at or "", c.conversation_id, c.turn, c.start))
    return [list(own) for _, own in groupby(ordered, lambda c: (c.conversation_id, c.turn))]
