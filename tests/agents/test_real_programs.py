"""The makers' own programs against a loopback model. Each is skipped unless a variable gives its full path.

ONRECORD_TEST_CLAUDE=... ONRECORD_TEST_CODEX=... ONRECORD_TEST_GEMINI=... ONRECORD_TEST_COPILOT=... pytest FILE
"""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from agent_models import REPLY, serving
from chat_files import read_path
from support import commit, conversation, onrecord, write_export

PROMPT = "Refunds without a receipt get through. Please look into it."
OLD, NEW = "DATABASE = psycopg.connect('postgres')", "DATABASE = sqlite3.connect('ledger.sqlite')"
NOTE = "Retry failed uploads three times"
# The user's own rules fill the opening, so each of the other two can only come with its prompt or its edit.
RULES = [f"Keep the {thing} report under {n + 2} pages" for n, thing in enumerate(["sales", "stock", "tax", "staff"])]
RULES += [f"Paint the {thing}" for thing in ("door red", "van blue", "sign gold", "roof grey", "shed green")]
RULES += ["Open at nine", "Close on Sundays", "Bank the cash daily", "Sweep the floor at noon"]
AT_PROMPT, AT_EDIT = "Refunds must never be paid without a receipt", "Use Postgres instead of SQLite for the ledger"


def claude(url, user, repo):
    file = str(repo / "ledger.py")
    edit = ("Edit", {"file_path": file, "old_string": OLD, "new_string": NEW})
    calls = [("Skill", {"skill": "onrecord-note"}), ("Read", {"file_path": file}), edit, edit]
    arguments = ["-p", PROMPT, "--allowedTools", "Edit,Bash,Skill", "--mcp-config", ".mcp.json"]
    return arguments, {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none"}, calls, ("Bash", "command")


def codex(url, user, repo):
    (user / ".codex").mkdir(exist_ok=True)
    (user / ".codex/config.toml").write_text(
        f'model_provider = "m"\nmodel = "gpt-5.5"\n[model_providers.m]\nname = "m"\nbase_url = "{url}/v1"\n'
        f'wire_api = "responses"\n[projects."{repo}"]\ntrust_level = "trusted"\n',
        encoding="utf-8",
    )
    edit = ("apply_patch", f"*** Begin Patch\n*** Update File: ledger.py\n@@\n-{OLD}\n+{NEW}\n*** End Patch\n")
    arguments = ["exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access", PROMPT]
    return arguments, {}, [edit, edit], ("exec_command", "cmd")


def gemini(url, user, repo):
    (user / ".gemini").mkdir(exist_ok=True)
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    (user / ".gemini/settings.json").write_text(json.dumps(settings), encoding="utf-8")
    edit = ("replace", {"file_path": "ledger.py", "old_string": OLD, "new_string": NEW, "instruction": "Swap"})
    variables = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    calls = [("activate_skill", {"name": "onrecord-note"}), edit, edit]
    return ["-p", PROMPT, "--yolo", "-m", "gemini-2.5-pro"], variables, calls, ("run_shell_command", "command")


def copilot(url, user, repo):
    edit = ("edit", {"path": str(repo / "ledger.py"), "old_str": OLD, "new_str": NEW})
    variables = {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "mock", "COPILOT_OFFLINE": "true"}
    calls = [("skill", {"skill": "onrecord-note"}), edit, edit]
    arguments = ["-p", PROMPT, "--add-dir", str(Path(sys.executable).parent)]  # the note names onrecord by its path
    return arguments, variables | {"COPILOT_ALLOW_ALL": "true"}, calls, ("bash", "command")


def shop(home, tmp_path):
    repo = tmp_path / "a shop"
    commit(repo, "Start", {"ledger.py": NEW + "\n"})
    commit(repo, f"{AT_EDIT}\n\nSQLite keeps locking under two writers.", {"ledger.py": OLD + "\n"}, day="2026-03-03")
    commit(
        repo, f"Check receipts\n\n{AT_PROMPT}, because of fraud.", {"refunds.py": "RECEIPT = True\n"}, day="2026-03-04"
    )
    rules = ({"action": "add", "text": rule, "project": "shop", "at": "2026-03-05"} for rule in RULES)
    home.create()
    (home.path / "corrections.jsonl").write_text("\n".join(map(json.dumps, rules)), encoding="utf-8")
    onrecord("run", repo, "--project", "shop", "--out", tmp_path / "pages")
    return repo


@pytest.mark.parametrize("agent", [claude, codex, gemini, copilot])
def test_context_arrives_and_only_the_conversation_is_read_back(agent, home, tmp_path):
    if not (program := os.environ.get(f"ONRECORD_TEST_{agent.__name__.upper()}")):
        pytest.skip("no variable names the program")
    repo, user = shop(home, tmp_path), tmp_path / "user"
    before = {row["statement"] for row in onrecord("export", "records").rows}
    # With Claude Code's hooks beside its own, which Copilot runs too.
    onrecord("agents", "install", repo, "--block", "--skills", "--agent", agent.__name__, "--agent", "claude")
    calls = []
    with serving(calls) as (url, requests):
        arguments, variables, edits, (shell, key) = agent(url, user, repo)
        note = f"{Path(sys.executable).with_name('onrecord')} --home {home.path} agents note '{NOTE}'"
        calls += [*edits, (shell, {key: note, "description": "Note it"})]
        variables |= {name: os.environ[name] for name in ("PATH", "HOME", "ONRECORD_MODELS", "HF_HUB_OFFLINE")}
        done = subprocess.run(
            [program, *arguments], cwd=repo, env=variables, input=b"", capture_output=True, timeout=200
        )
    assert (done.returncode, REPLY.encode() in done.stdout) == (0, True), done.stderr
    for _ in range(900):
        if (home.path / "hook.log").exists():
            break
        time.sleep(0.1)
    assert sum(rule in requests[0] for rule in RULES) > 5
    assert max(requests[-1].count(rule) for rule in RULES) == 1
    assert (AT_PROMPT in requests[0], f"- {AT_EDIT}" in requests[0]) == (True, False)
    assert (f"- {AT_EDIT}" in requests[-1], requests[-1].count("This edit was not made")) == (True, 1)
    assert (repo / "ledger.py").read_text(encoding="utf-8") == NEW + "\n"
    assert ("onrecord-handover" in requests[0], "memory_search" in requests[-1]) == (True, True)
    assert " done; " in (home.path / "hook.log").read_text(encoding="utf-8")
    turns = {(row["project"], row["text"]) for row in onrecord("export", "turns").rows if row["source"] != "git"}
    assert turns == {("shop", text) for text in (*RULES, NOTE, *(() if agent is copilot else (PROMPT, REPLY)))}
    if agent is copilot:  # its hook names no log
        logs = read_path(Path(variables["HOME"], ".copilot", "session-state"))
        assert set(logs.said) == {("assistant", PROMPT), ("assistant", REPLY)}
    assert {row["statement"] for row in onrecord("export", "records").rows} == {*before, NOTE}


@pytest.mark.parametrize(("agent", "logs"), [(claude, ".claude/projects"), (codex, ".codex/sessions")])
def test_a_full_take_arrives_whole_and_the_log_gives_no_chat(agent, logs, home, repo, tmp_path):
    if not (program := os.environ.get(f"ONRECORD_TEST_{agent.__name__.upper()}")):
        pytest.skip("no variable names the program")
    filler = " ".join(f"Remark {n} adds nothing to the matter at hand." for n in range(320))
    chats = [
        conversation("Keep backups for 30 days.", filler[:7_000], filler[:size], id=f"c{size}")
        for size in (4_000, 5_000)
    ]
    onrecord("run", write_export(tmp_path / "in", *chats), "--project", "shop")
    onrecord("agents", "install", repo, "--skills", "--agent", agent.__name__)
    reader = re.search(r"--reader (\w+)", first := onrecord("backlog", "take").out)[1]
    item = {"kind": "requirement", "by": "user", "evidence": [1], "statement": "Keep backups for 30 days."}
    answer = json.dumps({"request": re.search(r"REQUEST (\S+)", first)[1], "items": [item]})
    backlog = f"{Path(sys.executable).with_name('onrecord')} --home {home.path} backlog"
    take = f"{backlog} take --reader {reader} --instructions"
    calls, user = [], tmp_path / "user"
    with serving(calls) as (url, requests):
        arguments, variables, _, (shell, key) = agent(url, user, repo)
        arguments = [word.replace(PROMPT, "read the onrecord backlog") for word in arguments]
        calls += [
            (shell, {key: line, "description": "Read"}) for line in (take, f"{backlog} answer <<'EOF'\n{answer}\nEOF")
        ]
        variables |= {name: os.environ[name] for name in ("PATH", "HOME", "ONRECORD_MODELS", "HF_HUB_OFFLINE")}
        subprocess.run([program, *arguments], cwd=repo, env=variables, input=b"", capture_output=True, timeout=200)
    assert "onrecord-backlog" in requests[0]
    assert len(first) > 22_000
    assert json.dumps(first.strip(), ensure_ascii=False)[1:-1] in requests[-1]
    assert "stored 1 item" in requests[-1]
    assert list((user / logs).rglob("*.jsonl"))
    assert not read_path(user / logs).chats
