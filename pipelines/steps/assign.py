"""Gives every conversation a project, and says why."""

from collections import defaultdict
from pathlib import Path

from ...knowledge.conversation import COMMIT, DOCUMENT, UNASSIGNED
from ...knowledge.database import Database
from ...knowledge.settings import Settings
from ...sources.repositories import enclosing_repository, open_repository
from .context import Run


def assign_projects(run: Run) -> None:
    sql = "SELECT id, coalesce(asked_project, repository, folder, 'unassigned'), '' FROM conversations"
    if run.store.tuples(f"{sql} EXCEPT SELECT * FROM assignments"):
        with run.store.transaction():
            run.store.execute(f"DELETE FROM assignments; INSERT INTO assignments {sql}")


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
