"""Loopback servers with the paging, fields and errors that GitHub's and GitLab's API manuals give."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from loose_ends import configure, serving

from onrecord.trackers import api

TOKEN = "token-" + "for-tests"
PAGE = 2  # a server may give fewer than were asked for


class Service:
    """`faults` are answers that come before the true ones: `(method, answer)`, or "lost" and "dropped" for a POST."""

    def __init__(self, name):
        self.name, self.github = name, name == "github"
        self.issues, self.requests, self.faults, self.sleeps, self.pulls = [], [], [], [], []
        self.public, self.now = False, "2026-04-01T10:00:00.000Z"
        self.root = "/repos/acme/shop" if self.github else "/api/v4/projects/acme%2Fshop"

    @property
    def api_url(self):
        return self.url + ("" if self.github else "/api/v4")

    @property
    def posts(self):
        return [path for method, path in self.requests if method == "POST"]

    def settings(self, more=""):
        return (
            f'[issues]\ntracker = "{self.name}"\nrepository = "acme/shop"\napi_url = "{self.api_url}"\n'
            f'owners = ["@Olive"]\n{more}'
        )

    def add(self, title="By hand", body=None, **fields):
        self.issues.append({"title": title, "body": body, "open": True, "comments": [], **fields})
        return self.issues[-1]

    def answer(self, request, body):
        self.requests.append((request.command, request.path))
        fault = self.faults.pop(0)[1] if self.faults and self.faults[0][0] == request.command else None
        if fault and fault != "lost":
            return None if fault == "dropped" else fault
        if request.headers["authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        url = urlsplit(request.path)
        query, path = dict(parse_qsl(url.query)), url.path.removeprefix(self.root)
        if path == "":
            return 200, {"private": not self.public, "visibility": "public" if self.public else "private"}, {}
        if path == "/issues" and request.command == "POST":
            self.add(body["title"], body["body" if self.github else "description"], labels=body["labels"])
            return None if fault else (201, self.shown(len(self.issues)), {})
        if path == "/issues":
            state = query.get("state", "open" if self.github else "all")
            numbers = [
                n for n, it in enumerate(self.issues, 1) if not it.get("deleted") and (state == "all" or it["open"])
            ]
            return self.paged(url, query, [self.shown(n) for n in numbers])
        if (found := re.fullmatch(r"/issues/(\d+)", path)) and not self.issues[int(found[1]) - 1].get("deleted"):
            if request.command == ("PATCH" if self.github else "PUT"):
                it = self.issues[int(found[1]) - 1]
                it["body"] = body["body" if self.github else "description"]
                it["open"] |= body.get("state") == "open" if self.github else body.get("state_event") == "reopen"
            return None if fault else (200, self.shown(int(found[1])), {})
        if path == ("/pulls" if self.github else "/merge_requests"):
            link = dict.fromkeys(["html_url" if self.github else "web_url"], "https://tracker.example.com/pulls/1")
            if request.command == "POST":
                self.pulls.append(body)
                return None if fault else (201, link, {})
            branch = query["head"].removeprefix("acme:") if self.github else query["source_branch"]
            return 200, [link for pull in self.pulls if branch in pull.values()], {}
        if found := re.fullmatch(rf"/issues/(\d+)/{'comments' if self.github else 'notes'}", path):
            return self.paged(url, query, self.comments(int(found[1])))
        return 404, {"message": "Not Found"}, {}

    def shown(self, number):
        it, at = self.issues[number - 1], self.now
        link, count = f"https://tracker.example.com/acme/shop/issues/{number}", len(it["comments"])
        if self.github:
            state, more = "open" if it["open"] else "closed", {"pull_request": {}} if it.get("pull") else {}
            return {"number": number, "html_url": link, "body": it["body"], "state": state, "comments": count,
                    "created_at": at, "state_reason": it.get("reason"), **more}  # fmt: skip
        return {"id": 900 + number, "iid": number, "web_url": link, "description": it["body"], "created_at": at,
                "state": "opened" if it["open"] else "closed", "user_notes_count": count}  # fmt: skip

    def comments(self, number):
        shown = [
            {"id": n, "body": text, "created_at": f"2026-04-02T10:{n:02}:00Z"}
            | (
                {"user": {"login": who}, "html_url": f"https://tracker.example.com/issues/{number}#issuecomment-{n}"}
                if self.github
                else {"author": {"username": who}, "system": False}
            )
            for n, (who, text) in enumerate(self.issues[number - 1]["comments"])
        ]
        return shown + [{"id": 99, "body": "veto", "author": {"username": "olive"}, "system": True}] * (not self.github)

    def paged(self, url, query, items):
        if not self.github and query.get("sort") != "asc":
            items = items[::-1]
        page = int(query.get("page", 1))
        more = page * PAGE < len(items)
        link = f'<{self.url}{url.path}?{urlencode({**query, "page": page + 1})}>; rel="next"'
        headers = ({"Link": link} if more else {}) | ({} if self.github else {"X-Next-Page": page + 1 if more else ""})
        return 200, items[(page - 1) * PAGE : page * PAGE], headers


def _service(name, home, monkeypatch):
    service = Service(name)
    monkeypatch.setenv(f"{name.upper()}_TOKEN", TOKEN)
    monkeypatch.setattr(api, "sleep", service.sleeps.append)
    with serving(service.answer) as service.url:
        configure(home, service.settings())
        yield service


@pytest.fixture(params=["github", "gitlab"])
def service(request, home, monkeypatch):
    yield from _service(request.param, home, monkeypatch)


@pytest.fixture
def github(home, monkeypatch):
    yield from _service("github", home, monkeypatch)
