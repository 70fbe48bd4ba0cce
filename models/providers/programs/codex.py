"""Codex as a model.

It has no switch for all tools. Most come with the model's entry in its catalogue, so it is given an entry without any,
and the rest are switched off by name. A newer version may add one, so each run first looks at a trial request.
"""

import json
import re
from dataclasses import replace
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any, Literal

from ....knowledge.errors import OnrecordError
from ... import http
from ...provider import Reply, Request, Usage
from .process import Output
from .program import TOOL_CALL, Program, ProgramSettings

_FLAGS = (
    *("exec", "--json", "--ephemeral", "--skip-git-repo-check"),
    *("--ignore-user-config", "--ignore-rules", "--sandbox", "read-only"),
)
_FEATURES = (
    *("shell_tool", "shell_snapshot", "view_image", "image_generation", "browser_use", "computer_use", "sleep_tool"),
    *("apps", "plugins", "tool_suggest", "hooks", "memories", "goals", "multi_agent", "unbounded_connection_retries"),
)
# As settings, since `--disable` fails on a feature that this version does not know.
_OFF = (
    *(f"features.{feature}" for feature in _FEATURES),
    *("tools.update_plan.enabled", "tools.experimental_request_user_input.enabled", "agents.enabled"),
    *("skills.include_instructions", "skills.bundled.enabled", "analytics.enabled", "feedback.enabled"),
    *("include_environment_context", "include_permissions_instructions", "check_for_update_on_startup"),
)
_SETTINGS = {
    **dict.fromkeys(_OFF, False),
    "web_search": "disabled",
    "approval_policy": "never",
    "history.persistence": "none",
    "project_doc_max_bytes": 0,
}
_WITHOUT_TOOLS = {
    "shell_type": "disabled",
    "experimental_supported_tools": [],
    "supported_reasoning_levels": [],
    "support_verbosity": False,
    "supported_in_api": True,
    "visibility": "list",
    "priority": 0,
    "truncation_policy": {"mode": "tokens", "limit": 10_000},
}
# How the service wants to be asked, which differs by model. These are kept from Codex's own entry.
_DIALECT = ("use_responses_lite", "supported_reasoning_levels", "default_reasoning_summary")
# `$name` in a prompt sends that skill's file, and no setting stops it. The model is shown a full-width sign instead.
_DOLLAR, _SHOWN = "\uff04", re.compile(r"\uff04|\\u[fF]{2}04")
_STATUS = re.compile(r"status:? (\d{3})\b")


class CodexSettings(ProgramSettings):
    model: str = "gpt-6-luna"
    effort: Literal["low", "medium", "high"] = "medium"


class Codex(Program):
    Settings = CodexSettings
    name, title, vendor, package = "codex", "Codex", "OpenAI", "@openai/codex"
    sign_in = "codex login"
    caveat = "Codex adds the AGENTS.md in its own folder, if you have one, to each request, unredacted."
    passed_on = ("CODEX_HOME", "CODEX_SQLITE_HOME", "CODEX_ACCESS_TOKEN", "CODEX_CA_CERTIFICATE")

    def arguments(self, request: Request, files: Path) -> list[str]:
        model, schema, catalogue = self.settings.model, files / "schema.json", files / "models.json"
        entry = self._entry | {"slug": model, "display_name": model, "base_instructions": request.task.instructions}
        schema.write_bytes(json.dumps(request.task.schema).encode())
        catalogue.write_bytes(json.dumps({"models": [entry]}).encode())
        settings = _SETTINGS | {"model_catalog_json": str(catalogue), "model_reasoning_effort": self.settings.effort}
        return [*_FLAGS, "--model", model, "--output-schema", str(schema), *_overrides(settings)]

    def variables(self) -> dict[str, str]:
        return super().variables() | {"CODEX_EXEC_SERVER_URL": "none"}  # no machine to run a command on

    def connect(self) -> None:
        super().connect()
        try:
            printed = self.start(["debug", "models", "--bundled"]).events
            known = {entry.get("slug"): entry for catalogue in printed for entry in catalogue.get("models", ())}
            own = known.get(self.settings.model, {})
            self._entry = _WITHOUT_TOOLS | {key: own[key] for key in _DIALECT if key in own}
            self._check_trial()
        except TimeoutExpired:
            raise OnrecordError("Codex does not answer. Check that `codex exec` works.") from None

    def _check_trial(self) -> None:
        from .trial import TRIAL, listening, offers_tools

        with listening() as (url, bodies):
            server = {"name": "trial", "base_url": url, "wire_api": "responses"}
            settings = {"model_provider": "trial"} | {f"model_providers.trial.{k}": v for k, v in server.items()}
            self.run(TRIAL, TRIAL.text, *_overrides(settings), "-", NO_PROXY="*", no_proxy="*")
        if not bodies:
            raise OnrecordError("Codex made no trial request, so it cannot be shown to have no tools. Update it.")
        if offers_tools(bodies):
            raise self.unsafe()

    def send(self, request: Request) -> Reply:
        reply = self._reply(self.run(request, request.text.replace("$", _DOLLAR), "-"))
        return replace(reply, text=_SHOWN.sub("$", reply.text))

    def _reply(self, output: Output) -> Reply:
        items = [event["item"] for event in output.events if "item" in event]
        last = output.events[-1] if output.events else {}
        counts = last.get("usage") or {}
        usage = Usage(counts["input_tokens"], counts.get("output_tokens", 0)) if counts.get("input_tokens") else None
        # A call of a tool that it does not have shows only in its log.
        if {item["type"] for item in items} - {"agent_message", "reasoning", "error"} or "::tools::" in output.errors:
            return replace(TOOL_CALL, usage=usage)
        if last.get("type") == "turn.completed":
            texts = [item["text"] for item in items if item["type"] == "agent_message"]
            return Reply("complete", texts[-1] if texts else "", usage)
        return self._failure(str(last.get("error") or last.get("message") or "").lower())

    def _failure(self, said: str) -> Reply:
        status = int(found[1]) if (found := _STATUS.search(said)) else None
        if any(words in said for words in ("usage limit", "out of credits", "quota exceeded", "spend cap")):
            raise self.limit_reached()
        if status == 401 or "sign in again" in said:
            raise self.signed_out()
        if status == 404 or "model is not supported" in said or "model_not_found" in said:
            raise self.no_model()
        if "max_output_tokens" in said:
            return Reply("too_long")
        reply = http.from_failure(status or 400, said)
        return reply if status or not reply.failed else Reply("lost", cause="Codex got no answer")


def _overrides(settings: dict[str, Any]) -> list[str]:
    """These values read the same in TOML as in JSON."""
    return [
        part for key, value in settings.items() for part in ("-c", f"{key}={json.dumps(value, ensure_ascii=False)}")
    ]
