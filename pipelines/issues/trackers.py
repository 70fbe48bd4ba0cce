"""Opens the tracker that the settings name for a project."""

import re
from pathlib import Path

from ...knowledge.settings.issues import TrackerSettings
from ...sources.git.repositories import open_repository
from ...trackers import Tracker, TrackerError
from ...trackers.folder import Folder
from ..context import Run
from ..ingest.assign import repositories_of
from ..publish.reports import project_folders

_NAME = r"[A-Za-z0-9_-]*\.?[A-Za-z0-9_-][A-Za-z0-9_.-]*"


def open_tracker(run: Run, project: str, settings: TrackerSettings, folder: Path | None = None) -> Tracker:
    """`folder` overrides the settings."""
    if folder or settings.tracker == "folder":
        pages = project_folders(run).get(project)
        if chosen := folder or settings.folder or (pages and pages / "issues"):
            return Folder(chosen)
        raise TrackerError("It has no pages yet for its issues to lie among. Give --folder.")
    from ...trackers import api, github, gitlab

    service, make = (github, github.GitHub) if settings.tracker == "github" else (gitlab, gitlab.GitLab)
    url = settings.api_url or service.API
    repository = settings.repository or _remote(run, project, api.api_address(url).host)
    if not re.fullmatch(rf"{_NAME}(?:/{_NAME}){'' if service is github else '*'}", repository):
        raise TrackerError("`repository` under [issues] must be of the form owner/name.")
    return make(
        url, repository, api.token_from([settings.token_variable] if settings.token_variable else service.TOKENS)
    )


def _remote(run: Run, project: str, api_host: str) -> str:
    """Only a remote on the API's own host: the same name elsewhere may be a stranger's."""
    for root in repositories_of(run.store, run.home.settings).get(project, [])[:1]:
        remote = (repository := open_repository(root)) and repository.remote
        if remote and remote.host == api_host.removeprefix("api."):
            return remote.path
    raise TrackerError("It has no remote on the tracker's host. Set `repository` under [issues.projects.NAME].")
