"""`onrecord review`, as it is typed."""

import io

import pytest
from planting import store
from stored import perform
from support import onrecord

from onrecord.interfaces.api import open_memory
from onrecord.knowledge.store.snapshot import publish
from onrecord.pipelines import stages
from onrecord.pipelines.session import open_session


@pytest.fixture(autouse=True)
def ids(home, once):
    return once(lambda: queued(home))


def queued(home):
    with open_session(home) as run:
        store(
            run,
            "Use Postgres for the ledger.",
            "assistant| I switched the ledger to MongoDB.",
            "assistant| I chose Ruff for linting.",
            "unsure| Use Hugo for the blog.",
            "open_question| Who signs off refunds?",
        )
        perform(run, stages.RECORDS)
        publish(run.store, home)
    return [row["id"] for row in onrecord("review", "list", "--json").rows]


def states():
    return {row["statement"]: (row["status"], row["reviewed"]) for row in onrecord("export", "records").rows}


def test_the_queue_puts_what_may_mislead_first_and_wrong_usage_gets_one_line(ids):
    lines = onrecord("review", "list").out.splitlines()
    assert [line.split()[1] for line in lines[:-1]] == ["conflict", "with", "assumed", "unconfirmed", "pending"]
    assert ["[on CURRENT.md]" in line for line in lines[2:-1]] == [True, True, False]
    assert [row["id"] for row in onrecord("review", "list", "--only", "pending", "--json").rows] == [ids[3]]
    assert "conflicts with" in onrecord("review", "show", ids[0]).out
    for wrong in (["accept", "d-0000000000"], ["close", ids[1]], ["undo"], ["list", "--project", "nope"]):
        assert onrecord("review", *wrong, expect=2).err.count("\n") == 1


def test_subcommands_change_the_records_and_undo_takes_them_back(ids):
    before = states()
    assert onrecord("review", "veto", ids[1]).out == f"Turned down {ids[1]}: I chose Ruff for linting.\n"
    onrecord("review", "add", "Refunds need a receipt", "--kind", "requirement")
    assert states() == before | {
        "I chose Ruff for linting.": ("rejected", True),
        "Refunds need a receipt": ("accepted", True),
    }
    onrecord("verify")
    veto, _ = onrecord("review", "log", "--json").rows
    onrecord("review", "undo", veto["id"])
    onrecord("review", "undo")
    assert states() == before


def test_going_through_the_queue_saves_each_answer_until_input_ends(monkeypatch):
    typed = ["1", "r", "u", "what", "v", "", "e", "", "e", "Hugo builds the blog"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed) + "\n"))
    assert onrecord("review").out.endswith("Corrections saved: 3.\n")
    assert states() == {
        "Use Postgres for the ledger.": ("accepted", True),
        "I switched the ledger to MongoDB.": ("superseded", True),
        "I chose Ruff for linting.": ("rejected", True),
        "Hugo builds the blog": ("accepted", True),
        "Who signs off refunds?": ("open", False),
    }


def test_a_why_a_pin_a_drop_and_a_merge_reach_the_page(ids, home):
    _, ruff, question, hugo = ids
    onrecord("review", "explain", ruff, "It replaces three tools.")
    onrecord("review", "drop", question)
    assert "only a candidate" in onrecord("review", "drop", hugo, expect=2).err
    assert "cannot be merged" in onrecord("review", "merge", question, "--into", ruff, expect=2).err
    onrecord("review", "merge", hugo, "--into", ruff)
    onrecord("review", "pin", hugo)  # by its former id
    with open_memory(home.path) as memory:
        pages = memory.pages("shop")
    assert "I chose Ruff for linting (the assistant" not in pages["CURRENT.md"]
    assert pages["CURRENT.md"].split("\n- ")[1].startswith("✓ I chose Ruff for linting · why: It replaces three tools")
    assert (question in pages["CURRENT.md"], question in pages["OPEN-QUESTIONS.md"]) == (False, True)
    onrecord("verify")


def test_a_correction_is_published_after_the_redaction_rules_have_changed(ids, home):
    home.settings_file.write_text('[redaction]\ndeny = ["ledger"]\n', encoding="utf-8")
    onrecord("review", "add", "Refunds need a receipt")
    assert "ledger" not in onrecord("export", "turns").out
    assert states()["Refunds need a receipt"] == ("accepted", True)
