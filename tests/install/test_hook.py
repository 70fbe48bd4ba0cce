import os
import sys
import time

import pytest
from filelock import FileLock
from support import commit, git, onrecord

from onrecord.interfaces.setup import hook as install_hook
from onrecord.interfaces.setup.hook_run import run_after_commit

pytestmark = pytest.mark.skipif(os.name == "nt", reason="file modes and links")


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """The launcher starts a stand-in, which waits until a test lets it go and then fails."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    stand_in = (
        "import os, pathlib, sys, time\n"
        f"here = pathlib.Path({str(tmp_path)!r})\n"
        "for _ in range(1000):\n"
        "    if (here / 'go').exists(): break\n"
        "    time.sleep(0.02)\n"
        "(here / 'part').write_text(' '.join([*sys.argv[1:3], str('GIT_INDEX_FILE' in os.environ)]))\n"
        "(here / 'part').rename(here / 'ran')\n"
        "sys.exit('broken')"
    )
    monkeypatch.setattr(install_hook, "PYTHON_ARGUMENTS", ("-c", stand_in))
    commit(tmp_path / "it's a repo", "Start", {"a.txt": "a"})
    yield tmp_path / "it's a repo"
    (tmp_path / "go").touch()


def finished(tmp_path):
    (tmp_path / "go").touch()
    for _ in range(1000):
        if (tmp_path / "ran").exists():
            return (tmp_path / "ran").read_text(encoding="utf-8")
        time.sleep(0.02)
    return None


def write_hook(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    path.chmod(0o755)


def test_a_commit_neither_waits_for_the_run_nor_fails_with_it(repo, tmp_path):
    onrecord("hook", "install", repo)
    assert "has it already" in onrecord("hook", "install", repo).out
    commit(repo, "Second")
    assert not (tmp_path / "ran").exists()
    assert finished(tmp_path) == "hook run False"
    onrecord("hook", "uninstall", repo)
    assert not (repo / ".git/hooks/post-commit").exists()
    assert not (repo / ".git/onrecord-hook").exists()


@pytest.mark.parametrize(
    "text", ["#!/bin/bash\nset -eu\ntouch theirs\nexit 0", f"#!{sys.executable}\nopen('theirs', 'w').close()\n"]
)
def test_a_hook_that_is_there_keeps_running_and_comes_back_whole(repo, tmp_path, text):
    hook = repo / ".git/hooks/post-commit"
    write_hook(hook, text)
    onrecord("hook", "install", repo)
    onrecord("hook", "install", repo)
    commit(repo, "Second")
    assert (repo / "theirs").exists()
    assert finished(tmp_path)
    onrecord("hook", "uninstall", repo)
    assert (hook.read_text(encoding="utf-8"), os.access(hook, os.X_OK)) == (text, True)


def test_a_shared_hooks_folder_gets_no_path_of_this_machine(repo, tmp_path):
    git(repo, "config", "core.hooksPath", ".githooks")
    onrecord("hook", "install", repo)
    assert str(tmp_path) not in (repo / ".githooks/post-commit").read_text(encoding="utf-8")
    git(repo, "add", "-A")
    commit(repo, "Second")
    assert finished(tmp_path)


def test_what_cannot_be_done_is_said(repo, tmp_path):
    (repo / ".git/hooks").mkdir(exist_ok=True)
    (repo / ".git/hooks/post-commit").write_text("#!/bin/sh\n", encoding="utf-8")
    assert "switched off" in onrecord("hook", "install", repo, expect=1).err
    assert "not in a git repository" in onrecord("hook", "install", tmp_path, expect=1).err


def test_commits_during_a_run_make_one_more_and_a_failure_is_logged_without_its_text(home, repo):
    runs = []

    def update(home, root):
        runs.append(root)
        if len(runs) == 1:
            with pytest.raises(TimeoutError):
                FileLock(next(home.path.glob("hook-*.lock"))).acquire(timeout=0)
            for _ in range(3):
                run_after_commit(home, repo, update)
        raise ValueError("private words")

    run_after_commit(home, repo, update)
    assert len(runs) == 2
    assert (home.path / "hook.log").read_text(encoding="utf-8").endswith(" failed: ValueError\n")


def test_the_run_keeps_the_project_and_the_place_of_the_pages(home, repo, tmp_path):
    onrecord("run", repo, "--project", "shop", "--out", tmp_path / "pages")
    commit(repo, "Replace MySQL with Postgres\n\nWe chose Postgres because MySQL lost writes.", {"db.py": ""})
    onrecord("hook", "run", repo)
    assert "done; new conversations: 1" in (home.path / "hook.log").read_text(encoding="utf-8")
    assert "Postgres" in (tmp_path / "pages/shop/DECISIONS.md").read_text(encoding="utf-8")
    assert not (tmp_path / "docs").exists()
