"""Which failures recur, and what counts as an earlier fix."""

import pytest
from search_support import record, statements, stock
from support import conversation

from onrecord.interfaces.api import open_memory
from onrecord.knowledge.conversation import Activity

REFUSED = "psycopg.OperationalError: connection refused by ledger"


def session(id, *steps, **fields):
    """A step is a kind and a target, then maybe an outcome, an output and the turn that it follows."""
    calls = []
    for n, (kind, target, *rest) in enumerate(steps):
        outcome, output, turn = (*rest, *("ok", "", 1)[len(rest) :])
        calls.append(Activity(str(n), kind, target, f"{id}-m{turn}", outcome=outcome, output=output))
    return conversation("Go.", "Trying.", "Now?", "Again.", id=id, activities=tuple(calls), project="crm", **fields)


def failed(command, output=REFUSED):
    return "command", command, "error", output


def ask(home, question, *chats, records=()):
    stock(home, *chats, records=[record("Use Postgres."), *records])
    with open_memory(home.path) as memory:
        return question(memory)


def test_only_the_projects_own_problems_recur(home):
    steps = [
        failed("pytest"),
        failed("make docs", 'sh: sphinx: command not found\nerror: script "docs" exited with code 127'),
        failed("npm run lint", 'error: script "lint" exited with code 1'),
        failed("cd web && make", "bash: line 1: cd: web: No such file or directory"),
        failed("grep -n till a.py", "grep: a.py: No such file or directory"),
        failed("python3 -c 'import x'", "ModuleNotFoundError: No module named 'x'"),
        failed("crew ls --wide", "Error: unknown flag: --wide"),
        failed("make", "<tool_use_error>Cancelled: another call errored</tool_use_error>"),
        failed("make test", "error: the till is offline"),
        ("command", "make test", "ok", "error: the till is offline\n9 passed"),
    ]
    once = failed("make seed", "error: the seed is stale")
    chats = session("a", *steps, once), session("b", *steps), session("sub", once, parent_id="a")
    recurring = ask(home, lambda memory: memory.briefing("crm")["recurring"], *chats)
    assert {row["problem"] for row in recurring} == {REFUSED, "sh: sphinx: command not found"}


@pytest.mark.parametrize(
    ("steps", "cure"),
    [
        ([("command", "ls"), ("command", "docker start db"), ("command", "pytest -q")], ["docker start db"]),
        ([("edit", "notes.md"), ("edit", "src/ledger.py", "ok", "", 3), ("command", "pytest", "ok", "", 3)], None),
        (
            [("edit", "notes.md"), ("edit", "src/ledger", "ok", "", 3), ("command", "pytest", "ok", "", 3)],
            ["src/ledger"],
        ),
        ([("command", "cat db.py"), ("command", "pytest")], None),
        ([("edit", "db.py"), ("command", "pytest | tail -1")], None),
        ([("edit", "db.py"), failed("pytest", "KeyError: 'till'"), ("edit", "till.py"), ("command", "pytest")], None),
        ([*(("edit", f"{n}.py") for n in range(6)), ("command", "pytest")], None),
    ],
)
def test_a_cure_is_named_only_when_it_accounts_for_the_pass(home, steps, cure):
    chat = session("a", failed("pytest", f"api test: {REFUSED}"), *steps)
    [row] = ask(home, lambda memory: memory.trace_error(REFUSED)["failures"], chat)
    assert [fix["after_editing"] or fix["after_running"] for fix in row["solved_by"]] == ([cure] if cure else [])


def test_an_earlier_fix_speaks_of_that_very_error(home):
    fix = "Node cannot find module 'sharp' until libvips is there."
    others = [
        record("Node cannot find module 'canvas' until cairo is there.", kind="learning"),
        record("The sharp module makes the thumbnails.", kind="learning"),
        record("CI cannot find module 'sharp'.", kind="blocker", status="open"),
    ]
    error = "Error: Cannot find module 'sharp'"
    answer = ask(
        home, lambda m: m.trace_error(error), session("chat-1"), records=[record(fix, kind="learning"), *others]
    )
    assert statements(answer, "fixes") == [fix]
