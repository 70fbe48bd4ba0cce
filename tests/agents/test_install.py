"""Hooks, skills and MCP entries in other programs' files."""

import json
import os
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import contents, onrecord

from onrecord.interfaces.agents.commands import Commands
from onrecord.interfaces.agents.table import AGENTS
from onrecord.interfaces.setup.files import TextFile
from onrecord.interfaces.setup.json_text import JsonText

ALL = ["--block", "--skills", *(f"--agent={name}" for name in AGENTS)]
THEIRS = {
    ".claude/settings.json": '{\r\n\t"permissions": {"allow": ["Bash(ls)", "é"]},\r\n'
    '\t"hooks": {\r\n\t\t"PreToolUse": [\r\n'
    '\t\t\t{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}\r\n\t\t]\r\n\t}\r\n}',
    ".gemini/settings.json": '// Mine\n{\n    "url": "http://a/*b*/", /* , */\n    "n": 1.50 // last\n}\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"sessionStart": [{"command": "greet"}]}}',
    ".codex/config.toml": "# Me\r\nmodel  = 'x'\r\n\r\n[mcp_servers.db]\r\nurl = 'db' # ours\r\n\r\n[tui]\r\na=1\r\n",
    ".agents/skills/onrecord-why/SKILL.md": "My own way to use onrecord.\n",
}


def put(repo, files):
    for name, text in files.items():
        (repo / name).parent.mkdir(parents=True, exist_ok=True)
        (repo / name).write_bytes(text.encode())


def names(repo):
    return {path.name for path in repo.iterdir()} - {".git", "src"}


def test_plain_install_only_offers_the_rest_and_hooks_go_to_the_agents_found(repo):
    assert "--agent" in onrecord("agents", "install", repo, "--hooks", expect=2).err
    assert "not one of" in onrecord("agents", "install", repo, "--agent", "vi", expect=2).err
    (repo / ".cursor").mkdir()
    assert "--hooks" in onrecord("agents", "install", repo).out
    assert (names(repo), contents(repo / ".cursor")) == ({"AGENTS.md", ".mcp.json", ".cursor"}, {})
    onrecord("agents", "install", repo, "--hooks")
    hooks = json.loads((repo / ".cursor/hooks.json").read_bytes())
    assert (hooks["version"], *hooks["hooks"]) == (1, "sessionStart", "beforeSubmitPrompt", "postToolUse", "sessionEnd")
    assert names(repo) == {"AGENTS.md", ".mcp.json", ".cursor"}


@pytest.mark.parametrize("theirs", [{}, THEIRS, {".codex/config.toml": "mcp_servers.db.url = 'db'\nmodel = 'x'"}])
def test_all_of_it_can_be_repeated_and_taken_out_to_the_byte(repo, theirs):
    put(repo, theirs)
    before, folders = contents(repo), names(repo)
    onrecord("agents", "install", repo, *ALL)
    for name, agent in AGENTS.items():
        text = (repo / agent.hooks).read_bytes().decode()
        assert text.count(f"agents hook {name} ") == 5 * len(agent.commands)
        assert text.count("\r\n") in (0, text.count("\n"))
    assert tomllib.loads((repo / ".codex/config.toml").read_bytes().decode())["mcp_servers"]["onrecord"]["args"]
    assert "Wrote" not in onrecord("agents", "install", repo, *ALL).out + onrecord("agents", "install", repo).out
    onrecord("agents", "uninstall", repo)
    assert (contents(repo), names(repo)) == (before, folders)


def test_blocking_goes_when_it_is_not_asked_for_and_the_users_changes_stay(repo):
    onrecord("agents", "install", repo, "--block", "--agent", "claude")
    file = repo / ".claude/settings.json"
    settings, mine = json.loads(file.read_bytes()), {"type": "command", "command": "onrecord brief"}
    settings["hooks"]["SessionStart"][0]["hooks"][0]["timeout"] = 99
    settings["hooks"]["SessionStart"][0]["hooks"].append(mine)
    file.write_text(json.dumps(settings), encoding="utf-8")
    onrecord("agents", "install", repo, "--hooks", "--agent", "claude")
    del settings["hooks"]["PreToolUse"][1]
    assert json.loads(file.read_bytes()) == settings
    onrecord("agents", "uninstall", repo)
    assert json.loads(file.read_bytes()) == {"hooks": {"SessionStart": [{"hooks": [mine]}]}}


@pytest.mark.parametrize(
    "broken",
    [
        {".gemini/settings.json": '{"hooks": []}'},
        {".cursor/hooks.json": '{"hooks": {"sessionEnd": {}}}'},
        {".codex/config.toml": "mcp_servers = 3"},
        {".codex/config.toml": "mcp_servers = {db = {url = 'db'}}"},
        {".github": ""},
    ],
)
def test_one_unfit_file_stops_an_install_but_no_uninstall(repo, broken):
    put(repo, broken)
    before = contents(repo)
    assert next(iter(broken)).split("/")[0] in onrecord("agents", "install", repo, *ALL, expect=1).err
    assert contents(repo) == before
    onrecord("agents", "install", repo)
    onrecord("agents", "uninstall", repo)
    assert contents(repo) == before


def test_a_server_goes_with_what_was_added_to_it_and_nothing_else(repo):
    ours = "[mcp_servers.onrecord]\nargs = [\n  'mcp',\n]\n\n# Slow\nwait = 9\n\n[mcp_servers.onrecord.env]\nA = 'b'\n"
    put(repo, {".codex/config.toml": f"a = 1\n{ours}\n# Looks\n[tui]\n"})
    onrecord("agents", "uninstall", repo)
    assert (repo / ".codex/config.toml").read_bytes() == b"a = 1\n\n# Looks\n[tui]\n"


@pytest.mark.skipif(os.name == "nt", reason="sh")
@pytest.mark.parametrize("shell", ["sh", "native"])
def test_a_hook_is_silent_when_onrecord_is_gone_or_too_old(tmp_path, shell):
    program, home = tmp_path / "it's here" / "onrecord", tmp_path / "$a home"
    command = Commands(str(program), home, None).hook("copilot", "check", shell)

    def run():
        done = subprocess.run(["sh", "-c", command], capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert run() == (0, "")
    put(program.parent, {"onrecord": '#!/bin/sh\nprintf %s "$6"; echo usage >&2; exit 2'})
    program.chmod(0o755)
    assert run() == (0, str(home))


def test_powershell_gets_its_own_quotes():
    command = Commands("C:/O'Neil/onrecord.exe", None, "a b").hook("codex", "end", "powershell")
    assert command == "& 'C:/O''Neil/onrecord.exe' agents hook codex end --project 'a b' ; exit 0"


WORDS = st.text('a",:/{}[\\é', max_size=4)
VALUES = st.recursive(WORDS | st.none(), lambda v: st.lists(v, max_size=2) | st.dictionaries(WORDS, v, max_size=2))


@settings(max_examples=30)
@given(st.dictionaries(WORDS, VALUES, max_size=3), st.sampled_from([None, 0, 2, "\t"]))
def test_any_json_gets_its_bytes_back(value, indent):
    text = json.dumps(value, indent=indent)
    added = JsonText(TextFile(Path(), text)).put(["hooks", "x", 0], {"k": 1})
    assert json.loads(added.text) == value | {"hooks": {"x": [{"k": 1}]}}
    assert added.remove(["hooks", "x", 0]).text == text
