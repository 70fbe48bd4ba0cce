"""What is on offer, the saved choice, and `onrecord doctor`."""

import io
import json
import shutil
from dataclasses import replace

import pytest
from support import commit, conversation, onrecord, write_export

from onrecord.interfaces.setup.models import save_choice
from onrecord.knowledge import ledger
from onrecord.knowledge.home import Home
from onrecord.pipelines import stages


@pytest.fixture
def export(tmp_path, monkeypatch):
    """With only the stages that matter here."""
    few = [stages.TURNS, stages.PROJECTS, stages.CANDIDATES, stages.RECORDS, replace(stages.SNAPSHOT, checked=False)]
    for module in ("interfaces.commands.run", "pipelines.stages"):
        monkeypatch.setattr(f"onrecord.{module}.run_stages", lambda s, o, _=(): stages.run_directly(s, o, few))
    return write_export(tmp_path / "in", conversation("Decision: Adopt linting."))


def findings(*options, expect=0):
    rows = onrecord("doctor", "--json", *options, expect=expect).rows
    return "\n".join(" ".join(row.values()) for row in rows)


def test_no_test_finds_an_agent_or_the_users_folder(home):
    assert not any(map(shutil.which, ("claude", "codex", "gemini", "ollama")))
    assert "onrecord-tests-" in str(home.path.home())


def test_a_first_run_offers_and_only_a_plain_run_uses_the_saved_choice(server, export, home):
    first = onrecord("run", export).out
    assert all(
        words in first for words in ("agents install --skills", "--extractor gemini --save", "about $", "1 request")
    )
    assert "--save" not in onrecord("run", export).out
    onrecord("run", export, "--save", expect=2)
    onrecord("run", export, "--extractor", "gemini", "--save", "--budget", 0)
    onrecord("run", export, "--extractor", "offline")
    onrecord("agents", "run")
    assert "done" in (home.path / "hook.log").read_text(encoding="utf-8")
    assert (server.calls, Home.find().settings.nightly.extractor) == ([], "offline")
    assert "the saved choice" in onrecord("run", export).err
    assert server.calls


def test_a_provider_that_is_not_set_up_is_not_saved(export, home):
    assert "not saved" in onrecord("run", export, "--extractor", "gemini", "--save", expect=1).err
    assert not home.settings_file.exists()


@pytest.mark.parametrize(("typed", "saved"), [("", "offline"), ("\n", "offline"), ("what\ngemini\ny\n", "gemini")])
def test_init_saves_only_what_is_chosen(server, monkeypatch, typed, saved):
    monkeypatch.setattr("onrecord.interfaces.setup.settings.survey", lambda folders: [])
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert "for a million tokens" in onrecord("init").out
    assert (Home.find().settings.extractor, server.calls) == (saved, [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("extractor = 'openai'  # mine\r\n", 'extractor = "gemini"  # mine\r\n'),
        ("[nightly]\nextractor = 'offline'\n", "extractor = \"gemini\"\n[nightly]\nextractor = 'offline'\n"),
    ],
)
def test_saving_leaves_the_rest_of_the_file(home, before, after):
    home.create()
    home.settings_file.write_bytes(before.encode())
    save_choice(home, "gemini")
    assert home.settings_file.read_bytes() == after.encode()


def test_doctor_sends_one_request_and_only_to_a_chosen_provider(server, home):
    assert "note gemini Available" in findings()
    assert not (server.calls or home.path.exists())
    assert "ok gemini" in findings("--extractor", "gemini")
    assert (len(server.calls), ledger.total(home) > 0) == (1, True)
    server.fault = lambda call: 503
    save_choice(home, "gemini")
    assert "fault gemini" in findings(expect=1)
    assert len(server.calls) == 2


def test_doctor_names_what_is_broken(home, tmp_path):
    commit(tmp_path, "Start")
    home.create()
    onrecord("agents", "install", "--hooks", "--skills", "--agent", "claude", "--agent", "codex")
    onrecord("hook", "install", "--guard")
    assert findings().count("is in place") == 4
    hooks = {"hooks": {"SessionEnd": [{"hooks": [{"command": "gone/onrecord agents hook claude end"}]}]}}
    (tmp_path / ".claude/settings.json").write_text(json.dumps(hooks), encoding="utf-8")
    home.settings_file.write_text("sources = ['gone']", encoding="utf-8")
    said = findings(expect=1)
    assert "fault hooks Claude Code's hook starts a program that is not there" in said
    assert "fault sources" in said
    home.settings_file.write_text("source = 1", encoding="utf-8")
    assert "fault settings" in findings(expect=1)
