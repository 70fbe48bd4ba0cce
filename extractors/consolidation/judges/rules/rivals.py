"""Options of which a project takes one for a given job. Two rivals for one subject cannot both hold."""

from .....text.terms import NOTHING, Terms, all_terms, stems
from ....entities.catalogue import CATALOGUE


def _term(spellings: list[str]) -> Terms:
    """One term for a technology, since two would rival each other. A name of several words has none."""
    names = [name.lstrip("!").lower() for name in sorted(spellings, key=lambda name: name[0] != "!")]
    return next(filter(None, (all_terms(name) for name in names if name.rstrip("+#").isalnum())), NOTHING)


def _read() -> tuple[dict[str, Terms], dict[str, Terms]]:
    members: dict[str, Terms] = {}
    asked: dict[str, Terms] = {}
    for number, row in enumerate(row for row in CATALOGUE if row.rivalry):
        rivals = stems(row.options).union(*map(_term, row.technologies))
        for table, found in ((asked, stems(row.rivalry)), (members, rivals)):
            for term in found:
                table[term] = table.get(term, NOTHING) | {f"#{number}"}
    return members, asked


_MEMBERS, _ASKED = _read()
# Members that are everyday words too: they rival one another, but name no option by themselves.
_EVERYDAY = stems("""
    fly render railway compose express spark disk ghost rest cursor offset tab space local public private optional
    mandatory required dark light magic password cookie serial integer float decimal daily hourly nightly weekly monthly
    yearly annually quarterly parcel paddle resend clerk temporal bunny excel plausible polling squash rebase github
    email iis spanner presto hive pulsar swift dart julia groovy gin hibernate discord
""")
_KNOWN = frozenset(_MEMBERS)
OPTIONS = _KNOWN - _EVERYDAY


def families(found: Terms) -> Terms:
    return NOTHING.union(*map(_MEMBERS.__getitem__, found & _KNOWN))


def asked_for(found: Terms) -> Terms:
    """The families that words such as "database" or "hosting" ask for."""
    return NOTHING.union(*(_ASKED[term] for term in found if term in _ASKED))


def labels(found: Terms, among: Terms) -> Terms:
    """Those of the terms that only ask for one of these families."""
    return frozenset(term for term in found if _ASKED.get(term, NOTHING) & among)
