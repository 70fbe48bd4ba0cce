"""Writes ACTIONS.md when what it is made from has changed."""

from pathlib import Path

from ...knowledge.home import Home
from ...knowledge.store.database import Database
from ..progress import Counts
from .files import project_folders
from .pages import renderers_version
from .reports import Reports


def write_actions(database: Database, reports: Reports, out: Path | None = None) -> Counts:
    """Writes ACTIONS.md, and cleans GAPS.md and issue files of what has since been forgotten."""
    reports.clean_outdated()
    basis = database.revision + renderers_version()
    if (folder := _folder(reports.home, out)) and not reports.is_current(folder / "ACTIONS.md", basis):
        from .loose_ends import render_actions

        reports.write_page(folder, "ACTIONS.md", render_actions(database), basis)
    return reports.counts


def _folder(home: Home, out: Path | None) -> Path | None:
    """Never inside a repository that holds only one project's pages, since the page speaks of all."""
    settings = home.settings
    if chosen := out or settings.issues.actions:
        return chosen.expanduser().resolve()
    folders = project_folders(home)
    for project, folder in reversed(folders.items()):
        own = settings.project(project)
        if not (own.out and folder.is_relative_to(home.within(project, own.out))):
            return folder.parent
    return home.path if folders else None
