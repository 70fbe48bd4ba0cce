"""`[issues]` in onrecord.toml, and `[issues.projects.NAME]` for what differs in one project."""

from typing import Annotated

from pydantic import AfterValidator, Field

from .projects import Rules
from .section import Location, PluginSection, registered


class TrackerSettings(PluginSection):
    group = "trackers"

    tracker: Annotated[str, AfterValidator(lambda name: registered(name, "trackers"))] = "folder"
    folder: Location | None = None  # none: issues/ among the project's pages
    repository: str | None = None  # owner/name; none: the remote of the project's repository
    api_url: str | None = None  # none: that of github.com or gitlab.com
    token_variable: str | None = None  # none: GITHUB_TOKEN or GH_TOKEN, or GITLAB_TOKEN
    allow_public: bool = False  # issues quote chats, so a repository that anybody can read must be asked for
    owners: Rules = ()  # the user names whose answers and vetoes count
    labels: Rules = ("onrecord",)
    limit: int = Field(default=5, ge=0)  # new issues for a project in one sync


class Destination(TrackerSettings):
    """What a tracker is opened with: one project's settings, with `folder` filled in if the project has pages."""

    remote: tuple[str, str] | None = None  # the host and path of its repository's remote
    remote_url: str | None = None  # the same with scheme and port, if it is a web address


class IssueSettings(TrackerSettings):
    actions: Location | None = None  # the folder of ACTIONS.md; none: beside the projects' folders
    projects: dict[str, TrackerSettings] = Field(default_factory=dict)

    def project(self, name: str) -> TrackerSettings:
        own = self.projects.get(name, TrackerSettings())
        return self.model_copy(update={key: getattr(own, key) for key in own.model_fields_set})
