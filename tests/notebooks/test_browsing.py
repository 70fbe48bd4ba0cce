"""Filters, the address that keeps them, long lists, and hits in their context."""

import html
import re
from datetime import date
from types import SimpleNamespace
from urllib.parse import parse_qs

import marimo as mo
import polars as pl
import pytest
from notebook_support import plotted, run, search

from onrecord.notebooks import controls, display, lists
from onrecord.notebooks.queries import query


class Address(dict):
    """What the notebooks use of marimo's query parameters."""

    def get_all(self, name):
        value = self.get(name, [])
        return value if isinstance(value, list) else [value]

    set = dict.__setitem__

    def remove(self, name):
        self.pop(name, None)


@pytest.fixture
def address(monkeypatch):
    parameters = Address()
    monkeypatch.setattr(mo, "query_params", lambda: parameters)
    return parameters


def marks(markup):
    return [html.unescape(word) for word in re.findall(r"<mark[^>]*>(.*?)</mark>", markup)]


def test_every_decision_is_listed_with_its_dates_and_its_author(demo, folds):
    demo("""UPDATE report.records SET author = 'Ana', stated_at = '2025-11-03', as_of = '2025-12-15'
            WHERE statement LIKE 'Move the loan%'""")
    shown = run("decisions")
    assert shown.in_force.height > 1
    assert all(f" · {id}</div></summary>" in shown.page for id in shown.decisions["id"])
    assert "by Ana · 2025-11-03 · last stated 2025-12-15" in shown.page
    assert shown.reversals["reversed_by"].to_list() == ["Ana"]

    assert "Why:</b> SQLite keeps locking" in folds[shown.in_force.height - 1]().text
    assert any("Postgres" in quote for quote in marks(folds[-1]().text))


def test_entries_show_the_quotes_that_they_are_given(demo, folds):
    evidence = query("SELECT * REPLACE ('My own pick' AS quote) FROM report.evidence")
    display.entries(query("FROM report.records"), evidence)
    assert "My own pick" in folds[0]().text


def test_the_address_sets_the_filters_and_every_link_carries_them(demo, address):
    given = {"project": ["toolshed"], "words": ["loan & postgres"], "kind": ["decision"], "when": ["this year"]}
    address.update(given, access_token="private")
    shown = run("search")
    values = (shown.project.value, shown.words.value, shown.kinds.value, shown.when.value)
    assert values == ("toolshed", "loan & postgres", ["decision"], "this year")
    links = [parse_qs(html.unescape(link)) for link in re.findall(r'href="\?(.*?)"', shown.page)]
    assert links == [given | {"file": [f"{name}.py"]} for name in ("start", "decisions", "ageing", "lost", "quality")]


def test_an_address_that_is_out_of_date_or_mistyped_filters_nothing(demo, address):
    address.update(project="forgotten", when="soon", since="31/12", kind="wish")
    assert controls.project_filter().value is None
    assert controls.choice_filter("kind", ["decision"]).value == []
    assert controls.days(*controls.date_filter()) == {"first_day": None, "last_day": None}


def test_a_choice_is_written_to_the_address(demo, address, monkeypatch):
    for widget in ("dropdown", "text", "date", "multiselect"):
        monkeypatch.setattr(mo.ui, widget, lambda *_, on_change, **__: on_change)
    project, words, (when, since, _) = controls.project_filter(), controls.words_filter(), controls.date_filter()
    project("toolshed"), words("lock"), when("last month"), since(date(2026, 3, 1))
    assert address == {"project": "toolshed", "words": "lock", "when": "last month", "since": "2026-03-01"}
    project(None), words(""), when("any time")
    assert address == {"since": "2026-03-01"}


@pytest.mark.parametrize(
    ("today", "first", "last"),
    [("2026-01-01", "2025-12-01", "2025-12-31"), ("2028-03-31", "2028-02-01", "2028-02-29")],
)
def test_last_month_is_the_calendars(monkeypatch, today, first, last):
    monkeypatch.setattr(controls, "_today", lambda: date.fromisoformat(today))
    assert list(map(str, controls.days(SimpleNamespace(value="last month"), None, None).values())) == [first, last]


@pytest.mark.slow
def test_dates_narrow_every_notebook_and_include_both_ends(demo, address):
    demo("""INSERT INTO report.spending VALUES
                ('2026-05-09 23:59', 'gemini', 'small', 'complete', 1, 1, 0, 0.25, false),
                ('2026-05-10', 'gemini', 'small', 'complete', 1, 1, 0, 0.5, false);
            UPDATE report.files SET made_at = if(lost, '2026-05-09', NULL)""")
    address.update(when="between two dates", since="2026-05-09", until="2026-05-09")
    day = {date(2026, 5, 9)}
    decisions = run("decisions")
    assert set(decisions.decisions["stated_at"].dt.date()) == set(decisions.reversals["ended_at"].dt.date()) == day
    assert set(run("search").turns["said_at"].dt.date()) == day
    assert run("lost").files["lost"].to_list() == [True]
    assert plotted(run("quality").cost, "total") == [(0.25,)]
    ageing = run("ageing")
    assert "chainsaw" not in ageing.page
    assert set(ageing.open_by_day["day"]) == day
    assert ageing.open_by_day["open"].sum() > 0  # what was raised earlier is still on the pile


def test_last_month_lists_what_was_decided_then_and_not_what_was_repeated(demo, address, monkeypatch):
    demo("UPDATE report.records SET as_of = '2026-05-20'")
    monkeypatch.setattr(controls, "_today", lambda: date(2026, 6, 15))
    address.update(when="last month", project="toolshed")
    assert run("decisions").in_force["statement"].to_list() == ["Move the loan records from SQLite to Postgres"]


def test_days_in_the_wrong_order_are_pointed_out(address):
    address.update(when="between two dates", since="2026-05-09", until="2026-05-08")
    assert "From is after To" in controls.shown(*controls.date_filter())[-1].text


def test_a_table_leads_on_to_its_last_row(folds):
    page = display.table(pl.DataFrame({"Row": [f"row {n}" for n in range(450)]})).text
    page += "".join(load().text for load in folds)
    assert re.findall(r"row (\d+)", page) == [str(n) for n in range(450)]
    assert re.findall(r"Show [^<]+", page) == ["Show 201 to 400 of 450", "Show 401 to 450 of 450"]


def test_a_hit_deep_in_a_long_turn_opens_marked_and_says_what_is_left_out(demo, folds):
    demo("""UPDATE report.turns SET text = repeat('hay ', 7000) || 'Zeppelin' || repeat(' hay', 2000) || ' C++'
            WHERE title = 'Saturday morning pile-up' AND turn = 1""")
    assert marks(search("zeppelin c++").page) == ["Zeppelin"]
    [hit] = folds
    opened = hit().text
    assert marks(opened) == ["Zeppelin", "C++"]
    assert re.findall(r"([\d,]+) characters left out", opened) == ["27,800", "7,301"]
    assert "turn 0" in opened
    assert "Show all 36,012 characters" in opened
    assert folds[1]().text.count("hay") == 9000


def test_marking_a_word_leaves_markup_as_text():
    turns = pl.DataFrame({"text": ["<b>R&D</b> lt amp"], "role": ["user"], "said_at": [None], "turn": [0]})
    shown = lists.dialogue(turns, 0, ["lt", "AMP", "<b", "(", "mark"]).text
    assert marks(shown) == ["<b", "lt", "amp"]
    assert "&gt;R&amp;D&lt;/b&gt;" in shown
