"""The tool calls of a Codex rollout, which it logs as items, as events, inside scripts, or in several of these ways."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from ...knowledge.conversation import Activity
from ..rebuilding import patches
from . import code_mode, tools
from .draft import Draft
from .values import Json, dig, embedded, first_string, identifier, mapping, sequence, string, text_of

_COMPUTED = "tool call in a script, whose arguments the log does not show"
_CHANGES = {"add": "write", "update": "edit", "delete": "delete"}
_FAILED = re.compile(r"(?i)error|failed|execution error|apply_patch verification failed|\w+ failed|aborted|invalid")
_REFUSED = re.compile(r"[^\n]{0,80}rejected by (?:the )?user")
_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)


@dataclass(slots=True)
class _Script:
    call: tools.Call
    output: str = ""
    logged: set[str] = field(default_factory=set)  # the kinds of its calls that had events of their own


class Calls:
    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.waiting: dict[str, tools.Call] = {}
        self._running: dict[str, tools.Call] = {}
        self._scripts: dict[str, _Script] = {}

    def begin(self, id: str, item: Json, at: Any) -> tools.Call:
        raw = item.get("arguments") or item.get("input") or item.get("action")
        name = string(item.get("name")) or "local_shell"
        arguments = embedded(raw) or {"input": string(raw)}
        if name == "write_stdin":  # it only waits for a command that is still running
            call = tools.Call(id, name, arguments, self.draft.moment(at))
        else:
            call = tools.begin(self.draft, id, name, arguments, at)
        if name == "exec":
            self._scripts[call.anchor] = _Script(call)
        self.waiting[id] = call
        return call

    def end(self, call: tools.Call, output: str) -> None:
        wrapped = embedded(output) if output.startswith("{") else {}
        outcome = _outcome(output, dig(wrapped, "metadata", "exit_code"), call)
        header, divider, body = output.partition("\nOutput:\n")
        text = string(wrapped.get("output")) if "metadata" in wrapped else body if divider else output
        if call.name == "write_stdin":
            self._continue(identifier(call.arguments.get("session_id")), outcome, text)
            return
        if running := _RUNNING.search(header):
            self._running[running[1]] = call
        tools.end(self.draft, call, outcome, text)
        if script := self._scripts.get(call.anchor):
            script.output = output
            if not output.startswith("Script running"):  # or else more of its events are to come
                self._replay(self._scripts.pop(call.anchor))

    def ran(self, id: str, event: Json, at: Any) -> None:
        """Notes a command that an event reports, unless it was logged as a call."""
        if self._is_new(id, "command"):
            call = tools.begin(self.draft, id, "shell", event, at)
            outcome = "error" if _has_failed(event) else "ok"
            tools.end(self.draft, call, outcome, first_string(event, "aggregated_output", "stdout"))

    def patched(self, id: str, event: Json, at: Any) -> None:
        """Applies the changes that an event reports, unless they were logged as a call."""
        changes = mapping(event.get("changes"))
        if not changes or not self._is_new(id, "patch") or _has_failed(event):
            return
        for path, change in changes.items():
            verb: Any = _CHANGES.get(string(dig(change, "type")), "edit")
            body, moment = first_string(change, "content", "unified_diff"), self.draft.moment(at)
            patches.apply(patches.Change(verb, path, body, string(dig(change, "move_path"))), self.draft.files, moment)
            self.draft.do(Activity(self.draft.unique(id), verb, path, moment.turn_anchor, moment.at, outcome="ok"))

    def end_task(self) -> None:
        for anchor in [anchor for anchor, script in self._scripts.items() if script.output]:
            self._replay(self._scripts.pop(anchor))

    def finish(self) -> None:
        for call in self.waiting.values():
            self.end(call, "")
        self.end_task()

    def _is_new(self, id: str, kind: str) -> bool:
        if id in self.draft.activities:
            return False
        for script in self._scripts.values():
            script.logged.add(kind)
        return True

    def _replay(self, script: _Script) -> None:
        """Events say what a script really did, so its text is read only for the kinds of call that have none."""
        made = [
            (name, arguments)
            for name, arguments in code_mode.calls(string(script.call.arguments.get("input")))
            if {"apply_patch": "patch", "exec_command": "command", "shell_command": "command"}.get(name)
            not in (None, *script.logged)
        ]
        results = [result for line in script.output.split("\n") if "exit_code" in (result := embedded(line))]
        commands = sum(name != "apply_patch" for name, _ in made)
        failed = _outcome(script.output, None, script.call) in ("error", "rejected")
        printed = script.output.partition("\nOutput:")[2].strip() if commands == 1 else ""
        matched = iter(results if len(results) == commands else ())
        for number, (name, arguments) in enumerate(made, 1):
            result = {} if name == "apply_patch" else next(matched, {})
            given = [value for key in ("input", "patch", "cmd", "command") if (value := dig(arguments, key))]
            if arguments is None or not (text_of(given) or sequence(given[0] if given else None)):
                self.draft.skipped[_COMPUTED] += 1
                continue
            call = tools.begin(self.draft, f"{script.call.anchor}-s{number}", name, arguments, script.call.moment.at)
            # Which call stopped a script is not logged, so none without a result is taken to have worked.
            stated = _outcome("", result.get("exit_code"), call)
            outcome = stated or ("error" if failed else "ok" if name == "apply_patch" else None)
            tools.end(self.draft, call, outcome, string(result.get("output")) if result else printed)

    def _continue(self, session: str, outcome: tools.Outcome | None, output: str) -> None:
        call = self._running.get(session)
        if call and (activity := self.draft.activities.get(call.anchor)) and outcome in ("ok", "error"):
            self.draft.do(replace(activity, outcome=outcome, output=(activity.output or "") + output or None))
            del self._running[session]


def _has_failed(event: Json) -> bool:
    return (
        event.get("status") in ("failed", "declined") or bool(event.get("exit_code")) or event.get("success") is False
    )


def _outcome(output: str, code: Any, call: tools.Call) -> tools.Outcome | None:
    if isinstance(code, int):
        return "error" if code else "ok"
    if stated := tools.outcome_in(output):
        return stated
    if _REFUSED.match(output):
        return "rejected"
    if _FAILED.match(output):
        return "error"
    return "ok" if output and call.kind != "command" and call.name != "write_stdin" else None
