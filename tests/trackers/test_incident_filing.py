"""One issue for each error, against the trackers' mocks."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import guarding
import pytest
from incident_support import CART, NODE, PYTHON, report, shop
from loose_ends import configure, plant, said, serving
from markdown_it import MarkdownIt
from search_support import stock
from stored import perform
from support import commit, contents, conversation, git, onrecord

from onrecord.knowledge.conversation import Activity
from onrecord.knowledge.home import Home
from onrecord.pipelines import stages
from onrecord.pipelines.incidents import filing, queue
from onrecord.pipelines.incidents.queue import Queue
from onrecord.pipelines.session import open_session
from onrecord.renderers.incidents import Tally

ON = "[incidents]\n"
SECRET = "Tr0ub4" + "dor-x91Zq"


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def broke(once):
    return once(lambda: shop("shop"))


def file(error="ValueError: no stock", *options, expect=0):
    return report(error, "--apply", *options, expect=expect)


def seen(service):
    return [Tally.of(issue["body"]).seen for issue in service.issues]


def test_it_is_off_until_configured_and_a_dry_run_changes_nothing(home, github, broke):
    assert "add the line [incidents]" in file(expect=2).err
    configure(home, github.settings(ON))
    out = report().out
    assert "would file" in out and broke[:10] in out and "pull request 12" in out and "Greet" not in out
    assert not github.posts and not Queue(home).folder.exists()


def test_repeats_are_counted_in_one_issue_by_any_home(home, service, tmp_path):
    configure(home, service.settings(ON))
    file("ValueError: no stock of item 17")
    service.issues[0]["body"] += "\nA maintainer's note"
    file("ValueError: no stock of item 99", "--environment", "staging")
    file("ValueError: no such shop")
    configure(other := Home(tmp_path / "other"), service.settings(ON))
    service.issues[0]["open"] = False
    assert "reopened" in file("ValueError: no stock of item 5", "--home", other.path).out
    assert seen(service) == [3, 1] and len(service.posts) == 2 and service.issues[0]["open"]
    assert service.issues[0]["body"].endswith("note") and service.issues[0]["body"].count("**Seen") == 1
    service.issues[0]["open"] = False
    file("ValueError: no stock of item 6")
    assert seen(service) == [4, 1] and not service.issues[0]["open"]  # once a day at most
    assert not any(b"stock" in data for data in contents(home.path).values())


def test_a_declined_issue_stays_closed_and_a_deleted_one_is_filed_again(home, github):
    configure(home, github.settings(ON))
    file()
    github.issues[0].update(open=False, reason="not_planned")
    file()
    assert seen(github) == [2] and not github.issues[0]["open"]
    github.issues[0]["deleted"] = True
    file()
    assert seen(github) == [2, 1]


def test_an_error_waits_out_an_outage_a_public_tracker_and_the_hourly_cap(home, github):
    configure(home, github.settings(f"{ON}issues_per_hour = 1"))
    github.now, github.faults = datetime.now(UTC).isoformat(), [("GET", (401, {}, {}))]
    assert "1 error waits" in file(expect=1).out
    github.public = True
    assert "allow_public" in file("KeyError: 'sku'", expect=1).err and not github.posts
    github.public = False
    assert "issues_per_hour" in onrecord("incident", "--waiting", "--apply").err and seen(github) == [1]
    github.now = "2026-01-01T00:00:00Z"
    onrecord("incident", "--waiting", "--apply")
    assert seen(github) == [1, 1]


def test_a_lost_answer_files_and_counts_nothing_twice(home, github, monkeypatch):
    configure(home, github.settings(ON))
    github.faults = [("POST", "lost"), ("PATCH", "lost"), ("POST", "dropped")]
    file(), file(), file("KeyError: 'sku'", expect=1)
    assert "may still arrive" in onrecord("incident", "--waiting", "--apply").err and seen(github) == [2]
    monkeypatch.setattr(filing, "SETTLING", timedelta(0))
    onrecord("incident", "--waiting", "--apply")
    assert seen(github) == [2, 1]


@pytest.mark.parametrize("writes", [1, 2, 3, 5])
def test_a_kill_before_any_write_loses_and_doubles_nothing(home, github, monkeypatch, writes):
    configure(home, github.settings(ON))
    write, left = queue.write_atomically, iter(range(writes, -99, -1))

    def dying(*arguments, **options):
        if next(left) == 0:
            raise Killed
        write(*arguments, **options)

    monkeypatch.setattr(queue, "write_atomically", dying)
    for _ in range(2):
        try:
            file()
        except Killed:
            onrecord("incident", "--waiting", "--apply")
    assert next(left) < 0 and seen(github) == [2] and "No error waits" in onrecord("incident", "--waiting").out


def test_secrets_go_nowhere_and_text_stays_text(home, service, monkeypatch):
    configure(home, service.settings(f'{ON}notify_variable = "CHAT_HOOK"'))
    forged = "<!-- onrecord issue incident 0123456789abcdef seen-9 -->"
    live = f"@olive <!channel> fixes #4 [x](https://evil.example/a) <img src=x> {forged}"
    error = {
        "error_message": f"{live} {SECRET}",
        "stack_trace": f"Error: db password={SECRET}\n```\n/close\n{live}\n    at f (/a/b.js:1:1)",
        "service": f"`@olive {SECRET}",
        "environment": f"@olive {SECRET}",
    }
    service.faults, told = [("GET", (401, {}, {}))], []
    said = file(error, expect=1)
    stored = b"".join(contents(home.path).values()).decode()
    with serving(lambda request, body: told.append(body) or (200, "ok", {})) as url:
        monkeypatch.setenv("CHAT_HOOK", url)
        file(error), file(error)
    [issue], [note] = service.issues, told
    assert "evil" in stored and SECRET not in json.dumps([stored, said.out, said.err, issue, note])
    words = issue["title"] + issue["body"].split("\n", 2)[2]
    assert not re.search(r"@olive|#4|^/close|<!-- onrecord", words, re.MULTILINE)
    assert not re.search(r"<a |<img", MarkdownIt("commonmark").render(issue["body"]))
    assert not re.search(r"@olive|<!|https://evil|evil\.example", note["text"]) and note["text"].endswith("issues/1>")


def test_the_issue_cites_what_a_suspect_undid(home, github):
    configure(home, github.settings(ON))
    record = guarding.record(guarding.BACKUPS, rationale="The disk is small.")
    commit("shop", "Add the record", guarding.page(record))
    sha = commit("shop", "Tidy (#13)", {"shop/cart.py": CART.replace("30", "90")})
    git("shop", "remote", "add", "origin", "git@github.com:acme/shop.git")
    file(PYTHON)
    page = MarkdownIt("commonmark").render(github.issues[0]["body"])
    assert (
        f"<em>May have undone</em> <code>{record.id}</code> (unconfirmed)" in page
        and "The disk is small." in page
        and "turn 0" in page
    )
    assert f'href="https://github.com/acme/shop/commit/{sha}"' in page and 'shop/pull/13">' in page
    assert f"read against <code>{sha[:10]}</code>" in page


@pytest.mark.slow
def test_an_earlier_fix_of_the_same_words_elsewhere_is_not_cited(home):
    failed = Activity("0", "command", "npm test", "a-m1", outcome="error", output=NODE)
    edits = [Activity(path, "edit", path, "a-m1") for path in ("src/cart.js", "src/stock.js")]
    steps = (failed, *edits, Activity("3", "command", "npm test", "a-m1", outcome="ok", output=""))
    stock(home, conversation("Go.", "Trying.", id="a", activities=steps, project="shop"))
    assert "after editing `src/cart.js`, `src/stock.js`" in report(NODE).out
    assert "Earlier fixes" not in report(NODE.replace("cart.js", "tax.js")).out


@pytest.mark.slow
def test_issues_sync_leaves_an_incident_alone(home, github):
    configure(home, github.settings(ON))
    plant(home, said("Which queue should the shop use?", "open_question"))
    stock(home)
    file()
    body = github.issues[0]["body"]
    github.issues[0]["comments"].append(("olive", "Veto"))
    onrecord("issues", "sync", "--apply")
    assert github.issues[0]["body"] == body and not onrecord("review", "log", "--json").out


def test_a_waiting_error_is_sent_by_the_rules_of_that_day(home, github):
    configure(home, github.settings(ON))
    github.faults = [("GET", (401, {}, {}))]
    file("ValueError: Zanzibar is shut", expect=1)
    configure(home, github.settings(f'{ON}[redaction]\ndeny = ["Zanzibar"]'))
    onrecord("incident", "--waiting", "--apply")
    assert "is shut" in github.issues[0]["title"] and "Zanzibar" not in str(github.issues)


@pytest.mark.slow
def test_forget_reaches_a_waiting_error_and_an_issue_in_a_folder(home):
    configure(home, f'[issues]\nfolder = "../issues"\n{ON}issues_per_hour = 1')
    lesson = "TypeError: Cannot read properties of undefined (reading 'price') was fixed by loading prices first."
    plant(home, said(lesson, "learning", id="the-lesson"))
    with open_session(home) as run:
        perform(run, stages.SEARCH_INDEX, stages.SNAPSHOT)
    file(NODE.replace("item.price", "Zanzibar.price"))
    file("ValueError: Zanzibar is shut")
    issue = Path("issues/0001.md")
    assert "loading prices first" in issue.read_text(encoding="utf-8")
    onrecord("forget", "--value", "Zanzibar", "--conversation", "the-lesson", "--yes")
    kept = b"".join([*contents("issues").values(), *contents(Queue(home).folder).values()])
    assert b"is shut" in kept and b"Zanzibar" not in kept and b"loading prices" not in kept
    issue.write_text(issue.read_text(encoding="utf-8").replace("state: open", "state: closed"), encoding="utf-8")
    assert "reopened" in file(NODE).out and "Seen 2 times" in issue.read_text(encoding="utf-8")
