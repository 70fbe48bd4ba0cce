from dataclasses import replace

import duckdb
import pytest
from support import contents, conversation, onrecord

from onrecord.knowledge.conversation import Activity, Artefact
from onrecord.knowledge.errors import OnrecordError
from onrecord.knowledge.home import Home
from onrecord.knowledge.store import migrations, views
from onrecord.knowledge.store.conversations import Provenance, load_conversations, save_conversations
from onrecord.knowledge.store.snapshot import current_path, open_snapshot, publish, read_snapshot
from onrecord.knowledge.store.working import open_store


def save(store, *chats):
    save_conversations(store, chats, {chat.id: Provenance() for chat in chats})


def test_a_conversation_comes_back_whole(home):
    chat = replace(
        conversation("नमस्ते", "hello", cwd="C:\\code"),
        activities=(Activity("call", "command", "make", "chat-1-m1", outcome="ok"),),
        artefacts=(Artefact("a.txt", "tool", "text", earlier=("abc",), digest="def"),),
    )
    with open_store(home) as store:
        save(store, chat, conversation("other", id="chat-2"))
    with open_store(home) as store:
        assert load_conversations(store, ["chat-1", "missing"]) == [chat]


def test_migrations_are_numbered_and_applied_once(home):
    names = migrations.known()
    assert len({name[:4] for name in names}) == len(names)
    with open_store(home) as store:
        assert store.column("SELECT name FROM migrations ORDER BY 1") == names
        assert migrations.migrate(store.connection) == []


def test_an_older_home_is_upgraded_for_a_reader(home, monkeypatch):
    with monkeypatch.context() as older:
        first = migrations.known()[:1]
        older.setattr(migrations, "known", lambda: first)
        older.setattr(views, "add_views", lambda connection, home: None)
        with open_store(home) as store:
            save(store, conversation("kept"))
            publish(store, home)
    with read_snapshot(home) as snapshot:
        assert snapshot.column("SELECT text FROM turns") == ["kept"]
        assert snapshot.value("SELECT count(*) FROM report.records") == 0


def test_a_newer_home_is_refused(home):
    with open_store(home) as store:
        publish(store, home)
    for path in (home.store_file, current_path(home)):
        with duckdb.connect(path) as connection:
            connection.execute("INSERT INTO migrations VALUES ('m999_future')").fetchall()
    before = contents(home.path)
    for command in ("run", "status", "check", "backup"):
        assert "Upgrade onrecord" in onrecord(command, expect=1).err
    assert contents(home.path) == before
    with pytest.raises(OnrecordError, match="newer onrecord"), open_store(home):
        pass
    with pytest.raises(OnrecordError, match="newer onrecord"):
        open_snapshot(home)


def test_a_failed_transaction_leaves_nothing(home):
    with open_store(home) as store:
        revision = store.revision
        with pytest.raises(ZeroDivisionError), store.transaction():
            save(store, conversation("lost"))
            raise ZeroDivisionError
        assert (store.value("SELECT count(*) FROM turns"), store.revision) == (0, revision)


def test_a_reader_keeps_its_snapshot_while_a_run_publishes_the_next(home):
    with open_store(home) as store:
        save(store, conversation("first"))
        assert publish(store, home)
        assert not publish(store, home)
        with open_snapshot(home) as old:
            save(store, conversation("second"))
            assert publish(store, home)
            with open_snapshot(home) as new:
                assert [s.value("SELECT text FROM turns") for s in (old, new)] == ["first", "second"]
        publish(store, home)
    assert len(list(home.snapshots.glob("*.duckdb"))) == 1


def test_a_snapshot_can_neither_be_changed_nor_read_other_files(home):
    with open_store(home) as store:
        publish(store, home)
    with open_snapshot(home) as snapshot:
        for sql in ("DELETE FROM turns", f"SELECT * FROM read_text('{home.path / 'key'}')"):
            with pytest.raises(duckdb.Error):
                snapshot.tuples(sql)


def test_a_lost_key_is_not_silently_replaced(home):
    with open_store(home):
        pass
    (home.path / "key").unlink()
    with pytest.raises(OnrecordError, match="missing"), open_store(Home.find()):
        pass


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sorces = []", "sorces is not a setting"),
        ('sources = ["C:\\Users\\me"]', "single quotes"),
        ("mixed = 3", "mixed"),
    ],
)
def test_a_fault_in_the_settings_is_named(home, text, message):
    home.create()
    home.settings_file.write_text(text, encoding="utf-8")
    with pytest.raises(OnrecordError, match=message):
        home.settings  # noqa: B018


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_are_read_as_windows_saves_them(home, encoding):
    home.create()
    home.settings_file.write_text("sources = ['exports']\n", encoding=encoding, newline="\r\n")
    assert home.settings.sources == (home.path / "exports",)
