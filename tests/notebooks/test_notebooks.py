import ast
import html
import re
import tarfile
from importlib import import_module
from pathlib import Path

import duckdb
import pytest
from notebook_support import plotted, run, search
from support import conversation, onrecord, write_export

from onrecord import notebooks
from onrecord.knowledge.store.snapshot import Snapshot
from onrecord.notebooks import NOTEBOOKS

MARKUP = "<img src=x onerror=alert(1)>"


def test_decisions(demo):
    shown = run("decisions")
    weeks = plotted(shown.timeline, "week", "standing", "count")
    assert ("02 Mar 2026", "superseded", 1) in weeks
    assert sum(count for *_, count in weeks) == shown.decisions.height
    assert plotted(shown.lifespans, "statement", "days") == [("Use SQLite for the loan records, not MongoDB", 68)]
    assert "SQLite keeps locking under two writers." in shown.page
    assert shown.unconfirmed["project"].to_list() == ["moth-count"]
    assert list(shown.project.options.values()) == [None, "moth-count", "toolshed"]


def test_a_conflict_is_listed_once_and_an_overruling_is_counted(demo):
    demo("""
        UPDATE report.records SET stated_by = 'assistant' WHERE id IN (SELECT superseded_by FROM report.records);
        UPDATE report.records r SET conflicts_with = (
            SELECT list(id) FROM report.records WHERE kind = 'requirement' AND id <> r.id
        ) WHERE kind = 'requirement'
    """)
    shown = run("decisions")
    assert shown.conflicts.height == 1
    assert shown.reversals["overruled"].to_list() == [True]


def test_a_decision_whose_code_is_gone_is_not_in_force(demo):
    demo("UPDATE report.records SET in_code = 'gone', holds = false WHERE stated_by = 'assistant' AND holds")
    shown = run("decisions")
    assert shown.unconfirmed.height == 0
    assert "gone from the code" in {standing for (standing,) in plotted(shown.timeline, "standing")}
    assert "gone from the code" in search("scientific name").page


def test_ageing(demo):
    demo("UPDATE report.records SET status = 'closed', ended_at = '2026-03-26' WHERE kind = 'promise'")
    shown = run("ageing")
    assert plotted(shown.ages, "kind", "count") == [("blocker", 1), ("question", 1)]
    assert shown.closed["days"].to_list() == [10]
    days = plotted(shown.backlog, "day", "kind", "open")
    assert [(day[:10], count) for day, kind, count in days if kind == "promise"][:2] == [
        ("2026-03-16", 1),
        ("2026-03-26", 0),
    ]
    assert shown.page.index("deposit for the chainsaw") < shown.page.index("bulk upload login")


def test_lost(demo):
    shown = run("lost")
    assert plotted(shown.fates, "project", "fate", "count") == [("toolshed", "lost", 1), ("toolshed", "saved", 1)]
    assert plotted(shown.shortfall, "state", "count") == [("contradicted", 1), ("missing", 2)]
    assert "loan-periods.json" in shown.page


def test_quality(demo):
    demo("""
        INSERT INTO report.spending VALUES
            ('2026-06-01', 'gemini', 'small', 'complete', 1000, 100, 10, 0.25, false),
            ('2026-07-01', 'gemini', 'small', 'lost', 2000, 200, 0, 0.5, true);
        INSERT INTO report.skips VALUES ('extract', 'toolshed', 'candidate with no quote', 'chat', 3, false)
    """)
    shown = run("quality")
    assert plotted(shown.kinds, "kind") == [("EMAIL",), ("IP",), ("PAN",), ("PASSWORD",), ("PHONE",)]
    assert shown.credentials["title"].to_list() == ["Saturday morning pile-up"]
    assert plotted(shown.cost, "total") == [(0.25,), (0.75,)]
    assert shown.by_model.rows() == [("small", 2, 1, 3000, 310, 0.75, 0.5)]
    assert ("reviewed by you", 1) in plotted(shown.confidence, "standing", "count")
    assert (shown.verdicts["confirmed by you"], shown.refused) == (1, 3)


def test_search(demo):
    everything = run("search")
    assert sum(count for (count,) in plotted(everything.mentions, "count")) == everything.turns.height > 30
    assert everything.records.height > 10

    found = search("LOCKING writers", kinds=["decision"], statuses=["accepted"])
    assert found.records["statement"].to_list() == ["Move the loan records from SQLite to Postgres"]
    assert found.turns["title"].unique().to_list() == ["Saturday morning pile-up"]
    assert "No record fits" in search("zeppelin").page


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_project_shows_nothing_of_another(demo, name):
    shown = search("", "moth-count") if name == "search" else run(name, project="moth-count")
    assert "<h2" in shown.page
    assert not any(word in shown.page for word in ("toolshed", "SQLite", "chainsaw", "PASSWORD_"))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_stored_text_stays_text_and_times_may_be_missing(demo, folds, name):
    demo(f"""
        UPDATE report.records SET statement = '{MARKUP}', rationale = '{MARKUP}', first_at = NULL, as_of = NULL,
                                  stated_at = NULL, author = '{MARKUP}';
        UPDATE report.evidence SET quote = '{MARKUP}', author = '{MARKUP}', title = '{MARKUP}', said_at = NULL;
        UPDATE report.turns SET text = '{MARKUP}', author = '{MARKUP}', title = '{MARKUP}', said_at = NULL;
        UPDATE report.conversations SET title = '{MARKUP}', updated_at = NULL;
        UPDATE report.files SET path = '{MARKUP}', project = '{MARKUP}', made_at = NULL;
        UPDATE report.gaps SET statement = '{MARKUP}'
    """)
    page = run(name).page
    page += "".join(folds[n]().text for n in (0, -1, -2) if folds)
    assert html.escape(MARKUP) in page
    assert "<img" not in page


def test_thousands_of_records_make_a_small_page(demo):
    demo("INSERT INTO report.records SELECT r.* REPLACE (id || range AS id) FROM report.records r, range(999)")
    shown = run("decisions")
    assert sum(count for (count,) in plotted(shown.timeline, "count")) == shown.decisions.height > 5000
    assert "Show 201 to 400 of 1,000" in shown.page
    assert len(shown.page) < 1_000_000


def test_with_one_idle_chat_each_notebook_says_what_is_missing(tmp_path):
    onrecord("run", write_export(tmp_path / "export", conversation("Hello.", "Hello.")), "--out", tmp_path / "pages")
    assert "No dated decision was found" in run("decisions").page
    assert "No question, promise or blocker is open" in run("ageing").page
    assert "has not compared them yet" in run("lost").page
    assert "no model has been used" in run("quality").page
    assert "No record fits" in run("search").page


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_with_nothing_stored_a_notebook_says_how_to_start(name):
    assert "onrecord run PATH" in run(name).page


def test_no_snapshot_stays_open(demo, monkeypatch):
    opened = []
    start = Snapshot.__init__
    monkeypatch.setattr(Snapshot, "__init__", lambda self, path: (opened.append(self), start(self, path))[1])
    run("lost")
    assert opened
    for snapshot in opened:
        with pytest.raises(duckdb.Error):
            snapshot.value("SELECT 1")


def test_notebooks_import_no_other_way_to_the_data():
    imported = set()
    for name in NOTEBOOKS:
        for node in ast.walk(ast.parse((Path(notebooks.__file__).parent / f"{name}.py").read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported |= {f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for alias in node.names}
    assert {name for name in imported if name.startswith(("onrecord", "duckdb"))} == {
        "onrecord.knowledge.ledger.dollars",
        "onrecord.notebooks.charts",
        "onrecord.notebooks.controls",
        "onrecord.notebooks.display",
        "onrecord.notebooks.lists",
        "onrecord.notebooks.queries.query",
    }


def test_no_private_name_of_marimos_is_used():
    for file in Path(notebooks.__file__).parent.glob("*.py"):
        assert not re.search(r"\b(marimo|mo)(\.\w+)*\._|from marimo\S* import _", file.read_text(encoding="utf-8"))


def test_the_start_page_says_onrecord_and_leads_to_every_notebook(demo):
    shown = run("start")
    assert "onrecord notebooks</h1>" in shown.page
    assert shown.totals["open items"] == 3
    assert all(shown.page.count(f'href="?file={name}.py"') == 2 for name in NOTEBOOKS)


@pytest.mark.parametrize(
    "name", [name if name == "search" else pytest.param(name, marks=pytest.mark.slow) for name in NOTEBOOKS]
)
def test_a_copy_of_a_released_notebook_still_runs(demo, tmp_path, monkeypatch, name):
    with tarfile.open(Path(__file__).with_name("bd02833.tar.xz")) as released:
        (tmp_path / f"my_{name}.py").write_bytes(released.extractfile(f"{name}.py").read())
    monkeypatch.syspath_prepend(tmp_path)
    expected = {"ageing": "chainsaw", "lost": "loan-periods.json", "quality": "PASSWORD_"}.get(name, "two writers")
    assert expected in run(import_module(f"my_{name}")).page
