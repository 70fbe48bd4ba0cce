"""Copilot CLI's event logs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ...knowledge.conversation import Act
from ...knowledge.hashing import stand_in
from ...knowledge.versions import RETOLD
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import agents, tools
from .draft import MACHINE_TEXT, Draft
from .values import Json, dig, first_string, identifier, is_uuid, mapping, objects, string

_SIGNATURE = r'"type"\s*:\s*"session\.start"'
_BOOKKEEPING = re.compile(
    r"abort|(?:session|hook|skill|subagent|system|permission|mcp|tool_search|external_tool)\..+"
    r"|assistant\.(?:turn_\w+|reasoning\w*|intent|usage|fusion_\w+)|tool\.execution_(?:progress|partial_result)"
)
# Any other sentence about the user says that they did not answer.
_ANSWER = re.compile(r"(?:User (?:selected|responded|answered):\s*|(?!The user|User ))(.*)", re.DOTALL)
_REFUSAL = re.compile(
    r"(?:The user rejected this tool call|Plan not approved)\.?(?:\s*User feedback:\s*(.*))?", re.DOTALL
)
_PLAN_ADVICE = re.compile(r"\n\s*(?:Please )?[Uu]pdate the plan\b.*\bexit_plan_mode\b.*", re.DOTALL)
_EXIT_CODE = re.compile(r"with exit code (-?\d+)>\s*\Z")
_UNATTENDED = "You are running in non-interactive mode"
_FULL_INSTRUCTIONS = 10_000  # characters, past which the model's instructions surely describe its tools


def matches(item: Json) -> bool:
    return item.get("type") in ("session.start", "user.message", "assistant.message") and bool(
        mapping(item.get("data"))
    )


def read(records: Iterable[Json], origin: Origin) -> Found:
    session = _Session()
    seen: set[str] = set()
    for record in records:
        if (id := identifier(record.get("id"))) not in seen:
            seen.update(filter(None, [id]))
            session.add(record)
    return session.finish(agents.folders_of(origin)[0])


@dataclass(slots=True)
class _Use:
    call: tools.Call  # anchored by its event, since the ids of calls are a model's and may repeat
    spawned: bool
    automated: bool = False  # a program answered it
    feedback: str | None = None  # not None once the person refused it


@dataclass(slots=True)
class _Session:
    draft: Draft = field(default_factory=lambda: Draft("copilot_cli", has_tools=True))
    start: Json = field(default_factory=dict)
    uses: dict[str, _Use] = field(default_factory=dict)
    by: agents.Prompter = "person"
    title: str = ""
    may_ask: bool = True

    def add(self, record: Json) -> None:
        draft, kind, data = self.draft, string(record.get("type")), mapping(record.get("data"))
        anchor, at = identifier(record.get("id")), record.get("timestamp")
        if "vscodeVersion" in self.start:  # VS Code writes such logs too, of the chats that are in its `chatSessions`
            anchor = RETOLD + (anchor or stand_in(string(data.get("content"))))
        spawned = any(place.get(key) for place in (record, data) for key in ("agentId", "parentToolCallId"))
        use = self.uses.get(call_id := identifier(data.get("toolCallId")))
        if kind in ("session.start", "session.resume", "session.context_changed") and not spawned:
            self.start = self.start or (data if kind == "session.start" else {})
            draft.enter(first_string(data.get("context") or data, "cwd"))
        elif kind == "session.title_changed":
            self.title = string(data.get("title"))
        elif kind == "system.message" and not spawned:
            self._instructions(string(data.get("content")))
        elif kind == "user.message":
            self._user(data, anchor, at, spawned)
        elif kind == "assistant.message":
            draft.say("assistant", "" if spawned else string(data.get("content")).strip(), anchor, at)
        elif kind in ("tool.execution_start", "tool.user_requested"):
            if not use:
                call = agents.begin(draft, anchor or call_id, string(data.get("toolName")), data.get("arguments"), at)
                self.uses[call_id or call.anchor] = _Use(call, spawned)
        elif kind == "tool.execution_complete":
            if use:
                self._end(self.uses.pop(call_id), data, at)
        elif kind == "human_response.recorded":
            if use:
                use.automated = data.get("actor") == "host_automation"
        elif kind == "permission.completed" and use and dig(data, "result", "kind") == "denied-interactively-by-user":
            use.feedback = string(dig(data, "result", "feedback"))
        elif not _BOOKKEEPING.fullmatch(kind):
            draft.not_understood(data)

    def finish(self, folder: str) -> Found:
        for use in self.uses.values():
            self._end(use, {}, None)
        prompts = [turn.anchor for turn in self.draft.turns.values() if turn.role == "user"]
        if len(prompts) == 1 and not self.may_ask:  # as when a program runs it through the SDK
            self.draft.amend(prompts[0], role="assistant", act="automated")
        id, context = identifier(self.start.get("sessionId")), self.start.get("context")
        host, repository = first_string(context, "repositoryHost") or "github.com", first_string(context, "repository")
        return self.draft.finish(
            id or (folder if is_uuid(folder) else ""),
            self.title,
            started=self.start.get("startTime"),
            whole=bool(id) and id == folder,  # a rewind cuts the session's own file, but a copy may be of any age
            global_anchors=all(map(is_uuid, self.draft.turns)),
            branch=first_string(context, "branch"),
            remote=repository and f"https://{host}/{repository}",
        )

    def _instructions(self, text: str) -> None:
        """Only the model's instructions tell a run of `copilot -p`, and they may come just after its prompt."""
        self.by = "script" if _UNATTENDED in text else "person"
        self.may_ask = len(text) < _FULL_INSTRUCTIONS or "ask_user" in text
        last = self.draft.turns.get(self.draft.last or "")
        if last and self.by == "script" and last.role == "user":
            self.draft.amend(last.anchor, role="assistant", act="automated")
        elif last and self.by == "person" and last.act == "automated":
            self.draft.amend(last.anchor, role="user", act="speech")

    def _user(self, data: Json, anchor: str, at: Any, spawned: bool) -> None:
        if spawned or data.get("source") not in (None, "", "user") or data.get("isAutopilotContinuation"):
            self.draft.skipped[MACHINE_TEXT] += 1
            return
        files = [(first_string(file, "displayName", "path"), "") for file in objects(data.get("attachments"))]
        agents.prompt(self.draft, self.by, string(data.get("content")), anchor, at, files)

    def _end(self, use: _Use, data: Json, at: Any) -> None:
        draft, call, at = self.draft, use.call, at or use.call.moment.at
        result = data.get("result")
        output = string(result) or first_string(result, "content") or first_string(data.get("error"), "message")
        # A command or a file can print the words of a refusal, but then it succeeded.
        refusal = _REFUSAL.match(output) if not data.get("success") or call.name == "exit_plan_mode" else None
        said = use.feedback or (_PLAN_ADVICE.sub("", refusal[1] or "") if refusal else "")
        said = "" if use.automated else said.strip()
        code = _EXIT_CODE.search(output[-100:]) if call.kind == "command" else None
        failed = data.get("success") is False or (code and code[1] != "0")
        refused = refusal or use.feedback is not None
        tools.end(draft, call, "rejected" if refused else "error" if failed else "ok" if data else None, output)
        attended = self.by == "person" and not use.automated
        if call.name == "ask_user" and not use.spawned:
            answer = _ANSWER.match(output) if attended and not failed else None
            for number, (question, options, words) in enumerate(
                _questions(call.arguments, answer[1] if answer else "")
            ):
                draft.ask(question, options, words, f"{call.anchor}-{number}", at)
        elif call.name == "exit_plan_mode" and not use.spawned:
            approved = attended and output.startswith("Plan approved!")
            act: Act = "approved_plan" if approved else "rejected_plan" if said else "plan"
            draft.say("assistant", string(call.arguments.get("summary")), f"{call.anchor}-plan", at, act=act)
        elif call.name == "task_complete" and not use.spawned:
            draft.say("assistant", string(call.arguments.get("summary")), call.anchor, at)
        draft.say("user", said, f"{call.anchor}-rejection", at, act="rejection")


def _questions(arguments: Json, answer: str) -> Iterator[tuple[str, list[tuple[str, str]], str]]:
    """One question with choices, or a form. A form with several fields is answered as `name=value, name=value`."""
    asked = first_string(arguments, "question", "message")
    fields = mapping(dig(arguments, "requestedSchema", "properties"))
    names = "|".join(map(re.escape, fields))
    _, *pieces = re.split(rf"(?:^|,\s*|\n)({names})(?:=|: )", answer) if fields else [""]
    given = dict(zip(pieces[::2], pieces[1::2], strict=True))
    if not given:
        only = next(iter(fields.values())) if len(fields) == 1 else {}
        yield asked, agents.options(arguments.get("choices")) or _choices(only), answer.strip()
        return
    for name, schema in fields.items():
        question = "\n".join(filter(None, [asked, first_string(schema, "title", "description") or name]))
        yield question, _choices(schema), given.get(name, "").strip()
        asked = ""


def _choices(schema: Any) -> list[tuple[str, str]]:
    places = (dig(holder, key) for holder in (schema, dig(schema, "items")) for key in ("enum", "oneOf", "anyOf"))
    return agents.options(next(filter(None, places), []))


READER = Reader("copilot_cli", BUILT_IN_VERSION, "log", matches, read, signature=_SIGNATURE, local=True)
