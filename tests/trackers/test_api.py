import time

import pytest
from loose_ends import serving

from onrecord.knowledge import registry
from onrecord.knowledge.settings.issues import Destination
from onrecord.trackers import NoAnswerError, RefusedError, TrackerError
from onrecord.trackers.api import api_address
from onrecord.trackers.github import GitHub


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
