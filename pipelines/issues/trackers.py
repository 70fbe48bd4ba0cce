"""Opens the tracker that the settings name for a project."""

from pathlib import Path

from ...knowledge import registry
from ...knowledge.home import Home
from ...knowledge.settings.issues import Destination, TrackerSettings
from ...knowledge.store.working import Store
from ...sources.git.repositories import open_repository
from ...trackers import Tracker
from ...trackers.folder import Folder
from ..ingest.assign import repositories_of
from ..publish.files import project_folders


def open_tracker(
    home: Home, store: Store, project: str, settings: TrackerSettings, folder: Path | None = None
) -> Tracker:
    """Returns the project's tracker. `folder` overrides the settings."""
    if folder:
        return Folder(folder)
    pages = project_folders(home).get(project)
    roots = repositories_of(store, home.settings).get(project)
    remote = repository.remote if roots and (repository := open_repository(roots[0])) else None
    found = {"folder": settings.folder or (pages and pages / "issues"), "remote": remote and (remote.host, remote.path)}
    return registry.load("trackers", settings.tracker).open(Destination.model_construct(**dict(settings) | found))
