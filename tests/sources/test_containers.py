"""Encodings, archives, damage and limits."""

import bz2
import gzip
import io
import json
import lzma
import re
import tarfile

import pytest
import zstandard
from chat_files import claude_chat, lines, read, read_path, reply, save, session, user, zipped
from hypothesis import given
from hypothesis import strategies as st

from onrecord.sources import detection, json_stream, limits

WORDS = "Café “au lait” costs 3 €"
EXPORT = json.dumps([claude_chat(WORDS, "Noted.")], ensure_ascii=False, indent=1)
SAID = [("user", WORDS), ("assistant", "Noted.")]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("text", [EXPORT, f"You said:\n{WORDS}\nChatGPT said:\nNoted.\n"], ids=["json", "text"])
def test_any_way_of_saving_gives_the_same_chat(text, encoding, ending):
    reading = read(text.replace("\n", ending).encode(encoding))
    assert (reading.said, reading.warnings) == (SAID, [])


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", WORDS),
        ("cp1252", "Não vamos mudar a configuração amanhã."),
        ("cp1252", "Vi må bruge færre køer på lørdag."),
        ("cp1250", "Zdecydowaliśmy, że użyjemy kolejki, ponieważ błędy są częste."),
        ("cp1254", "Kuyruk kullanmaya karar verdik, çünkü daha hızlı. Değişiklik yarın başlıyor."),
        ("cp1251", "Мы решили использовать очередь, потому что она быстрее."),
        ("cp1252", "Ask García first."),
    ],
)
def test_a_transcript_is_read_in_its_windows_code_page(encoding, words):
    reading = read(f"User: {words}\r\nAssistant: Noted.\r\n".encode(encoding))
    assert reading.said == [("user", words), ("assistant", "Noted.")]
    [warning] = reading.warnings
    named = re.search(r"cp\d+", warning)[0]  # short text may read the same in several
    assert words.encode(encoding).decode(named) == words


def test_utf_8_with_a_bad_byte_is_never_misread_without_a_warning():
    reading = read("User: Déjà vu à Noël\nAssistant: Noted.".encode() + b"\xff\n")
    assert ["save it as UTF-8" in warning for warning in reading.warnings] == [True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("shift", range(3))
def test_a_long_transcript_is_not_judged_by_half_a_character(encoding, shift):
    words = "x" * shift + "決めました。" * 100_000
    assert read(gzip.compress(f"User: a\nAI: b\nUser: {words}".encode(encoding))).said[2] == ("user", words)


@pytest.mark.parametrize(
    "log",
    [
        "\0" * 9 + "\n".join(json.dumps(record, ensure_ascii=False) for record in session(user(WORDS), reply("a?b"))),
        f"# aider chat started at 2026-04-07 10:00:00\n\n#### {WORDS}\n\na?b\n",
    ],
    ids=["json", "text"],
)
def test_a_damaged_byte_in_a_log_costs_only_itself(log):
    reading = read(log.encode().replace(b"?", b"\xe9"))
    assert (reading.said, reading.warnings) == ([("user", WORDS), ("assistant", "a\ufffdb")], [detection.BAD_BYTES])


def test_half_a_surrogate_pair_is_replaced():
    assert read([claude_chat("cut \ud83d here")]).said == [("user", "cut \ufffd here")]


def tarred(content):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        info = tarfile.TarInfo("export/conversations.json")
        info.size = len(content)
        archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        tarred,
        lambda data: zstandard.compress(data[:50]) + zstandard.compress(data[50:]),
        lambda data: zipped({"inner.zip": zipped({"a/conversations-001.json": data}), "__MACOSX/._a": data}),
    ],
)
def test_archives_are_told_by_content(pack):
    reading = read(pack(EXPORT.encode()))
    assert (reading.said, reading.warnings) == (SAID, [])


def test_a_large_inner_zip_is_read_in_place(monkeypatch):
    monkeypatch.setattr(limits, "INNER_ZIP_IN_MEMORY", 10)
    assert read(zipped({"inner.zip": zipped({"conversations.json": EXPORT})})).said == SAID


def test_folders_in_a_zip_become_collections():
    members = {f"all/{name}/conversations.json": [claude_chat("hi", id=name)] for name in ("bees", "boats")}
    assert [chat.collection for chat in read(zipped(members)).chats] == ["bees", "boats"]


def test_a_bad_member_costs_only_itself_and_is_named():
    reading = read(zipped({"broken.zip": zipped({"a.json": EXPORT})[:-30], "good.json": EXPORT}))
    assert reading.said == SAID
    assert [skip.subject.rpartition("!")[2] for skip in reading.skips if skip.warning] == ["broken.zip"]


def test_a_cut_off_gzip_keeps_what_came_before():
    log = lines(*session(*(user(f"step {n}") for n in range(500))))
    reading = read(gzip.compress(log.encode())[:-2000])
    assert reading.said[0] == ("user", "step 0") and any("incomplete" in reason for reason in reading.warnings)


def test_a_zip_with_a_password_says_so():
    data = bytearray(zipped({"conversations.json": EXPORT}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert read(bytes(data)).warnings == ["the zip has a password; unpack it first"]


def test_deep_nesting_is_refused():
    data = EXPORT.encode()
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        data = zipped({"a.zip": data})
    assert "nested more than" in read(data).warnings[0]


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.json": data})])
def test_great_expansion_is_refused(pack, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_FLOOR", 1000)
    assert "times its size" in read(pack(b"[{}" + b" " * 3_000_000)).warnings[0]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ('{"uuid": "x", "chat_messages": [{"text": "cut', json_stream.DAMAGED),
        ('{"uuid": "x", "deep": ' + "[" * 100_000, json_stream.TOO_DEEP),
        ('{"uuid": "x", "name": "' + "n" * 3_000_000 + '"}', json_stream.TOO_LARGE),
    ],
    ids=["cut", "deep", "large"],
)
def test_one_bad_conversation_does_not_lose_the_next(bad, reason, monkeypatch):
    monkeypatch.setattr(limits, "JSON_VALUE", 500_000)
    first, last = (json.dumps(claude_chat("hi", id=id)) for id in "ab")
    reading = read(f"[{first}, {bad}, {last}]")
    assert [chat.id for chat in reading.chats] == ["a", "b"] and reason in reading.warnings


def test_an_array_that_ends_early_is_a_warning():
    reading = read(EXPORT[:-1])
    assert (reading.said, reading.warnings) == (SAID, [json_stream.DAMAGED])


def test_a_log_reads_on_past_nul_bytes_and_cut_lines():
    one, two, three, four = (
        json.dumps(r) for r in session(user("one"), reply("two"), user("three\u2028"), reply("four"))
    )
    reading = read(f"{one}\n\0\0\0\n{two[:-20]}{three}\n{four}\n{one[:30]}")
    assert [text for _, text in reading.said] == ["one", "three", "four"]


@pytest.mark.parametrize(
    "shape", ['{"conversations": %s, "more": 1}', '{"meta": {}, "conversations": %s}', "[%s]", "[]%s", "// April\n%s"]
)
def test_wrapped_and_paged_arrays(shape):
    reading = read(shape % EXPORT, "export.json")
    assert (reading.said, reading.warnings) == (SAID, [])


@given(
    st.lists(st.dictionaries(st.text(max_size=4), st.text() | st.floats(allow_nan=False) | st.none())),
    st.integers(1, 9),
)
def test_the_window_may_end_anywhere(objects, step):
    class Trickle(io.StringIO):
        def read(self, size=-1):
            return super().read(step)

    for text in (json.dumps(objects), lines(*objects)):
        stream = json_stream.JsonObjects(Trickle(text))
        assert list(stream) == objects and not stream.faults


@pytest.mark.parametrize(
    "content",
    [
        {"note": "User: hi\nAssistant: hello"},
        {"mapping": {"a": "b"}},
        {"log": '{"chat_messages": []}'},
        "",
        b"\x01\x02" * 99,
    ],
)
def test_other_files_are_counted_and_warned_of_only_when_named(content):
    path = save("in/other.json", content)
    beside, named = read_path("in"), read_path(path)
    assert not beside.chats and len(beside.skips) == 1 and not beside.warnings
    assert not named.chats and len(named.warnings) == 1


def test_a_manifest_without_its_zips_says_what_to_do():
    save("in/manifest.json", {"data_files": []})
    assert "download the zips" in read_path("in").warnings[0]
    save("in/conversations-000.zip", zipped({"conversations.json": EXPORT}))
    assert read_path("in").warnings == []
