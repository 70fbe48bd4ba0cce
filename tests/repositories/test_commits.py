import os
import subprocess
import sys

import pytest
from support import commit, git

from onrecord.knowledge.conversation import COMMIT, Conversation, Skip
from onrecord.sources.git import log
from onrecord.sources.git.commits import read, stamp
from onrecord.text.echo import PAGE_START


@pytest.fixture
def repo(tmp_path):
    return tmp_path / "orchard"


def commits(path, known=()):
    return [found for found in read(path, known) if isinstance(found, Conversation) and found.source == COMMIT]


def skips(path):
    return [found for found in read(path, ()) if isinstance(found, Skip)]


def test_a_commit_is_a_conversation(repo):
    commit(repo, "Start", {"a.py": "1", "gone.py": "1"})
    (repo / "gone.py").unlink()
    message = "Weigh crates in grams\n\n:100644 floats lost a gram – every time.\n\n" + "0" * 40
    id = commit(repo, message, {"a.py": "2", "new ü/b c.py": "1"}, day="2026-04-05")
    git(repo, "remote", "add", "origin", "https://someone:hunter2@github.com/farm/orchard-app.git")

    found = commits(repo)[1]

    assert (found.id, found.title, found.repository) == (id, "Weigh crates in grams", "orchard")
    assert [(t.anchor, t.role, t.author, t.at, t.text) for t in found.turns] == [
        ("message", "user", "Test", "2026-04-05T12:00:00Z", message)
    ]
    assert [(a.kind, a.target) for a in found.activities] == [
        ("edit", "a.py"),
        ("delete", "gone.py"),
        ("write", "new ü/b c.py"),
    ]
    assert found.url == f"https://github.com/farm/orchard-app/commit/{id}"
    assert found.cwd == str(repo.resolve())
    assert "hunter2" not in repr(found)


@pytest.mark.parametrize(
    ("author", "act"),
    [("dependabot[bot]", "automated"), ("Renovate Bot", "automated"), ("Tom Abbot", "speech"), ("Ricci", "speech")],
)
def test_bots_are_not_people(repo, author, act):
    commit(repo, "Start")
    git(repo, "commit", "--allow-empty", "-m", "Bump", f"--author={author} <x@example.com>")
    turn = commits(repo)[1].turns[0]
    assert (turn.act, turn.role) == (act, "assistant" if act == "automated" else "user")


def test_branches_merges_and_a_detached_head_are_read_but_not_stashes(repo):
    commit(repo, "Start", {"a": "1"})
    git(repo, "checkout", "-b", "side")
    commit(repo, "Side", {"b": "1"})
    git(repo, "checkout", "main")
    git(repo, "merge", "--no-ff", "-m", "Merge", "side")
    git(repo, "checkout", "--detach")
    commit(repo, "Detached")
    (repo / "a").write_text("2", encoding="utf-8")
    git(repo, "stash")
    assert [found.title for found in commits(repo)] == ["Start", "Side", "Merge", "Detached"]


def test_after_a_rewrite_only_the_new_commit_is_read(repo):
    known = {commit(repo, "Start"), commit(repo, "Secnod")}
    assert commits(repo, known) == []
    git(repo, "commit", "--amend", "--allow-empty", "-m", "Second")
    assert [found.title for found in commits(repo, known)] == ["Second"]


def test_the_number_of_processes_does_not_grow_with_the_history(repo, monkeypatch):
    for n in range(5):
        commit(repo, f"Step {n}", {"a": str(n)})
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(a) or popen(*a, **k))
    stamp(repo)
    assert started == []
    assert len(commits(repo)) == 5
    assert len(started) == 3


def test_a_shallow_clone_does_not_pretend_that_its_first_commit_made_every_file(repo, tmp_path):
    for name in "abc":
        commit(repo, name, {name: "1"})
    git(tmp_path, "clone", "--depth=2", repo.as_uri(), "shallow")
    clone = tmp_path / "shallow"
    assert [(c.title, len(c.activities)) for c in commits(clone)] == [("b", 0), ("c", 1)]
    before = stamp(clone)
    git(clone, "fetch", "--unshallow")
    assert stamp(clone) != before


def test_a_partial_clone_is_read_without_fetching(repo, tmp_path):
    for name in "abc":
        commit(repo, name, {name: "1"})
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=tree:0", "--no-checkout", repo.as_uri(), "partial")
    packs = tmp_path / "partial" / ".git" / "objects" / "pack"
    before = sorted(packs.iterdir())
    assert [found.turns[0].text for found in commits(tmp_path / "partial")] == ["a", "b", "c"]
    assert "without its changed files" in skips(tmp_path / "partial")[0].reason
    assert sorted(packs.iterdir()) == before


def test_worktrees_and_bare_clones_have_the_repositorys_name(repo, tmp_path):
    commit(repo, "Start")
    git(repo, "worktree", "add", "--detach", tmp_path / "fix")
    commit(tmp_path / "fix", "Fix")
    git(tmp_path, "clone", "--bare", repo, "orchard.git")
    assert [(c.title, c.repository) for c in commits(tmp_path / "fix")] == [("Start", "orchard"), ("Fix", "orchard")]
    assert [(c.title, c.repository) for c in commits(tmp_path / "orchard.git")] == [("Start", "orchard")]


def test_an_empty_repository_is_no_fault(repo, tmp_path):
    git(tmp_path, "init", repo)
    assert list(read(repo, ())) == [Skip("repository has no commits yet", str(repo))]


def test_an_unborn_head_does_not_hide_the_branches(repo):
    commit(repo, "Start")
    git(repo, "checkout", "--orphan", "fresh")
    assert len(commits(repo)) == 1


def test_without_git_the_documents_are_still_read(repo, monkeypatch):
    commit(repo, "Start", {"DECISIONS.md": "# Decisions"})
    monkeypatch.setenv("PATH", "")
    skip, document = read(repo, ())
    assert "not on PATH" in skip.reason
    assert skip.warning and skip.retry
    assert document.id == "doc:orchard:DECISIONS.md"


def test_a_damaged_repository_gives_a_warning_and_not_the_history_of_the_one_around_it(repo):
    commit(repo, "Outer")
    commit(repo / "inner", "Inner")
    (repo / "inner" / ".git" / "HEAD").write_text("nonsense", encoding="utf-8")
    (skip,) = read(repo / "inner", ())
    assert skip.warning


def test_a_huge_commit_keeps_a_bounded_list_of_files(repo, monkeypatch):
    monkeypatch.setattr(log, "MAX_FILES", 3)
    commit(repo, "Import", {f"f{n}": "1" for n in range(5)})
    assert len(commits(repo)[0].activities) == 3
    assert [skip.count for skip in skips(repo)] == [2]


def test_messages_in_another_encoding_are_decoded(repo, tmp_path):
    commit(repo, "Start")
    (tmp_path / "message").write_bytes("Café".encode("latin-1"))
    git(repo, "-c", "i18n.commitEncoding=latin1", "commit", "-q", "--allow-empty", "-F", tmp_path / "message")
    assert commits(repo)[1].title == "Café"


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in program is a shell script")
def test_no_setting_changes_the_result_or_starts_a_program(repo, tmp_path, monkeypatch):
    first = commit(repo, "Start", {"DECISIONS.md": "## Grams\nWeigh in grams.", ".gitattributes": "* diff=x filter=x"})
    second = commit(repo, "Zwölf", {"b": "1", "ä": "1"})
    plain = list(read(repo, ()))
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch '{tmp_path / 'ran'}'\n", encoding="utf-8")
    program.chmod(0o755)
    git(repo, "notes", "add", "-m", "A note")
    git(repo, "replace", second, first)
    for key in ("core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "filter.x.clean", "gpg.program"):
        git(repo, "config", key, program)
    (tmp_path / "config").write_text(
        "[log]\nshowSignature = true\nshowRoot = false\n[color]\nui = always\n[format]\npretty = oneline\n"
        "[diff]\nnoprefix = true\n[i18n]\nlogOutputEncoding = UTF-16\n",
        encoding="utf-8",
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))

    assert list(read(repo, ())) == plain
    assert not (tmp_path / "ran").exists()


def test_the_stamp_follows_commits_and_documents_only(repo):
    commit(repo, "Start", {"a.py": "1", "DECISIONS.md": "# Decisions"})
    first = stamp(repo)
    (repo / "a.py").write_text("2", encoding="utf-8")
    (repo / "CURRENT.md").write_text(f"{PAGE_START} -->\n# Current", encoding="utf-8")
    os.utime(repo / "DECISIONS.md", (1, 1))
    git(repo, "tag", "v1")
    git(repo, "pack-refs", "--all")
    assert stamp(repo) == first
    commit(repo, "Next")
    second = stamp(repo)
    (repo / "DECISIONS.md").write_text("# Decisionz", encoding="utf-8")
    assert len({first, second, stamp(repo)}) == 3
