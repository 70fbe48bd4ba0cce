import pytest
from support import conversation, onrecord, write_export


@pytest.fixture
def archive(tmp_path, once):
    return once(lambda: read_archive(tmp_path))


def read_archive(tmp_path):
    write_export(tmp_path / "in" / "tide-table", conversation("Show the gauge.", id="aaaa1111-1", title="Gauge"))
    write_export(
        tmp_path / "in" / "account1",
        conversation("Give the tide table a dark theme.", id="aaaa2222-1", title="Theme"),
        conversation("A poem, please.", id="bbbb3333-1", title="Poem"),
    )
    onrecord("run", tmp_path / "in", "--out", tmp_path / "out")
    return tmp_path / "in"


def projects():
    return {row["title"]: row["project"] for row in onrecord("export", "turns").rows}


def test_listing_and_showing(archive):
    rows = onrecord("projects", "--json").rows
    assert [(r["project"], r["chats"], r["inferred"]) for r in rows] == [("tide-table", 2, 1), ("unassigned", 1, 0)]
    assert onrecord("projects").out.splitlines()[1].split()[:3] == ["tide-table", "2", "1"]
    shown = onrecord("projects", "show", "Tide Table").out
    assert "aaaa1111  2026-03-02  Gauge\n    it was in the folder tide-table" in shown
    assert 'inferred: it mentions "tide-table"' in shown
    assert "Did you mean tide-table?" in onrecord("projects", "show", "tide-tabel", expect=1).err
    assert "2 conversations match" in onrecord("projects", "move", "aaaa", "x", expect=2).err
    assert "No conversation" in onrecord("projects", "move", "cccc", "x", expect=1).err
    assert "never moved" in onrecord("projects", "move", "Poem", "--undo", expect=1).err
    onrecord("projects", "move", "Poem", expect=2)


def test_a_move_is_kept_for_good_until_it_is_undone(archive, tmp_path):
    assert "is now in verse" in onrecord("projects", "move", "bbbb3333", "verse").out
    assert projects()["Poem"] == "verse"
    onrecord("run", archive, "--project", "all-in-one", "--out", tmp_path / "out")
    assert projects() == {"Gauge": "all-in-one", "Theme": "all-in-one", "Poem": "verse"}
    onrecord("projects", "move", "poem", "--undo")
    assert projects()["Poem"] == "all-in-one"
