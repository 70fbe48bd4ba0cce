"""Topic names and paths at HEAD are made during consolidation, after the conversations were redacted."""

from pathlib import Path

import pytest
from support import commit, contents, conversation, git, onrecord, write_export

from onrecord.pipelines.consolidate import records as consolidating

WORD = "quillon"
FROST = """def frost_alarm(readings, siren):
    coldest = min(reading.celsius for reading in readings)
    if coldest < siren.threshold:
        siren.sound(level=coldest, repeat=True)
        notify_growers(siren.orchard, coldest)
"""
DECIDED = "Use frost_alarm instead of polling the siren\n\nPolling missed short cold snaps, so growers lost fruit."


def traces(home):
    files = contents(home.path) | contents("out")
    return [path.name for path, data in files.items() if WORD.encode() in data.lower() and path != home.settings_file]


def alarm():
    return next(row for row in onrecord("export", "records").rows if "frost_alarm" in row["statement"])


@pytest.fixture
def moved(home, once):
    return once(lambda: with_a_moved_file(home))


def with_a_moved_file(home):
    """The file is moved while a branch is merged, so that no stored conversation has its path."""
    repo = Path("orchard").resolve()
    commit(repo, "Start", {"farm.py": "rows = 4\n"})
    commit(repo, DECIDED, {"weather.py": FROST})
    git(repo, "checkout", "-b", "side")
    commit(repo, "Plant", {"farm.py": "rows = 5\n"})
    git(repo, "checkout", "main")
    git(repo, "merge", "--no-ff", "--no-commit", "side")
    (repo / WORD).mkdir()
    git(repo, "mv", "weather.py", f"{WORD}/weather.py")
    commit(repo, "Merge branch 'side'")
    onrecord("run", repo, "--out", "out")
    assert alarm()["code"][0]["path"] == f"{WORD}/weather.py"
    assert "DECISIONS.md" in traces(home)
    return repo


def test_a_forgotten_value_leaves_the_paths_of_the_code(home, moved):
    for command in (["forget", "--value", WORD, "--yes"], ["run", moved, "--out", "out"]):
        onrecord(*command)
        assert alarm()["code"][0]["path"].endswith("]/weather.py")
        assert traces(home) == []


def test_a_word_that_is_denied_later_leaves_the_paths_of_the_code(home, moved):
    home.settings_file.write_text(f'[redaction]\ndeny = ["{WORD}"]', encoding="utf-8")
    onrecord("run", moved, "--out", "out")
    assert alarm()["code"][0]["path"].endswith("]/weather.py")
    assert WORD.encode() not in b"".join(contents("out").values())


def test_forgetting_a_word_that_onrecord_uses_keeps_records_readable(moved):
    onrecord("forget", "--value", "present", "--yes")
    assert alarm()["in_code"] == "present"


def test_a_forgotten_value_leaves_the_names_of_topics(home):
    jobs = ("invoices", "refunds", "receipts", "payouts", "reminders", "statements")
    stores = ("sessions", "orders", "audit events", "reports", "comments", "drafts")
    said = [f"We decided to send {job} through {WORD.title()}." for job in jobs]
    said += [f"We decided to store {thing} in Postgres." for thing in stores]
    write_export("in/shop", *(conversation(text, "Noted.", id=f"chat-{n}") for n, text in enumerate(said)))
    onrecord("run", "in", "--out", "out")
    assert any(WORD in row["topic"].lower() for row in onrecord("export", "records").rows)
    onrecord("forget", "--value", WORD, "--yes")
    assert len(onrecord("export", "records").rows) == len(said)
    assert traces(home) == []


def test_a_name_that_redaction_would_change_is_not_given(home, monkeypatch):
    def named(records, before):
        return [record.model_copy(update={"topic": "Blue Heron"}) for record in records]

    monkeypatch.setattr(consolidating, "with_topics", named)
    home.create()
    home.settings_file.write_text('[redaction]\ndeny = ["blue heron"]', encoding="utf-8")
    write_export("in/shop", conversation("We decided to paint the heron blue.", "Noted."))
    onrecord("run", "in", "--out", "out")
    assert [row["topic"] for row in onrecord("export", "records").rows] == ["Other"]
