"""What agents put on record, and what they must not."""

import json
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from chat_files import event, lines, meta, read, reply, said, save, session, user
from loose_ends import configure
from planting import store
from stored import perform
from support import onrecord

from onrecord.interfaces.agents import skills
from onrecord.knowledge.corrections import parse
from onrecord.pipelines import stages
from onrecord.pipelines.session import open_session
from onrecord.sources.documents.kept import collection_of
from onrecord.text.echo import ANSWER
from onrecord.text.passages import split

TOLD, TYPED = f"On record, {ANSWER}:\nWe decided to use Redis.", "Let's use Postgres for the ledger."


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """Only the stages that matter here, without Dagster and the data checks, which take seconds to import."""
    few = [stages.PROJECTS, stages.RECORDS, replace(stages.SNAPSHOT, checked=False)]
    monkeypatch.setattr(stages, "REFRESH", few)
    monkeypatch.setattr(stages, "RUN", [stages.TURNS, *few])
    monkeypatch.setattr(stages, "run_stages", stages.run_directly)


@pytest.fixture
def note(home, repo, monkeypatch):
    with open_session(home) as run:
        store(run, "Use Postgres for the ledger.", "open_question| Who signs off refunds?")
        perform(run, *stages.REFRESH)
    monkeypatch.chdir(repo / "src")
    # Times are kept to the second, and no two commands come within one, as they do in one process.
    seconds = count()
    clock = SimpleNamespace(now=lambda zone: datetime.now(zone) + timedelta(seconds=next(seconds)))
    monkeypatch.setattr("onrecord.pipelines.review.actions.datetime", clock)
    return lambda *words, **options: onrecord("agents", "note", *words, **options)


def records():
    return {row["statement"]: row for row in onrecord("export", "records").rows}


def test_a_note_is_the_assistants_redacted_and_open_to_veto(note, home):
    secret = "Tr0ub4dor" + "&3x"
    assert "unconfirmed" in note("Lint with Ruff", "--why", f"The CI password is {secret}").out
    row = records()["Lint with Ruff"]
    assert (row["project"], row["by"], row["reviewed"], row["status"]) == ("shop", "assistant", False, "accepted")
    assert {quote["role"] for quote in row["evidence"]} == {"assistant"}
    assert secret not in json.dumps(row) + (home.path / "corrections.jsonl").read_text(encoding="utf-8")
    assert [item["id"] for item in onrecord("review", "list", "--only", "assumed", "--json").rows] == [row["id"]]
    onrecord("review", "veto", row["id"])
    assert "goes back to" in note("Lint with Ruff").out
    assert "Turned down" in onrecord("review", "undo").out  # the user's latest, not the agent's


def test_a_note_changes_nothing_that_the_user_said_and_makes_no_project(note, tmp_path, monkeypatch):
    def theirs():
        fields = ("status", "rationale", "as_of", "reviewed")
        return {text: [row[name] for name in fields] for text, row in records().items() if row["by"] == "user"}

    before = theirs()
    assert "goes against" in note("Switch the ledger from Postgres to MongoDB.").out
    assert "It repeats" in note("Use Postgres for the ledger", "--why", "An invented reason").out
    note("The finance lead signs off refunds.")
    assert theirs() == before
    assert "--project" in note("Use Vite", "--project", "elsewhere", expect=2).err
    monkeypatch.chdir(tmp_path)
    assert "--project" in note("Use Vite", expect=2).err
    assert parse(b'{"action": "add", "text": "Be brief", "kind": "requirement", "by": "assistant"}')[0] == []


def test_the_run_after_a_conversation_files_its_log_and_asks_no_service(home, repo, monkeypatch):
    configure(home, "")
    asked = []
    stages.RUN.append(replace(stages.SEARCH_INDEX, checked=False))
    monkeypatch.setattr(
        "onrecord.pipelines.consolidate.pairs.consolidate", lambda *_, with_judge: asked.append(with_judge)
    )
    monkeypatch.setattr("onrecord.pipelines.publish.index.update_index", lambda *given: asked.append(given[-1]))
    with open_session(home) as run:
        perform(run, stages.TURNS, paths=(repo,), project="till")
    log = save("log.jsonl", session(user(TYPED, cwd=str(repo / "src")), reply("Done.")))
    onrecord("agents", "run", repo / "src", "--transcript", log)
    assert " done; new conversations: 1" in (home.path / "hook.log").read_text(encoding="utf-8")
    assert ("till", TYPED) in {(row["project"], row["text"]) for row in onrecord("export", "turns").rows}
    assert (asked, list((home.path / "ended").iterdir())) == ([False, False], [])


def test_context_in_a_log_is_nobodys_turn():
    attached = {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": [TOLD]}}
    wrapped = {"text": f"<hook_context>{TOLD}</hook_context>"}
    for log in (
        session(attached, user(TYPED), user(skills.text_of("note", "onrecord"), isMeta=True)),
        lines(meta(), said("developer", TOLD), event("user_message", message=TYPED)),
        lines(
            {"sessionId": "g", "projectHash": "0"},
            {"id": "1", "type": "user", "content": [wrapped]},
            {"id": "2", "type": "user", "content": [{"text": f"{wrapped['text']}\n\n{TYPED}"}, wrapped]},
        ),
    ):
        assert [turn.text for turn in read(log).chat.turns] == [TYPED]


def test_skills_and_handovers_are_echoes():
    for name in skills.NAMES:
        _, front, body = skills.text_of(name, "onrecord").split("---\n", 2)
        assert front.startswith(f"name: {skills.path_of(name, Path()).parent.name}\n")
        assert [passage.kind for passage in split(body)] == ["echo"]
    told = skills.text_of("handover", "onrecord").split("`")
    file, first, title = (next(w for w in told if w.startswith(s)) for s in ("onrecord-", "<!-- onrecord page h", "# "))
    assert collection_of(file) is None
    for pasted in (f"{first}\n{title}\n\n{TYPED}", f"{title[2:]}\n\n{TYPED}"):
        assert {passage.kind for passage in split(pasted)} == {"echo"}
