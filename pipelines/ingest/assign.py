"""Gives every conversation a project, and says why."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from ...knowledge.conversation import UNASSIGNED
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...knowledge.process import Share
from ...knowledge.settings import Settings
from ...knowledge.store import projects
from ...knowledge.store.database import Database
from ...knowledge.store.working import Store
from ...sources.git.repositories import enclosing_repository, open_repository
from ...sources.projects.model import Header, Placement
from ...sources.projects.rules import Rules
from ..progress import Counts, Progress

VERSION = 2  # changing how projects are assigned means changing this


def is_due(home: Home, database: Database) -> bool:
    return database.state("assignments") != _fingerprint(home, database)


def assign_projects(home: Home, store: Store, progress: Progress, share: Share = map) -> Counts:
    if not is_due(home, store):
        return Counter()
    from ...sources.projects.filing import file_conversations, follow_parents
    from .inference import place_unfiled
    from .joins import find_joins

    headers = [Header(*row) for row in projects.headers(store)]
    placed = file_conversations(headers, home.settings, find_joins(home, store, headers))
    with store.transaction():
        inferred = place_unfiled(store, home.settings, progress, headers, placed, share)
        placed |= {id: placement for id, placement in inferred.items() if placement.project != UNASSIGNED}
        counts = _save(store, progress, inferred | follow_parents(headers, placed, home.settings))
        store.set_state("assignments", _fingerprint(home, store))
    return counts


def _fingerprint(home: Home, database: Database) -> str:
    settings, sums = home.settings, projects.checksums(database)
    rules = Rules(settings.projects)
    return keyed(home.key, VERSION, sums, settings.mixed, settings.projects, rules.remotes, rules.repository_names)


def _save(store: Store, progress: Progress, placed: Mapping[str, Placement]) -> Counts:
    stored = projects.load_assignments(store)
    changed = {
        id: (new.project, new.reason) for id, new in placed.items() if stored.get(id) != (new.project, new.reason)
    }
    projects.save_assignments(store, changed, list(stored.keys() - placed.keys()))
    moved = Counter(new.basis for id, new in placed.items() if id not in stored or stored[id][0] != new.project)
    if inferred := moved["inferred"]:
        chats = "1 unfiled chat was" if inferred == 1 else f"{inferred:,} unfiled chats were"
        progress.note(f"{chats} placed by inference; `onrecord projects show NAME` gives the reasons.")
    if joined := moved["joined"]:
        logs = "1 log" if joined == 1 else f"{joined:,} logs"
        progress.note(f"{logs} joined a repository of another name; `onrecord projects show NAME` gives the evidence.")
    if left := moved["none"]:
        chats = "1 chat fits" if left == 1 else f"{left:,} chats fit"
        progress.note(f"{chats} no known project; see `onrecord projects show {UNASSIGNED}`.")
    return Counter({"chats placed by inference": inferred, "chats left unassigned": left})


def repositories_of(database: Database, settings: Settings) -> dict[str, list[Path]]:
    """The top folders of each project's repositories on this machine; a project with none is left out.

    First comes the one in onrecord.toml, then those that were read, then those in which its logs were held.
    """
    found: dict[str, list[Path]] = defaultdict(list)
    for name, project in settings.projects.items():
        if project.repo and project.repo.is_dir():
            repository = open_repository(project.repo)
            found[name].append(repository.root if repository else project.repo.resolve())
    for name, cwd in projects.working_folders(database):
        if repository := enclosing_repository(cwd):
            found[name] += [repository.main_root, repository.root]
    return {name: list(dict.fromkeys(roots)) for name, roots in found.items()}
