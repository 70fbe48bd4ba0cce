import time

import pytest
from loose_ends import serving

from onrecord.knowledge import registry
from onrecord.knowledge.settings.issues import Destination
from onrecord.sources.git.remotes import Remote
from onrecord.trackers import NoAnswerError, RefusedError, TrackerError
from onrecord.trackers.api import api_address, repository_at
from onrecord.trackers.github import GitHub
from onrecord.trackers.gitlab import GitLab


def client(service):
    return registry.load("trackers", service.name).open(Destination(api_url=service.api_url, repository="acme/shop"))


def test_every_page_is_read_and_closed_issues_too(service):
    for n in range(5):
        service.add(body=f"body {n}", open=n != 3)
    issues = list(client(service).issues())
    assert [(i.number, i.body, i.open) for i in issues] == [(n + 1, f"body {n}", n != 3) for n in range(5)]


def test_pull_requests_are_no_issues(github):
    github.add(pull=True)
    github.add()
    assert [issue.number for issue in client(github).issues()] == [2]


def test_comments_come_oldest_first_without_system_notes(service):
    service.add(comments=[("ann", "one"), ("bo", "two"), ("ann", "three")])
    tracker = client(service)
    comments = list(tracker.comments(next(tracker.issues())))
    assert [(c.author, c.text) for c in comments] == service.issues[0]["comments"]
    assert len({comment.url for comment in comments}) == 3


@pytest.mark.parametrize(
    ("status", "headers", "message", "least"),
    [
        (429, {"Retry-After": 17}, "", 17),
        (403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": "soon"}, "", 25),
        (429, {"RateLimit-Remaining": 0, "RateLimit-Reset": "soon"}, "", 25),
        (403, {}, "You have exceeded a secondary rate limit", 60),
    ],
)
def test_a_rate_limit_is_waited_out(github, status, headers, message, least):
    headers = {name: int(time.time()) + 40 if value == "soon" else value for name, value in headers.items()}
    github.faults = [("POST", (status, {"message": message}, headers))]
    assert client(github).create("Title", "Body", []).number == 1
    assert len(github.sleeps) == 1
    assert least <= github.sleeps[0] <= 60


def test_a_long_rate_limit_stops_and_says_when(service):
    service.faults = [("GET", (429, {}, {"Retry-After": 1800}))]
    with pytest.raises(TrackerError, match="30 minutes"):
        client(service).public()
    assert not service.sleeps


def test_writes_to_github_are_a_second_apart(github):
    tracker = client(github)
    tracker.create("One", "", [])
    tracker.create("Two", "", [])
    assert github.sleeps == [1]


def test_reads_are_tried_again_and_writes_never(service):
    service.faults = [("GET", (502, {}, {})), ("GET", "dropped"), ("POST", (502, {}, {}))]
    tracker = client(service)
    assert tracker.public() is False
    with pytest.raises(NoAnswerError):
        tracker.create("Title", "Body", [])
    assert len(service.posts) == 1


@pytest.mark.parametrize(
    ("status", "error", "advice"),
    [(403, TrackerError, "may not"), (404, TrackerError, "no such"), (410, TrackerError, "switched off"),
     (422, RefusedError, "refused"), (201, NoAnswerError, "not what")],
)  # fmt: skip
def test_errors_advise_and_never_quote_the_server(github, status, error, advice):
    github.faults = [("POST", (status, {"message": "private words"}, {}))]
    with pytest.raises(error, match=advice) as raised:
        client(github).create("Title", "Body", [])
    assert "private words" not in str(raised.value)


@pytest.mark.parametrize(
    ("method", "status", "message", "advice"),
    [
        ("GET", 410, "Gone", "API version"),
        ("POST", 410, "This API version is no longer supported", "API version"),
        ("POST", 400, "The X-GitHub-API-Version header names no supported version", "API version"),
        ("GET", 410, "Issues are disabled for this repo", "switched off"),
        ("POST", 403, "Repository was archived", "archived"),
        ("GET", 451, "", "legal"),
    ],
)
def test_a_status_with_several_causes_names_the_right_one(github, method, status, message, advice):
    github.faults = [(method, (status, {"message": message}, {}))]
    with pytest.raises(TrackerError, match=advice) as raised:
        list(client(github).issues()) if method == "GET" else client(github).create("Title", "Body", [])
    assert not isinstance(raised.value, RefusedError)  # which would go on to the next issue


def test_single_sign_on_is_named(github):
    github.faults = [("GET", (403, {}, {"X-GitHub-SSO": "required"}))]
    with pytest.raises(TrackerError, match="single sign-on"):
        client(github).public()


def test_an_issue_that_was_deleted_meanwhile_has_no_comments(github):
    github.add(comments=[("ann", "one")])
    [issue] = client(github).issues()
    github.faults = [("GET", (410, {"message": "This issue was deleted"}, {}))]
    assert list(client(github).comments(issue)) == []


@pytest.mark.parametrize(
    ("tracker", "about", "public"),
    [
        (GitLab, {"visibility": "internal", "issues_access_level": "enabled"}, True),
        (GitLab, {"visibility": "internal", "issues_access_level": "private"}, False),
        (GitLab, {"visibility": "public", "issues_access_level": "private"}, False),
        (GitLab, {"visibility": "private", "issues_access_level": "enabled"}, False),
        (GitLab, {"visibility": "one that is yet to come"}, True),
        (GitLab, {}, True),
        (GitHub, {"private": True, "visibility": "internal"}, True),
        (GitHub, {"private": True, "visibility": "private"}, False),
        (GitHub, {"private": True}, False),
        (GitHub, {"private": False}, True),
    ],
)
def test_only_what_is_closed_to_all_but_members_is_private(github, tracker, about, public):
    github.faults = [("GET", (200, about, {}))]
    assert tracker(github.url, "acme/shop", "token").public() is public


@pytest.mark.parametrize(
    ("api_url", "address", "repository"),
    [
        ("https://example.org/gitlab/api/v4", "https://example.org/gitlab/acme/web/shop.git", "acme/web/shop"),
        ("https://example.org:8443/a/b/api/v4/", "https://example.org:8443/a/b/acme/shop", "acme/shop"),
        ("https://example.org/gitlab/api/v4", "git@example.org:acme/shop.git", "acme/shop"),
        ("https://example.org/gitlab/api/v4", "ssh://git@example.org:2222/gitlab/shop.git", "gitlab/shop"),
        ("https://example.org/api/v4", "https://example.org/gitlab/shop", "gitlab/shop"),
        ("https://www.example.org/api/v4", "https://www.example.org/acme/shop", "acme/shop"),
        ("https://api.github.com", "https://www.github.com/acme/shop", "acme/shop"),
        ("https://api.acme.ghe.com", "acme@acme.ghe.com:acme/shop.git", "acme/shop"),
        ("https://example.org/gitlab/api/v4", "https://example.org/gitea/acme/shop", None),
        ("https://example.org/api/v4", "https://example.org:3000/acme/shop", None),
        ("https://gitlab.com/api/v4", "https://github.com/acme/shop", None),
    ],
)
def test_the_repository_that_a_remote_names(api_url, address, repository):
    remote = Remote.parse(address)
    settings = Destination(remote=(remote.host, remote.path), remote_url=remote.scheme and remote.url)
    if repository:
        assert repository_at(api_url, settings, nested=True) == repository
    else:
        with pytest.raises(TrackerError, match="Set `repository`"):
            repository_at(api_url, settings, nested=True)


def test_a_wrong_token_is_named_but_not_shown(service, monkeypatch):
    monkeypatch.setenv(f"{service.name.upper()}_TOKEN", "mistyped")
    with pytest.raises(TrackerError, match="token is wrong") as raised:
        client(service).public()
    assert "mistyped" not in str(raised.value)


@pytest.mark.parametrize("how", ["link", "redirect"])
def test_the_token_never_goes_to_another_origin(service, how):
    reached = []
    with serving(lambda request, body: reached.append(request.path)) as other:
        answer = (200, [], {"Link": f'<{other}/x>; rel="next"'}) if how == "link" else (301, {}, {"Location": other})
        service.faults = [("GET", answer)]
        with pytest.raises(TrackerError, match="another host"):
            list(client(service).issues())
    assert reached == []


def test_a_renamed_repository_is_followed(github):
    github.faults = [("POST", (307, {}, {"Location": f"{github.url}{github.root}/issues"}))]
    assert GitHub.open(Destination(api_url=github.url, repository="acme/old")).create("Title", "Body", []).number == 1


@pytest.mark.parametrize("url", ["http://tracker.example.com", "tracker.example.com", "https://me:pw@example.com", ""])
def test_addresses_that_would_expose_the_token_are_refused(url):
    with pytest.raises(TrackerError, match="api_url"):
        api_address(url)
