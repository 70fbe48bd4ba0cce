"""What a teammate could not use is no script, and what is left names nobody's home folder."""

from dataclasses import replace

import pytest
from scripts.test_library import found, session
from support import conversation

from onrecord.extractors.offline.scripts import find_scripts
from onrecord.extractors.offline.scripts.places import Places


def failing(command, error):
    return {"target": command, "outcome": "error", "output": f"Exit code 1\n{error}"}


@pytest.mark.parametrize(
    ("command", "error", "cure"),
    [
        ("npm run lint", "sh: eslint: command not found", "npm ci"),
        ("pytest", "ModuleNotFoundError: No module named 'flask'", "pip install -r requirements.txt"),
        ("make serve", "3 checks passed", "sudo chown kit data"),
        ("ticket show T-4", "error: unknown ticket T-4", "ticket create T-4"),
        ("git commit -m Weigh", "error: the hook refused", "git reset HEAD notes.md"),
    ],
)
def test_no_runbook_for_a_slip_or_for_what_anybody_would_try(command, error, cure):
    assert found(session(failing(command, error), cure, command)) == []


def test_installing_what_the_project_does_not_declare_is_a_runbook():
    steps = [failing("make", "fatal error: libpq-fe.h: No such file"), "sudo apt-get install libpq-dev", "make"]
    assert [len(script) for script in found(session(*steps))] == [3]


def test_what_served_one_occasion_is_left_out():
    passing = [
        "curl -L -o shot.png https://example.com/a/1",
        "go tool pprof -top $TEMP/cpu.out",
        "/home/kit/.agents/skills/crew/scripts/send.sh --to otter",
        "[Parser]::ParseFile('tools/build.ps1', [ref]$errors)",
    ]
    assert found(session(*passing, "pg_dump shop -f /tmp/shop.sql")) == [["pg_dump shop -f /tmp/shop.sql"]]
    assert len(found(session(*(f"sqlite3 shop.db 'select {name} from orders'" for name in "abcde")))) == 2


@pytest.mark.parametrize(
    ("sql", "act", "kept"),
    [
        ("-- unpaid\nSELECT id FROM orders;", "speech", 1),
        ("SELECT id FROM orders;", "approved_plan", 0),
        ("COUNT(DISTINCT buyer) AS buyers", "speech", 0),
        ("CREATE INDEX by_<column> ON orders (<column>);", "speech", 0),
    ],
)
def test_sql_must_be_something_to_run(sql, act, kept):
    assert len(found(conversation(("assistant", f"Count them:\n```sql\n{sql}\n```", act)))) == kept


@pytest.mark.parametrize(
    ("project", "command", "shown"),
    [
        ("/home/kit/shop", "cd /home/kit/shop && fly deploy", "fly deploy"),
        ("/home/kit/shop", "cd /home/kit/shop/api && cat /home/kit/shop/a", "cd api && cat ~/shop/a"),
        ("/home/kit/shop", "git -C /home/kit/shop fsck", "git fsck"),
        ("/home/kit/shop", "/home/kit/shop/deploy.sh /home/kit/shop/a.yml", "./deploy.sh a.yml"),
        ("/home/kit/shop", "ls /home/kit/shop2 /home/kitty /srv/home/kit", "ls ~/shop2 /home/kitty /srv/home/kit"),
        ("/home/kit/shop", 'run --key=/home/kit/k "/home/kit/a"', 'run --key=$HOME/k "$HOME/a"'),
        ("/home/kit/shop", "run '/home/kit/a b'", "run ''\"$HOME\"'/a b'"),
        ("/home/kit/shop", "ssh db1 ls /home/kit/shop", "ssh db1 ls /home/kit/shop"),
        ("D:\\shop", "cd /d/shop && run D:/shop/a C:\\Users\\kit\\b", "run a ~\\b"),
        (None, "run /Users/kit/a /home/deploy/b", "run ~/a /home/deploy/b"),
    ],
)
def test_paths_serve_a_teammate(project, command, shown):
    assert Places(project).command(command, project, "bash") == shown


def test_no_part_of_a_script_names_the_home_folder():
    call = {"target": "/home/kit/shop/ops/deploy.sh", "cwd": "/home/kit/shop/web", "output": "read /home/kit/.env"}
    [script], _ = find_scripts(replace(session(call), cwd="/home/kit/shop"))
    [step] = script.steps
    assert (script.purpose, step.command) == ("Run `ops/deploy.sh`", "~/shop/ops/deploy.sh")
    assert (step.cwd, step.output) == ("web", "read ~/.env")
