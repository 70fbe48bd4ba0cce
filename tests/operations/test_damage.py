"""Damaged files, and jobs that were cut off."""

import errno
import os
import shutil
from pathlib import Path

import pytest
import shortcuts
from support import contents, conversation, onrecord, write_export

from onrecord.knowledge import files
from onrecord.knowledge.store import snapshot
from onrecord.knowledge.store.working import Store, open_store
from onrecord.pipelines.publish import files as page_files
from onrecord.pipelines.session import open_session
from onrecord.redaction.forgotten import Forgotten

RUN = ("run", "in", "--out", "pages")
BLOCK, HEADERS = 256 * 1024, 3 * 4096


@pytest.fixture(autouse=True)
def records(once):
    def build():
        write_export(
            "in/shop",
            conversation("Decision: store the orders of Marigold in Postgres.", "Noted.", id="orders"),
            conversation("Decision: price everything in euros.", "Noted.", id="prices"),
        )
        onrecord(*RUN)
        return onrecord("export", "records").rows

    with shortcuts.taken():
        yield once(build)


def flip_after(start):
    def flip(path):
        data = bytearray(path.read_bytes())
        for at in range(start, len(data), BLOCK):
            data[at] ^= 0xFF
        path.write_bytes(data)

    return flip


def flip_text(path):
    """Damage that opening the file does not meet."""
    data = path.read_bytes()
    assert b"Marigold" in data
    path.write_bytes(data.replace(b"Marigold", b"Marigolt"))


def cut(path):
    os.truncate(path, path.stat().st_size // 2)


@pytest.mark.parametrize(
    "damage", [cut, pytest.param(flip_text, marks=pytest.mark.slow), pytest.param(Path.unlink, marks=pytest.mark.slow)]
)
def test_a_damaged_store_is_named_and_rebuilt(home, records, damage):
    damage(home.store_file)
    damaged = [home.store_file.read_bytes()] if home.store_file.exists() else []
    for command in (("backup", "saved.zip"), ("check",), *([RUN] if damage is not flip_text else [])):
        error = onrecord(*command, expect=1).err
        assert f"is {'damaged' if damaged else 'missing'}. `onrecord check --repair`" in error
    assert "rebuilt from the last snapshot" in onrecord("check", "--repair").err
    assert [path.read_bytes() for path in home.damaged_stores] == damaged
    assert onrecord("export", "records").rows == records
    if damage is flip_text:
        assert str(home.damaged_stores[0]) in onrecord("forget", "--value", "Marigold").out


def test_what_was_stored_since_the_snapshot_is_salvaged(home):
    with open_store(home) as store:
        store.load("issue_replies", [{"key": "since", "conversation_id": "orders"}])
    data = home.store_file.read_bytes()
    home.store_file.write_bytes(data.replace(b"Marigold", b"Marigolt"))
    with open_session(home, repair=True) as session:
        assert home.damaged_stores and session.store.column("SELECT key FROM issue_replies") == ["since"]


def test_with_no_sound_snapshot_nothing_is_changed(home):
    cut(home.store_file)
    cut(snapshot.current_path(home))
    before = contents(home.path)
    assert "no sound snapshot" in onrecord("check", "--repair", expect=1).err
    assert contents(home.path) == before


@pytest.mark.parametrize(
    ("damage", "first"),
    [
        pytest.param(flip_text, RUN, marks=pytest.mark.slow),
        (flip_text, ("search", "orders")),
        (flip_after(HEADERS + 100), ("status",)),
        pytest.param(lambda path: path.with_name("CURRENT").write_bytes(b"\0\xff"), RUN, marks=pytest.mark.slow),
    ],
)
def test_a_damaged_snapshot_is_published_anew(home, records, damage, first):
    damage(old := snapshot.current_path(home))
    onrecord(*first)
    assert not old.exists() and onrecord("export", "records").rows == records


def no_room(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


def killed(*_):
    raise SystemExit(137)


def holds(text, home):
    return text.encode() in b"".join((contents(home.path) | contents("pages")).values())


def test_a_request_that_cannot_be_noted_promises_nothing(home, monkeypatch):
    monkeypatch.setattr(Forgotten, "save", no_room)
    assert "Nothing was forgotten: there is no room" in onrecord("forget", "--value", "Marigold", expect=1).err
    assert onrecord(*RUN).err == ""


def test_erasing_that_found_no_room_is_finished_by_the_next_job(home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Store, "rewrite", no_room)
        assert "not finished: there is no room" in onrecord("forget", "--value", "Marigold", expect=1).err
        assert "Nothing was forgotten" in onrecord("forget", "--value", "Postgres", expect=1).err
    assert "is finished now" in onrecord("backup", "saved.zip").err
    assert not holds("Marigold", home) and holds("Postgres", home)


@pytest.mark.slow
def test_erasing_that_was_killed_reaches_every_folder_of_pages(home, monkeypatch):
    onrecord("run", "in", "--out", "pages/newer")
    with monkeypatch.context() as patch:
        patch.setattr(page_files, "put", killed)
        onrecord("forget", "--conversation", "orders", expect=137)
    assert "It is forgotten" in onrecord("forget", "--conversation", "orders").out
    assert not holds("Marigold", home)


def test_what_killed_writes_left_is_removed(home, monkeypatch):
    with monkeypatch.context() as patch:  # as a kill does, it leaves the file
        patch.setattr(Path, "unlink", lambda *_, **__: None)
        patch.setattr(shutil, "rmtree", lambda *_, **__: None)
        replace = Path.replace
        patch.setattr(Path, "replace", lambda *paths: replace(*paths) if "home" in paths[1].parts else killed())
        onrecord("run", "in", "--out", "elsewhere", expect=137)
        onrecord("backup", "saved.zip", expect=137)
    (home.path / ".pages.json.0123abcd.partial").touch()
    Path("pages/shop/.mine.partial").touch()
    assert len(list(Path().rglob("*.partial"))) == 4
    onrecord(*RUN)
    assert list(Path().rglob("*.partial")) == [Path("pages/shop/.mine.partial")]


def test_a_write_whose_file_is_swept_away_is_made_again(monkeypatch):
    sweeps = iter([Path()])
    monkeypatch.setattr(os, "fsync", lambda _: [files.remove_partials(folder) for folder in sweeps])
    files.write_atomically(Path("note"), b"whole")
    assert Path("note").read_bytes() == b"whole"
