"""A live database is only read, only for its chats, and only for those that changed."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from agent_files import bubble, cursor_rows, database, opencode_rows, text
from chat_files import read, read_path, zipped

from onrecord.knowledge.store import agent_databases, erasing, sqlite
from onrecord.knowledge.store.conversations import load_conversations
from onrecord.knowledge.store.inputs import make_all_due
from onrecord.pipelines.ingest.inputs import Ingest
from onrecord.pipelines.session import open_session
from onrecord.sources import intake


def cursor(id, *texts):
    return database("agent.db", cursorDiskKV=cursor_rows(*(bubble(1, words) for words in texts), id=id))


def opencode(id, *texts):
    return database("agent.db", **opencode_rows(*(("user", text(words)) for words in texts), id=id))


def versions(path):
    found = intake.read_in_parts(intake.Input(Path(path).resolve(), "file"))
    return {part.name: part.version for part in found}


def test_a_run_loads_only_the_chats_that_changed_and_tries_a_locked_one_again(home, monkeypatch):
    loaded, locked, load = [], {"b"}, agent_databases.cursor_message_ids

    def watched(connection, id):
        loaded.append(id)
        if id in locked:
            raise sqlite3.OperationalError("database is locked")
        return load(connection, id)

    def run():
        loaded.clear()
        counts = Ingest(s.store, s.redactor, s.progress, s.workers).read([Path("agent.db")])
        return sorted(loaded), counts["conversations in the input"]

    monkeypatch.setattr(agent_databases, "cursor_message_ids", watched)
    cursor("a", "Go", "<system-reminder>Be brief.</system-reminder>")
    cursor("b", "Stop")
    with open_session(home) as s:
        assert run() == (["a", "b"], 1)
        locked.clear()
        assert run() == (["b"], 2)
        cursor("b", "Stop", "Or not")
        assert run() == (["b"], 2)
        assert [turn.text for turn in load_conversations(s.store, ["b"])[0].turns] == ["Stop", "Or not"]
        assert s.store.column("SELECT count FROM skips") == [1], "the skip of the chat that was passed over stays"
        make_all_due(s.store)
        assert run() == (["a", "b"], 2)
        erasing.erase(s.store, ["a", "b"])
        assert not s.store.count("skips")


@pytest.mark.parametrize(
    ("write", "update"),
    [
        (cursor, "UPDATE cursorDiskKV SET value = replace(value, 'Go', 'No')"),
        (opencode, "UPDATE part SET time_updated = 2 WHERE message_id = 'a_0'"),
    ],
)
def test_a_change_in_place_that_is_still_in_the_write_ahead_log_is_seen(write, update):
    write("a", "Go")
    path = write("b", "Stop")
    with closing(sqlite3.connect(path, isolation_level=None)) as live:
        live.execute("PRAGMA journal_mode = WAL")
        before, data = versions(path), path.read_bytes()
        live.execute(update)
        after = versions(path)
        assert [id for id in before if before[id] != after[id]] == ["a"]
        assert path.read_bytes() == data


@pytest.mark.parametrize("write", [cursor, opencode])
def test_no_credential_is_selected_and_nothing_can_be_written(write, monkeypatch):
    secret, loaded, open_file = "made-up sign-in", [], sqlite.open_file
    row = {"key": "cursorAuth/accessToken", "value": secret}
    database("agent.db", ItemTable=[row], credential=[row], **({"cursorDiskKV": [row]} if write is cursor else {}))

    def watched(path, head):
        connection = open_file(path, head)
        connection.row_factory = lambda cursor, values: loaded.append(values) or values
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            connection.execute("DELETE FROM credential")
        connection.rollback()
        return connection

    monkeypatch.setattr(sqlite, "open_file", watched)
    assert read_path(write("a", "Go")).said == [("user", "Go")]
    assert (secret in str(loaded), "Go" in str(loaded)) == (False, True)


def test_a_zipped_database_is_read_and_its_unread_log_is_named():
    reading = read(zipped({"agent.db": cursor("a", "Go").read_bytes(), "agent.db-wal": "x"}))
    assert (reading.said, "-wal" in reading.warnings[0]) == ([("user", "Go")], True)


def test_a_damaged_database_is_named():
    path = cursor("a", "Go")
    path.write_bytes(path.read_bytes()[:200])
    assert [(skip.subject, skip.warning) for skip in read_path(path).skips] == [(str(path.resolve()), True)]
