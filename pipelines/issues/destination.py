"""The tracker that a project's issues go to."""

from ...knowledge import registry
from ...knowledge.home import Home
from ...knowledge.settings.issues import Destination
from ...sources.git.repositories import Repository
from ...trackers import Tracker, TrackerError
from ..publish.files import project_folders


def open_tracker(home: Home, project: str, repository: Repository | None) -> Tracker:
    settings, pages = home.settings.issues.project(project), project_folders(home).get(project)
    remote = repository and repository.remote
    found = {
        "folder": settings.folder or (pages and pages / "issues"),
        "remote": remote and (remote.host, remote.path),
        "remote_url": remote and remote.scheme and remote.url,
    }
    return registry.load("trackers", settings.tracker).open(Destination.model_construct(**dict(settings) | found))


def too_public(tracker: Tracker) -> TrackerError:
    return TrackerError(
        f"Anybody can read {tracker.name}, at least once signed in. Issues quote your chats, so none is filed. "
        "Set `allow_public = true` under [issues] to file them all the same."
    )
