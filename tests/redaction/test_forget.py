"""Nothing planted or forgotten is in any byte that onrecord keeps."""

import json
from dataclasses import replace

import dagster as dg
import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from redaction_samples import PRIVATE, plant, rng
from support import contents, conversation, onrecord, write_export

from onrecord.knowledge.home import Home
from onrecord.knowledge.readings import Finding, Item, Reading
from onrecord.knowledge.spans import Place, Span
from onrecord.knowledge.store import replies
from onrecord.knowledge.store.conversations import Provenance, load_conversations, save_conversations
from onrecord.pipelines import stages
from onrecord.pipelines.consolidate import records
from onrecord.pipelines.definitions import defs
from onrecord.pipelines.extract.model import pending
from onrecord.pipelines.extract.model.job import ModelJob
from onrecord.pipelines.forget import request as forget_request
from onrecord.pipelines.forget.keep_out import unforgotten
from onrecord.pipelines.session import open_session
from onrecord.pipelines.stages import Options
from onrecord.redaction.forgotten import Forgotten
from onrecord.text.passages import split

DECISION = "We decided to use Postgres for Quillon Marsh because SQLite keeps locking."
CRM = conversation(DECISION, "Done.", id="chat-crm-1", title="Quillon Marsh storage")
OTHER = conversation("We decided to deploy with Ansible because it needs no agent.", "Done.", id="chat-crm-2")
SHOP = conversation("We decided to print zebrawood labels in batches because it is cheaper.", "Ok.", id="chat-shop-1")


def kept(*folders):
    """Every file's name and bytes, and every row of every database, which compression could hide. In lower case."""
    found = []
    for folder in folders:
        for path, data in contents(folder).items():
            found += [str(path.relative_to(folder)), data.decode(errors="replace")]
            if path.suffix == ".duckdb":
                with duckdb.connect(path, read_only=True) as database:
                    for (table,) in database.execute("SHOW TABLES").fetchall():
                        rows = database.execute(f"FROM {table}").fetchall()
                        found += [str(cell) for row in rows for cell in row]
    return "\n".join(found).lower()


@pytest.fixture
def everything(home, tmp_path, once):
    """Runs on two projects, and gives a function for all that is then kept."""

    @once
    def _():
        write_export(tmp_path / "in" / "crm", CRM, OTHER)
        write_export(tmp_path / "in" / "shop", SHOP)
        onrecord("run", "in", "--out", "out/new")

    return lambda: kept(home.path, tmp_path / "out")


def import_again(tmp_path, *grown):
    write_export(tmp_path / "in" / "crm" / "later", *grown)
    return onrecord("run", "in", "--out", "out/new")


def test_a_value_goes_from_everywhere_and_stays_gone(home, tmp_path, everything):
    onrecord("run", "in", "--out", "out/old")
    page = tmp_path / "out/old/crm/DECISIONS.md"
    page.write_text(page.read_text(encoding="utf-8") + "my note", encoding="utf-8")
    (home.path / "corrections.jsonl").write_text(
        json.dumps({"action": "add", "text": "Bill Quillon Marsh monthly", "project": "crm"}), encoding="utf-8"
    )
    with open_session(home) as run:
        run.store.execute("""CREATE TABLE later AS SELECT '{"note": "for QUILLON MARSH"}' AS body""")
    onrecord("run", "in", "--out", "out/new")
    before = {row["id"] for row in onrecord("export", "records").rows}
    assert "quillon" in everything()

    said = onrecord("forget", "--value", "quillon marsh")
    assert "quillon" not in everything() + (said.out + said.err).lower()
    assert "backups" in said.out
    assert "Postgres for [FORGOTTEN_" in page.read_text(encoding="utf-8").replace("\\", "")
    assert {row["id"] for row in onrecord("export", "records").rows} == before
    onrecord("verify")

    import_again(tmp_path, conversation(DECISION, "Done.", "See ?q=Quillon%20Marsh", id=CRM.id, day="2026-04-01"))
    assert "quillon" not in everything()


def test_a_conversation_goes_and_stays_gone_until_it_is_let_back_in(tmp_path, everything):
    onrecord("forget", "--conversation", "Quillon Marsh storage")
    assert "locking" not in everything()
    assert CRM.id not in everything()
    import_again(tmp_path, conversation(DECISION, "Done.", "More.", id=CRM.id, day="2026-04-01"))
    assert "locking" not in everything()
    assert "ansible" in kept(tmp_path / "out")

    onrecord("forget", "--undo", "--conversation", CRM.id)
    onrecord("run", "in", "--out", "out/new")
    assert "locking" in kept(tmp_path / "out")


def test_a_project_goes_with_its_pages_and_its_later_chats(home, tmp_path, everything):
    onrecord("forget", "--project", "Shop")
    assert "zebrawood" not in everything()
    assert "shop" not in everything()
    write_export(tmp_path / "in" / "shop", SHOP, conversation("More zebrawood.", id="chat-shop-2"))
    assert "--undo" in onrecord("run", "in", "--out", "out/new").err
    assert "zebrawood" not in everything()
    assert [path.name for path in (tmp_path / "out/new").iterdir() if path.is_dir()] == ["crm"]
    before = contents(home.path)
    onrecord("run", "in", "--out", "out/new")
    assert contents(home.path) == before


def test_neither_a_damaged_row_nor_a_failing_step_can_keep_a_value_alive(home, everything, monkeypatch):
    with open_session(home) as run:
        run.store.execute("INSERT INTO readings VALUES ('x', 'r', 1, 'e', 'm', 'answered', false, '[]', 'Quillon {')")
    monkeypatch.setattr(records, "consolidate_project", lambda material: 1 / 0)
    assert "removed until the next run" in onrecord("forget", "--value", "Quillon", expect=1).err
    assert "quillon" not in everything()


def test_a_models_answers_are_cleaned_and_need_not_be_bought_again(home, everything):
    item = Item(kind="decision", by="user", evidence=(1,), statement="Use Postgres for Quillon Marsh")
    finding = Finding(item, (Place.of(home.key, CRM.turns[0], 0, split(DECISION)[0]),))
    spans = tuple(Span.of(home.key, turn, 0, None) for turn in CRM.turns)
    with open_session(home) as run:
        replies.save(run.store, [Reading(CRM.id, "r1", "gemini", "m", "answered", spans, (finding,))], "r1")
    onrecord("forget", "--value", "Quillon")
    assert "quillon" not in everything()
    assert [row["statement"][:28] for row in onrecord("export", "records").rows if row["extractor"] == "gemini"] == [
        "Use Postgres for [FORGOTTEN_"
    ]
    with open_session(home) as run:
        due = {
            sheet.conversation_id
            for _, request in pending.reading(ModelJob(home, run.store, run.redactor, run.progress, Options().model))
            for sheet in request.sheets
        }
    assert due == {OTHER.id, SHOP.id}


def test_new_settings_apply_to_what_is_stored_when_the_source_is_gone(home, tmp_path, everything):
    (tmp_path / "in/crm/conversations.json").unlink()
    home.settings_file.write_text('[redaction]\ndeny = ["Quillon"]', encoding="utf-8")
    onrecord("run", "in", "--out", "out/new")
    home.settings_file.unlink()
    assert "quillon" not in everything()
    assert "locking" in kept(tmp_path / "out")
    onrecord("verify")


def test_new_rules_finish_what_is_stored(home):
    stored = conversation("Log in as [EMAIL_0a1b2c]:marigold42", "HASH_SALT=jalebi77x", id="chat-old")
    with open_session(home) as run:
        save_conversations(run.store, [stored], {stored.id: Provenance()})
        stages.reredaction(run).apply_if_due()
        [chat] = load_conversations(run.store, [stored.id])
    assert [turn.text[:-8] for turn in chat.turns] == ["Log in as [EMAIL_0a1b2c]:[PASSWORD", "HASH_SALT=[SECRET"]


def test_a_fork_does_not_bring_forgotten_turns_back(home):
    log = replace(CRM, global_anchors=True)
    fork = replace(log, id="fork", turns=(*log.turns, *OTHER.turns))
    with open_session(home) as run:
        save_conversations(run.store, [log], {log.id: Provenance()})
        plan = forget_request.plan(run.store, forget_request.Request(conversations=[log.id]))
        forget_request.forget(run, plan)
        assert [
            chat.turns
            for chat, _ in unforgotten(run.redactor, run.progress, [(log, Provenance()), (fork, Provenance())])
        ] == [OTHER.turns]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [((), 2), (("--value", "ab"), 2), (("--project", "none"), 1), (("--undo", "--value", "never"), 1)],
)
def test_a_request_that_makes_no_sense_changes_nothing(home, arguments, status):
    onrecord("forget", *arguments, expect=status)
    assert Forgotten.load(home) == Forgotten()


@given(st.text(min_size=8, max_size=30), st.text(max_size=20), st.text(max_size=20))
def test_a_forgotten_value_is_found_in_any_company(value, left, right):
    key = bytes(32)
    assert (len(left), len(left + value)) in Forgotten().with_value(key, value).places(key, left + value + right)


def test_a_short_word_is_left_inside_longer_ones():
    key = bytes(32)
    assert list(Forgotten().with_value(key, "Ravi").places(key, "gravity ravi_1 getRavi")) == [(8, 12), (18, 22)]


def test_a_planted_value_is_in_no_byte_of_the_home_pages_logs_or_dagster(tmp_path, capfd):
    rng.seed(1)
    folder = tmp_path
    planted = [(template, make()) for template, make in rng.sample(PRIVATE, 100)]
    chats = [
        conversation(f"We decided to keep this because it works: {text}", text, id=f"chat-{n}", title=text)
        for n, text in enumerate(plant(*pair) for pair in planted)
    ]
    write_export(folder / "in" / "crm", *chats)
    (folder / "in" / "crm" / "from meera@example.org.json").write_text('[{"password": "Monsoon#417"', encoding="utf-8")
    config = {"home": str(folder / "home"), "paths": [str(folder / "in")], "out": str(folder / "out")}
    (folder / "dagster").mkdir()
    with dg.DagsterInstance.local_temp(
        str(folder / "dagster"), overrides={"telemetry": {"enabled": False}}
    ) as instance:
        job = defs.resolve_job_def("onrecord_run")
        assert job.execute_in_process({"resources": {"run": {"config": config}}}, instance=instance).success
    found = kept(Home(folder / "home").path, folder / "out", folder / "dagster") + "".join(capfd.readouterr()).lower()
    assert stages.FILE_STATES.name in kept(folder / "dagster")
    assert "because it works" in kept(folder / "out")
    values = ["meera@", "Monsoon#417", *(value for _, value in planted if len(value) > 7)]
    assert [value for value in values if value.lower() in found] == []
