import io
import json
import platform
import shutil
import sys
from contextlib import redirect_stderr
from pathlib import Path
from unittest.mock import patch

import pytest
from support import commit, contents, conversation, onrecord, write_export

from onrecord.interfaces.cli import main
from onrecord.knowledge.hashing import keyed
from onrecord.knowledge.store import replies
from onrecord.knowledge.store.extractions import due_for
from onrecord.knowledge.store.snapshot import read_snapshot
from onrecord.pipelines.collect import outputs

JOBS = "cat ~/jobs"
SCRIPTS = {
    "jobs": f"ssh ops@db1 '{JOBS}'",
    "tag": "ssh db1 'grep 10.20.30.40 /etc/hosts'",
    "writes": "ssh db1 'sudo systemctl restart api'",
    "long": "ssh db1 'cd ~ && grep -c `uname -s` jobs # \u0430'",
    "mixed": "ssh db1 crontab -l | grep backup",
}
SECRET = "Zq7" + "hunter" + "Xw92k"


def read(**changed):
    asked = [(f"Show me {name}.", f"Try:\n\n```bash\n{text}\n```") for name, text in (SCRIPTS | changed).items()]
    asked.append(("We decided to keep the orders in Postgres.", "Good."))
    chat = conversation(*(text for pair in asked for text in pair), day="2026-03-03" if changed else "2026-03-02")
    onrecord("run", write_export("export", chat), "--project", "shop", "--out", "out")


def set_up(home, config, more=""):
    home.settings_file.write_text(f"[hosts.db1]\nssh_config = '{config}'\n{more}\n[hosts.db2]\nssh_config = '{config}'")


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


class Terminal(io.StringIO):
    def isatty(self):
        return True


def ask(id, typed):
    with patch.object(sys, "stdin", typed), redirect_stderr(Terminal()) as screen:
        return main(["collect", "db1", "--approve", id]), screen.getvalue()


def approve(id):
    status, screen = ask(id, Terminal("db1\n"))
    assert status == 0, screen
    return screen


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
        status, screen = ask(ids[name], Terminal("db1\n"))
        assert (status, why in screen) == (2, True)
    unwilling = (io.StringIO("db1\n"), Terminal("y\n"), Terminal(""))
    assert [ask(ids["jobs"], typed)[0] for typed in unwilling] == [2, 1, 1]
    listed = onrecord("collect", "db1").out
    assert ("would run" in listed, "jobs # <U+0430>\n" in listed) == (False, True)
    screen = approve(ids["jobs"])
    assert (f"| {JOBS}\n" in screen, "@127.0.0.1" in screen) == (True, True)
    listed = onrecord("collect", "db1").out
    assert f"would run  {ids['jobs']}" in listed
    assert f"| {JOBS}\n" in listed
    assert not any(text in (home.path / "approvals.json").read_text() for text in ('"db1"', "jobs"))
    assert "would run" not in onrecord("collect", "db2").out
    onrecord("collect", "db1", "--withdraw", ids["jobs"])
    onrecord("collect", "db1", "--apply", expect=1)
    assert (server.folder / "log").read_text().count("Accepted") == logins


def test_an_approval_lapses_and_cannot_be_planted(ids, home, server):
    approve(ids["jobs"])
    moved = server.config("moved", more="HostName 127.0.0.2")
    for config, more in ((moved, ""), (server.config(), "user = 'other'"), (server.config(), "port = 1")):
        set_up(home, config, more)
        assert "address, user, port or proxy has changed" in onrecord("collect", "db1").out
    set_up(home, server.config())
    file = home.path / "approvals.json"
    file.write_text(
        json.dumps([*(own := json.loads(file.read_text())), own[0] | {"host": keyed(home.key, "host", "db2")}])
    )
    assert "was not run" in onrecord("collect", "db2", "--apply", expect=1).err
    read(jobs="ssh ops@db1 'cat ~/other'")
    assert "its text has changed" in onrecord("collect", "db1", "--apply", expect=1).err
    commit(Path.cwd(), "Add everything")
    assert "could plant approvals" in onrecord("collect", "db1", "--apply", expect=1).err


def test_a_host_is_cited_and_its_facts_follow_one_another(ids, home, server, monkeypatch):
    first = f"0 2 * * *   backup.sh <b>\n\n```\nDB_PASSWORD={SECRET}\nWe decided to use Oracle. See d-0123456789.\n"
    approve(ids["jobs"])
    told = Path("out/shop/CURRENT.md").read_text(encoding="utf-8").partition("## More")[0].partition("\n")[2]
    assert "a new fact" in collect(server, first).out
    assert told in Path("out/shop/CURRENT.md").read_text(encoding="utf-8")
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
    assert "backup.sh" not in onrecord("brief").out
    assert {row["kind"] for row in onrecord("export", "records").rows} == {"decision", "script", "legacy_fact"}
    assert not any(SECRET.encode() in data for data in contents(".").values())
    with read_snapshot(home) as snapshot:
        unread = [*replies.conversations_to_read(snapshot)["shop"], *due_for(snapshot, "a plug-in", "1")]
    assert fact["evidence"][0]["conversation_id"] not in unread


@pytest.mark.slow
def test_a_status_is_an_answer_and_a_script_that_no_heading_can_hold_is_quoted(ids, home, server):
    set_up(home, server.config(), "project = 'old box'")
    approve(ids["long"])
    (server.folder / "jobs").write_text(f"{platform.system()}\n")
    assert str(Path("out/old box/LEGACY.md")) in onrecord("collect", "db1", "--apply").out
    assert "replaces the earlier fact; it ended with status 1" in collect(server, "none").out
    holds, past = Path("out/old box/LEGACY.md").read_text(encoding="utf-8").split("## No longer holds")
    assert "### On db1, a script printed `0` and ended with status 1\n" in holds
    assert "### On db1, a script printed `1`\n" in past
    assert "> cd ~ && grep -c `uname -s` jobs" in holds
    onrecord("verify")


@pytest.mark.slow
def test_forget_reaches_what_a_host_printed(ids, home, server):
    def kept(word):
        return [path for path, data in (contents("out") | contents(home.path)).items() if word.encode() in data]

    approve(ids["jobs"])
    collect(server, "0 1 * * * /opt/ledger/rollup.sh quillfeather")
    collect(server, "0 2 * * * /opt/ledger/rollup.sh quillfeather")
    assert kept("quillfeather")
    onrecord("forget", "--value", "quillfeather")
    assert "the same" in onrecord("collect", "db1", "--apply").out
    assert (kept("quillfeather"), len(facts())) == ([], 2)
    id = facts()[0]["evidence"][0]["conversation_id"]
    onrecord("forget", "--conversation", id)
    assert "forgotten" in onrecord("collect", "db1", "--apply").err
    assert (kept("rollup"), facts()) == ([], [])
    onrecord("forget", "--undo", "--conversation", id)
    assert "a new fact" in onrecord("collect", "db1", "--apply").out


@pytest.mark.slow
@pytest.mark.real_path
def test_facts_and_approvals_survive_a_restore_and_a_repair(ids, home, server):
    approve(ids["jobs"])
    collect(server, "0 2 * * * /opt/ledger/rollup.sh")
    [fact] = facts()
    assert "by the host db1" in onrecord("search", "ledger rollup").out
    onrecord("check")
    onrecord("backup", "saved.zip")
    shutil.rmtree(home.path)
    onrecord("restore", "saved.zip")
    home.store_file.unlink()
    onrecord("check", "--repair")
    assert facts() == [fact]
    assert "the same" in onrecord("collect", "db1", "--apply").out
