import json
import subprocess
import sys
from pathlib import Path

import archive
import pytest
import shortcuts
from support import contents, conversation, onrecord, write_export

from onrecord.knowledge.store.working import open_store
from onrecord.pipelines.checks import gate

SECRET = "-".join(("Walnut", "Ferry", "57"))
NORWAY = "statement LIKE '%Norway%'"
POSTGRES = "statement LIKE '%Postgres%'"


def patched(where, **fields):
    return f"UPDATE records SET body = json_merge_patch(body, '{json.dumps(fields)}') WHERE {where}"


DAMAGE = {
    "no quote": ("cited", patched(NORWAY, evidence=[])),
    "unreadable record": ("cited", f"UPDATE records SET body = '{{' WHERE {NORWAY}"),
    "impossible status": ("cited", f"UPDATE records SET status = 'accepted' WHERE {NORWAY}"),
    "no time": ("cited", f"UPDATE records SET as_of = 'Norway' WHERE {NORWAY}"),
    "changed turn": ("quotes", "UPDATE turns SET text = replace(text, 'Norway', 'Sweden')"),
    "changed speaker": ("quotes", "UPDATE turns SET role = 'assistant' WHERE text LIKE '%Norway%'"),
    "secret in a turn": ("private", f"UPDATE turns SET text = 'The password is {SECRET}.' WHERE text = 'Noted.'"),
    "secret in a title": ("private", f"UPDATE conversations SET title = 'password: {SECRET}' WHERE id = 'shop-1'"),
    "secret in a record": ("private", patched(NORWAY, rationale=f"The password is {SECRET}.")),
    "secret in a topic": ("private", patched(NORWAY, topic=f"password: {SECRET}")),
    "secret in a path": ("private", patched(NORWAY, code=[{"path": f"password={SECRET}", "start": 1, "end": 2}])),
    "dangling": ("supersession", "UPDATE records SET superseded_by = 'd-000000' WHERE status = 'superseded'"),
    "circular": (
        "supersession",
        f"""UPDATE records SET superseded_by = (SELECT id FROM records WHERE status = 'superseded')
            WHERE {POSTGRES}""",
    ),
    "lost turns": ("counts", "DELETE FROM turns WHERE role = 'assistant' AND conversation_id LIKE 'shop%'"),
}


@pytest.fixture
def damage(home, once):
    once(lambda: onrecord("run", archive.write(archive.APRIL), "--out", "pages"))

    def apply(sql):
        with open_store(home) as store, store.transaction():
            store.execute(sql)

    return apply


def failing(**options):
    return [row["check"] for row in onrecord("check", "--json", **options).rows if not row["passed"]]


def test_a_sound_store_passes_and_is_left_as_it_is(home, damage):
    before = contents(home.path)
    rows = onrecord("check", "--json").rows
    assert [(row["passed"], row["rows"] > 0) for row in rows] == [(True, True)] * 5
    assert contents(home.path) == before


@pytest.mark.parametrize("fault", DAMAGE)
def test_damage_fails_its_check_blocks_publishing_and_shows_no_content(home, damage, fault, monkeypatch):
    shortcuts.remember_verdicts(monkeypatch)
    check, sql = DAMAGE[fault]
    damage(sql)
    published = contents(home.snapshots), archive.pages()
    stopped = onrecord("run", "in", "--out", "pages", expect=1)
    assert "Nothing was published" in stopped.err
    assert (contents(home.snapshots), archive.pages()) == published
    assert failing(expect=1) == [check]
    said = stopped.out + stopped.err + onrecord("check", expect=1).out
    assert [word for word in (SECRET, "Norway", "Sweden", "Postgres") if word in said] == []


@pytest.mark.parametrize("fault", DAMAGE)
def test_the_shortcuts_of_other_tests_let_no_damage_through(damage, fault, monkeypatch):
    check, sql = DAMAGE[fault]
    damage(sql)
    monkeypatch.setattr(shortcuts, "_validate", lambda tables: [(name, ["in doubt"]) for name in tables])
    with shortcuts.taken():
        assert check in failing(expect=1)


def test_a_small_sound_change_goes_without_great_expectations_and_any_other_does_not(damage, monkeypatch):
    asked = []
    monkeypatch.setattr(gate, "_validate", lambda tables: asked.append(1) or [(name, []) for name in tables])
    onrecord("review", "add", "Refunds need a receipt", "--project", "shop")
    assert len(asked) == 0
    onrecord("check")
    assert len(asked) == 1
    monkeypatch.setattr(gate, "_SMALL", 1)
    onrecord("review", "add", "Invoices are kept for eight years", "--project", "shop")
    assert len(asked) == 2


def test_a_failed_store_gives_no_gap_report_or_issue(damage):
    damage(DAMAGE["secret in a record"][1])
    onrecord("check", expect=1)
    for command in (["gaps"], ["issues", "sync", "--apply"]):
        assert "failed its last data checks" in onrecord(*command, expect=1).err


def test_repair_mends_the_store_down_to_its_bytes(home, damage):
    clean = archive.pages()
    for fault in ("no quote", "secret in a turn", "circular"):
        damage(DAMAGE[fault][1])
    assert failing(expect=1) == ["cited", "private", "supersession"]
    assert "FAILED" not in onrecord("check", "--repair").out
    assert archive.pages() == clean
    assert SECRET not in onrecord("export", "turns").out
    assert SECRET.encode() not in b"".join(contents(home.path).values())


def test_lost_turns_come_back_from_their_source_after_a_repair(damage):
    turns = onrecord("export", "turns").rows
    damage(DAMAGE["lost turns"][1])
    onrecord("check", "--repair", expect=1)
    onrecord("run", "in", "--out", "pages")
    assert onrecord("export", "turns").rows == turns


def test_a_drop_is_published_once_it_is_accepted(damage):
    damage(DAMAGE["lost turns"][1])
    assert "turns, from 9 to 6" in onrecord("check", expect=1).out
    onrecord("check", "--accept-drop")
    assert len(onrecord("export", "turns").rows) == 6
    onrecord("run", "in", "--out", "pages")


def test_losing_most_records_is_a_drop(damage, monkeypatch):
    monkeypatch.setattr(gate, "_FEW_RECORDS", 1)
    damage(f"DELETE FROM records WHERE NOT {NORWAY}")
    assert failing(expect=1) == ["counts"]


def test_no_check_blocks_forget_and_the_next_run_checks_again(damage):
    damage(DAMAGE["secret in a turn"][1])
    onrecord("check", expect=1)
    onrecord("forget", "--project", "café", "--yes")
    assert {turn["project"] for turn in onrecord("export", "turns").rows} == {"shop"}


def test_a_forget_that_was_cut_off_is_finished_by_the_next_run(damage, monkeypatch):
    with monkeypatch.context() as killed:
        killed.setattr("onrecord.pipelines.forget.reredact.Reredaction.apply", lambda run: 1 / 0)
        onrecord("forget", "--project", "shop", "--yes", expect=1)
    onrecord("run", "in", "--out", "pages")
    assert {turn["project"] for turn in onrecord("export", "turns").rows} == {"café"}


def test_a_secret_that_only_a_later_export_names_is_taken_out_of_an_abandoned_turn(home):
    first = conversation(
        "Which one?", f"Always try {SECRET} first, and never any other word, because the shop refuses those."
    )
    write_export("in/shop", first)
    onrecord("run", "in")
    later = conversation("Which one?", "Ask the owner.", f"The password is {SECRET}.", day="2026-03-03")
    path = write_export("in/shop", later)
    path.write_text(path.read_text(encoding="utf-8").replace("chat-1-m1", "regenerated"), encoding="utf-8")
    onrecord("run", "in")
    turns = onrecord("export", "turns")
    assert [turn["abandoned"] for turn in turns.rows].count(True) == 1
    assert SECRET not in turns.out
    assert not [path for path, data in contents(home.path).items() if b"walnut" in data.lower()]


def test_no_slow_library_but_duckdb_is_loaded_when_nothing_is_new(damage):
    script = "import sys; from onrecord.interfaces.cli import main; main(); print(*sys.modules)"
    rerun = subprocess.run(
        [sys.executable, "-c", script, "run", "in", "--out", "pages"], capture_output=True, check=True
    )
    assert b"No page changed" in rerun.stdout
    slow = """duckdb dagster great_expectations polars numpy jinja2 rich tokenizers onrecord.extractors.offline.chat
        onrecord.extractors.offline.scripts onrecord.renderers.project onrecord.pipelines.incidents"""
    assert set(slow.split()) & set(rerun.stdout.decode().split()) == {"duckdb"}


@pytest.mark.parametrize("command", [["--help"], ["search", "Postgres"]], ids=lambda command: command[0])
def test_a_question_loads_neither_the_pipeline_nor_the_extractors(damage, command):
    script = "import sys; from onrecord.interfaces.cli import main; main(); print(*sys.modules)"
    said = subprocess.run([sys.executable, "-c", script, *command], capture_output=True, check=True).stdout
    assert b"Postgres" in said or b"Usage" in said
    heavy = {b"dagster", b"presidio_analyzer", b"great_expectations", b"onrecord.extractors"}
    assert {b"onrecord", *heavy} & set(said.split()) == {b"onrecord"}


def test_there_is_nothing_to_check_in_a_new_home(home):
    assert "Nothing is stored" in onrecord("check", expect=1).err
    assert not Path(home.path).exists()
