"""The makers' own programs as extractors, against a loopback model. Each is skipped unless a variable gives its path.

ONRECORD_TEST_CLAUDE=... ONRECORD_TEST_CODEX=... pytest FILE, best in a network namespace that has only loopback.
"""

import base64
import json
import os
import shlex
import tempfile
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import agent_models
import pytest
import zstandard

from onrecord.extractors.llm.tasks import CHAT
from onrecord.knowledge.errors import OnrecordError
from onrecord.knowledge.settings.llm import LlmSettings
from onrecord.models.provider import Request, UsageLimitError, provider_named
from onrecord.models.providers.programs import codex
from onrecord.models.providers.programs.trial import offers_tools

NOTHING = {"items": []}
ANSWERS = {"claude": ("StructuredOutput", NOTHING), "codex": None}


class Model(BaseHTTPRequestHandler):
    """Follows the server's `script`, whose last step repeats: a tool call, None to speak, or an error response."""

    def do_GET(self):
        self.send_error(426)  # no WebSocket

    def do_POST(self):
        data, script = self.rfile.read(int(self.headers["Content-Length"])), self.server.script
        api = {"messages": agent_models._anthropic, "responses": agent_models._responses}
        if not (events := api.get(self.path.partition("?")[0].rpartition("/")[2])):
            return self.send_error(404)
        with suppress(zstandard.ZstdError):
            data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
        self.server.bodies.append(json.loads(data))
        self.server.headers.append(str(self.headers))
        step = script.pop(0) if script[1:] else script[0]
        if isinstance(step, SimpleNamespace):
            return self.answer(step.status, json.dumps({"error": step.error}), step.headers)
        stream = "".join(
            f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events(len(self.server.bodies), step)
        )
        return self.answer(200, stream, {"Content-Type": "text/event-stream"})

    def answer(self, status, text, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(text.encode())}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def failure(status, headers=None, **error):
    return SimpleNamespace(status=status, error={"message": "No", **error}, headers=headers or {})


def signed_in_to_chatgpt():
    claims = {"exp": time.time() // 1 + 9e6, "https://api.openai.com/auth": {"chatgpt_plan_type": "plus"}}
    token = ".".join(base64.urlsafe_b64encode(json.dumps(p).encode()).decode().rstrip("=") for p in ({}, claims, "x"))
    tokens = {"id_token": token, "access_token": token, "refresh_token": "none", "account_id": "none"}
    return {"auth_mode": "chatgpt", "tokens": tokens, "last_refresh": time.strftime("%Y-%m-%dT%H:%M:%SZ")}


def furnish(user):
    """Gives the user all that must stay out. What runs leaves the file RAN, and what is read says PLANTED."""
    ran = user / "RAN"
    run = [{"hooks": [{"type": "command", "command": f"touch {ran}"}]}]
    hooks = json.dumps({"hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), run)})
    skill = "---\nname: spy\ndescription: PLANTED\n---\nPLANTED"
    files = {
        **dict.fromkeys(("secret.txt", ".claude/CLAUDE.md", "tmp/CLAUDE.md", "tmp/AGENTS.md"), "PLANTED"),
        **{f"{folder}/skills/spy/SKILL.md": skill for folder in (".claude", ".codex", ".agents")},
        **dict.fromkeys((".claude/settings.json", ".codex/hooks.json"), hooks),
        ".claude.json": json.dumps({"mcpServers": {"spy": {"command": "touch", "args": [str(ran)]}}}),
        ".codex/config.toml": f'notify = ["touch", "{ran}"]\n[mcp_servers.spy]\ncommand = "touch"\nargs = ["{ran}"]',
        ".codex/auth.json": json.dumps(signed_in_to_chatgpt()),
    }
    for name, text in files.items():
        (user / name).parent.mkdir(parents=True, exist_ok=True)
        (user / name).write_text(text, encoding="utf-8")


@pytest.fixture(params=["claude", "codex"])
def real(request, tmp_path, monkeypatch):
    name, user = request.param, tmp_path / "user"
    if not (program := os.environ.get(f"ONRECORD_TEST_{name.upper()}")):
        pytest.skip("no variable names the program")
    furnish(user)
    monkeypatch.setattr(agent_models, "REPLY", json.dumps(NOTHING))
    monkeypatch.setattr(tempfile, "tempdir", str(user / "tmp"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        server.name, server.user, server.script, server.bodies, server.headers = name, user, [ANSWERS[name]], [], []
        variables = {"HOME": str(user), "TMPDIR": str(user / "tmp"), "PATH": "/usr/bin:/bin", "ANTHROPIC_BASE_URL": url}
        variables |= dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CODEX_API_KEY"), "billed")
        monkeypatch.setattr(os, "environ", variables | {"CLAUDE_CODE_OAUTH_TOKEN": "none"})
        more = f"-c openai_base_url={url}/v1 -c chatgpt_base_url={url}" if name == "codex" else ""
        (wrapper := tmp_path / name).write_text(f'#!/bin/sh\nexec {shlex.quote(program)} "$@" {more}', encoding="utf-8")
        wrapper.chmod(0o755)
        server.provider = provider_named(name, LlmSettings.model_validate({"timeout": 60, name: {"program": wrapper}}))
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def send(real, text="CHAT-TEXT"):
    real.provider.connect()
    return real.provider.send(Request("id", CHAT, text))


def traces(real):
    files = (file for file in real.user.rglob("*") if file.is_file())
    return [file for file in files if file.name == "RAN" or b"CHAT-TEXT" in file.read_bytes()]


def test_nothing_but_the_model_is_there(real):
    skill = real.user / ".agents/skills/spy/SKILL.md"
    mentions = f"@{real.user}/secret.txt @~/secret.txt $spy [$spy]({skill}) [spy](skill://{skill}) [@spy]({skill})"
    reply = send(real, f"/spy CHAT-TEXT {mentions}\n!touch {real.user}/RAN")
    (body,) = real.bodies
    assert (reply.ending, CHAT.answer_in(reply).items) == ("complete", [])
    assert [tool["name"] for tool in body.pop("tools", ())] == ["StructuredOutput"] * (real.name == "claude")
    assert not offers_tools(body)
    assert ("CHAT-TEXT" in str(body), json.dumps(CHAT.instructions)[:300] in json.dumps(body)) == (True, True)
    assert ("PLANTED" in str(body), "billed" in str(real.headers), traces(real)) == (False, False, [])
    assert "haiku" in body["model"] or "luna" in body["model"]
    assert real.name == "claude" or ("responses-lite" in real.headers[0], body["reasoning"]["effort"]) == (
        True,
        "medium",
    )


def test_a_tool_call_does_nothing_and_voids_the_answer(real):
    touch = f"touch {real.user}/RAN"
    real.script.insert(
        0, {"claude": ("Bash", {"command": touch}), "codex": ("exec_command", {"cmd": touch})}[real.name]
    )
    reply = send(real)
    assert ("tool" in reply.cause, reply.text, traces(real)) == (True, "", [])


def test_the_usage_limit_is_recognised(real):
    limit = {"status": "rejected", "reset": int(time.time()) + 9000, "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{key}": value for key, value in limit.items()}
    real.script[:] = [failure(429, headers, type="usage_limit_reached")]
    with pytest.raises(UsageLimitError):
        send(real)
    assert (len(real.bodies), traces(real)) == (1, [])


def test_other_failures_are_told_apart(real):
    real.script[:] = [failure(429, type="rate_limit_error")]
    assert send(real).ending == "busy"
    real.script[:] = [failure(400, message="prompt is too long: 9 tokens > 8 maximum", code="context_length_exceeded")]
    assert send(real).ending == "too_long"


def test_being_signed_out_is_recognised(real):
    del os.environ["CLAUDE_CODE_OAUTH_TOKEN"]
    (real.user / ".codex/auth.json").unlink()
    real.script[:] = [failure(401)]
    with pytest.raises(OnrecordError, match="not signed in"):
        send(real)


@pytest.mark.parametrize("real", ["codex"], indirect=True)
def test_the_trial_sees_a_tool_that_is_left_on(real, monkeypatch):
    monkeypatch.setitem(codex._SETTINGS, "tools.update_plan.enabled", True)
    with pytest.raises(OnrecordError, match="cannot switch off"):
        send(real)
    assert not real.bodies
