"""The briefing, histories, errors, naming a project, and the command line."""

from dataclasses import replace

import pytest
from search_support import citation, id_of, record, statements, stock
from support import commit, conversation, git, onrecord

from onrecord.interfaces.api import open_memory
from onrecord.knowledge.conversation import COMMIT, Activity
from onrecord.knowledge.home import Home
from onrecord.knowledge.store.working import open_store
from onrecord.text import echo, passages
from onrecord.text.errors import error_line

SQLITE, POSTGRES = "Keep the data in SQLite, in src/db.py.", "Move the CRM to Postgres."
LESSON = "The OperationalError that the database is locked goes away with a busy timeout."
LOCKED = "sqlite3.OperationalError: database is locked"
TRACE = f"""Traceback (most recent call last):
  File "C:\\deploy\\app\\src\\web.py", line 3, in handle
  File "C:\\deploy\\app\\src\\db.py", line 9, in save
  File "C:\\deploy\\Lib\\site-packages\\orm\\models.py", line 70, in run
{LOCKED}"""


def committed(letter, title, day, *files):
    changes = tuple(Activity(file, "edit", file, at=f"{day}T12:00:00Z") for file in files)
    return conversation(title, id=letter * 40, title=title, day=day, source=COMMIT, activities=changes, project="crm")


def session(id, day, *steps):
    activities = [
        Activity(str(n), kind, target, f"{id}-m0", f"{day}T10:00:00Z", outcome=outcome, output=output)
        for n, (kind, target, outcome, output) in enumerate(steps)
    ]
    place = {"project": "crm", "cwd": "/u/crm", "remote": "git@example.com:acme/customers.git"}
    return conversation("Fix the tests.", "Done\x1b[2J.", id=id, day=day, activities=tuple(activities), **place)


FAILED = ("command", "pytest", "error", f"Exit code 1\nE   {LOCKED}")
CHATS = [
    committed("a", "Add storage", "2026-03-02", "src/db.py", "tools/db.py"),
    committed("b", "Pool connections", "2026-05-11", "src/db.py"),
    committed("c", "Add routes", "2026-05-12", "src/web.py"),
    committed("d", "Tidy", "2026-05-13", "tools/db.py", "orm/models.py"),
    session("chat-1", "2026-04-01", FAILED, ("edit", "/u/crm/src/db.py", "ok", None), ("command", "pytest", "ok", "")),
    session("chat-2", "2026-04-09", FAILED),
    conversation("Sell hats.", id="chat-3", project="Hat Shop", repository="hats"),
]
BLOCKER = [citation("CI has no runner.", "chat-1"), citation("We added a runner.", "chat-2", purpose="closes")]
RECORDS = [
    record(SQLITE, status="superseded", ended="2026-05-10", superseded_by=id_of(POSTGRES)),
    record(POSTGRES, day="2026-05-10", links=[("supersedes", SQLITE)], sha="b" * 40, chat="b" * 40),
    record("Use MongoDB.", status="rejected", chat="chat-2"),
    record(LESSON, kind="learning", day="2026-04-01"),
    record("Who pays for hosting?", kind="open_question", status="open", chat="chat-2"),
    record("CI has no runner.", kind="blocker", status="closed", seen_in=3, evidence=tuple(BLOCKER)),
    record("Never commit secrets.", kind="preference", scope="global", project="Hat Shop", chat="chat-3"),
]


@pytest.fixture(scope="module")
def stocked(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("queries"))
    stock(home, *CHATS, records=RECORDS)
    with open_store(home) as store:
        store.load("aliases", [{"alias": id_of("merged"), "id": id_of(POSTGRES)}])
    stock(home, CHATS[0])
    return home.path


@pytest.fixture
def memory(stocked):
    with open_memory(stocked) as opened:
        yield opened


def titles(answer):
    return [row["title"] for row in answer["commits"]]


def test_briefing(memory):
    answer = memory.briefing("crm")
    assert statements(answer, "holds") == [POSTGRES, "Never commit secrets."]
    assert statements(answer, "open") == ["Who pays for hosting?"]
    assert statements(answer, "changed") == [SQLITE, POSTGRES]
    assert answer["changed"][0]["successor"]["statement"] == POSTGRES
    assert statements(answer, "ruled_out") == [SQLITE, "Use MongoDB."]
    blocker, failure = answer["recurring"]
    assert (blocker["seen_in"], blocker["solved_by"][0]["quote"]) == (3, "We added a runner.")
    assert (failure["seen_in"], failure["solved_by"][0]["after_editing"]) == (2, ["/u/crm/src/db.py"])


@pytest.mark.parametrize("subject", [id_of(POSTGRES), id_of(SQLITE), id_of("merged"), "Postgres", r".\src\db.py"])
def test_history_follows_the_chain_from_either_end(memory, subject):
    answer = memory.history(subject)
    assert [statement for statement in statements(answer) if statement != LESSON] == [SQLITE, POSTGRES]
    assert titles(answer)[0] == "Pool connections"


def test_a_files_history_has_its_commits_and_chats(memory):
    answer = memory.history("src/db.py")
    assert (answer["about"], titles(answer)) == ("file", ["Pool connections", "Add storage"])
    assert [row["conversation_id"] for row in answer["chats"]] == ["chat-1"]
    assert memory.history("src/absent.rs")["reason"]


def test_a_trace_leads_to_commits_records_and_fixes(memory):
    answer = memory.trace_error(TRACE)
    assert answer["files"] == ["src/db.py", "src/web.py"]
    assert titles(answer) == ["Pool connections", "Add routes", "Add storage"]
    assert statements(answer) == [POSTGRES]
    assert statements(answer, "fixes") == [LESSON]
    assert answer["failures"][0]["solved_by"][0]["passed"] == "pytest"
    assert memory.trace_error("Segmentation fault in libvulkan.so")["reason"]


@pytest.mark.parametrize(
    ("output", "line"),
    [
        (TRACE, LOCKED),
        ("TypeError: x is not a function\n    at run (/app/a.js:1:2)", "TypeError: x is not a function"),
        ("Error: Exit code 1\npanic: runtime error: index out of range", "panic: runtime error: index out of range"),
        ("Exit code 127\nbash: jq: command not found", "bash: jq: command not found"),
        ("Exit code 1\n3 files checked", None),
    ],
)
def test_the_line_that_states_the_error(output, line):
    assert error_line(output) == line


def test_a_summary(memory):
    answer = memory.read_conversation("chat-1")
    assert (answer["conversation"]["turns"], answer["files"]) == (2, ["src/db.py"])
    assert [turn["turn"] for turn in answer["results"]] == [0, 1]
    assert set(statements(answer, "records")) == {LESSON, SQLITE, "CI has no runner."}


@pytest.mark.parametrize(
    ("asked", "project"),
    [
        ("CRM", "crm"),
        ("hat-shop", "Hat Shop"),
        ("acme/customers", "crm"),
        ("https://example.com/acme/customers", "crm"),
        ("someone/hats", "Hat Shop"),
        (r"C:\Users\me\code\hats\src", "Hat Shop"),
        ("all", "all"),
    ],
)
def test_ways_to_name_a_project(memory, asked, project):
    assert memory.search("", project=asked)["project"] == project


def test_the_default_project_is_the_repository_around_the_start(memory, tmp_path):
    commit(tmp_path / "clone", "Start", {"src/a.py": ""})
    inside = replace(memory, started_in=tmp_path / "clone" / "src")
    assert inside.projects()["default"] == "all"
    git(tmp_path / "clone", "remote", "add", "origin", "https://example.com/acme/customers.git")
    assert inside.projects()["default"] == "crm"
    assert inside.search_conversations("hats")["results"] == []
    assert statements(inside.search("secrets")) == ["Never commit secrets."]
    assert memory.search("", project="./clone/src")["project"] == "crm"
    assert memory.search("", project="nope")["reason"] == "There is no such project. There are: Hat Shop, crm."


def test_a_limited_memory_shows_nothing_of_other_projects(memory):
    limited = memory.limited_to(["Hat Shop"])
    answers = [
        limited.search("postgres", project="all", include_superseded=True),
        limited.search(id_of(POSTGRES)),
        limited.search("", project="acme/customers"),
        limited.search_conversations("pool connections"),
        limited.read_conversation("chat-1"),
        limited.read_conversation("b" * 8, 0),
        limited.history(id_of("merged")),
        limited.history("src/db.py"),
        limited.trace_error(TRACE),
        limited.briefing("crm"),
    ]
    assert all("reason" in answer for answer in answers)
    assert "crm" not in str([*answers, limited.briefing(), limited.projects()])
    assert limited.pages("crm") == {}


@pytest.mark.parametrize(("what", "flags"), [("records", []), ("turns", ["--turns"])])
def test_json_is_in_the_exports_shape(stocked, what, flags):
    exported = onrecord("export", what, "--home", stocked).rows
    (found,) = onrecord("search", "postgres", "pool", *flags, "--json", "--limit", 1, "--home", stocked).rows
    assert {name: found[name] for name in exported[0]} in exported


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["search", "sqlite", "--include-superseded"], f"Replaced on 2026-05-10 by: {POSTGRES}"),
        (["search", "--turns", "done"], "  > Done[2J."),
        (["show", "bbbbbbbb", 0], "  > Pool connections"),
        (["brief", "--project", "crm"], "`pytest` passed after editing /u/crm/src/db.py (chat-1 turn 0)."),
        (["why", "src/db.py"], "2026-05-11 · bbbbbbbb · src/db.py"),
        (["trace", TRACE], LESSON),
    ],
)
def test_listings_are_readable_and_known_again(stocked, arguments, shown):
    out = onrecord(*arguments, "--home", stocked).out
    assert shown in out
    assert echo.ANSWER in out
    assert {passage.kind for passage in passages.split(out)} == {"echo"}


def test_an_empty_home_is_no_failure(home):
    result = onrecord("search", "anything", "--json")
    assert (result.out, "onrecord run" in result.err, home.path.exists()) == ("", True, False)


@pytest.mark.parametrize(
    "flags", [["--kind", "idea"], ["--since", "soon"], ["--turns", "--path", "a"], ["--role", "user"]]
)
def test_wrong_usage(flags):
    assert flags[-2].strip("-") in onrecord("search", "x", *flags, expect=2).err
