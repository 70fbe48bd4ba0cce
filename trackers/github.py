"""GitHub's REST API, on github.com or an Enterprise server."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Self

from ..knowledge.settings.issues import Destination
from ..text.times import iso
from . import Comment, GoneError, Issue, NoAnswerError, TrackerError
from . import api as http

API = "https://api.github.com"
TOKENS = ("GITHUB_TOKEN", "GH_TOKEN")
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}


class GitHub:
    def __init__(self, url: str, repository: str, token: str) -> None:
        self.api = http.Api("GitHub", url, token, _HEADERS)
        self.path = f"repos/{repository}"
        self.name, self.address = f"GitHub {repository}", f"{self.api.base}{self.path}".casefold()
        self._written = False

    @classmethod
    def open(cls, settings: Destination) -> Self:
        url = settings.api_url or API
        return cls(url, http.repository_at(url, settings, nested=False), http.token_for(settings, TOKENS))

    def public(self) -> bool:
        with http.understood("GitHub"):
            about = self.api.get(self.path)
            if about.get("has_issues") is False:
                raise TrackerError(f"Issues are switched off in {self.name}.")
            # An internal repository counts as private there, yet everyone in the enterprise can read it.
            return not about["private"] or about.get("visibility", "private") != "private"

    def issues(self) -> Iterator[Issue]:
        # Oldest first, so that an issue which somebody opens meanwhile shifts no page.
        with http.understood("GitHub"):
            for item in self.api.pages(f"{self.path}/issues", state="all", sort="created", direction="asc"):
                if "pull_request" not in item:
                    yield _issue(item)

    def comments(self, issue: Issue) -> Iterator[Comment]:
        with http.understood("GitHub"), suppress(GoneError):  # the issue was deleted after it was listed
            for item in self.api.pages(f"{self.path}/issues/{issue.number}/comments"):
                author = (item.get("user") or {}).get("login", "")  # a deleted account has none
                yield Comment(item["html_url"], item.get("body") or "", author, iso(item.get("created_at")))

    def create(self, title: str, body: str, labels: Sequence[str]) -> Issue:
        self._pace()
        with http.understood("GitHub", NoAnswerError):
            return _issue(self.api.post(f"{self.path}/issues", {"title": title, "body": body, "labels": list(labels)}))

    def issue(self, number: int) -> Issue | None:
        with http.understood("GitHub"):
            item = self.api.find(f"{self.path}/issues/{number}")
            return item and _issue(item)

    def edit(self, issue: Issue, body: str, reopen: bool) -> None:
        self._pace()
        fields = {"body": body} | ({"state": "open"} if reopen else {})
        self.api.change("PATCH", f"{self.path}/issues/{issue.number}", fields)

    def offer(self, branch: str, base: str, title: str, body: str) -> str:
        with http.understood("GitHub"):
            for item in self.api.pages(f"{self.path}/pulls", state="all", head=f"{self.path.split('/')[1]}:{branch}"):
                return item["html_url"]
            self._pace()
            fields = {"title": title, "body": body, "head": branch, "base": base, "draft": True}
            return self.api.post(f"{self.path}/pulls", fields)["html_url"]

    def close(self) -> None:
        self.api.client.close()

    def _pace(self) -> None:
        if self._written:
            http.sleep(1)  # GitHub asks for a second between two writes
        self._written = True


def _issue(item: Any) -> Issue:
    body, at = item.get("body") or "", iso(item.get("created_at"))
    comments, declined = item.get("comments", 1), item.get("state_reason") in ("not_planned", "duplicate")
    return Issue(int(item["number"]), item["html_url"], body, item["state"] == "open", at, comments, declined)
