"""Claude Code session logs, read in file order."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ...knowledge.conversation import Act, Skip
from ...knowledge.hashing import stand_in
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import envelopes, harness, tools
from .draft import MACHINE_TEXT, NO_MESSAGES, UNKNOWN_BLOCK, Draft
from .values import Json, dig, first_string, identifier, is_uuid, mapping, objects, sequence, string, text_of

_SIGNATURE = r'"parentUuid"\s*:|"type"\s*:\s*"file-history-snapshot"'
_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
_BOOKKEEPING = (
    "file-history-snapshot",
    "last-prompt",
    "permission-mode",
    "mode",
    "agent-name",
    "bridge-session",
    "pr-link",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "call-started",
    "cost-state",
    "tools-used",
    "frame-link",
    "continued-in",
)
_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_BLOCKS = ("text", "tool_use", "tool_result", "thinking", "redacted_thinking", "image", "document", "fallback")
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")
_SCRIPTS = ("sdk-cli", "claude-code-github-action", "mcp")  # values of `entrypoint`

Sender = Literal["keyboard", "person", "library", "script", "machine"]


def matches(item: Json) -> bool:
    return "parentUuid" in item and "sessionId" in item


def read(records: Iterable[Json], origin: Origin) -> Found:
    sessions: dict[str, _Session] = {}
    seen: set[str] = set()
    titles: list[Json] = []
    for record in map(_unnested, records):
        uuid, id, agent = (identifier(record.get(key)) for key in ("uuid", "sessionId", "agentId"))
        id = id or (next(reversed(sessions), "") if "parentUuid" in record else "")
        if string(record.get("type")) in _TITLES:
            titles.append(record)
        elif id and uuid not in seen and record.get("type") not in _BOOKKEEPING:
            seen.update(filter(None, [uuid]))
            key = f"{id}-agent-{agent}" if agent and record.get("isSidechain") else id
            if key not in sessions:
                sessions[key] = _Session(id if key != id else "")
            sessions[key].add(record)
    for id, session in sessions.items():
        # A summary may describe another file, which shows in the message that it points to.
        own = [t for t in titles if t.get("sessionId") == id or string(t.get("leafUuid")) in session.uuids]
        names = (string(t.get(key)) for kind, key in _TITLES.items() for t in reversed(own) if t["type"] == kind)
        yield from session.finish(id, next(filter(None, names), ""))
    if not sessions:
        yield Skip(NO_MESSAGES)


def _unnested(record: Json) -> Json:
    """Progress records carry a subagent's messages, and may be all that is left of them."""
    inner = mapping(dig(record, "data", "message"))
    if record.get("type") != "progress" or not dig(record, "data", "agentId") or "message" not in inner:
        return record
    return {**record, **inner, "isSidechain": True, "agentId": record["data"]["agentId"]}


@dataclass(slots=True)
class _Queued:
    """Text typed while the agent worked. It stands as a turn until a record of its own repeats it."""

    anchor: str
    text: str
    delivered: bool = False


class _Session:
    def __init__(self, parent: str) -> None:
        self.draft = Draft("claude_code", has_tools=True)
        self.parent = parent
        self.branch = ""
        self.uuids: set[str] = set()
        self.calls: dict[str, list[tools.Call]] = {}
        self.asked_in: dict[str, str] = {}  # a call to its record, which anchors the turns that come of it
        self.reply: tuple[str, str] | None = None  # the message id and the turn of the reply under way
        self.queue: list[_Queued] = []
        self.prompts: dict[str, str] = {}  # a record to the prompt that was typed after it
        self.scheduled: set[str] = set()  # prompts that a timer will send, and the records that say that one fired
        self.senders: dict[str, Sender] = {}  # of the prompts that are turns
        self.sender: Sender = "person"  # of the last of them

    def add(self, record: Json) -> None:
        kind = record.get("type")
        self.uuids.add(identifier(record.get("uuid")) or "-")
        self.draft.enter(string(record.get("cwd")))
        self.branch = string(record.get("gitBranch")) or self.branch
        if kind == "assistant":
            self._assistant(record)
        elif kind == "user":
            self._user(record)
        elif kind == "queue-operation":
            self._queue_operation(record)
        elif kind not in ("attachment", "progress", "system"):
            self.draft.not_understood(record)
        elif record.get("subtype") == "scheduled_task_fire":
            self.scheduled.add(identifier(record.get("uuid")) or "-")
        elif dig(record, "attachment", "type") == "queued_command" and not record.get("isSidechain"):
            attachment = record["attachment"]
            sender = (
                _sender({**record, **attachment}) if attachment.get("commandMode") in ("prompt", None) else "machine"
            )
            self._prompt(record, text_of(attachment.get("prompt")), sender, queued=True)

    def finish(self, id: str, title: str) -> Found:
        for call in [call for calls in self.calls.values() for call in calls]:
            self._end(call, {}, {"isSidechain": bool(self.parent)})
        for queued in self.queue:
            if not queued.delivered and queued.anchor == next(reversed(self.draft.turns), None):
                del self.draft.turns[queued.anchor]  # still waiting: it will come back with an id of its own
        for anchor, sender in self.senders.items():
            # Editors drive Claude Code through its library too, and a script seldom goes on after the reply.
            if sender == "script" or (sender == "library" and len(self.senders.keys() & self.draft.turns) == 1):
                self.draft.amend(anchor, role="assistant", act="automated")
        return self.draft.finish(
            id,
            title or ("Subagent" if self.parent else ""),
            whole=False,
            global_anchors=all(is_uuid(anchor) or anchor.startswith("queued-") for anchor in self.draft.turns),
            parent_id=self.parent,
            branch=self.branch,
        )

    def _assistant(self, record: Json) -> None:
        message, at = mapping(record.get("message")), record.get("timestamp")
        if message.get("model") == "<synthetic>" or record.get("isApiErrorMessage"):
            return
        id = identifier(message.get("id"))
        for block in self._blocks(record):
            text = string(block.get("text")).strip()
            if block.get("type") == "tool_use":
                call_id, name = identifier(block.get("id")), string(block.get("name"))
                call = tools.begin(self.draft, call_id, name, mapping(block.get("input")), at)
                self.calls.setdefault(call_id, []).append(call)
                self.asked_in[call.anchor] = identifier(record.get("uuid")) or call.anchor
                if name in _SCHEDULERS:
                    self.scheduled.add(string(call.arguments.get("prompt")).strip() or "-")
            elif block.get("type") != "text" or not text or text == "(no content)" or record.get("isSidechain"):
                continue
            elif id and self.reply == (id, self.draft.last) and self.draft.last:
                self.draft.say_more(self.draft.last, text)
            elif anchor := self.draft.say("assistant", text, identifier(record.get("uuid")), at):
                self.reply = (id, anchor)

    def _user(self, record: Json) -> None:
        blocks = self._blocks(record)
        for block in blocks:
            waiting = (
                self.calls.get(identifier(block.get("tool_use_id"))) if block.get("type") == "tool_result" else None
            )
            if waiting:
                self._end(waiting.pop(0), block, record)
        texts = [string(block.get("text")) for block in blocks if block.get("type") == "text"]
        if texts:
            # A status line and a real prompt can share a record.
            typed = "\n\n".join(text for text in texts if harness.classify(text).kind != "machine")
            fired = string(record.get("parentUuid")) in self.scheduled
            self._prompt(record, typed, "machine" if fired else _sender(record))

    def _blocks(self, record: Json) -> list[Json]:
        content = dig(record, "message", "content")
        items = content if isinstance(content, list) else [content]
        blocks = objects([{"type": "text", "text": item} if isinstance(item, str) else item for item in items])
        self.draft.expect(record.get("message"), "content")
        for block in blocks:
            if block.get("type") == "text":
                self.draft.expect(block, "text")
            elif block.get("type") not in _BLOCKS and "_tool_" not in string(block.get("type")):
                self.draft.not_understood(block, UNKNOWN_BLOCK)
        return blocks

    def _prompt(self, record: Json, text: str, sender: Sender, *, queued: bool = False) -> None:
        draft, uuid, at = self.draft, identifier(record.get("uuid")), record.get("timestamp")
        prompt = harness.classify(text)
        if sender == "machine" or (sender != "keyboard" and prompt.text in self.scheduled):
            # The queue does not say who put a message in it. Only the record that delivers it does.
            for anchor in self._unqueue(prompt.text, queued):
                draft.withhold(anchor, reason=None)
            if _is_flagged(record):
                draft.skipped[MACHINE_TEXT] += 1
            else:
                draft.withhold(uuid, at)
            return
        if plan := string(record.get("planContent")):
            prompt = harness.Prompt("approved_plan", plan)
        if prompt.kind == "shell":
            tools.begin(draft, uuid, "Bash", {"command": prompt.text}, at)
            return
        self._unqueue(prompt.text, queued)
        draft.observer |= (
            sender in ("script", "library") and not draft.turns and envelopes.is_observer(text, scripted=True)
        )
        anchor = harness.add(draft, prompt, uuid, at, typed=sender == "keyboard")
        if anchor and prompt.kind != "approved_plan":
            self.sender = self.senders[anchor] = sender
        if anchor and prompt.kind == "speech" and not queued and (parent := string(record.get("parentUuid"))):
            self._rewind(self.prompts.get(parent), anchor)
            self.prompts[parent] = anchor

    def _rewind(self, earlier: str | None, prompt: str) -> None:
        """Two prompts after one record mean that the person went back and took another way."""
        if earlier in self.draft.turns:
            anchors = list(self.draft.turns)
            for anchor in anchors[anchors.index(earlier) : anchors.index(prompt)]:
                self.draft.amend(anchor, abandoned=True)

    def _queue_operation(self, record: Json) -> None:
        operation, at = record.get("operation"), string(record.get("timestamp"))
        waiting = [queued for queued in self.queue if not queued.delivered]
        if operation == "enqueue":
            prompt = harness.classify(text_of(record.get("content")))
            if prompt.kind == "speech" and not prompt.text.startswith(("/", '{"')):
                last, anchor = self.draft.last, f"queued-{stand_in(' '.join(at), prompt.text)}"
                if prompt.text in self.scheduled:
                    self.draft.withhold(anchor, at, reason=None)
                elif anchor := self.draft.say("user", prompt.text, anchor, at):
                    self.senders[anchor] = self.sender
                self.queue.append(_Queued(anchor or "", prompt.text))
                self.draft.last = last
        elif operation == "remove" and waiting:
            named = harness.classify(text_of(record.get("content"))).text
            for queued in [queued for queued in waiting if queued.text == named or not record.get("content")][:1]:
                queued.delivered = True
        elif operation == "popAll":  # taken back into the input box
            for queued in waiting:
                self._withdraw(queued)

    def _unqueue(self, text: str, even_delivered: bool) -> list[str]:
        """Takes out the queued turns that a record repeats, and returns their anchors."""
        anchors = []
        for queued in [queued for queued in self.queue if even_delivered or not queued.delivered][::-1]:
            if f"\n{queued.text}\n" in f"\n{text}\n":
                self._withdraw(queued)
                anchors.append(queued.anchor)
                text = text.replace(queued.text, "", 1)
        return anchors

    def _withdraw(self, queued: _Queued) -> None:
        self.queue.remove(queued)
        self.draft.turns.pop(queued.anchor, None)

    def _end(self, call: tools.Call, result: Json, record: Json) -> None:
        output, details = text_of(result.get("content")), mapping(record.get("toolUseResult"))
        # A command or a file can print the words of a refusal, but is then not flagged as an error.
        refused = harness.is_refusal(output) and result.get("is_error", call.kind != "read")
        outcome = "rejected" if refused else "error" if result.get("is_error") else "ok" if result else None
        original = first_string(details, "originalFile", "originalFileContents") or None
        tools.end(self.draft, call, outcome, output, original=original, existed=details.get("type") == "update")
        if details.get("userModified") and call.path:
            self.draft.files.doubt(call.path, call.moment)
        if record.get("isSidechain") and not refused:
            return
        anchor, at = self.asked_in.get(call.anchor, call.anchor), record.get("timestamp") or call.moment.at
        said = harness.feedback(output) if refused else ""
        if call.name == "AskUserQuestion" and outcome != "error":
            self._questions(call, details, output if outcome == "ok" else "", anchor, at)
        elif call.name == "ExitPlanMode" and outcome != "error":
            # Approving a plan and clearing the context is logged as a bare refusal, and so is an interruption.
            approved = output.startswith("User has approved")
            act: Act = "approved_plan" if approved else "rejected_plan" if said else "plan"
            plan = string(details.get("plan")) or string(call.arguments.get("plan"))
            self.draft.say("assistant", plan, f"{anchor}-plan", call.moment.at, act=act)
        self.draft.say("user", said, f"{anchor}-rejection", at, act="rejection")

    def _questions(self, call: tools.Call, details: Json, output: str, anchor: str, at: object) -> None:
        questions = objects(call.arguments.get("questions"))
        texts = [string(question.get("question")) for question in questions]
        for number, (question, text) in enumerate(zip(questions, texts, strict=True)):
            given = dig(details, "answers", text)
            answer = string(given) or ", ".join(map(string, sequence(given))) or _answer_in(output, text, texts)
            notes = string(dig(details, "annotations", text, "notes"))
            answer = "\n".join(dict.fromkeys(filter(None, (answer, notes))))
            self.draft.ask(text, tools.options_of(question), answer, f"{anchor}-{number}", at)


def _is_flagged(record: Json) -> bool:
    flagged = record.get("isSidechain") or any(record.get(flag) for flag in _NOT_TYPED)
    return (
        bool(flagged) or record.get("promptSource") == "system" or dig(record, "origin", "kind") not in ("human", None)
    )


def _sender(record: Json) -> Sender:
    """Who sent a prompt, by what the log says. The desktop app and the editors send a person's as `sdk` too."""
    origin, source, entry = record.get("turnOrigin"), record.get("promptSource"), string(record.get("entrypoint"))
    human = "human" in (origin, dig(record, "origin", "kind"))
    if _is_flagged(record) or record.get("scheduledTaskId") or not (human or origin in (None, "sdk")):
        return "machine"
    if source == "typed":
        return "keyboard"
    if human:
        return "person"
    if entry in _SCRIPTS or (origin == "sdk" and (not entry or entry.startswith("sdk"))):
        return "script"
    return "library" if entry.startswith("sdk") else "person"


def _answer_in(output: str, question: str, questions: list[str]) -> str:
    """Without `toolUseResult`, answers are only in the result's sentence: `"question"="answer", …`."""
    answer = output.partition(f'"{question}"="')[2]
    for other in questions:
        answer = answer.partition(f', "{other}"="')[0]
    return answer.rpartition('"')[0]


READER = Reader("claude_code", BUILT_IN_VERSION, "log", matches, read, signature=_SIGNATURE)
