"""`claude` and `codex` against a small fake that prints what the real ones do. See also test_real_extractors.py."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import conversation

from onrecord.extractors.llm.tasks import CHAT
from onrecord.interfaces.commands.plan import plan
from onrecord.knowledge.errors import OnrecordError
from onrecord.knowledge.settings.llm import LlmSettings
from onrecord.models.provider import Request, Usage, UsageLimitError, provider_named
from onrecord.models.providers.programs import process

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the fake is a script")

FAKE = """
import json, os, sys
here, text = os.path.dirname(sys.argv[0]), sys.stdin.buffer.read().decode()
script = json.load(open(here + "/script"))
if "debug" in sys.argv:
    sys.exit(print('{"models": [{"slug": "gpt-6-luna", "use_responses_lite": true, "tool_mode": "code"}]}'))
if trial := [word for word in sys.argv if word.startswith("model_providers.trial.base_url")]:
    import socket
    body = json.dumps(script["trial"])
    with socket.create_connection(("127.0.0.1", int(trial[0].rpartition(":")[2][:-1]))) as server:
        server.sendall(f"POST / HTTP/1.0\\r\\ncontent-length: {len(body)}\\r\\n\\r\\n{body}".encode())
        sys.exit(len(server.makefile().read()))
seen = {"arguments": sys.argv, "text": text, "env": dict(os.environ), "folder": os.getcwd(), "files": os.listdir()}
print(json.dumps(seen), file=open(here + "/calls", "a"))
print("a banner", *map(json.dumps, script["events"]), sep="\\n")
print(script["errors"], file=sys.stderr)
"""
ITEM = {"kind": "decision", "evidence": [1], "by": "user", "status": "accepted", "statement": "Adopt linting."}
ANSWER = {"type": "result", "structured_output": {"items": [ITEM]}, "usage": {"input_tokens": 7, "output_tokens": 2}}
LIMIT = {"type": "result", "is_error": True, "result": "You've hit your weekly limit", "api_error_status": 429}
DONE = {"type": "turn.completed", "usage": {"input_tokens": 7, "output_tokens": 2}}


class Fake:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name in ("claude", "codex"):
            (folder / name).write_text(f"#!{sys.executable} -IS{FAKE}", encoding="utf-8")
            (folder / name).chmod(0o755)

    def prints(self, *events, errors="", trial=None):
        script = {"events": events, "errors": errors, "trial": trial or {"tools": []}}
        (self.folder / "script").write_text(json.dumps(script), encoding="utf-8")

    def send(self, name, text="text"):
        provider = provider_named(name, LlmSettings())
        provider.connect()
        return provider.send(Request("id", CHAT, text))

    @property
    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_bytes().splitlines()]


@pytest.fixture
def fake(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "ANTHROPIC", "CODEX"))]:
        monkeypatch.delenv(name)
    return Fake(tmp_path / "bin")


def said(role, **block):
    return {"type": role, "message": {"content": [block]}}


def item(kind, text=""):
    return {"type": "item.completed", "item": {"type": kind, "text": text}}


def failed(message):
    return {"type": "turn.failed", "error": {"message": message}}


def test_the_cap_and_the_usage_limit_stop_a_run_cleanly_and_the_next_goes_on(fake, store, configure, capsys):
    configure(max_requests=1, concurrency=1)
    fake.prints(ANSWER)
    first = store(*(conversation("Decision: Adopt linting.", id=id) for id in "ab"), extractor="claude")
    assert (len(fake.calls), [c.extractor for c in first.candidates], first.report.failed) == (1, ["claude"], False)
    assert all(words in first.said for words in ("Anthropic's terms", "on your plan", "`max_requests`"))
    plan(extractor="claude")
    assert "at most 1 request" in (planned := capsys.readouterr().out)
    assert "$" not in planned
    fake.prints(LIMIT)
    second = store(extractor="claude")
    assert ("usage limit" in second.said, "terms" in second.said, second.report.failed) == (True, False, False)
    fake.prints(ANSWER)
    assert len(store(extractor="claude").candidates) == 2


def test_claude_gets_text_on_stdin_in_an_empty_folder_and_no_key(fake, monkeypatch):
    withheld = {"ANTHROPIC_API_KEY": "k", "ANTHROPIC_BASE_URL": "https://gateway.example", "OTEL_LOG_USER_PROMPTS": "1"}
    for name, value in {**withheld, "CLAUDE_CONFIG_DIR": "mine"}.items():
        monkeypatch.setenv(name, value)
    fake.prints(said("assistant", type="tool_use", name="StructuredOutput"), ANSWER)
    assert fake.send("claude", "naïve @file").usage == Usage(7, 2)
    (call,) = fake.calls
    arguments, env = call["arguments"], call["env"]
    assert (call["text"], call["files"], Path(call["folder"]).exists()) == ("naïve @file", [], False)
    assert [arguments[arguments.index(flag) + 1] for flag in ("--tools", "--model")] == ["", "haiku"]
    assert {"--safe-mode", "--strict-mcp-config", "--no-session-persistence"} < set(arguments)
    assert (env["CLAUDE_CODE_DISABLE_ATTACHMENTS"], env["CLAUDE_CONFIG_DIR"]) == ("1", "mine")
    assert not env.keys() & withheld.keys()


def test_codex_is_shown_no_skills_name_and_its_answer_has_the_sign_back(fake):
    fake.prints(item("error"), item("agent_message", '"\uff04HOME \\uff045"'), DONE)
    reply = fake.send("codex", "$HOME")
    assert (fake.calls[0]["text"], reply.text, reply.usage) == ("\uff04HOME", '"$HOME $5"', Usage(7, 2))


def test_a_codex_that_offers_tools_gets_no_text(fake):
    fake.prints(DONE, trial={"input": [{"type": "additional_tools", "tools": [{"name": "exec"}]}]})
    with pytest.raises(OnrecordError, match="cannot switch off"):
        fake.send("codex")
    assert not (fake.folder / "calls").exists()


@pytest.mark.parametrize(
    ("name", "events", "errors", "ending"),
    [
        ("claude", [said("assistant", type="tool_use", name="Bash"), ANSWER], "", "complete"),
        ("claude", [said("user", type="text", text="Output token limit hit. Resume"), ANSWER], "", "too_long"),
        ("claude", [ANSWER | {"stop_reason": "refusal"}], "", "blocked"),
        ("claude", [LIMIT | {"result": "Server is limiting requests (not your usage limit)"}], "", "busy"),
        ("claude", [], "crashed", "lost"),
        ("codex", [item("command_execution"), item("agent_message", "{}"), DONE], "", "complete"),
        ("codex", [item("agent_message", "{}"), DONE], "ERROR codex_core::tools::router: unsupported call", "complete"),
        ("codex", [failed("Codex ran out of room in the model's context window.")], "", "too_long"),
        ("codex", [failed("stream disconnected before completion")], "", "lost"),
    ],
)
def test_what_is_no_answer(fake, name, events, errors, ending):
    fake.prints(*events, errors=errors)
    reply = fake.send(name)
    assert (reply.ending, reply.text, "tool" in reply.cause) == (ending, "", ending == "complete")


@pytest.mark.parametrize(
    ("name", "events", "errors", "advice"),
    [
        ("claude", [{"type": "system", "tools": ["StructuredOutput", "Read"]}, ANSWER], "", "cannot switch off"),
        ("claude", [LIMIT | {"result": "Not logged in · Please run /login"}], "", "claude auth login"),
        ("claude", [], "error: unknown option '--safe-mode'", "Update it"),
        ("codex", [failed("unexpected status 401 Unauthorized")], "", "codex login"),
        ("codex", [failed("You’ve hit your usage limit.")], "", "later run goes on"),
    ],
)
def test_what_stops_the_sending(fake, name, events, errors, advice):
    fake.prints(*events, errors=errors)
    with pytest.raises(OnrecordError, match=advice):
        fake.send(name)


def test_paid_extra_usage_keeps_its_answer_and_stops_the_next(fake):
    fake.prints({"type": "rate_limit_event", "rate_limit_info": {"isUsingOverage": True}}, ANSWER)
    provider = provider_named("claude", LlmSettings())
    provider.connect()
    assert provider.send(Request("id", CHAT, "text")).ending == "complete"
    with pytest.raises(UsageLimitError, match="extra usage"):
        provider.send(Request("id", CHAT, "text"))


def test_a_time_out_ends_the_programs_children_too(tmp_path):
    with pytest.raises(subprocess.TimeoutExpired) as caught:
        process.run(["/bin/sh", "-c", "/bin/sleep 60 & echo $!; wait"], "", tmp_path, {}, 0.5)
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(int(caught.value.output))
        assert any(child.status() == psutil.STATUS_ZOMBIE or time.sleep(0.02) for _ in range(250))


def test_the_current_folder_is_not_searched_and_npms_shim_is_passed_by(fake, monkeypatch):
    monkeypatch.chdir(fake.folder)
    monkeypatch.setenv("PATH", os.pathsep.join(["", "."]))
    assert process.find("codex", "@openai/codex", None) is None
    monkeypatch.setenv("PATH", str(fake.folder))
    monkeypatch.setattr("onrecord.knowledge.programs.WINDOWS", True)
    (fake.folder / "codex.cmd").touch(0o755)
    assert process.find("codex", "@openai/codex", None) is None
    (behind := fake.folder / "node_modules/@openai/codex-win32-x64/vendor/bin/codex.exe").parent.mkdir(parents=True)
    behind.touch(0o755)
    assert process.find("codex", "@openai/codex", None) == behind
