import re
import shutil
from contextlib import closing
from datetime import datetime
from pathlib import Path

import duckdb
import pytest
from search_support import record, stock
from support import conversation, onrecord

from onrecord.knowledge import ledger
from onrecord.knowledge.store.database import quoted
from onrecord.knowledge.store.snapshot import current_path, open_snapshot
from onrecord.knowledge.store.views import add_views
from onrecord.search.questions import overview

MANUAL = (Path(__file__).parents[2] / "docs" / "notebooks.md").read_text(encoding="utf-8")


@pytest.fixture
def snapshot(demo_home):
    with open_snapshot(demo_home) as opened:
        yield opened


def documented():
    rows = dict(re.findall(r"(?m)^\| `report\.(\w+)` \|.*\| (.*) \|$", MANUAL))
    rows["pending"] = rows["records"]
    return {view: re.findall(r"`(\w+)`", columns) for view, columns in rows.items()}


def test_the_manual_lists_every_view_and_column(snapshot):
    columns = snapshot.mapping(
        """SELECT table_name, list(column_name ORDER BY ordinal_position) FROM information_schema.columns
           WHERE table_schema = 'report' GROUP BY 1"""
    )
    assert documented() == columns


def test_times_are_timestamps(snapshot):
    types = snapshot.column(
        """SELECT DISTINCT data_type FROM information_schema.columns
           WHERE table_schema = 'report' AND (ends_with(column_name, '_at') OR column_name = 'as_of')"""
    )
    assert types == ["TIMESTAMP"]


def test_the_views_work_in_the_file_itself_and_under_any_name(demo_home, snapshot, tmp_path):
    sizes = {view: snapshot.value(f"SELECT count(*) FROM report.{view}") for view in documented()}
    copy = shutil.copy(snapshot.path, tmp_path / "copy.duckdb")
    with closing(duckdb.connect(copy, read_only=True)) as direct:
        assert {view: len(direct.execute(f"FROM report.{view}").fetchall()) for view in sizes} == sizes
    with closing(duckdb.connect()) as other:
        other.execute(f"CREATE TABLE records (decoy INTEGER); ATTACH {quoted(copy)} AS mine (READ_ONLY)").fetchall()
        assert {view: len(other.execute(f"FROM mine.report.{view}").fetchall()) for view in sizes} == sizes


def test_records_and_their_quotes_agree_with_the_export(demo_home, snapshot):
    exported = onrecord("export", "records", "--home", demo_home.path).rows
    assert exported
    assert set(snapshot.tuples("SELECT id, status, stated_by, statement, quotes FROM report.records")) == {
        (r["id"], r["status"], r["by"], r["statement"], len(r["evidence"])) for r in exported
    }
    quotes = snapshot.mapping("SELECT record_id, list(quote ORDER BY rank) FROM report.evidence GROUP BY 1")
    assert [quotes[r["id"]] for r in exported] == [[cited["quote"] for cited in r["evidence"]] for r in exported]


def test_a_superseded_decision_has_a_start_an_end_and_a_successor(snapshot):
    assert snapshot.tuples(
        """SELECT old.first_at, old.ended_at, later.ended_at, len(later.commits)
           FROM report.records old JOIN report.records later ON later.id = old.superseded_by"""
    ) == [(datetime(2026, 3, 2, 18, 4), datetime(2026, 5, 9, 18, 4), None, 1)]


def test_a_record_whose_code_is_gone_is_not_counted_as_holding(home):
    records = [
        record("Keep the ledger in Postgres.", topic="Storage", in_code="present", importance=0.75),
        record("Cache the ledger in Redis.", topic="Storage", in_code="gone", removed_in="ab12"),
        record("Review every change."),
        record("Send by fax.", status="rejected"),
    ]
    stock(home, conversation("Hello.", project="crm"), records=records)
    with open_snapshot(home) as opened:
        sql = "SELECT topic, importance, in_code, removed_in, holds FROM report.records ORDER BY statement"
        assert opened.tuples(sql) == [
            ("Storage", 0, "gone", "ab12", False),
            ("Storage", 0.75, "present", None, True),
            (None, 0, "unknown", None, True),
            (None, 0, "unknown", None, False),
        ]
        totals = overview.stage_totals(opened, "records")
    assert (totals["records"], totals["accepted"], totals["gone from the code"]) == (4, 2, 1)
    assert [(row["records"], row["decisions"]) for row in onrecord("status", "--json").rows] == [(4, 2)]


def test_lost_files_are_those_that_status_counts(demo_home, snapshot):
    status = onrecord("status", "--json", "--home", demo_home.path).rows
    lost = snapshot.mapping("SELECT project, count(*) FROM report.files WHERE lost GROUP BY 1")
    assert lost == {row["project"]: row["lost_files"] for row in status if row["lost_files"]} == {"toolshed": 1}


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("SQLite keeps locking", " lock  sqlite ", True),
        ("SQLite keeps locking", "sqlite postgres", False),
        ("ÜBER 100%", "über 100%", True),
        ("abc", "a%c", False),
        ("anything", "", True),
        (None, "word", False),
    ],
)
def test_matches_wants_every_word_as_it_is_written(snapshot, text, words, expected):
    assert snapshot.value("SELECT report.matches(?, ?)", [text, words]) is expected


def test_spending_is_the_ledger_without_its_torn_lines(demo_home, home, tmp_path):
    home.create()
    (home.path / "spending.jsonl").write_text('{"at": "2026-', encoding="utf-8")
    ledger.record(home, ledger.Charge("2026-06-01T09:00:00Z", "gemini", "small", "r1", "lost", 900, 40, 2, 0.25, True))
    with closing(duckdb.connect(shutil.copy(current_path(demo_home), tmp_path / "copy.duckdb"))) as copy:
        copy.execute("DROP SCHEMA report CASCADE").fetchall()
        add_views(copy, home)
        assert copy.execute("FROM report.spending").fetchall() == [
            (datetime(2026, 6, 1, 9), "gemini", "small", "lost", 900, 40, 2, 0.25, True)
        ]
