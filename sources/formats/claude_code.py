"""Claude Code session logs, read in file order."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...knowledge.conversation import Act, Skip
from ...knowledge.hashing import stand_in
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import harness, tools
from .draft import MACHINE_TEXT, NO_MESSAGES, UNKNOWN_RECORD, Draft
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
)
_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")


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
            self.draft.skipped[UNKNOWN_RECORD] += 1
        elif dig(record, "attachment", "type") == "queued_command" and not record.get("isSidechain"):
            attachment = record["attachment"]
            if attachment.get("commandMode") in ("prompt", None) and _is_typed({**record, **attachment}):
                self._prompt(record, text_of(attachment.get("prompt")), queued=True)

    def finish(self, id: str, title: str) -> Found:
        for call in [call for calls in self.calls.values() for call in calls]:
            self._end(call, {}, {"isSidechain": bool(self.parent)})
        for queued in self.queue:
            if not queued.delivered and queued.anchor == next(reversed(self.draft.turns), None):
                del self.draft.turns[queued.anchor]  # still waiting: it will come back with an id of its own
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
        for block in _blocks(record):
            text = string(block.get("text")).strip()
            if block.get("type") == "tool_use":
                call_id, name = identifier(block.get("id")), string(block.get("name"))
                call = tools.begin(self.draft, call_id, name, mapping(block.get("input")), at)
                self.calls.setdefault(call_id, []).append(call)
                self.asked_in[call.anchor] = identifier(record.get("uuid")) or call.anchor
            elif block.get("type") != "text" or not text or text == "(no content)" or record.get("isSidechain"):
                continue
            elif id and self.reply == (id, self.draft.last) and self.draft.last:
                self.draft.say_more(self.draft.last, text)
            elif anchor := self.draft.say("assistant", text, identifier(record.get("uuid")), at):
                self.reply = (id, anchor)

    def _user(self, record: Json) -> None:
        blocks = _blocks(record)
        for block in blocks:
            waiting = (
                self.calls.get(identifier(block.get("tool_use_id"))) if block.get("type") == "tool_result" else None
            )
            if waiting:
                self._end(waiting.pop(0), block, record)
        texts = [string(block.get("text")) for block in blocks if block.get("type") == "text"]
        if texts and _is_typed(record):
            # A status line and a real prompt can share a record.
            typed = [text for text in texts if harness.classify(text).kind != "machine"]
            self._prompt(record, "\n\n".join(typed))
        elif texts:
            self.draft.skipped[MACHINE_TEXT] += 1

    def _prompt(self, record: Json, text: str, *, queued: bool = False) -> None:
        draft, uuid, at = self.draft, identifier(record.get("uuid")), record.get("timestamp")
        prompt = harness.classify(text)
        if plan := string(record.get("planContent")):
            prompt = harness.Prompt("approved_plan", plan)
        if prompt.kind == "shell":
            tools.begin(draft, uuid, "Bash", {"command": prompt.text}, at)
            return
        self._unqueue(prompt.text, queued)
        anchor = harness.add(draft, prompt, uuid, at)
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
                last = self.draft.last
                anchor = self.draft.say("user", prompt.text, f"queued-{stand_in(' '.join(at), prompt.text)}", at)
                self.queue.append(_Queued(anchor or "", prompt.text))
                self.draft.last = last
        elif operation == "remove" and waiting:
            waiting[0].delivered = True
        elif operation == "popAll":  # taken back into the input box
            for queued in waiting:
                self._withdraw(queued)

    def _unqueue(self, text: str, even_delivered: bool) -> None:
        for queued in [queued for queued in self.queue if even_delivered or not queued.delivered][::-1]:
            if f"\n{queued.text}\n" in f"\n{text}\n":
                self._withdraw(queued)
                text = text.replace(queued.text, "", 1)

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


def _blocks(record: Json) -> list[Json]:
    content = dig(record, "message", "content")
    items = content if isinstance(content, list) else [content]
    return objects([{"type": "text", "text": item} if isinstance(item, str) else item for item in items])


def _is_typed(record: Json) -> bool:
    flagged = record.get("isSidechain") or any(record.get(flag) for flag in _NOT_TYPED)
    return not flagged and record.get("promptSource") != "system" and dig(record, "origin", "kind") in ("human", None)


def _answer_in(output: str, question: str, questions: list[str]) -> str:
    """Without `toolUseResult`, answers are only in the result's sentence: `"question"="answer", …`."""
    answer = output.partition(f'"{question}"="')[2]
    for other in questions:
        answer = answer.partition(f', "{other}"="')[0]
    return answer.rpartition('"')[0]


READER = Reader("claude_code", BUILT_IN_VERSION, "log", matches, read, signature=_SIGNATURE)
