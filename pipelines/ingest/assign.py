"""Gives every conversation a project, and says why."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from ...knowledge.conversation import COMMIT, DOCUMENT, UNASSIGNED
from ...knowledge.hashing import keyed
from ...knowledge.settings import Settings
from ...knowledge.store.database import Database
from ...sources.git.repositories import enclosing_repository, open_repository
from ...sources.projects.filing import file_conversations, follow_parents
from ...sources.projects.model import Header, Placement
from ...sources.projects.rules import Rules
from ..context import Run
from .inference import place_unfiled

VERSION = 1  # changing how projects are assigned means changing this


def assign_projects(run: Run) -> None:
    store, settings = run.store, run.home.settings
    if store.state("assignments") == _fingerprint(run):
        return
    headers = _headers(store)
    placed = file_conversations(headers, settings)
    with store.transaction():
        inferred = place_unfiled(run, headers, placed)
        _save(run, inferred | follow_parents(headers, placed | _assigned(inferred), settings))
        store.set_state("assignments", _fingerprint(run))


def _assigned(placements: Mapping[str, Placement]) -> dict[str, Placement]:
    return {id: placement for id, placement in placements.items() if placement.project != UNASSIGNED}


def _fingerprint(run: Run) -> str:
    """Covers all that the result depends on, and the result itself, which `onrecord forget` may have cut into."""
    tables = {"conversations": "id, digest, folder, asked_project", "moves": "*", "assignments": "*"}
    sums = [
        run.store.value(f"SELECT sum(hash(t)) FROM (SELECT {columns} FROM {table}) t")
        for table, columns in tables.items()
    ]
    settings = run.home.settings
    rules = Rules(settings.projects)
    return keyed(run.home.key, VERSION, sums, settings.mixed, settings.projects, rules.remotes, rules.repository_names)


def _headers(database: Database) -> list[Header]:
    rows = database.tuples("""
        SELECT id, source, title, parent_id, repository, cwd, remote, branch, collection, folder, asked_project,
               moves.project,
               parent_id IS NOT NULL AND id NOT IN (SELECT conversation_id FROM turns WHERE role = 'user')
        FROM conversations LEFT JOIN moves ON conversation_id = id ORDER BY id""")
    return [Header(*row) for row in rows]


def _save(run: Run, placed: Mapping[str, Placement]) -> None:
    store = run.store
    stored = {id: (project, reason) for id, project, reason in store.tuples("SELECT * FROM assignments")}
    changed = {id: new for id, new in placed.items() if stored.get(id) != (new.project, new.reason)}
    store.delete("assignments", "conversation_id", [*changed, *(stored.keys() - placed.keys())])
    store.load(
        "assignments", [{"conversation_id": id, "project": p.project, "reason": p.reason} for id, p in changed.items()]
    )
    moved = [new for id, new in changed.items() if id not in stored or stored[id][0] != new.project]
    inferred, left = (sum(new.basis == basis for new in moved) for basis in ("inferred", "none"))
    if inferred:
        run.report.counts["chats placed by inference"] += inferred
        chats = "1 unfiled chat was" if inferred == 1 else f"{inferred:,} unfiled chats were"
        run.report.notes.append(f"{chats} placed by inference; `onrecord projects show NAME` gives the reasons.")
    if left:
        run.report.counts["chats left unassigned"] += left
        chats = "1 chat fits" if left == 1 else f"{left:,} chats fit"
        run.report.notes.append(f"{chats} no known project; see `onrecord projects show {UNASSIGNED}`.")


def repositories_of(database: Database, settings: Settings) -> dict[str, list[Path]]:
    """The top folders of each project's repositories on this machine; a project with none is left out.

    First comes the one in onrecord.toml, then those that were read, then those in which its logs were held.
    """
    found: dict[str, list[Path]] = defaultdict(list)
    for name, project in settings.projects.items():
        if project.repo and project.repo.is_dir():
            repository = open_repository(project.repo)
            found[name].append(repository.root if repository else project.repo.resolve())
    held = database.tuples(
        """SELECT project, cwd FROM conversations JOIN assignments ON conversation_id = id
           WHERE cwd IS NOT NULL AND project <> ? GROUP BY ALL
           ORDER BY project, bool_or(source IN (?, ?)) DESC, count(*) DESC, cwd""",
        [UNASSIGNED, COMMIT, DOCUMENT],
    )
    for name, cwd in held:
        if repository := enclosing_repository(cwd):
            found[name] += [repository.main_root, repository.root]
    return {name: list(dict.fromkeys(roots)) for name, roots in found.items()}
