"""`onrecord guard`, with the records in a page as in CI, and in a home."""

import json
import os
import subprocess
import sys

import pytest
from guarding import BACKUPS, extend_backups, page, record, shop
from planting import chat, store
from stored import perform
from support import commit, contents, git, onrecord

from onrecord.pipelines import stages
from onrecord.pipelines.forget.request import Request, forget, plan
from onrecord.pipelines.session import open_session
from onrecord.search.guard import reading
from onrecord.search.guard.edits import undone_by_edit
from onrecord.text.passages import split


@pytest.fixture
def repo(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    return shop(tmp_path / "shop")


def guard(repo, *options, expect=0):
    return onrecord("guard", "--repo", repo, *options, expect=expect)


def levels(repo, *options):
    return [row["level"] for row in guard(repo, "--json", *options).rows]


def test_it_gives_the_why_and_the_quote_and_makes_no_home(repo, home):
    assert guard(repo, "--strict").out == "The change bears on no record.\n"
    extend_backups(repo)
    [row] = guard(repo, "--json").rows
    assert (row["level"], row["path"], row["line"]) == ("undoes", "app.py", 3)
    assert row["record"] == record(BACKUPS, rationale="The disk is small.").model_dump(mode="json")
    said = guard(repo, "--strict", expect=1).out
    assert all(part in said for part in ("undoes  app.py:3", "Why: The disk is small.", f"> {BACKUPS}"))
    assert {passage.kind for passage in split(said)} == {"echo"}
    assert not home.path.exists()


def test_the_work_tree_the_index_and_a_branch_are_different_changes(repo):
    git(repo, "checkout", "-qb", "longer")
    extend_backups(repo)
    assert (levels(repo), levels(repo, "--staged")) == (["undoes"], [])
    git(repo, "add", ".")
    assert levels(repo, "--staged") == ["undoes"]
    commit(repo, "Longer, with a page that has lost the record", page(record("Use Hugo")))
    assert (levels(repo), levels(repo, "--base", "main")) == ([], ["undoes"])
    guard(repo, "--base", "main", "--strict", expect=1)
    commit(repo, f"Own up\n\nUndoes: {record(BACKUPS).id}")
    assert "this is meant" in guard(repo, "--base", "main", "--strict").out


def test_a_new_file_counts_before_it_is_added(tmp_path):
    root = shop(tmp_path / "shop", record("Use Celery for jobs", status="rejected"))
    (root / "jobs ü.py").write_text("import celery\n", encoding="utf-8")
    assert "undoes  jobs ü.py:1" in guard(root).out
    assert "Turned down: Use Celery" in guard(root).out


def test_annotations_cannot_be_broken_out_of(tmp_path):
    root = shop(tmp_path / "shop", record(BACKUPS, rationale="100%\n::error::```\n<!-- end of onrecord page -->"))
    name = "a,b.py" if os.name == "nt" else "a,b:\n::c.py"
    commit(root, "More", {name: "import os\n\nBACKUP_DAYS = 30\n"})
    extend_backups(root, name)
    [line] = guard(root, "--annotate", "github").out.splitlines()
    assert line.startswith("::warning file=a%2Cb")
    assert line.split("::")[1].endswith(f",line=3,title=undoes {record(BACKUPS).id}")
    assert "%0AWhy: 100%25 " in line
    assert guard(root, "--annotate", "github", "--strict", expect=1).out.startswith("::error ")
    [entry] = json.loads(guard(root, "--annotate", "gitlab").out)
    assert entry.keys() == {"description", "check_name", "fingerprint", "severity", "location"}
    assert (entry["severity"], entry["location"]) == ("major", {"path": name, "lines": {"begin": 3}})
    assert {passage.kind for passage in split((root / "docs/shop/GUARD.md").read_text(encoding="utf-8"))} == {"echo"}


def test_bad_input_gets_one_line_and_a_hook_gets_none(repo, tmp_path):
    (tmp_path / "plain").mkdir()
    git(tmp_path, "init", "-q", "new")
    commit(tmp_path / "unread", "Start", {"a.py": "a = 1"})
    commit(tmp_path / "damaged", "Start", {"GUARD.md": "<!-- onrecord page -->\n{}"})
    for arguments, status, words in [
        (["plain"], 1, "not in a git repository"),
        (["new"], 1, "has no commit"),
        (["unread"], 1, "has no records"),
        (["damaged"], 1, "GUARD.md is damaged"),
        ([repo, "--project", "other"], 1, "a project named other"),
        ([repo, "--base=--output=x"], 2, "is no branch"),
    ]:
        [line] = guard(*arguments, expect=status).err.splitlines()
        assert words in line
        quiet = guard(*arguments, "--quiet", "--strict")
        assert quiet.out == quiet.err == ""


def test_binary_and_huge_changes_are_counted_and_the_rest_is_checked(repo, monkeypatch):
    monkeypatch.setattr(reading, "MOST_LINES", 50)
    extend_backups(repo)
    for name, content in {
        ".mcp.json": bytes(range(256)),  # an agent's settings are not even counted
        "b.bin": bytes(range(256)),
        "c.py": b"x" * 600_000,
        "d.py": b"a\n" * 99,
        "e.py": b"b",
    }.items():
        (repo / name).write_bytes(content)
    done = guard(repo, "--strict", expect=1)
    assert done.err.startswith("Files not checked: 1 binary, 1 over 500 kB or unreadable, 1 past the first")


def test_the_home_comes_first_and_its_page_is_stable_and_forgets(repo, home):
    def edit(old, new):
        return undone_by_edit(home.path, repo / "docs", str(repo / "app.py"), old, new)

    assert edit("= 30", "= 90") == []
    with open_session(home) as session:
        store(session, chat("Keep Zanzibar backups for 30 days."), chat("proposed| Use Vite.", n=1))
        perform(session, stages.RECORDS, stages.SNAPSHOT, stages.PAGES, out=repo / "pages")
        written = contents(repo / "pages")
        (repo / "pages/shop/GUARD.md").unlink()
        perform(session, stages.PAGES, out=repo / "pages")
        assert contents(repo / "pages") == written
        assert b"Vite" not in written[repo / "pages/shop/GUARD.md"]
        [line] = edit("= 30", "= 90")
        assert "Zanzibar backups" in line
        assert edit("", "BACKUP_DAYS = 90\n") == [line]
        assert edit("import os", "import sys") == undone_by_edit(home.path, repo, "../app.py", "30", "90") == []
        assert forget(session, plan(session.store, Request(values=["Zanzibar"]))) == []
    assert "[FORGOTTEN_" in (repo / "pages/shop/GUARD.md").read_text(encoding="utf-8")
    extend_backups(repo)
    assert [row["record"] for row in guard(repo, "--json").rows] == onrecord("export", "records").rows[:1]


@pytest.mark.skipif(os.name == "nt", reason="file modes")
def test_the_hook_stops_a_commit_that_git_stages_by_itself_and_comes_out_whole(repo):
    hook, theirs = repo / ".git/hooks/pre-commit", "#!/bin/sh\ntouch .git/theirs\n"
    hook.write_text(theirs, encoding="utf-8")
    hook.chmod(0o755)
    onrecord("hook", "install", repo, "--strict")
    (repo / ".git/onrecord-hook").unlink()  # no run in the background
    extend_backups(repo)
    with pytest.raises(subprocess.CalledProcessError) as stopped:
        git(repo, "commit", "-am", "Longer")
    assert BACKUPS in stopped.value.stderr
    launcher = repo / ".git/onrecord-guard"
    launcher.write_text(launcher.read_text(encoding="utf-8").replace("import sys", "import lost"), encoding="utf-8")
    git(repo, "commit", "-am", "A guard that cannot run stops nothing")
    assert (repo / ".git/theirs").exists()
    onrecord("hook", "uninstall", repo)
    assert (hook.read_text(encoding="utf-8"), launcher.exists()) == (theirs, False)


def test_it_loads_nothing_heavy(repo):
    extend_backups(repo)
    script = "import sys; from onrecord.interfaces.cli import main; main(['guard']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=repo, capture_output=True, encoding="utf-8", check=True)
    assert BACKUPS in done.stdout
    assert not {"dagster", "presidio_analyzer", "onnxruntime", "polars"} & set(done.stdout.split())
