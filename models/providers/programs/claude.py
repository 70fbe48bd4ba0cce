"""Claude Code as a model. It gives its answer by calling a tool of its own, which is the only one that it has."""

import json
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from ....knowledge.errors import OnrecordError
from ... import http
from ...provider import Reply, Request, UsageLimitError
from ..anthropic_api import usage_in
from .program import TOOL_CALL, Program, ProgramSettings

_ANSWER = "StructuredOutput"
# Not `--bare`, which ignores a subscription's sign-in. Only the stream shows which tools were offered and called.
_FLAGS = (
    *("-p", "--output-format", "stream-json", "--verbose", "--max-turns", "2"),
    *("--tools", "", "--setting-sources", "", "--safe-mode", "--strict-mcp-config"),
    *("--disable-slash-commands", "--no-session-persistence"),
)
_SWITCHES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in a chat would send that file
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "DISABLE_COMPACT": "1",  # or a request that is too long would be answered from a summary
}
_LIMIT = re.compile(r"hit your .{0,30}limit|limit reached|out of (extra )?usage", re.IGNORECASE)


class ClaudeSettings(ProgramSettings):
    model: str = "haiku"


class ClaudeCode(Program):
    Settings = ClaudeSettings
    name, title, vendor, package = "claude", "Claude Code", "Anthropic", "@anthropic-ai/claude-code"
    sign_in = "claude auth login"
    caveat = "Those terms assume ordinary individual use, and do not expressly cover being started by another tool."
    passed_on = (
        *("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_GIT_BASH_PATH", "CLAUDE_CODE_CERT_STORE"),
        *("CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY", "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE"),
    )
    _overdrawn = False

    def arguments(self, request: Request, files: Path) -> list[str]:
        (instructions := files / "instructions.txt").write_bytes(request.task.instructions.encode())
        schema, model = json.dumps(request.task.schema), self.settings.model
        return [*_FLAGS, "--model", model, "--json-schema", schema, "--system-prompt-file", str(instructions)]

    def variables(self) -> dict[str, str]:
        variables = super().variables() | _SWITCHES
        variables["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(self.limits.max_output_tokens)
        # A gateway whose key is withheld would be handed the user's sign-in instead.
        url, key = http.key_in("ANTHROPIC_BASE_URL"), http.key_in("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN")
        return variables | ({"ANTHROPIC_BASE_URL": url} if url and (not key or http.is_local(url)) else {})

    def send(self, request: Request) -> Reply:
        if self._overdrawn:
            raise UsageLimitError("Claude Code has gone from your plan on to paid extra usage. A later run goes on.")
        events = self.run(request, request.text).events
        if any(set(e.get("tools") or ()) - {_ANSWER} or e.get("mcp_servers") for e in _of(events, "system")):
            raise self.unsafe()
        limits = [event.get("rate_limit_info") or {} for event in _of(events, "rate_limit_event")]
        self._overdrawn |= any(limit.get("isUsingOverage") for limit in limits)
        if not (results := _of(events, "result")):
            return Reply("lost", cause="Claude Code ended with no result")
        return replace(self._reply(events, results[-1], limits), usage=usage_in(results[-1].get("usage") or {}))

    def _reply(self, events: list[Any], result: Any, limits: list[Any]) -> Reply:
        if any(
            b.get("type", "").endswith("tool_use") and b.get("name") != _ANSWER for b in _blocks(events, "assistant")
        ):
            return TOOL_CALL
        # It has the model go on after a cut or a filter, which would leave an answer that is only a part.
        urged = " ".join(block.get("text", "") for block in _blocks(events, "user"))
        if result.get("stop_reason") == "refusal" or "safety classifier" in urged:
            return Reply("blocked")
        if "Output token limit hit" in urged:
            return Reply("too_long")
        if result.get("subtype") in ("error_max_turns", "error_max_structured_output_retries"):
            return Reply("complete")  # with no answer that fits the schema
        if result.get("is_error"):
            return self._failure(result, {event.get("error") for event in _of(events, "assistant")}, limits)
        answer = result.get("structured_output")
        return Reply("complete", json.dumps(answer) if answer else str(result.get("result") or ""))

    def _failure(self, result: Any, kinds: set[str], limits: list[Any]) -> Reply:
        said, status = str(result.get("result")), result.get("api_error_status")
        resets = [limit["resetsAt"] for limit in limits if limit.get("status") == "rejected" and limit.get("resetsAt")]
        if resets or _LIMIT.search(said):
            raise self.limit_reached(f" until {datetime.fromtimestamp(resets[-1]):%Y-%m-%d %H:%M}" if resets else "")
        if "authentication_failed" in kinds or "/login" in said:
            raise self.signed_out()
        if "model_not_found" in kinds:
            raise self.no_model()
        if "billing_error" in kinds:
            raise OnrecordError("The account that Claude Code is signed in to has run out of credit.")
        if "max_output_tokens" in kinds or result.get("terminal_reason") == "prompt_too_long":
            return Reply("too_long")
        return http.from_failure(status, said) if status else Reply("busy", cause="Claude Code got no answer")


def _of(events: list[Any], kind: str) -> list[Any]:
    return [event for event in events if event.get("type") == kind]


def _blocks(events: list[Any], role: str) -> list[Any]:
    return [block for event in _of(events, role) for block in event["message"]["content"] if isinstance(block, dict)]
