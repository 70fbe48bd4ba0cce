"""Records against the code, on small repositories."""

import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from chat_files import lines, reply, save, session, tool, user
from support import commit, git, onrecord

from onrecord.knowledge.records import Record
from onrecord.pipelines.consolidate.code import heads_of
from onrecord.pipelines.consolidate.code.cache import Cache
from onrecord.pipelines.consolidate.code.checking import Check, Finding
from onrecord.sources.git import changes

BASE = "import time\n\n\ndef open_gate(gate):\n    gate.latch.lift()\n    return gate.swing(degrees=90)\n"
FROST = """
def frost_alarm(readings, siren):
    coldest = min(reading.celsius for reading in readings)
    if coldest < siren.threshold:
        siren.sound(level=coldest, repeat=True)
        notify_growers(siren.orchard, coldest)
    return coldest
"""
PRESS = """
def press_cider(crates, vat):
    pulp = grind(apple for crate in crates for apple in crate.apples)
    vat.pour(pulp.squeeze(pressure=vat.rating))
    return vat.litres - vat.sediment
"""
ALARM = "Warn growers of frost with `frost_alarm`"


@dataclass
class Orchard:
    root: Path
    titles: dict = field(default_factory=dict)
    stored: dict = field(default_factory=dict)

    def commit(self, message, files=None, day="2026-03-02"):
        for path in [path for path, text in (files or {}).items() if text is None]:
            (self.root / path).unlink()
        sha = commit(self.root, message, {path: text for path, text in (files or {}).items() if text}, day)
        self.titles[sha] = message
        return sha

    def check(self, statement, reverts=None, **fields):
        known = {"kind": "decision", "status": "accepted", "by": "user", "extractor": "offline", "confidence": 1}
        record = Record(id="d-1", project="orchard", statement=statement, evidence=(), **(known | fields))
        [(repository, head)] = heads_of([self.root]).items()
        cache, fresh = Cache(b"key", self.stored), Cache(b"key", {})
        found = [Check(repository, head, c, self.titles, reverts or {}).findings([record]) for c in (cache, fresh)]
        assert found[0] == found[1], "what earlier checks left in the cache changes nothing"
        self.stored = cache.used
        return found[0].get("d-1", Finding())


@pytest.fixture
def orchard(tmp_path):
    made = Orchard(tmp_path / "orchard")
    made.commit("Start", {"farm.py": BASE})
    return made


@pytest.fixture
def alarm(orchard):
    return orchard.commit(ALARM, {"farm.py": BASE + FROST})


def spans(finding):
    return [(span.path, span.start, span.end) for span in finding.code]


def gone(sha=None):
    return Finding("gone", removed_in=sha)


def test_code_at_head_is_present_and_its_lines_follow_it(orchard, alarm):
    assert spans(orchard.check(ALARM, sha=alarm)) == [("farm.py", 8, 13)]
    orchard.commit("Explain", {"farm.py": "# The farm.\n# All of it.\n" + BASE + FROST})
    assert spans(orchard.check(ALARM, sha=alarm)) == [("farm.py", 10, 15)]


def test_moved_reformatted_and_renamed_code_is_present(orchard, alarm):
    changed = FROST.replace("(", "(\r\n\t").replace("notify_growers", "notifyGrowers").replace("frost_alarm", "chill")
    orchard.commit("Tidy", {"farm.py": BASE, "new ü/cold snap.py": changed})
    found = orchard.check(ALARM, sha=alarm)
    assert (found.in_code, found.code[0].path) == ("present", "new ü/cold snap.py")


def test_removed_code_is_gone_whatever_still_mentions_it(orchard, alarm):
    assert orchard.check(ALARM, sha=alarm).in_code == "present"
    for n in range(5):
        orchard.commit("Adjust", {"farm.py": f"{BASE}{FROST}\nrows = {n}\n"})
    mentions = {
        "CHANGELOG.md": "`frost_alarm` is no more.",
        "tests/test_farm.py": "assert not hasattr(farm, 'frost_alarm')",
    }
    removal = orchard.commit("Simplify", {"farm.py": BASE + "# frost_alarm was here\n", **mentions})
    orchard.commit("Press", {"farm.py": BASE + PRESS})
    assert orchard.check(ALARM, sha=alarm) == gone(removal)

    orchard.commit("Bring it back", {"weather.py": FROST})
    assert orchard.check(ALARM, sha=alarm).in_code == "present"


def test_the_removing_commit_is_found_through_a_rename_and_a_move(orchard, alarm):
    orchard.commit("Rename", {"farm.py": None, "src/estate.py": BASE + FROST})
    orchard.commit("Split", {"src/estate.py": BASE, "src/weather.py": PRESS + FROST})
    removal = orchard.commit("Simplify", {"src/weather.py": PRESS})
    assert orchard.check(ALARM, sha=alarm) == gone(removal)


def test_a_removal_on_a_merged_branch_names_its_commit_and_not_the_merge(orchard, alarm):
    git(orchard.root, "checkout", "-b", "side")
    removal = orchard.commit("Simplify", {"farm.py": BASE}, day="2026-03-03")
    git(orchard.root, "checkout", "-")
    orchard.commit("Press", {"press.py": PRESS}, day="2026-03-04")
    git(orchard.root, "merge", "side", "-m", "Merge", day="2026-03-05")
    assert orchard.check(ALARM, sha=alarm) == gone(removal)


def test_code_that_moved_into_a_document_is_not_gone(orchard, alarm):
    orchard.commit("Load it from the template", {"farm.py": BASE, "notes/weather.md": FROST})
    assert orchard.check(ALARM, sha=alarm) == Finding()


def test_a_prompt_in_markdown_is_code(orchard, alarm):
    orchard.commit("Load it from the template", {"farm.py": BASE, "prompts/weather.md": FROST})
    assert spans(orchard.check(ALARM, sha=alarm)) == [("prompts/weather.md", 2, 7)]


def test_a_rewrite_that_keeps_the_name_is_present(orchard, alarm):
    orchard.commit("Rewrite", {"farm.py": BASE + "\nfrost_alarm = Rule(below=0).then(page)\n"})
    assert spans(orchard.check(ALARM, sha=alarm)) == [("farm.py", 8, 8)]


def test_a_rewrite_whose_subject_lives_on_is_unknown(orchard):
    sha = orchard.commit("Sound a frost alarm for growers", {"farm.py": BASE + FROST})
    orchard.commit("Use rules", {"farm.py": BASE, "rules.py": "Alarm('frost', to=GROWERS).sound_below(0)\n"})
    assert orchard.check("Sound a frost alarm for growers", sha=sha) == Finding()


def test_a_feature_outlives_the_one_file_that_described_it_best(orchard):
    statement, parts = "Add the frost siren", {f"frost/{name}.py": PRESS.replace("vat", name) for name in "abc"}
    described = {f"schema{n}.json": f'{{"frost siren {n}": "sounds in the orchard at dawn"}}' for n in range(4)}
    sha = orchard.commit(statement, {path.replace("/", "_"): text for path, text in parts.items()} | described)
    orchard.commit("Remove the frost siren's schemas", dict.fromkeys(described))
    assert orchard.check(statement, sha=sha).in_code != "gone"


def test_a_file_that_is_named_after_the_subject_keeps_it_alive(orchard):
    statement = "Tell growers of frost"
    sha = orchard.commit(statement, {"frost.py": BASE + FROST})
    orchard.commit("Simplify", {"frost.py": BASE})
    assert orchard.check(statement, sha=sha).in_code != "gone"


def test_each_record_of_a_commit_has_its_own_lines(orchard):
    sha = orchard.commit("Autumn work", {"weather.py": FROST, "barn.py": PRESS})
    removal = orchard.commit("Simplify", {"weather.py": None})
    assert orchard.check(ALARM, sha=sha) == gone(removal)
    assert spans(orchard.check("Press cider straight into the vat", sha=sha)) == [("barn.py", 2, 5)]


def test_a_commit_that_took_in_an_exchange_counts_only_where_it_shares_the_subject(orchard, alarm):
    removal = orchard.commit("Simplify", {"farm.py": BASE})
    tie = {"landed_in": (alarm,), "paths": ("farm.py",)}
    assert orchard.check(ALARM, **tie) == gone(removal)
    assert orchard.check("Pay pickers weekly", **tie) == Finding()


def test_a_rule_outlives_the_code_that_first_followed_it(orchard):
    rule = "Always notify growers of the coldest reading"
    sha = orchard.commit(rule, {"farm.py": BASE + FROST})
    removal = orchard.commit("Simplify", {"farm.py": BASE})
    assert orchard.check(rule, sha=sha, kind="preference") == Finding()
    assert orchard.check(rule, sha=sha) == gone(removal)


def test_a_value_is_gone_when_it_is_changed_and_not_when_its_neighbours_are(orchard):
    statement = "Keep the crate limit at 40"
    sha = orchard.commit("Crates", {"barn.py": "CRATE_LIMIT = 40\n" + PRESS})
    orchard.commit("Tidy", {"barn.py": "import os\nCRATE_LIMIT = 40\n" + FROST})
    assert spans(orchard.check(statement, sha=sha)) == [("barn.py", 2, 2)]
    raised = orchard.commit("More", {"barn.py": "import os\nCRATE_LIMIT = 55\n" + FROST})
    assert orchard.check(statement, sha=sha) == gone(raised)


def test_a_value_that_is_only_written_another_way_is_not_gone(orchard):
    sha = orchard.commit("Crates", {"barn.py": "CRATE_LIMIT = 40\n" + PRESS})
    orchard.commit("Types", {"barn.py": "CRATE_LIMIT: int = 40\n" + PRESS})
    assert orchard.check("Keep the crate limit at 40", sha=sha).in_code != "gone"


def test_a_reverted_commit_is_gone_though_it_changed_no_word(orchard):
    sha = orchard.commit("Swing the other way", {"farm.py": BASE.replace("=90", "=-90")})
    revert = orchard.commit("Revert", {"farm.py": BASE})
    assert orchard.check("Swing the other way", sha=sha, reverts={sha: revert}) == gone(revert)
    assert orchard.check("Pay pickers weekly", landed_in=(sha,), reverts={sha: revert}) == Finding()


def test_a_removal_holds_until_the_thing_comes_back(orchard, alarm):
    sha = orchard.commit("Remove the frost alarm", {"farm.py": BASE + "quiet = night and not windy\n"})
    orchard.commit("Press", {"farm.py": BASE + PRESS})
    assert orchard.check("Remove the frost alarm", sha=sha) == Finding("present")
    back = orchard.commit("Cold again", {"farm.py": BASE + PRESS + FROST})
    assert orchard.check("Remove the frost alarm", sha=sha) == gone(back)


def test_a_rejected_thing_is_present_only_if_the_code_has_it(orchard):
    orchard.commit("Notes", {"README.md": "We do not use frost_alarm."})
    assert orchard.check(ALARM, status="rejected") == Finding()
    orchard.commit("Weather", {"weather.py": FROST})
    assert spans(orchard.check(ALARM, status="rejected")) == [("weather.py", 2, 2)]
    assert orchard.check("Remove `frost_alarm`", status="rejected") == Finding()


@pytest.mark.parametrize("status", ["proposed", "superseded"])
def test_other_statuses_are_checked_too(orchard, alarm, status):
    assert orchard.check(ALARM, status=status, landed_in=(alarm,), paths=("farm.py",)).in_code == "present"


def move_on(orchard, day):
    for n in range(20):
        orchard.commit("Count", {"count.py": f"trees = {n}"}, day=day)


def test_edits_never_landed_once_the_repository_has_moved_on_without_them(orchard):
    edited = {"paths": ("farm.py",), "as_of": "2026-03-03T09:00:00Z"}
    move_on(orchard, "2026-03-09")
    assert orchard.check(ALARM, **edited) == Finding()
    orchard.commit("Later", {"barn.py": PRESS}, day="2026-06-01")
    assert orchard.check(ALARM, **edited) == gone()
    assert orchard.check(ALARM, as_of=edited["as_of"]) == Finding(), "nothing was edited"
    (orchard.root / "farm.py").write_text(BASE + FROST)
    assert orchard.check(ALARM, **edited) == Finding()


@pytest.mark.parametrize(
    ("statement", "doubtful"),
    [
        ("Mute the siren at night with `quiet_hours`", True),
        (ALARM, False),
        ("Warn growers with `frost_alarm`, within `quiet_hours`", False),
        ("Sound the siren at once instead of after `quiet_hours`", False),
        ("Drop `quiet_hours` for the siren", False),
    ],
)
def test_a_chat_whose_work_was_committed_without_what_it_names_is_doubtful(orchard, alarm, statement, doubtful):
    assert orchard.check(statement, paths=("farm.py",), landed_in=(alarm,)).doubtful == doubtful
    assert not orchard.check(statement, paths=("farm.py",)).doubtful, "it may be committed yet"


def test_work_on_a_branch_is_unknown_until_it_is_squashed_in(orchard):
    git(orchard.root, "checkout", "-b", "side")
    sha = orchard.commit(ALARM, {"weather.py": FROST})
    git(orchard.root, "checkout", "-")
    assert orchard.check(ALARM, sha=sha) == Finding()
    orchard.commit("Squashed", {"weather.py": FROST})
    assert orchard.check(ALARM, sha=sha).in_code == "present"


def test_a_branch_that_was_left_long_ago_never_landed(orchard):
    git(orchard.root, "checkout", "-b", "side")
    tie = {"sha": orchard.commit(ALARM, {"weather.py": FROST}), "as_of": "2026-03-02T12:00:00Z"}
    git(orchard.root, "checkout", "-")
    move_on(orchard, "2026-06-01")
    assert orchard.check(ALARM, **tie) == gone()
    git(orchard.root, "checkout", "side")
    orchard.commit("Go on", {"barn.py": PRESS}, day="2026-05-30")
    git(orchard.root, "checkout", "-")
    assert orchard.check(ALARM, **tie) == Finding()


def test_a_record_with_no_edits_follows_the_commit_that_brought_in_its_name(orchard, alarm):
    said = "2026-03-01T09:00:00Z"
    assert orchard.check(ALARM, as_of=said).in_code == "present"
    assert orchard.check(ALARM, as_of="2026-04-01T09:00:00Z", status="proposed") == Finding()
    removal = orchard.commit("Simplify", {"farm.py": BASE}, day="2026-05-01")
    assert orchard.check(ALARM, as_of=said) == gone(removal)
    assert orchard.check("Never call `frost_alarm`", as_of=said) == Finding()


def test_the_oldest_commit_of_a_shallow_clone_proves_nothing(orchard, alarm, tmp_path):
    orchard.commit("Simplify", {"farm.py": BASE})
    git(tmp_path, "clone", "--depth=2", orchard.root.as_uri(), "cut")
    assert Orchard(tmp_path / "cut", orchard.titles).check(ALARM, sha=alarm) == Finding()


def test_code_in_a_file_too_large_to_read_is_not_gone(orchard, alarm):
    orchard.commit("Grow", {"farm.py": BASE + FROST + "x = 1\n" * changes.LARGEST})
    assert orchard.check(ALARM, sha=alarm).in_code != "gone"


def test_one_more_commit_reads_only_its_own_files(orchard, alarm):
    orchard.check(ALARM, sha=alarm)
    orchard.commit("Press", {"barn.py": PRESS})
    [(repository, head)] = heads_of([orchard.root]).items()
    cache = Cache(b"key", orchard.stored)
    fields = {"kind": "decision", "status": "accepted", "by": "user", "extractor": "offline", "confidence": 1}
    record = Record(id="d-1", project="orchard", statement=ALARM, evidence=(), sha=alarm, **fields)
    Check(repository, head, cache, orchard.titles, {}).findings([record])
    assert len(cache.used.keys() - orchard.stored.keys()) == 1


DECIDED = "Use frost_alarm instead of polling the siren\n\nPolling missed short cold snaps, so growers lost fruit."


def run(root, tmp_path):
    done = onrecord("run", root, "--out", tmp_path / "pages")
    records = map(json.loads, onrecord("export", "records").out.splitlines())
    return done, next(record for record in records if "frost_alarm" in record["statement"])


def test_a_run_follows_head_and_search_says_what_is_gone(orchard, tmp_path, home):
    address = "kit.marlow@" + "fastmail.com"
    orchard.commit(DECIDED, {f"{address}/weather.py": FROST})
    _, record = run(orchard.root, tmp_path)
    assert record["in_code"] == "present"
    assert record["code"][0]["path"].startswith("[EMAIL_")

    removal = orchard.commit("Simplify", {f"{address}/weather.py": None})
    _, record = run(orchard.root, tmp_path)
    assert (record["status"], record["in_code"], record["removed_in"]) == ("accepted", "gone", removal)
    assert f"Does not hold: its code was taken out in {removal[:8]}" in onrecord("search", "frost_alarm").out
    assert json.loads(onrecord("search", "frost_alarm", "--json").out.splitlines()[0])["holds"] is False

    away = orchard.root.rename(tmp_path / "away")
    commit(tmp_path / "other", "Start", {"a.py": BASE})
    assert run(tmp_path / "other", tmp_path)[1]["removed_in"] == removal
    away.rename(orchard.root)

    git(orchard.root, "checkout", "--detach", "HEAD^")
    assert run(orchard.root, tmp_path)[1]["in_code"] == "present"
    stored = b"".join(file.read_bytes() for file in home.path.rglob("*") if file.is_file())
    assert not any(raw in stored for raw in (b"coldest", address.encode()))


def test_a_doubtful_record_waits_for_review_and_stands_once_confirmed(orchard, tmp_path):
    orchard.commit("Add an alarm", {"farm.py": BASE + FROST}, day="2026-03-03")
    said = session(
        user("Decision: mute the siren at night with `quiet_hours`."),
        *tool("Edit", {"file_path": str(orchard.root / "farm.py"), "old_string": "90", "new_string": "80"}),
        reply("Done."),
    )
    stamped = ({**line, "cwd": str(orchard.root), "timestamp": "2026-03-03T01:00:00Z"} for line in said)
    onrecord("run", orchard.root, save("log.jsonl", lines(*stamped)), "--out", tmp_path / "pages")
    assert onrecord("export", "records").rows == []
    [waiting] = onrecord("review", "list", "--only", "pending", "--json").rows
    onrecord("review", "accept", waiting["id"])
    assert [row["reviewed"] for row in onrecord("export", "records").rows] == [True]


def test_a_partial_clone_is_unknown(orchard, tmp_path):
    orchard.commit(DECIDED, {"weather.py": FROST})
    orchard.commit("Simplify", {"weather.py": None})
    git(orchard.root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", orchard.root.as_uri(), "thin")
    shutil.rmtree(orchard.root, ignore_errors=True)
    assert run(tmp_path / "thin", tmp_path)[1]["in_code"] == "unknown"


@pytest.mark.parametrize("lacking", [0, 2, 4])
def test_a_commit_whose_file_is_missing_does_not_hide_the_others(orchard, lacking):
    made = [orchard.commit("Plant", {f"row{n}.py": f"trees = {n}"}) for n in range(5)]
    [(repository, _)] = heads_of([orchard.root]).items()
    blob = changes.tree(repository, made[-1])[f"row{lacking}.py"]
    file = orchard.root / ".git" / "objects" / blob[:2] / blob[2:]
    file.chmod(0o600)
    file.unlink()
    (orchard.root / f"row{lacking}.py").unlink()
    parents = {sha: changes.commits(repository, sha)[sha][1] for sha in made}
    read = {sha: edit.path for sha, edits in changes.edits(repository, parents) for edit in edits}
    assert read == {sha: f"row{n}.py" for n, sha in enumerate(made) if n != lacking}
