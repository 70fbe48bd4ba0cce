"""A record is dated by when it was stated, and goes by the name of whoever stated it."""

import pytest
from search_support import citation, id_of, record, statements, stock
from support import commit, conversation, onrecord, write_export

from onrecord.interfaces.api import Memory
from onrecord.knowledge.attribution import attribution
from onrecord.knowledge.records import Change
from onrecord.knowledge.store.snapshot import open_snapshot
from onrecord.search.library import Library

OCTOBER, NOVEMBER, DECEMBER = "2025-10-30T09:00:00Z", "2025-11-03T09:00:00Z", "2025-12-15T09:00:00Z"


def said(author, at, purpose="states", role="user"):
    return citation("We use Caddy.", at=at, purpose=purpose).model_copy(update={"author": author, "role": role})


def story(name, history, *evidence, **fields):
    steps = tuple(Change(status=status, at=at) for status, at in history.items())
    made = record(f"Use Caddy {name}", name, status=steps[-1].status, history=steps, evidence=evidence, **fields)
    return made.model_copy(update={"as_of": max(filter(None, (one.at for one in (*steps, *evidence))), default=None)})


# Each record, with its date and its author.
CASES = [
    (
        story("repeated", {"accepted": NOVEMBER}, said("Bo", DECEMBER), said("Ana", NOVEMBER, "restates")),
        NOVEMBER,
        "Ana",
    ),
    (story("nameless", {"accepted": NOVEMBER}, said(None, NOVEMBER), said("Bo", DECEMBER, "restates")), NOVEMBER, None),
    (
        story(
            "agreed",
            {"proposed": OCTOBER, "accepted": NOVEMBER},
            said("Bo", OCTOBER, "proposes"),
            said("Ana", NOVEMBER, "accepts"),
            said("Bo", DECEMBER, "restates"),
        ),
        NOVEMBER,
        "Ana",
    ),
    (story("undone", {"accepted": OCTOBER, "superseded": DECEMBER}, said("Ana", OCTOBER)), OCTOBER, "Ana"),
    (
        story("built", {"accepted": OCTOBER}, said(None, OCTOBER, role="assistant"), said("Bo", OCTOBER, "implements")),
        OCTOBER,
        None,
    ),
    (
        story("bot", {"accepted": OCTOBER}, said("renovate", OCTOBER, role="assistant"), by="assistant"),
        OCTOBER,
        "renovate",
    ),
    (story("undated", {"accepted": None}, said("Bo", None, "proposes"), said("Ana", None, "accepts")), None, "Ana"),
]


def test_python_and_the_views_agree_on_date_and_author(home):
    stock(home, conversation("Hello.", project="crm"), records=[made for made, *_ in CASES])
    expected = {made.id: (at, author) for made, at, author in CASES}
    assert {made.id: tuple(attribution(made).values()) for made, *_ in CASES} == expected
    with open_snapshot(home) as snapshot:
        rows = snapshot.tuples("SELECT id, strftime(stated_at, '%Y-%m-%dT%H:%M:%SZ'), author FROM report.records")
    assert {id: (at, author) for id, at, author in rows} == expected

    assert "Use Caddy agreed" in statements(Memory(Library(home)).search("decisions in November 2025"))
    assert "by the assistant (renovate) · 2025-10-30 · crm" in onrecord("search", id_of("bot")).out
    ended = onrecord("search", id_of("undone"), "--include-superseded").out
    assert "by Ana · 2025-10-30 · superseded 2025-12-15" in ended


@pytest.fixture
def stored(once, tmp_path):
    def build():
        words = "We decided to use Caddy as the reverse proxy."
        chats = [conversation(words, "Good.", id=day, day=day) for day in ("2025-11-03", "2025-12-15")]
        write_export(tmp_path / "in", *chats)
        message = "Switch from Redis to Valkey for the cache\n\nWe chose Valkey because its licence stays open."
        commit(tmp_path / "in/site", message, {"cache.py": "import valkey\n"})
        onrecord("run", tmp_path / "in", "--project", "site", "--out", tmp_path / "pages")

    once(build)


def test_a_decision_said_twice_has_both_dates(stored, home):
    assert "by the user · 2025-11-03 · last stated 2025-12-15" in onrecord("search", "caddy").out
    assert "by the user · 2025-11-03 · last stated 2025-12-15" in onrecord("brief", "--project", "site").out
    memory = Memory(Library(home))
    for rows in (
        onrecord("search", "caddy", "--json").rows,
        memory.search("caddy")["results"],
        memory.history("caddy")["results"],
        memory.briefing("site")["holds"],
    ):
        [row] = [row for row in rows if "Caddy" in row["statement"]]
        assert (row["stated_at"], row["as_of"]) == (NOVEMBER, DECEMBER)


def test_a_repeat_dates_no_page_and_is_no_change(stored, home, tmp_path):
    page = (tmp_path / "pages/site/DECISIONS.md").read_text(encoding="utf-8")
    assert "Decided by the user · 2025-11-03 · last stated 2025-12-15" in page
    changed = statements(Memory(Library(home)).briefing("site", days=90), "changed")
    assert changed == ["Switch from Redis to Valkey for the cache"]


def test_a_commits_decision_goes_by_its_author(stored, home):
    shown = onrecord("search", "valkey").out
    assert "decision · by Test · 2026-03-02 · site" in shown
    assert "user" not in shown
    [row] = Memory(Library(home)).search("valkey")["results"]
    assert (row["by"], row["author"], row["evidence"][0]["author"]) == ("user", "Test", "Test")
    with open_snapshot(home) as snapshot:
        for view, text in {"records": "statement", "evidence": "quote", "turns": "text"}.items():
            assert snapshot.column(f"SELECT DISTINCT author FROM report.{view} WHERE {text} LIKE '%Valkey%'") == [
                "Test"
            ]
