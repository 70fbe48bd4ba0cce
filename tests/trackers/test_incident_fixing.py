"""The fix command, with a bare repository as the remote."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import guarding
import psutil
import pytest
from incident_support import PYTHON, report, shop
from loose_ends import configure
from support import contents, git, onrecord

from onrecord.knowledge.programs import WINDOWS
from onrecord.pipelines.incidents import vetting, worktree
from onrecord.redaction import Redactor
from onrecord.sources.git.repositories import open_repository

KEY = "ghp_" + "a1B2c3D4e5F6" * 3
MEND = "open('shop/cart.py', 'a').write('# mended\\n')"
RECORD = guarding.record(guarding.BACKUPS)


@pytest.fixture(autouse=True)
def scratch(once, tmp_path, monkeypatch):
    def build():
        shop("shop", {".github/workflows/ci.yml": "on: push\n", "pay/card.py": "FEE = 1\n", **guarding.page(RECORD)})
        git(".", "clone", "-q", "--bare", "shop", "remote.git")
        git("shop", "remote", "add", "origin", tmp_path / "remote.git")

    once(build)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    return tmp_path / "tmp"


def with_fix(home, service, code, more=""):
    command = json.dumps([sys.executable, "-S", "-c", code])
    configure(home, service.settings(f"[incidents]\nfix = {command}\n{more}"))


def offered():
    return git("remote.git", "for-each-ref", "--format=%(refname:short)", "refs/heads/onrecord").split()


def test_a_change_is_offered_as_a_draft_and_the_checkout_stays_as_it_was(home, service, scratch, tmp_path, monkeypatch):
    monkeypatch.setenv("ONRECORD_WEBHOOK_SECRET", "a-secret-for-signing")
    monkeypatch.setenv("CLONE_FROM", "https://token-for-tests@example.com")
    given = tmp_path / "given.json"
    code = f"""import json, os, sys
json.dump([sys.stdin.read(), dict(os.environ)], open({str(given)!r}, 'w'))
open('.env', 'w').write('x')
os.system('git checkout -qb mine && git add .env && git commit -qm Own && git rm -q .env')
{MEND}"""
    with_fix(home, service, code)
    git("shop", "commit", "-q", "--allow-empty", "-m", "Not pushed yet")
    Path("shop/notes.txt").write_text("mine", encoding="utf-8")
    before = {path: data for path, data in contents("shop").items() if not {"objects", "remotes"} & set(path.parts)}
    assert "offered a draft" in report(PYTHON.replace("48213", f"$(touch pwned) {KEY}"), "--apply").out
    [branch], [pull] = offered(), service.pulls
    assert pull.get("draft") or pull["title"].startswith("Draft: ")
    assert {branch, "main"} <= set(pull.values())
    assert git("remote.git", "log", "--format=%s", "--name-only", f"main..{branch}").split("\n")[1:] == [
        "",
        "shop/cart.py",
    ]
    brief, variables = json.loads(given.read_bytes())
    assert "$(touch pwned)" in brief and "Fail on unpriced items" in brief and "PATH" in variables
    assert not any(secret in f"{brief}{variables}{pull}" for secret in (KEY, "token-for-tests", "a-secret-for"))
    assert before.items() <= contents("shop").items() and git("shop", "branch") == "* main"
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (f"{MEND}; print('key {KEY}'); raise SystemExit(3)", "exited with 3"),
        ("import time; time.sleep(60)", "ended after"),
        ("import os; os.system('git rm -q pay/card.py && git commit -qm Gone')", "pay/card.py, which is blocked"),
    ],
    ids=["fails", "hangs", "commits"],
)
def test_a_bad_run_offers_nothing_and_leaves_nothing(home, github, scratch, code, reason):
    with_fix(home, github, code, f'blocked = "pay/"\nfix_seconds = {0.05 if "sleep" in code else 60}')
    out = report("ValueError: no stock", "--apply").out
    assert reason in out and KEY not in out and "waits" not in out
    assert not (offered() or github.pulls or list(scratch.iterdir()))


@pytest.mark.slow
def test_the_hourly_cap_outlasts_the_process_and_a_pushed_change_is_offered_once(home, github):
    with_fix(home, github, MEND, "fixes_per_hour = 1")
    github.faults = [("POST", None), ("POST", "lost")]
    report("ValueError: no stock", "--apply", expect=1)
    result = report("KeyError: 'sku'", "--apply")
    assert "offered a draft" in result.out and "fixes_per_hour" in result.err
    assert "1 error waits" in onrecord("incident", "--waiting", "--apply", "--repo", "shop").out
    assert re.search(r"would run the fix command for \S+/issues/2\n1 error", onrecord("incident", "--waiting").out)
    assert (len(github.issues), len(github.pulls), len(offered())) == (2, 1, 1)


def test_a_command_that_outlived_a_kill_is_ended_though_no_fix_is_due(home, github, scratch):
    with_fix(home, github, MEND)
    with worktree.worktree(home, open_repository(Path("shop")), git("shop", "rev-parse", "HEAD")) as tree:
        with subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"]) as orphan:
            noted = f"{orphan.pid} {psutil.Process(orphan.pid).create_time()!r}"
            (tree.root.parent / "process").write_text(noted, encoding="utf-8")
            onrecord("incident", "--waiting", "--apply")
            assert orphan.wait(30) != 0
        assert not list(scratch.iterdir())


def test_what_speaks_against_a_change(home):
    if not WINDOWS:
        Path("shop/CLAUDE.md").symlink_to("shop/hello.py")
        git("shop", "add", "-A"), git("shop", "commit", "-qm", "Link")
    base = git("shop", "rev-parse", "HEAD")
    with worktree.worktree(home, open_repository(Path("shop")), base) as tree:
        os.chdir(tree.root)
        git(".", "mv", ".github/workflows/ci.yml", "ci.yml")
        Path("shop/cart.py").write_text(Path("shop/cart.py").read_text("utf-8").replace("30", "90"), "utf-8")
        files = {"shop/.ENV.local": "A=1", "shop/keys.py": f"TOKEN = '{KEY}'", "a.bin": "\0\1", "fine.py": "A = 1"}
        for name, text in (files | {"shop/hello.py": "pass"}).items():
            Path(name).write_text(text, encoding="utf-8")
        expected = ["ci.yml, which is", ".ENV.local, which is", "value to shop/keys.py", "a.bin is binary", RECORD.id]
        if not WINDOWS:
            Path("outside").symlink_to("..")
            expected += ["submodule outside", "hello.py, which is"]
        git(".", "add", "-A")
        reasons = list(vetting.objections(tree, base, (), Redactor(bytes(32)), [RECORD]))
        os.chdir(home.path)
    assert len(reasons) == len(expected) and all(part in str(reasons) for part in expected), reasons


def test_a_command_for_a_shell_is_refused(home):
    configure(home, '[incidents]\nfix = "agent --print"')
    assert "no shell reads it" in report(expect=1).err
