import ast
import html
import shutil
from contextlib import closing
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest
from support import conversation, onrecord, write_export

from onrecord import notebooks
from onrecord.knowledge.home import Home
from onrecord.knowledge.store.snapshot import Snapshot, current_path
from onrecord.notebooks import NOTEBOOKS

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def views_only(demo_home, tmp_path_factory):
    """The demo's snapshot with nothing in it but the views' rows, so that any other read fails."""
    home = Home(tmp_path_factory.mktemp("views-only"))
    shutil.copytree(demo_home.snapshots, home.snapshots)
    listing = "SELECT table_name FROM information_schema.tables WHERE table_schema = ? AND table_type = ?"
    with closing(duckdb.connect(current_path(home))) as database:
        for (view,) in database.execute(listing, ["report", "VIEW"]).fetchall():
            database.execute(
                f"""CREATE TABLE report.kept AS FROM report.{view}; DROP VIEW report.{view};
                    ALTER TABLE report.kept RENAME TO {view}"""
            ).fetchall()
        for (table,) in database.execute(listing, ["main", "BASE TABLE"]).fetchall():
            if table not in ("migrations", "state"):
                database.execute(f"DROP TABLE main.{table}").fetchall()
    return home


@pytest.fixture
def demo(views_only, home):
    """Makes it this test's home, and returns a function that changes its rows."""
    shutil.copytree(views_only.snapshots, home.snapshots)

    def change(sql):
        with closing(duckdb.connect(current_path(home))) as database:
            database.execute(sql).fetchall()

    return change


def run(name, **controls):
    """Executes every cell. Returns the notebook's variables, and as `page` its HTML."""
    chosen = {control: SimpleNamespace(value=value) for control, value in controls.items()}
    outputs, variables = import_module(f"onrecord.notebooks.{name}").app.run(defs=chosen or None)
    return SimpleNamespace(**variables, page="".join(output.text for output in outputs if output is not None))


def plotted(chart, *columns):
    """The rows that reach the browser, from a chart that is valid Vega-Lite."""
    (rows,) = chart.to_dict()["datasets"].values()
    return sorted(tuple(row[column] for column in columns) for row in rows)


def search(words, project=None, kinds=(), statuses=()):
    return run("search", words=words, project=project, kinds=list(kinds), statuses=list(statuses))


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
    assert found.around["title"].unique().to_list() == ["Saturday morning pile-up"]
    assert "No record fits" in search("zeppelin").page


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_project_shows_nothing_of_another(demo, name):
    shown = search("", "moth-count") if name == "search" else run(name, project="moth-count")
    assert "<h2" in shown.page
    assert not any(word in shown.page for word in ("toolshed", "SQLite", "chainsaw", "PASSWORD_"))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_stored_text_stays_text_and_times_may_be_missing(demo, name):
    demo(f"""
        UPDATE report.records SET statement = '{MARKUP}', rationale = '{MARKUP}', first_at = NULL, as_of = NULL;
        UPDATE report.evidence SET quote = '{MARKUP}', title = '{MARKUP}', said_at = NULL;
        UPDATE report.turns SET text = '{MARKUP}', title = '{MARKUP}', said_at = NULL;
        UPDATE report.conversations SET title = '{MARKUP}', updated_at = NULL;
        UPDATE report.files SET path = '{MARKUP}', project = '{MARKUP}', made_at = NULL;
        UPDATE report.gaps SET statement = '{MARKUP}'
    """)
    page = run(name).page
    assert html.escape(MARKUP) in page
    assert "<img" not in page


def test_thousands_of_records_make_a_small_page(demo):
    demo("INSERT INTO report.records SELECT r.* REPLACE (id || range AS id) FROM report.records r, range(999)")
    shown = run("decisions")
    assert sum(count for (count,) in plotted(shown.timeline, "count")) == shown.decisions.height > 5000
    assert "The first 200 of 1,000." in shown.page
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
        "onrecord.notebooks.display",
        "onrecord.notebooks.queries.query",
    }
