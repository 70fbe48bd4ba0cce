from pathlib import Path

from support import contents, onrecord

HOME = ("--home", "onrecord-demo/home")
PLANTED = ("7946 0123", "shed-keeper@", "203.0.113.24", "Marmalade-Otter", "ABCPE1234F")


def test_the_demo_shows_what_it_promises(home):
    assert "invented" in onrecord("demo").out
    assert not home.path.exists()
    records = onrecord("export", "records", *HOME).rows

    def status(words):
        return [(r["kind"], r["status"]) for r in records if r["statement"].startswith(words)]

    assert {record["project"] for record in records} == {"toolshed", "moth-count"}
    assert status("MongoDB") == [("decision", "rejected")]
    assert status("Use SQLite") == [("decision", "superseded")]
    assert status("Move the loan records") == [("decision", "accepted")]
    assert status("Should we take a deposit") == [("open_question", "open")]
    states = {Path(row["name"]).name: row["state"] for row in onrecord("export", "artefacts", *HOME).rows}
    assert states == {"schema.sql": "committed", "loan-periods.json": "never_saved"}
    assert "all hold" in onrecord(*HOME, "verify").out

    [recovered] = Path("onrecord-demo/recovered").rglob("*.json")
    assert "all the apples ripen at once" in recovered.read_text(encoding="utf-8")
    [issue] = Path("onrecord-demo/pages/toolshed/issues").glob("*.md")
    assert "stored in SQLite" in issue.read_text(encoding="utf-8")

    chats = b"".join(contents("onrecord-demo/chats").values())
    turns = onrecord("export", "turns", *HOME).out
    kept = b"".join((contents("onrecord-demo/home") | contents("onrecord-demo/pages")).values()) + turns.encode()
    assert [(value.encode() in chats, value.encode() in kept) for value in PLANTED] == [(True, False)] * len(PLANTED)


def test_the_demo_leaves_a_folder_of_other_files_alone():
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("keep", encoding="utf-8")
    assert "already holds other files" in onrecord("demo", "--dir", "mine", expect=1).err
    assert [path.name for path in Path("mine").iterdir()] == ["notes.txt"]
