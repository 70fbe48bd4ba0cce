"""What a hook answers. The payloads are those that the programs send, less the fields that no hook reads."""

import io
import json
import subprocess
import sys

import pytest
from support import onrecord

from onrecord.interfaces.agents.calls import Call

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n one\n-two\n@@\n+two\n*** Delete File: b.py\n*** End Patch\n"
EDIT = {"tool_input": {"file_path": "a.py", "old_string": "two", "new_string": "2"}}


@pytest.fixture
def hook(home, tmp_path, monkeypatch):
    """The context repeats what it was asked, and every edit undoes a record."""
    home.create()
    home.store_file.touch()
    (tmp_path / "a.py").write_text("one\ntwo\n", encoding="utf-8")

    def context_for(home, prompt, *, paths, conversation, **_):
        print("a library's chatter")
        return f"{conversation}: {prompt}{' '.join(paths)}"

    monkeypatch.setattr("onrecord.search.context.asking.opening", lambda home, **asked: f"é {asked['project']}")
    monkeypatch.setattr("onrecord.search.context.asking.context_for", context_for)
    monkeypatch.setattr("onrecord.search.guard.edits.undone_by_edit", lambda *edit: [f"d-0123456789 {edit[2:]}"])

    def hook(words, sent):
        data = sent if isinstance(sent, bytes) else json.dumps({"session_id": "s", **sent}).encode("utf-8-sig")
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="ascii"))
        result = onrecord("agents", "hook", *words.split())
        assert (result.err, result.out.isascii()) == ("", True)
        return json.loads(result.out) if result.out else None

    return hook


def context(event, text):
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


def test_each_agent_is_answered_in_its_own_way(hook):
    assert hook("claude start --project shop ; exit 0", {}) == context("SessionStart", "é shop")
    assert hook("claude edit", {"agent_id": "sub", **EDIT}) == context("PreToolUse", "s-sub: a.py")
    assert hook("codex edit", {"tool_input": {"command": PATCH}}) == context("PreToolUse", "s: a.py b.py")
    assert hook("gemini prompt", {"prompt": "<hook_context>x</hook_context>\n\nHi"}) == context("BeforeAgent", "s: Hi")
    assert hook("cursor prompt", {"prompt": "Hi"}) == {"additional_context": "s: Hi", "continue": True}
    assert hook("copilot edit", {"toolArgs": '{"path": "c", "file_text": ""}'}) == {"additionalContext": "s: c"}
    assert hook("copilot start", {"hook_event_name": "SessionStart"}) == context("SessionStart", "é None")
    assert hook("copilot prompt", {"prompt": "Hi", "transformedPrompt": "1 Hi"}) == {
        "modifiedTransformedPrompt": "1 Hi\n\n<hook_context>\ns: Hi\n</hook_context>"
    }


def test_a_hook_says_nothing_when_it_has_no_business_or_anything_fails(hook, home, monkeypatch):
    for words, sent in [
        *(("claude prompt", data) for data in (b"", b"{", b"[]", b"\xff\0", b"[" * 100_000, b'{"prompt": 3}')),
        *((words, {}) for words in ("", "claude", "vi start", "claude noon", "claude start --home nowhere")),
        ("claude start", {"source": "resume"}),
        ("claude start", {"cursor_version": "3"}),
        ("claude start", {"timestamp": "2026-03-02T09:00:00Z"}),
        ("claude prompt", {"prompt": "<task-notification>Done</task-notification>"}),
        ("copilot check", {"toolArgs": {"path": "a.py"}}),
        ("copilot check", {"toolArgs": 3}),
    ]:
        assert hook(words, sent) is None
    monkeypatch.setattr("onrecord.search.context.asking.opening", lambda *_, **__: 1 / 0)
    assert hook("claude start", {}) is None
    assert not (home.path.parent / "nowhere").exists()


def test_only_the_first_try_of_an_edit_is_stopped(hook, home):
    denied = hook("codex check", {"tool_input": {"command": PATCH}})["hookSpecificOutput"]
    assert denied["permissionDecision"] == "deny"
    assert "('a.py', '', 'one\\ntwo\\n')" in denied["permissionDecisionReason"]  # both hunks at once
    assert hook("codex check", EDIT) is None
    assert hook("gemini check", {**EDIT, "session_id": "t"})["decision"] == "deny"
    assert hook("cursor check", {**EDIT, "session_id": "u"})["permission"] == "deny"
    assert hook("copilot check", {**EDIT, "session_id": "v"})["permissionDecision"] == "deny"
    (home.path / "stopped").rename(home.path / "elsewhere")
    (home.path / "stopped").touch()
    assert hook("claude check", EDIT) is None  # or every try would be the first


def test_edits_are_known_by_their_shape():
    def after(arguments):
        return [edit("a a\n") for _, edit in Call({"tool_input": arguments}).edits]

    assert after({"file_path": "f", "edits": [{"old_string": "a", "new_string": "b", "replace_all": True}]}) == [
        "b b\n"
    ]
    assert after({"path": "f", "old_str": "a ", "new_str": ""}) == ["a\n"]
    assert after("*** Begin Patch\n*** Add File: f\n+x\n+y\n*** Delete File: g\n*** End Patch") == ["x\ny\n", ""]
    assert after({"command": "ls"}) == []


def test_the_end_starts_a_run_and_names_only_a_log_that_can_be_read(hook, home, tmp_path, monkeypatch):
    started, popen = [], subprocess.Popen

    def stand_in(command, **options):
        started.append((command[4:], popen([sys.executable, "-S", "-c", ""], **options)))
        return started[-1][1]

    monkeypatch.setattr(subprocess, "Popen", stand_in)
    assert [hook(f"{name} end", {"transcript_path": "log"}) for name in ("codex", "copilot")] == [None, None]
    run = ["agents", "run", str(tmp_path), f"--home={home.path}"]
    assert [(words, process.wait()) for words, process in started] == [([*run, "--transcript=log"], 0), (run, 0)]


def test_the_way_to_a_hook_imports_nothing_slow():
    script = "import sys; from onrecord.interfaces.cli import main; main(); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, "agents", "hook", "claude", "start"], input=b"{}", capture_output=True
    )
    loaded = set(done.stdout.decode().split())
    assert "onrecord.knowledge.places" in loaded
    assert loaded.isdisjoint({"typer", "pydantic", "filelock", "duckdb", "subprocess", "onrecord.knowledge.home"})
