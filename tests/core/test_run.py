"""The main job, through the command line."""

import errno
import json
import shutil
import signal
from pathlib import Path
from uuid import UUID

import dagster as dg
import pytest
from support import commit, contents, conversation, onrecord, write_export

from onrecord.pipelines.definitions import defs
from onrecord.pipelines.publish import pages
from onrecord.redaction import Redactor

FIRST = ("We'll use Redis for the session store.", "Fine.")
LATER = ("We'll use Caddy as the reverse proxy.", "Fine.")


def run(*paths, expect=0):
    return onrecord("run", *paths, "--out", "pages", expect=expect)


def statements():
    return {row["statement"]: row["id"] for row in onrecord("export", "records").rows}


def test_exports_have_the_contracts_fields():
    write_export("in/shop", conversation(*FIRST, title="Sessions"))
    summary = run("in").out
    assert "1 new conversation" in summary
    assert str(Path("pages/shop/CURRENT.md")) in summary
    turn = onrecord("export", "turns").rows[0]
    expected = {
        "conversation_id": "chat-1", "title": "Sessions", "source": "claude_ai", "project": "shop", "turn": 0,
        "role": "user", "author": None, "at": "2026-03-02T09:00:00Z", "text": FIRST[0],
    }  # fmt: skip
    assert {name: turn[name] for name in expected} == expected
    [record] = onrecord("export", "records").rows
    expected = {
        "project": "shop", "kind": "decision", "status": "accepted", "by": "user", "rationale": None,
        "as_of": "2026-03-02T09:00:00Z", "superseded_by": None, "extractor": "offline", "reviewed": False,
    }  # fmt: skip
    assert {name: record[name] for name in expected} == expected
    assert (
        record["evidence"][0].items()
        >= {"conversation_id": "chat-1", "turn": 0, "role": "user", "quote": FIRST[0]}.items()
    )
    assert "all hold" in onrecord("verify").out


def test_a_rerun_does_no_work_and_changes_no_byte(tmp_path, monkeypatch):
    write_export("in/shop", conversation(*FIRST))
    commit("in/site", "Serve pages from a CDN\n\nThe origin cannot take the load, because it has one core.")
    run("in")
    before = contents(tmp_path)
    monkeypatch.setattr(Redactor, "conversation", None)
    monkeypatch.setattr(pages, "pages_for", None)
    result = run("in")
    assert "Read nothing new" in result.out
    assert result.err == ""
    assert contents(tmp_path) == before


def test_a_grown_chat_adds_only_its_new_part_and_a_vanished_source_deletes_nothing():
    other = conversation("hello", "hi", id="chat-2")
    write_export("in/shop", conversation(*FIRST), other)
    run("in")
    before = statements()
    write_export("in/shop", conversation(*FIRST, *LATER), other)
    assert "0 new conversations, 1 changed, 2 new turns" in run("in").out
    grown = statements()
    assert len(grown) == 2
    assert before.items() < grown.items()
    shutil.rmtree("in/shop")
    write_export("in/blog", conversation("hey", "hi", id="chat-3"))
    run("in")
    assert statements() == grown


def test_an_older_export_read_later_takes_nothing_back():
    write_export("april", conversation(*FIRST, *LATER))
    write_export("march", conversation(*FIRST))
    run("april", "march", "--project", "shop")
    assert [row["text"] for row in onrecord("export", "turns").rows] == [*FIRST, *LATER]


def test_history_that_a_resumed_session_copied_is_stored_once():
    def log(session, *said):
        lines = (
            {
                "type": "user",
                "uuid": str(UUID(int=number)),
                "parentUuid": None,
                "sessionId": session,
                "message": {"role": "user", "content": text},
            }
            for number, text in said
        )
        Path("in").mkdir(exist_ok=True)
        Path(f"in/{session}.jsonl").write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")

    log("a", (1, FIRST[0]))
    log("b", (1, FIRST[0]), (2, LATER[0]))
    run("in")
    assert [(row["conversation_id"], row["text"]) for row in onrecord("export", "turns").rows] == [
        ("a", FIRST[0]),
        ("b", LATER[0]),
    ]


def test_a_bad_path_gets_one_line_and_stops_nothing_else():
    write_export("in/shop", conversation(*FIRST))
    Path("broken.zip").write_bytes(b"PK\x03\x04 cut off")
    lines = run("nowhere", "broken.zip", "in").err.splitlines()
    assert [("nowhere" in line, "broken.zip" in line) for line in lines] == [(True, False), (False, True)]
    assert len(statements()) == 1
    assert "broken.zip" in onrecord("status", "--skipped").out


def test_exit_statuses():
    assert "Nothing is stored" in onrecord("status").out
    assert "Nothing is stored" in onrecord("export", "turns", expect=1).err
    assert "PATH" in onrecord("run", expect=2).err
    assert "No conversation was found" in run("nowhere", expect=1).err
    assert "extractor" in onrecord("run", "x", "--extractor", "magic", expect=2).err


def test_a_conversation_that_cannot_be_redacted_is_left_out_and_tried_again(monkeypatch):
    write_export("in/shop", conversation(*FIRST), conversation("private words", "ok", id="chat-2"))
    redact = Redactor.conversation

    def failing(self, chat):
        if chat.id == "chat-2":
            raise ValueError(chat.turns[0].text)
        return redact(self, chat)

    with monkeypatch.context() as patch:
        patch.setattr(Redactor, "conversation", failing)
        result = run("in")
    assert "redaction failed" in result.err
    assert "private words" not in result.err + onrecord("export", "turns").out
    assert "1 new conversation" in run("in").out


def test_an_error_in_a_step_shows_no_content_and_the_next_run_finishes(monkeypatch):
    write_export("in/shop", conversation(*FIRST))
    with monkeypatch.context() as patch:
        patch.setattr(pages, "pages_for", lambda *_: int("private words"))
        result = run("in", expect=1)
    assert "ValueError" in result.err
    assert "private words" not in result.err
    run("in")
    assert "Redis" in Path("pages/shop/DECISIONS.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "part",
    ["dagster.DagsterInstance.ephemeral", "dagster._core.execution.resources_init.single_resource_event_generator"],
)
def test_a_failure_of_dagster_itself_is_told_as_one(monkeypatch, part):
    def unreachable(*_, **__):
        raise OSError(errno.ENETUNREACH, "Network is unreachable")

    write_export("in/shop", conversation(*FIRST))
    with monkeypatch.context() as patch:
        patch.setattr(part, unreachable)
        assert "Dagster could not run the stages" in run("in", expect=1).err
    assert "1 new conversation" in run("in").out


def test_ctrl_c_in_a_stage_is_no_failure_of_dagster(monkeypatch):
    write_export("in/shop", conversation(*FIRST))
    monkeypatch.setattr(pages, "pages_for", lambda *_: signal.raise_signal(signal.SIGINT))
    assert "Dagster" not in run("in", expect=130).err


def test_pages_go_to_the_projects_own_folder_else_to_docs_knowledge(home):
    commit("code", "Start")
    write_export("in/shop", conversation(*FIRST))
    write_export("in/blog", conversation(*LATER, id="chat-2"))
    home.create()
    home.settings_file.write_text("[projects.shop]\nrepo = '../code'\nout = 'notes'\n", encoding="utf-8")
    onrecord("run", "in")
    assert Path("code/notes/CURRENT.md").exists()
    assert Path("docs/knowledge/blog/CURRENT.md").exists()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_web_uis_definitions_do_the_same_job_with_the_repositorys_dagster_yaml(tmp_path):
    write_export("in/shop", conversation(*FIRST))
    (tmp_path / "dagster").mkdir()
    shutil.copy(Path(__file__).parents[2] / "dagster.yaml", tmp_path / "dagster")
    config = {"resources": {"run": {"config": {"paths": ["in"], "out": "pages"}}}}
    with dg.DagsterInstance.from_config(str(tmp_path / "dagster")) as instance:
        assert not instance.telemetry_enabled
        result = defs.resolve_job_def("onrecord_run").execute_in_process(run_config=config, instance=instance)
    assert result.asset_materializations_for_node("turns")[0].metadata["new turns"].value == 2
    assert Path("pages/shop/DECISIONS.md").exists()
