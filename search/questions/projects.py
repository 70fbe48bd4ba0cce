"""From what a caller calls a project to the names in the store."""

import re
from collections.abc import Sequence
from pathlib import Path

from ...knowledge.settings import Settings
from ...knowledge.store.database import Database
from ...sources.git.remotes import Remote, remote_key
from ...sources.git.repositories import enclosing_repository, repository_name
from ..context.pack import plain
from ..retrieval.catalog import Catalog

EVERY = ("all", "*")

_PATH = re.compile(r"[.~]{1,2}(?:[/\\]|$)|[/\\]|[A-Za-z]:[/\\]")


def resolve(catalog: Catalog, settings: Settings, asked: str, readable: Sequence[str], base: Path) -> list[str]:
    """`asked` is a name, `owner/repo`, a remote URL or a path, which may be relative to `base`."""
    if asked in readable:
        return [asked]
    if named := _named(asked, readable):
        return named
    if asked.casefold() in EVERY:
        return list(readable)
    if _PATH.match(asked):
        return _at(catalog, settings, asked, readable, base)
    remote = Remote.parse(asked)
    return _of_repository(
        catalog, settings, remote_key(asked), remote.name if remote else asked.split("/")[-1], readable
    )


def of_folder(catalog: Catalog, settings: Settings, folder: Path, readable: Sequence[str]) -> list[str]:
    """The project of the repository that holds a folder, if it has one."""
    repository = enclosing_repository(str(folder))
    places = [folder, repository.main_root] if repository else [folder]
    configured = [
        (len(project.repo.resolve().parts), name)
        for name, project in settings.projects.items()
        if name in readable and project.repo and any(place.is_relative_to(project.repo.resolve()) for place in places)
    ]
    if configured:
        return [max(configured)[1]]
    if repository is None:
        return []
    remote = repository.remote
    return _of_repository(catalog, settings, remote and remote.key, repository.name, readable)


def _at(catalog: Catalog, settings: Settings, asked: str, readable: Sequence[str], base: Path) -> list[str]:
    # Merely looking at a network path makes Windows sign in to its host.
    if not re.match(r"[/\\]{2}", asked) and "\0" not in asked:
        folder = (base / (Path.home() / asked[2:] if asked.startswith("~") else asked)).resolve()
        if found := of_folder(catalog, settings, folder, readable):
            return found
        asked = str(folder) if asked[0] in ".~" else asked
    return _of_repository(catalog, settings, None, repository_name(asked, None) or "", readable)


def _of_repository(
    catalog: Catalog, settings: Settings, key: str | None, name: str, readable: Sequence[str]
) -> list[str]:
    """A remote tells more than a name does. Of several projects, the one with most conversations there wins."""
    held = [row for row in catalog.once("repositories", lambda: repositories(catalog.database)) if row[0] in readable]
    ruled = (p for p in readable if key and key in map(remote_key, settings.project(p).remotes))
    by_remote = (project for project, remote, _ in held if key and remote == key)
    by_name = (project for project, _, repository in held if repository and repository == name.casefold())
    return [*ruled, *by_remote, *_named(name, readable), *by_name][:1]


def repositories(database: Database) -> list[tuple[str, str | None, str | None]]:
    """Returns projects with the remote and the name of a repository, those with most conversations there first."""
    rows = database.tuples("""
        SELECT project, remote, repository FROM conversations JOIN assignments ON conversation_id = id
        GROUP BY ALL ORDER BY count(*) DESC, 1, 2, 3""")
    return [(project, remote and remote_key(remote), name and name.casefold()) for project, remote, name in rows]


def _named(name: str, readable: Sequence[str]) -> list[str]:
    return [project for project in readable if plain(project) == plain(name)]
