"""Which projects' records are out of date. Light to import, since most runs find none."""

from collections import defaultdict

from ... import __version__
from ...extractors.consolidation import VERSION
from ...knowledge.hashing import digest
from ...knowledge.home import Home
from ...knowledge.store import consolidation, projects
from ...knowledge.store.corrections import Filed, anchored, stored_corrections
from ...knowledge.store.database import Database
from ..forget.reredact import rules_applied
from ..ingest.assign import repositories_of
from . import code

Due = dict[str, str | None]


def due_projects(home: Home, database: Database) -> Due:
    """Returns those whose records are out of date, each with a hash of all that they are made from, if anything."""
    corrections, ownerless = corrections_by_project(database), consolidation.checksum(database, None)
    repositories, wanted = repositories_of(database, home.settings), {}
    # Paths at HEAD and the names of topics are redacted here, and may be in no stored conversation.
    rules = (VERSION, code.VERSION, __version__, rules_applied(database))
    for project, own in consolidation.checksums(database).items():
        filed = corrections[project]
        cited = consolidation.checksum(database, anchored(filed)) if filed else None
        lines = [(entry.project, entry.correction.line()) for entry in filed]
        heads = list(code.heads_of(repositories.get(project, [])).values())
        wanted[project] = digest(*rules, own, ownerless, cited, lines, heads)
    stored = consolidation.fingerprints(database)
    return {name: wanted.get(name) for name in sorted({*wanted, *stored}) if wanted.get(name) != stored.get(name)}


def corrections_by_project(database: Database) -> dict[str, list[Filed]]:
    """A correction concerns the project that its record is in, and those that its passages are filed under."""
    filed = stored_corrections(database)
    owners = projects.project_of(database, anchored(filed))
    found: dict[str, list[Filed]] = defaultdict(list)
    for entry in filed:
        for project in {entry.project, *(owners[id] for id in anchored([entry]) if id in owners)}:
            found[project].append(entry)
    return found
