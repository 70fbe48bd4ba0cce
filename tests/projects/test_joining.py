"""Logs that were held under another name join their repository on evidence, and only on that."""

import pytest
from stored import perform
from support import commit, conversation, git, onrecord

from onrecord.knowledge.conversation import Activity
from onrecord.knowledge.home import Home
from onrecord.knowledge.store import projects
from onrecord.knowledge.store.conversations import Provenance, save_conversations
from onrecord.knowledge.store.records import load_records
from onrecord.pipelines import stages
from onrecord.pipelines.session import open_session
from onrecord.sources.git import commits

OLD = "/Users/kit/code/bee-log"
OWN = [f"src/{name}.ts" for name in ("queen", "brood", "varroa", "swarm", "nectar", "forage")]
USUAL = ["README.md", "package.json", "src/index.ts", "src/app/layout.tsx", "src/lib/utils.ts", ".github/ci.yml"]
FOREIGN = [f"src/{name}.ts" for name in ("invoice", "courier", "refund", "parcel", "coupon")]


def log(*calls, id="log", cwd=OLD, day="2026-02-01", said="Look around.", **fields):
    """A call is (kind, a path within the folder), or ("command", its text, its output)."""
    activities = tuple(
        Activity(str(n), kind, what if printed else f"{cwd}/{what}", at=f"{day}T10:00:00Z", output="".join(printed))
        for n, (kind, what, *printed) in enumerate(calls)
    )
    place = {"cwd": cwd, "repository": cwd.replace("\\", "/").rpartition("/")[2], **fields}
    return conversation(said, "Done.", id=id, day=day, source="claude_code", activities=activities, **place)


def reading(paths):
    return [("read", path) for path in paths]


class Apiary:
    def __init__(self, home, repo):
        self.home, self.repo = home, repo
        self.head = commit(repo, "Start", dict.fromkeys([*OWN, *USUAL], "text"))
        self.seen = ("command", "git log --oneline -1", f"{self.head} Start")
        home.create()

    def file(self, *logs, repos=None, settings="", then=(), **origin):
        self.home.settings_file.write_text(settings, encoding="utf-8")
        with open_session(Home(self.home.path)) as run:
            read = [one for repo in ([self.repo] if repos is None else repos) for one in commits.read(repo)]
            save_conversations(run.store, read, {one.id: Provenance() for one in read})
            save_conversations(run.store, logs, {one.id: Provenance(**origin) for one in logs})
            perform(run, stages.PROJECTS, *then)
            self.filed, self.records = projects.load_assignments(run.store), load_records(run.store)
        return [self.filed.get(one.id, [None])[0] for one in logs]


@pytest.fixture
def apiary(home, tmp_path):
    return Apiary(home, tmp_path / "apiary")


def test_a_commit_that_git_printed_joins_the_old_name_and_says_so(apiary):
    quiet = log(id="quiet", cwd="/home/kit/bee-log")
    exported = conversation("Hello.", id="exported")
    assert apiary.file(log(apiary.seen), quiet, exported, folder="bee-log") == ["apiary"] * 3
    assert f"the commit {apiary.head[:7]}" in apiary.filed["log"][1]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git -C ../apiary log", "commit {}"),
        ("cd ../apiary && git log --oneline", "{} Start"),
        ("git clone x y && git log", "commit {}"),
        ("git diff", "+ apiary v0.0.0-{}"),
        ("git show", '+  "rev": "{}"'),
        ("cat .gitmodules", "{}"),
    ],
)
def test_another_repositorys_commit_is_no_evidence(apiary, command, output):
    assert apiary.file(log(("command", command, output.format(apiary.head)))) == ["bee-log"]


def test_a_commit_that_is_on_no_branch_any_more_counts(apiary):
    dropped = commit(apiary.repo, "Try a lighter frame")
    git(apiary.repo, "reset", "--hard", "HEAD~")
    assert apiary.file(log(("command", "git commit -m Try", f"[frames {dropped[:12]}] Try"))) == ["apiary"]


def test_a_copy_that_has_gone_its_own_way_stays_apart(apiary):
    assert apiary.file(log(apiary.seen, *reading(FOREIGN))) == ["bee-log"]


@pytest.mark.parametrize(
    ("calls", "day", "project"),
    [
        (reading(OWN), "2026-02-01", "apiary"),
        (reading(USUAL), "2026-02-01", "bee-log"),
        ([("edit", path) for path in USUAL], "2026-03-02", "bee-log"),
        (reading([*OWN, *FOREIGN]), "2026-02-01", "bee-log"),
        ([*reading(OWN), *(("write", path) for path in FOREIGN)], "2026-02-01", "apiary"),
        ([("edit", path) for path in OWN[:3]], "2026-02-01", "bee-log"),
        ([("edit", path) for path in OWN[:3]], "2026-03-02", "apiary"),
        (reading(f"../apiary/{path}" for path in OWN), "2026-02-01", "bee-log"),
    ],
)
def test_files_join_only_when_they_are_distinctive_and_agree(apiary, calls, day, project):
    assert apiary.file(log(*calls, day=day)) == [project]


def test_a_windows_subfolder_and_a_nameless_folder(apiary):
    below = log(*reading(path[4:] for path in OWN), cwd="D:\\Trees\\calm-otter\\src")
    nameless = log(apiary.seen, id="nameless", cwd="/tmp/4821", repository=None)
    assert apiary.file(below, nameless) == ["apiary"] * 2


def test_a_branch_counts_but_never_alone(apiary):
    git(apiary.repo, "branch", "kit/mite-count")
    git(apiary.repo, "pack-refs", "--all")
    commit(apiary.repo, "Merge pull request #4 from kit/winter-feed")
    branches = ["kit/mite-count", "winter-feed", "main"]
    logs = [log(*reading(OWN[:2]), id=name, cwd=f"/w/tree{n}", branch=name) for n, name in enumerate(branches)]
    assert apiary.file(*logs, log(branch="kit/mite-count")) == ["apiary", "apiary", "tree2", "bee-log"]
    assert "the branch kit/mite-count" in apiary.filed["kit/mite-count"][1]


def test_what_fits_two_repositories_joins_neither_unless_a_commit_decides(apiary, tmp_path):
    commit(tmp_path / "twin", "Begin", dict.fromkeys(OWN, "other"))
    logs = log(*reading(OWN)), log(*reading(OWN), apiary.seen, id="sure", cwd="/w/otter")
    assert apiary.file(*logs, repos=[apiary.repo, tmp_path / "twin"]) == ["bee-log", "apiary"]


@pytest.mark.parametrize(
    ("settings", "origin", "project"),
    [
        ("[projects.wax]\nfolders = 'bee-log'", {}, "wax"),
        ("[projects.bee-log]", {}, "bee-log"),
        ("", {"asked_project": "wax"}, "wax"),
        ("[projects.wax]\nfolders = 'apiary'", {}, "wax"),
    ],
)
def test_the_users_word_wins(apiary, settings, origin, project):
    assert apiary.file(log(apiary.seen), settings=settings, **origin) == [project]


def test_logs_of_a_repository_that_was_not_read_join_by_the_commits_they_share(apiary):
    both, one = (("command", "git log --oneline", text) for text in ("a1b2c3d Weigh\n0f9e8d7 Feed", "a1b2c3d Weigh"))
    logs = [log(both), log(id="more"), log(both, id="tree", cwd="/w/otter"), log(one, id="other", cwd="/w/heron")]
    assert apiary.file(*logs, repos=[]) == ["bee-log", "bee-log", "bee-log", "heron"]


def test_work_that_was_never_merged_joins_through_a_folder_that_did(apiary):
    unmerged = ("command", "git log --oneline", "a1b2c3d Weigh\n0f9e8d7 Feed")
    copy = log(unmerged, *reading(FOREIGN), id="copy", cwd="/w/heron")
    logs = [log(apiary.seen, unmerged), log(unmerged, id="tree", cwd="/w/otter"), copy]
    assert apiary.file(*logs) == ["apiary", "apiary", "heron"]


def test_records_and_corrections_move_along_and_the_old_pages_go(apiary, tmp_path):
    later = (stages.CANDIDATES, stages.RECORDS, stages.SNAPSHOT)
    apiary.file(log(apiary.seen, said="We decided to use SQLite for the hive weights."), repos=[], then=later)
    [before] = apiary.records
    onrecord("review", "accept", before.id)
    onrecord("review", "add", "Weigh the hives at dusk.", "--project", "bee-log")
    onrecord("run", apiary.repo, "--out", tmp_path / "pages")
    after = onrecord("export", "records").rows
    assert {row["project"] for row in after} == {"apiary"}
    assert {row["id"]: row["reviewed"] for row in after}[before.id]
    assert len(after) == 2
    assert [page.parent.name for page in tmp_path.rglob("CURRENT.md")] == ["apiary"]


def test_a_forgotten_project_does_not_come_back_under_the_new_name(apiary):
    apiary.file(log(apiary.seen), repos=[], then=[stages.SNAPSHOT])
    onrecord("forget", "--yes", "--project", "bee-log")
    assert apiary.file(log(apiary.seen, id="later")) == [None]
