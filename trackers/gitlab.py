"""GitLab's REST API, on gitlab.com or a server of one's own."""

from collections.abc import Iterator, Sequence
from typing import Any, Self
from urllib.parse import quote

from ..knowledge.settings.issues import Destination
from ..text.times import iso
from . import Comment, Issue, NoAnswerError, TrackerError
from . import api as http

API = "https://gitlab.com/api/v4"
TOKENS = ("GITLAB_TOKEN",)


class GitLab:
    def __init__(self, url: str, repository: str, token: str) -> None:
        self.api = http.Api("GitLab", url, token)
        self.path = f"projects/{quote(repository, safe='')}"
        self.name, self.address = f"GitLab {repository}", f"{self.api.base}{self.path}".casefold()

    @classmethod
    def open(cls, settings: Destination) -> Self:
        url = settings.api_url or API
        return cls(url, http.repository_at(url, settings, nested=True), http.token_for(settings, TOKENS))

    def public(self) -> bool:
        with http.understood("GitLab"):
            about = self.api.get(self.path)
            if about.get("issues_access_level") == "disabled" or about.get("issues_enabled") is False:
                raise TrackerError(f"Issues are switched off in {self.name}.")
            # Whoever is signed in can read an internal project.
            return "private" not in (about.get("visibility"), about.get("issues_access_level"))

    def issues(self) -> Iterator[Issue]:
        with http.understood("GitLab"):
            yield from map(
                _issue, self.api.pages(f"{self.path}/issues", scope="all", order_by="created_at", sort="asc")
            )

    def comments(self, issue: Issue) -> Iterator[Comment]:
        with http.understood("GitLab"):
            for note in self.api.pages(f"{self.path}/issues/{issue.number}/notes", order_by="created_at", sort="asc"):
                if not note.get("system"):
                    url, author = f"{issue.url}#note_{note['id']}", (note.get("author") or {}).get("username", "")
                    yield Comment(url, note.get("body") or "", author, iso(note.get("created_at")))

    def create(self, title: str, body: str, labels: Sequence[str]) -> Issue:
        fields = {"title": title, "description": body, "labels": ",".join(labels)}
        with http.understood("GitLab", NoAnswerError):
            return _issue(self.api.post(f"{self.path}/issues", fields))

    def issue(self, number: int) -> Issue | None:
        with http.understood("GitLab"):
            item = self.api.find(f"{self.path}/issues/{number}")
            return item and _issue(item)

    def edit(self, issue: Issue, body: str, reopen: bool) -> None:
        fields = {"description": body} | ({"state_event": "reopen"} if reopen else {})
        self.api.change("PUT", f"{self.path}/issues/{issue.number}", fields)

    def offer(self, branch: str, base: str, title: str, body: str) -> str:
        with http.understood("GitLab"):
            for item in self.api.pages(f"{self.path}/merge_requests", state="all", source_branch=branch):
                return item["web_url"]
            # Only its title makes it a draft.
            fields = {"title": f"Draft: {title}", "description": body, "source_branch": branch, "target_branch": base}
            return self.api.post(f"{self.path}/merge_requests", fields)["web_url"]

    def close(self) -> None:
        self.api.client.close()


def _issue(item: Any) -> Issue:
    body, at, notes = item.get("description") or "", iso(item.get("created_at")), item.get("user_notes_count", 1)
    declined = bool(item.get("moved_to_id") or (item.get("_links") or {}).get("closed_as_duplicate_of"))
    return Issue(int(item["iid"]), item["web_url"], body, item["state"] == "opened", at, notes, declined)
