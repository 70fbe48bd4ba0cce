"""Readers that another package adds."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest
from chat_files import claude_chat, lines, read, read_path, save, zipped
from support import commit

from onrecord.knowledge import registry
from onrecord.knowledge.conversation import Conversation, Turn
from onrecord.knowledge.errors import OnrecordError
from onrecord.sources import intake
from onrecord.sources.reader import Reader, readers


def chat(texts):
    yield Conversation("d1", "diary", "Diary", tuple(Turn(str(n), "user", text) for n, text in enumerate(texts)))


def rows(connection, origin):
    return chat(text for (text,) in connection.execute("SELECT text FROM diary"))


OBJECT = Reader("diary", 1, "object", lambda item: "diary" in item, lambda item, origin: chat(item["diary"]))
LOG = Reader("diary", 1, "log", lambda item: "entry" in item, lambda items, origin: chat(i["entry"] for i in items))
TEXT = Reader("diary", 1, "text", lambda head: head.startswith("Día\n"), lambda text, _: chat(text.split("\n")[1:]))
DATABASE = Reader("diary", 1, "database", lambda tables: "diary" in tables, rows)
SAID = [("user", "Use cedar")]


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(reader):
        module = ModuleType("diary")
        module.READER = reader
        monkeypatch.setitem(sys.modules, "diary", module)
        save("site/diary-1.dist-info/METADATA", "Name: diary\nVersion: 1\n")
        save("site/diary-1.dist-info/entry_points.txt", "[onrecord.readers]\ndiary = diary:READER\n")
        monkeypatch.syspath_prepend(tmp_path / "site")
        registry._installed.cache_clear()

    yield install
    registry._installed.cache_clear()


def database(path, journal="wal"):
    Path(path).parent.mkdir(exist_ok=True)
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript(f"PRAGMA journal_mode = {journal}; CREATE TABLE diary AS SELECT 'Use cedar' AS text")
    return connection


def content_for(reader):
    if reader is DATABASE:
        database("made.db").close()
        return Path("made.db").read_bytes()
    texts = {OBJECT: '[{"diary": ["Use cedar"]}]', LOG: lines({"entry": "Use cedar"}), TEXT: "Día\r\nUse cedar"}
    return texts[reader].encode("utf-16")


@pytest.mark.parametrize("reader", [OBJECT, LOG, TEXT, DATABASE], ids=lambda reader: reader.shape)
@pytest.mark.parametrize("place", ["in/a.sqlite", "in/a.zip", "in/repo/.diary/a.day", "in/repo/a.zip"])
def test_each_shape_is_found_unpacked_and_decoded(install, reader, place):
    install(reader)
    commit("in/repo", "Start", {"notes.md": "User: a\nAssistant: b"})
    content = content_for(reader)
    save(place, zipped({"a.day": content}) if place.endswith(".zip") else content)
    (source,) = (found for found in intake.discover([Path("in")]) if found.kind == "file")
    assert [(turn.role, turn.text) for found in intake.read(source) for turn in found.turns] == SAID


def test_a_higher_priority_comes_before_a_built_in_reader(install):
    both = [claude_chat("hello", diary=["Use cedar"])]
    install(OBJECT)
    assert read(both).said == [("user", "hello")]
    install(replace(OBJECT, priority=1))
    assert read(both).said == SAID


@pytest.mark.parametrize("error", [ValueError, OnrecordError, SystemExit])
@pytest.mark.parametrize("part", ["matches", "read"])
def test_a_reader_that_raises_costs_a_skip_that_quotes_nothing(install, part, error):
    def fail(item, *_):
        raise error(str(item))

    install(replace(OBJECT, **{part: fail}))
    reading = read([{"diary": ["Use cedar"]}, claude_chat("hello")])
    assert reading.said == [("user", "hello")]
    assert f"could not be read by the diary reader ({error.__name__})" in reading.warnings
    assert "cedar" not in repr(reading.skips)


def test_any_object_with_the_attributes_is_a_reader(install):
    attributes = {name: getattr(OBJECT, name) for name in ("name", "version", "shape", "matches", "read")}
    install(SimpleNamespace(**attributes))
    assert read({"diary": ["Use cedar"]}).said == SAID
    install(SimpleNamespace(**attributes | {"shape": "cube"}))
    with pytest.raises(OnrecordError, match="The reader diary lacks"):
        intake.reader_version()


def test_the_version_changes_with_a_new_reader_and_with_its_version(install):
    versions = [intake.reader_version()]
    for version in (1, 2, 2):
        install(replace(OBJECT, version=version))
        versions.append(intake.reader_version())
    assert len(set(versions)) == 3 and versions[2] == versions[3]


def test_the_version_is_known_without_importing_a_reader():
    code = (
        "import sys, onrecord.sources.intake as s; s.reader_version(); print('onrecord.sources.formats' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b"False"


def test_built_in_readers_go_by_their_registered_names():
    assert sorted(reader.name for reader in readers()) == sorted(registry.names("readers"))


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_database_cannot_be_changed_and_nothing_is_left_beside_it(install, journal):
    install(replace(DATABASE, read=lambda connection, origin: connection.execute("DROP TABLE diary")))
    database("in/a #1.db", journal).close()
    before = Path("in/a #1.db").read_bytes()
    assert read_path("in").warnings == ["could not be read by the diary reader (OperationalError)"]
    assert [path.read_bytes() for path in Path("in").iterdir()] == [before]


def test_a_database_in_use_changes_with_its_write_ahead_log(install):
    install(DATABASE)
    with closing(database("in/a.db")) as connection:
        (source,) = intake.discover([Path("in")])
        stamp, content = intake.stamp(source), intake.content_hash(source)
        connection.execute("INSERT INTO diary VALUES (CAST(x'6f616bff' AS TEXT))")
        assert intake.stamp(source) != stamp and intake.content_hash(source) != content
        assert read_path("in").said == [*SAID, ("user", "oak\ufffd")]
