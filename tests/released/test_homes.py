"""What a released commit stored opens whole, keeps its ids, and is not paid for again."""

from pathlib import Path

import duckdb
import pytest
import released_home
from model_server import serving
from released_home import FORGOTTEN
from support import contents, onrecord

from onrecord.knowledge.store.migrations import migrate


@pytest.fixture(params=sorted(path.name.partition(".")[0] for path in released_home.HOMES.glob("*.tar.xz")))
def printed(request):
    return released_home.unpack(request.param)


def cut_to(before, now):
    """Later releases may add fields."""
    if isinstance(before, dict):
        return {key: cut_to(value, now[key]) for key, value in before.items()}
    return [cut_to(*pair) for pair in zip(before, now, strict=True)] if isinstance(before, list) else now


def standing(records):
    return {r["id"]: (r["status"], r["statement"], r["extractor"], r["reviewed"]) for r in records}


def test_it_opens_whole(printed):
    for command, before in printed.items():
        assert before
        assert cut_to(before, onrecord(*command.split()).rows) == before
    assert "all hold" in onrecord("verify").out
    assert "Postgres" in onrecord("search", "orders").out
    assert "Spent on models" in onrecord("status").out


@pytest.mark.parametrize("first", [("status",), ("check", "--repair")])
def test_a_run_keeps_ids_corrections_and_forgetting_and_sends_nothing(home, printed, first, monkeypatch):
    before = standing(printed["export records"])
    assert ("accepted", "All prices are in euros", "openai", True) in before.values()
    onrecord(*first)
    released_home.write_inputs()
    with serving() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        onrecord("run", "in", "--out", "pages", "--extractor", "openai")
    assert server.calls == []
    assert standing(onrecord("export", "records").rows) == before
    assert cut_to(printed["export turns"], onrecord("export", "turns").rows) == printed["export turns"]
    assert FORGOTTEN.encode() not in b"".join((contents(home.path) | contents("pages")).values())
    assert list(Path("pages").rglob("*.edited-*")) == []


def test_a_plan_dismissed_with_no_words_is_no_longer_stored_as_rejected():
    with duckdb.connect() as connection:
        migrate(connection)
        acts = ["rejected_plan", "speech", "rejected_plan", "rejection", "rejected_plan"]
        rows = [(n, act) for n, act in enumerate(acts)]
        connection.executemany("INSERT INTO turns VALUES ('c', ?, '', '', '', NULL, NULL, ?, false, '')", rows)
        connection.execute("INSERT INTO extractions VALUES ('c', 'llm', 'seen', [], ''), ('d', 'llm', 'seen', [], '')")
        connection.execute("DELETE FROM migrations WHERE name = 'm010_dismissed_plans'")
        migrate(connection)
        now = [act for (act,) in connection.execute("SELECT act FROM turns ORDER BY turn").fetchall()]
        assert now == ["plan", "speech", "rejected_plan", "rejection", "plan"]
        assert connection.execute("SELECT fingerprint FROM extractions ORDER BY 1").fetchall() == [("",), ("seen",)]
