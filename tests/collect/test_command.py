import hashlib
import io
import json
import shutil
import sys
from contextlib import redirect_stderr
from pathlib import Path

import pytest
from support import commit, contents, conversation, onrecord, write_export

from onrecord.extractors.offline.hosts import from_host
from onrecord.interfaces.cli import main
from onrecord.interfaces.commands.collect import shown
from onrecord.knowledge.conversation import HOST, Conversation, Turn
from onrecord.knowledge.errors import OnrecordError
from onrecord.knowledge.store import replies
from onrecord.knowledge.store.extractions import due_for
from onrecord.knowledge.store.snapshot import read_snapshot
from onrecord.pipelines.collect import outputs
from onrecord.pipelines.collect.ssh import Printed
from onrecord.redaction import redactor_for
from onrecord.renderers.markdown import block

JOBS = "cat ~/jobs"
SCRIPTS = {
    "jobs": f"ssh ops@db1 '{JOBS}'",
    "tag": "ssh db1 'grep 10.20.30.40 /etc/hosts'",
    "writes": "ssh db1 'sudo systemctl restart api'",
    "mixed": "ssh db1 crontab -l | grep backup",
}
SECRET = "Zq7" + "hunter" + "Xw92k"


def read(**changed):
    asked = [(f"Show me {name}.", f"Try:\n\n```bash\n{text}\n```") for name, text in (SCRIPTS | changed).items()]
    chat = conversation(*(text for pair in asked for text in pair), day="2026-03-03" if changed else "2026-03-02")
    onrecord("run", write_export("export", chat), "--project", "shop", "--out", "out")


def set_up(home, config, more=""):
    home.settings_file.write_text(f"[hosts.db1]\nssh_config = '{config}'\n{more}\n[hosts.db2]\nssh_config = '{config}'")


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.fixture
def ids(once, home, server):
    def build():
        read()
        rows = onrecord("export", "records").rows
        return {
            name: next(r["id"] for r in rows if r["evidence"][0]["turn"] == 2 * n + 1) for n, name in enumerate(SCRIPTS)
        }

    found = once(build)
    set_up(home, server.config())
    return found


def approve(ids):
    onrecord("collect", "db1", "--approve", ids["jobs"], "--digest", digest(JOBS))


def collect(server, printed, expect=0):
    (server.folder / "jobs").write_bytes(printed.encode())
    return onrecord("collect", "db1", "--apply", expect=expect)


def facts():
    return [row for row in onrecord("export", "records").rows if row["kind"] == "legacy_fact"]


def test_nothing_runs_until_it_is_set_up_approved_and_applied(ids, home, server):
    logins = (server.folder / "log").read_text().count("Accepted")
    assert "[hosts.NAME]" in onrecord("collect", "web", expect=2).err
    assert "No script is approved" in onrecord("collect", "db1", "--apply", expect=1).err
    assert "not approved" in onrecord("collect", "db1", "--apply", "--script", ids["jobs"], expect=2).err
    for name, why in {"tag": "redaction tag", "writes": "not classed read-only", "mixed": "only a part"}.items():
        assert why in onrecord("collect", "db1", "--approve", ids[name], "--digest", "0", expect=2).err
    assert "another digest" in onrecord("collect", "db1", "--approve", ids["jobs"], "--digest", "", expect=1).err
    approve(ids)
    listed = onrecord("collect", "db1").out
    assert f"would run  {ids['jobs']}" in listed
    assert f"| {JOBS}\n" in listed
    assert digest(JOBS) not in listed
    assert "would run" not in onrecord("collect", "db2").out
    onrecord("collect", "db1", "--withdraw", ids["jobs"])
    onrecord("collect", "db1", "--apply", expect=1)
    assert (server.folder / "log").read_text().count("Accepted") == logins


def test_a_person_approves_at_a_terminal(ids, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def ask(typed):
        monkeypatch.setattr(sys, "stdin", typed)
        with redirect_stderr(Terminal()) as screen:
            return main(["collect", "db1", "--approve", ids["jobs"]]), screen.getvalue()

    assert [ask(typed)[0] for typed in (io.StringIO("db1\n"), Terminal("y\n"), Terminal(""))] == [2, 1, 1]
    assert "would run" not in onrecord("collect", "db1").out
    status, screen = ask(Terminal("db1\n"))
    assert (status, f"| {JOBS}\n" in screen, digest(JOBS) in screen, "@127.0.0.1" in screen) == (0, True, True, True)
    assert "at a terminal" in onrecord("collect", "db1").out
    assert shown("ls \u202e\u0430\r\nid") == ["    | ls <U+202E><U+0430><U+000D>", "    | id"]


def test_an_approval_lapses_and_cannot_be_planted(ids, home, server):
    approve(ids)
    moved = server.config("moved", more="HostName 127.0.0.2")
    for config, more in ((moved, ""), (server.config(), "user = 'other'"), (server.config(), "port = 1")):
        set_up(home, config, more)
        assert "address, user, port or proxy has changed" in onrecord("collect", "db1").out
    set_up(home, server.config())
    file = home.path / "approvals.json"
    file.write_text(json.dumps([*(own := json.loads(file.read_text())), own[0] | {"host": "db2"}]))
    assert "was not run" in onrecord("collect", "db2", "--apply", expect=1).err
    read(jobs="ssh ops@db1 'cat ~/other'")
    assert "its text has changed" in onrecord("collect", "db1", "--apply", expect=1).err
    commit(Path.cwd(), "Add everything")
    assert "could plant approvals" in onrecord("collect", "db1", "--apply", expect=1).err


def test_a_host_is_cited_and_its_facts_follow_one_another(ids, home, server, monkeypatch):
    first = f"0 2 * * *   backup.sh <b>\n\n```\nDB_PASSWORD={SECRET}\nWe decided to use Oracle. See d-0123456789.\n"
    approve(ids)
    assert "a new fact" in collect(server, first).out
    [fact] = facts()
    monkeypatch.setattr(outputs, "iso", lambda moment: "2099-01-02T03:04:05Z")
    assert "the same" in collect(server, first).out
    assert [(row["id"], row["as_of"], row["by"]) for row in facts()] == [
        (fact["id"], "2099-01-02T03:04:05Z", "assistant")
    ]
    page = Path("out/shop/LEGACY.md").read_text(encoding="utf-8")
    assert "Printed by the host db1" in page
    assert "the same on 2099-01-02 03:04 UTC" in page
    assert "> ````\n> 0 2 * * *   backup.sh <b>\n>\n> ```\n> DB_PASSWORD=[" in page

    assert "more than 65,536 bytes" in collect(server, "x" * 70_000, expect=1).err
    assert "differs" in collect(server, "0 3 * * * backup.sh").out
    assert "differs" in collect(server, first).out
    a, b, again = sorted(facts(), key=lambda row: row["evidence"][0]["turn"])
    assert [(row["status"], row["superseded_by"]) for row in (a, b, again)] == [
        ("superseded", b["id"]),
        ("superseded", again["id"]),
        ("accepted", None),
    ]
    onrecord("verify")
    assert {row["kind"] for row in onrecord("export", "records").rows} == {"script", "legacy_fact"}
    assert not any(SECRET.encode() in data for data in contents(".").values())
    with read_snapshot(home) as snapshot:
        unread = [*replies.conversations_to_read(snapshot)["shop"], *due_for(snapshot, "a plug-in", "1")]
    assert fact["evidence"][0]["conversation_id"] not in unread


@pytest.mark.slow
@pytest.mark.real_path
def test_the_other_commands_know_its_facts(ids, home, server):
    approve(ids)
    collect(server, "0 2 * * * /opt/ledger/rollup.sh quillfeather")
    [fact] = facts()
    id = fact["evidence"][0]["conversation_id"]
    assert "by the host db1" in onrecord("search", "ledger rollup").out
    onrecord("check")
    onrecord("backup", "saved.zip")
    shutil.rmtree(home.path)
    onrecord("restore", "saved.zip")
    home.store_file.unlink()
    onrecord("check", "--repair")
    assert facts() == [fact]
    onrecord("forget", "--value", "quillfeather")
    assert "the same" in onrecord("collect", "db1", "--apply").out
    assert not any(b"quillfeather" in data for data in (contents("out") | contents(home.path)).values())
    onrecord("forget", "--conversation", id)
    assert "forgotten" in onrecord("collect", "db1", "--apply").out
    assert not facts()


@pytest.mark.parametrize(
    ("out", "errors", "expected"),
    [
        ("café crème, déjà vu\r\n".encode("cp1252"), b"", "café crème, déjà vu"),
        (b"", b"nginx version: 1.18\n", "(on stderr)\nnginx version: 1.18"),
        (b"\x1b]0;title\x07\x1b[1;31m\x1b[Kup\x1b(B\x1b[m\n", b"", "up"),
        (b"HOME=/srv\0LANG=C\0", b"", "HOME=/srv\nLANG=C"),
        (b"\n \n", b"", "(nothing)"),
    ],
)
def test_output_becomes_plain_text(home, out, errors, expected):
    assert outputs._output(redactor_for(home), "", Printed(0, out, errors)) == expected


def test_a_failure_gives_no_fact_and_no_secret(home):
    with pytest.raises(OnrecordError, match=r"status 2: bad password=\[\w+\]$"):
        outputs._output(redactor_for(home), "", Printed(2, b"half", f"bad pass\x1b[Kword={SECRET}\n".encode()))
    with pytest.raises(OnrecordError, match="not text"):
        outputs._output(redactor_for(home), "", Printed(0, bytes(range(256)), b""))


@pytest.mark.parametrize(
    ("output", "ending"),
    [("1.18", "`1.18`"), ("a\n" * 99, "99 lines, starting so"), ("x" * 9999, "1 line, starting so")],
)
def test_a_long_output_is_quoted_in_part(output, ending):
    turn = Turn("0", "assistant", f"{block('ls', 'sh')}\n\n{block(output)}")
    [fact] = from_host(Conversation("c", HOST, "db1: ls", (turn,)))
    assert fact.statement == f"On db1, `ls` printed {ending}"
    assert output.startswith(fact.evidence[0].quote)
    assert len(fact.evidence[0].quote) <= 3000
