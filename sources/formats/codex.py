"""Codex rollouts of every generation. A message may be stored as an item, as an event, or as both."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...knowledge.conversation import Activity
from ...knowledge.hashing import digest, stand_in
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from ..rebuilding import patches
from . import harness, tools
from .chatgpt import without_markers
from .draft import MACHINE_TEXT, OTHER_BRANCH, UNKNOWN_RECORD, Draft
from .values import Json, dig, embedded, first_string, identifier, is_uuid, mapping, objects, sequence, string, text_of

_SIGNATURE = r'"type"\s*:\s*"session_meta"|"record_type"\s*:\s*"state"'
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_ITEMS = ("message", *_CALLS, "function_call_output", "custom_tool_call_output")
_CHANGES = {"add": "write", "update": "edit", "delete": "delete"}
_TAGGED = re.compile(r"\s*<([a-z]+[_-][\w-]+)[ >].*</\1>\s*", re.DOTALL)
_IMAGE_TAG = re.compile(r"</?image\b[^<>]*>")
_PROPOSED_PLAN = re.compile(r"<proposed_plan>(.*?)(?:</proposed_plan>|\Z)", re.DOTALL)
_MEMORY_CITATION = re.compile(r"<oai-mem-citation>.*", re.DOTALL)
_FAILED = re.compile(r"(?i)error|failed|execution error|apply_patch verification failed|\w+ failed|aborted|invalid")
_REFUSED = re.compile(r"[^\n]{0,80}rejected by (?:the )?user")
_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)


def matches(item: Json) -> bool:
    enveloped = item.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in item
    return enveloped or item.get("record_type") == "state" or {"id", "timestamp", "instructions"} <= item.keys()


def read(records: Iterable[Json], origin: Origin) -> Found:
    rollout = _Rollout()
    for record in records:
        rollout.add(record)
    return rollout.finish(origin)


class _Rollout:
    def __init__(self) -> None:
        self.draft = Draft("codex", has_tools=True)
        self.meta: Json = {}
        self.title = ""
        self.root = ""  # the session that a fork's copied history began in
        self.chain = ""
        self.calls: dict[str, tools.Call] = {}
        self.running: dict[str, tools.Call] = {}
        self.previous: tuple[str, str, set[str]] = ("", "", set())  # the last message and the forms it came in
        self.held: list[tuple[str, Any]] = []  # user items, which count only where no event says what was typed
        self.has_events = False
        self.replaying = False
        self.rolled_back = False

    @property
    def is_subagent(self) -> bool:
        return "subagent" in mapping(self.meta.get("source"))

    def add(self, record: Json) -> None:
        kind, at = record.get("type"), record.get("timestamp")
        payload = mapping(record.get("payload"))
        if kind == "session_meta" or (kind is None and "id" in record):
            self._meta(payload or record)
        elif kind == "turn_context":
            self.draft.enter(string(payload.get("cwd")))
        elif kind == "event_msg":
            self._event(payload, at)
        elif kind == "response_item" or kind in _ITEMS:
            self._item(payload or record, at)
        elif kind not in (None, "compacted", "reasoning", "world_state"):
            self.draft.skipped[UNKNOWN_RECORD] += 1

    def finish(self, origin: Origin) -> Found:
        self._release()
        for call in list(self.calls.values()):
            self._end(call, "")
        parent = dig(self.meta, "source", "subagent", "thread_spawn", "parent_thread_id")
        return self.draft.finish(
            identifier(self.meta.get("id")) or "".join(re.findall(r"[0-9a-f-]{36}(?=\.jsonl$)", origin.name)),
            self.title or ("Subagent" if self.is_subagent else ""),
            started=self.meta.get("timestamp"),
            whole=self.rolled_back,
            global_anchors=bool(self.root),
            parent_id=string(parent) or first_string(self.meta, "forked_from_id", "parent_thread_id"),
            remote=string(dig(self.meta, "git", "repository_url")),
            branch=string(dig(self.meta, "git", "branch")),
        )

    def _meta(self, meta: Json) -> None:
        if not self.meta:
            self.meta = meta
            self.draft.enter(string(meta.get("cwd")))
            self.replaying = self.is_subagent and bool(meta.get("forked_from_id"))
        if not self.draft.turns:
            self.root = self.chain = first_string(meta, "forked_from_id", "id")

    def _event(self, event: Json, at: Any) -> None:
        kind, item = string(event.get("type")), mapping(event.get("item"))
        if kind in ("task_started", "turn_started"):
            self._begin_task(identifier(event.get("turn_id")))
        elif kind == "user_message" or item.get("type") == "UserMessage":
            if event.get("kind") in (None, "plain") and kind != "item_started":
                self.has_events, self.held = True, []
                self._user(string(event.get("message")) or text_of(item.get("content")), kind, at)
        elif kind == "agent_message":
            self._assistant(string(event.get("message")), kind, at)
        elif kind == "item_completed":
            self._completed(item, at)
        elif kind == "thread_name_updated":
            self.title = string(event.get("thread_name"))
        elif kind == "thread_rolled_back":
            self._roll_back(event.get("num_turns"))

    def _begin_task(self, turn: str) -> None:
        self._release()
        self.has_events, self.previous = False, ("", "", set())
        if turn:
            self.chain = turn if is_uuid(turn) else f"{self.root}/{turn}"
        if turn[14:15] == "7" and turn >= identifier(self.meta.get("id")):  # version 7 UUIDs sort by time
            self._end_replay()

    def _end_replay(self) -> None:
        """A forked subagent's log opens with a copy of all that its parent did."""
        if self.replaying:
            self.replaying, self.calls, self.running = False, {}, {}
            self.draft = Draft("codex", has_tools=True)
            self.draft.enter(string(self.meta.get("cwd")))

    def _completed(self, item: Json, at: Any) -> None:
        kind, id = item.get("type"), identifier(item.get("id"))
        failed = item.get("status") in ("failed", "declined") or item.get("exit_code")
        if kind == "AgentMessage":
            self._assistant(text_of(item.get("content")), "item_completed", at)
        elif kind == "Plan":
            self._plan(string(item.get("text")), at)
        elif id in self.draft.activities:
            return
        elif kind == "CommandExecution":
            call = tools.begin(self.draft, id, "shell", item, at)
            tools.end(self.draft, call, "error" if failed else "ok", first_string(item, "aggregated_output", "stdout"))
        elif kind == "FileChange" and not failed:
            for path, change in mapping(item.get("changes")).items():
                self._file_change(id, path, mapping(change), at)

    def _file_change(self, id: str, path: str, change: Json, at: Any) -> None:
        verb: Any = _CHANGES.get(string(change.get("type")), "edit")
        body, moment = first_string(change, "content", "unified_diff"), self.draft.moment(at)
        patches.apply(patches.Change(verb, path, body, string(change.get("move_path"))), self.draft.files, moment)
        self.draft.do(Activity(self.draft.unique(id), verb, path, moment.turn_anchor, moment.at, outcome="ok"))

    def _item(self, item: Json, at: Any) -> None:
        kind, id = item.get("type"), first_string(item, "call_id", "id")
        if kind == "message" and item.get("role") == "user":
            self._user_item(item.get("content"), at)
        elif kind == "message" and item.get("role") == "assistant":
            self._assistant(text_of(item.get("content")), "item", at)
        elif kind in _CALLS:
            self._release()
            raw = item.get("arguments") or item.get("input") or item.get("action")
            name = string(item.get("name")) or "local_shell"
            arguments = embedded(raw) or {"input": string(raw)}
            if name == "write_stdin":  # it only waits for a command that is still running
                self.calls[id] = tools.Call(id, name, arguments, self.draft.moment(at))
            else:
                self.calls[id] = tools.begin(self.draft, id, name, arguments, at)
        elif kind in _ITEMS:
            output = text_of(item.get("output")) or string(dig(item, "output", "content"))
            if output.startswith("You are the newly spawned agent"):
                self._end_replay()
            elif call := self.calls.pop(id, None):
                self._end(call, output, at)

    def _user_item(self, content: Any, at: Any) -> None:
        texts = [text for block in sequence(content) or [content] if (text := text_of(block))]
        for text in texts if self.draft.cwd is None else ():
            if text.startswith("<environment_context>"):
                self.draft.enter("".join(re.findall(r"(?:<cwd>|Current working directory: )([^<\n]+)", text)[:1]))
        own = (text for text in texts if not _TAGGED.fullmatch(text) and not _IMAGE_TAG.fullmatch(text))
        typed = "\n".join(text for text in own if harness.classify(text).kind != "machine")
        if not typed:
            self.draft.skipped[MACHINE_TEXT] += 1
        elif not self.has_events:
            self.held.append((typed, at))

    def _release(self) -> None:
        held, self.held = self.held, []
        for text, at in held:
            self._user(text, "item", at)

    def _user(self, text: str, form: str, at: Any) -> None:
        if self.is_subagent:
            self.draft.skipped[MACHINE_TEXT] += 1
        elif not self._repeats("user", text, form):
            prompt = harness.classify(text)
            if self.meta.get("source") == "exec":  # as likely from a script or another agent as from a person
                self.draft.say("assistant", prompt.text, self._anchor("user", prompt.text), at, act="automated")
            else:
                harness.add(self.draft, prompt, self._anchor("user", prompt.text), at)

    def _assistant(self, text: str, form: str, at: Any) -> None:
        self._release()
        words = without_markers(_MEMORY_CITATION.sub("", _PROPOSED_PLAN.sub("", text))).strip()
        if words and not self.is_subagent and not self._repeats("assistant", words, form):
            self.draft.say("assistant", words, self._anchor("assistant", words), at)
        for plan in _PROPOSED_PLAN.findall(text):
            self._plan(plan, at)

    def _plan(self, plan: str, at: Any) -> None:
        plan, recent = plan.strip(), list(self.draft.turns.values())[-2:]
        if not self.is_subagent and all(turn.text != plan for turn in recent):
            self.draft.say("assistant", plan, self._anchor("plan", plan), at, act="plan")

    def _repeats(self, role: str, text: str, form: str) -> bool:
        """The same words in another form are the same message. In the same form, they were said again."""
        words, forms = "".join(text.split()), self.previous[2]
        repeats = self.previous[:2] == (role, words) and form not in forms
        self.previous = (role, words, {form, *forms} if repeats else {form})
        return repeats

    def _anchor(self, role: str, text: str) -> str:
        """Messages have no ids. Each anchor builds on the one before, so a fork's copies get their originals'."""
        self.chain = digest(self.chain, stand_in(role, text), length=20)
        return self.chain

    def _roll_back(self, count: Any) -> None:
        self._release()
        turns, left = self.draft.turns, count if isinstance(count, int) else 1
        while turns and left > 0:
            _, turn = turns.popitem()
            left -= turn.role == "user" and turn.act == "speech"
            self.draft.skipped[OTHER_BRANCH] += 1
        self.draft.last, self.rolled_back = next(reversed(turns), None), True

    def _end(self, call: tools.Call, output: str, at: Any = None) -> None:
        wrapped = embedded(output) if output.startswith("{") else {}
        if call.name == "request_user_input" and not self.is_subagent:
            for question in objects(call.arguments.get("questions")):
                text, given = string(question.get("question")), dig(wrapped, "answers", string(question.get("id")))
                answer = "\n".join(string(a).removeprefix("user_note: ") for a in sequence(dig(given, "answers")))
                self.draft.ask(text, tools.options_of(question), answer, self._anchor("question", text), at)
        outcome = _outcome(output, dig(wrapped, "metadata", "exit_code"), call)
        header, divider, body = output.partition("\nOutput:\n")
        text = string(wrapped.get("output")) if "metadata" in wrapped else body if divider else output
        if call.name == "write_stdin":
            self._continue(identifier(call.arguments.get("session_id")), outcome, text)
            return
        if running := _RUNNING.search(header):
            self.running[running[1]] = call
        tools.end(self.draft, call, outcome, text)

    def _continue(self, session: str, outcome: tools.Outcome | None, output: str) -> None:
        call = self.running.get(session)
        if call and (activity := self.draft.activities.get(call.anchor)) and outcome in ("ok", "error"):
            self.draft.do(replace(activity, outcome=outcome, output=(activity.output or "") + output or None))
            del self.running[session]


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


READER = Reader("codex", BUILT_IN_VERSION, "log", matches, read, signature=_SIGNATURE)
