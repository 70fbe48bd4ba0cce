"""Codex rollouts of every generation. A message may be stored as an item, as an event, or as both."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

from ...knowledge.conversation import IMPORTED, Skip
from ...knowledge.hashing import digest, stand_in
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import harness, questions, tools
from .draft import MACHINE_TEXT, UNKNOWN_BLOCK, Draft
from .markup import without_markers
from .rollout_calls import Calls
from .rollout_files import with_relatives
from .values import Json, dig, embedded, first_string, identifier, is_uuid, mapping, objects, sequence, string, text_of

_SIGNATURE = r'"type"\s*:\s*"session_meta"|"record_type"\s*:\s*"state"'
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_ITEMS = ("message", *_CALLS, "function_call_output", "custom_tool_call_output")
# The types of records, items and events that hold no speech, or only a copy of it.
_SILENT = re.compile(
    r"(?i).*(?:reasoning|compact|token|search|image|review|collab|sub_?agent|inter_agent|tool_?call|guardian|hook|undo"
    r"|_begin|_delta|_request|_updated?|_applied|error|warning).*|world_state|ghost_snapshot|agent_message|extension"
    r"|(?:task|turn)_(?:complete|aborted)|item_started|session_configured|background_event|turn_diff"
)
_TYPED = ("user.text", "user.input_text", "user.image", "user.audio", "unknown")
_NOT_A_PERSONS = ("subagent", "guardian_review", "memory_consolidation")  # values of `thread_source`
_STARTED_BY_A_PROGRAM = ("automation", "agent_created_thread")
_TAGGED = re.compile(r"\s*<([a-z]+[_-][\w-]+)[ >].*</\1>\s*", re.DOTALL)
_IMAGE_TAG = re.compile(r"</?image\b[^<>]*>")
_PROPOSED_PLAN = re.compile(r"<proposed_plan>(.*?)(?:</proposed_plan>|\Z)", re.DOTALL)
_MEMORY_CITATION = re.compile(r"<oai-mem-citation>.*", re.DOTALL)
_PACKED = "goes on from an edited prompt in another Codex log; unpack the archive, or withdrawn turns may stay"


def matches(item: Json) -> bool:
    enveloped = item.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in item
    return enveloped or item.get("record_type") == "state" or {"id", "timestamp", "instructions"} <= item.keys()


def read(records: Iterable[Json], origin: Origin) -> Found:
    rollout, records = _Rollout(), iter(records)
    first = next(records, {})
    paginated = dig(first, "payload", "history_mode") == "paginated" or dig(first, "payload", "history_base")
    for record in with_relatives(chain([first], records), origin.path if paginated else None):
        rollout.add(record)
    yield from rollout.finish(origin)


class _Rollout:
    def __init__(self) -> None:
        self.draft = Draft("codex", has_tools=True)
        self.calls = Calls(self.draft)
        self.meta: Json = {}
        self.title = ""
        self.root = ""  # the session that a fork's copied history began in
        self.chain = ""
        self.previous: tuple[str, str, set[str]] = ("", "", set())  # the last message and the forms it came in
        self.held: list[tuple[str, Any]] = []  # user items, which count only where no event says what was typed
        self.injected: list[str] = []  # the texts of this task that the log puts down to a program
        self.prompts: list[int] = []  # for each prompt, how many turns came before it
        self.ordinal = -1
        self.lengths: dict[int, int] = {}  # for each record that added turns, how many came before it
        self.imported_at: Any = None  # when the task under way really began, if it was copied from another tool
        self.imported = False
        self.has_events = False
        self.replaying = False
        self.rolled_back = False

    @property
    def is_subagent(self) -> bool:
        return "subagent" in mapping(self.meta.get("source"))

    @property
    def is_internal(self) -> bool:
        """Whether Codex held the thread with itself, as when it reviews a command or tidies its memories."""
        return "internal" in mapping(self.meta.get("source")) or self.meta.get("thread_source") in _NOT_A_PERSONS

    @property
    def is_scripted(self) -> bool:
        """Whether the next prompt is as likely from a script, a schedule or another agent as from a person."""
        driven = self.meta.get("source") in ("exec", "mcp") or self.meta.get("originator") == "Claude Code"
        return driven or (self.meta.get("thread_source") in _STARTED_BY_A_PROGRAM and not self.prompts)

    def add(self, record: Json) -> None:
        kind, at, before = record.get("type"), record.get("timestamp"), len(self.draft.turns)
        payload = mapping(record.get("payload"))
        if self.imported_at:
            self.draft.time(at)  # when it was copied, which decides which version is the later
            at = self.imported_at
        if kind == "session_meta" or (kind is None and "id" in record):
            self._meta(payload or record)
        elif kind == "turn_context":
            self.draft.enter(string(payload.get("cwd")))
        elif kind == "event_msg":
            self._event(payload, at)
        elif kind == "response_item" or kind in _ITEMS:
            self._item(payload or record, at)
        elif kind is not None:
            self._unknown(record)
        self.ordinal = record["ordinal"] if isinstance(record.get("ordinal"), int) else self.ordinal + 1
        if len(self.draft.turns) > before:
            self.lengths.setdefault(self.ordinal, before)

    def finish(self, origin: Origin) -> Found:
        self._release()
        for call in self.calls.waiting.values():
            self._asked(call, "", None)
        self.calls.finish()
        parent = string(dig(self.meta, "source", "subagent", "thread_spawn", "parent_thread_id"))
        parent = parent or first_string(self.meta, "forked_from_id", "parent_thread_id")
        if origin.path is None and self.meta.get("history_base") and "_" in origin.name:
            yield Skip(_PACKED, warning=True)
        yield from self.draft.finish(
            identifier(self.meta.get("id")) or "".join(re.findall(r"[0-9a-f-]{36}(?=\.jsonl$)", origin.name)),
            self.title or ("Subagent" if self.is_subagent else ""),
            started=self.meta.get("timestamp"),
            whole=self.rolled_back,
            global_anchors=bool(self.root),
            parent_id=parent or (IMPORTED if self.imported else ""),
            remote=string(dig(self.meta, "git", "repository_url")),
            branch=string(dig(self.meta, "git", "branch")),
        )

    def _unknown(self, record: Json) -> None:
        if not _SILENT.fullmatch(string(record.get("type"))[:100]):
            self.draft.not_understood(record)

    def _meta(self, meta: Json) -> None:
        end = dig(meta, "history_base", "end_ordinal_exclusive")
        if not self.meta:
            self.meta = meta
            self.draft.enter(string(meta.get("cwd")))
            self.replaying = self.is_subagent and bool(meta.get("forked_from_id"))
        elif isinstance(end, int) and meta.get("id") == self.meta.get("id"):
            self._release()
            self._keep(min((n for ordinal, n in self.lengths.items() if ordinal >= end), default=len(self.draft.turns)))
        if not self.draft.turns:
            self.root = self.chain = first_string(meta, "forked_from_id", "id")

    def _event(self, event: Json, at: Any) -> None:
        kind, item = string(event.get("type")), mapping(event.get("item"))
        if kind in ("task_started", "turn_started"):
            self._begin_task(identifier(event.get("turn_id")), event.get("started_at"))
        elif kind == "user_message" or item.get("type") == "UserMessage":
            if event.get("kind") in (None, "plain") and kind != "item_started":
                self.has_events, self.held = True, []
                self.draft.expect(item or event, "message", "content")
                self._user(string(event.get("message")) or text_of(item.get("content")), kind, at)
        elif kind == "agent_message":
            self._assistant(string(event.get("message")), kind, at, event)
        elif kind == "item_completed":
            self._completed(item, at)
        elif kind == "exec_command_end":
            self.calls.ran(identifier(event.get("call_id")), event, at)
        elif kind == "patch_apply_end":
            self.calls.patched(identifier(event.get("call_id")), event, at)
        elif kind == "thread_name_updated":
            self.title = string(event.get("thread_name"))
        elif kind == "thread_rolled_back":
            self._roll_back(event.get("num_turns"))
        else:
            self._unknown(event)

    def _begin_task(self, turn: str, started: Any) -> None:
        self._release()
        self.calls.end_task()
        self.has_events, self.previous, self.injected = False, ("", "", set()), []
        self.imported |= (importing := turn.startswith("external-import"))
        self.imported_at = started if importing else None
        if turn:
            self.chain = turn if is_uuid(turn) else f"{self.root}/{turn}"
        if turn[14:15] == "7" and turn >= identifier(self.meta.get("id")):  # version 7 UUIDs sort by time
            self._end_replay()

    def _end_replay(self) -> None:
        """A forked subagent's log opens with a copy of all that its parent did."""
        if self.replaying:
            self.replaying, self.draft = False, Draft("codex", has_tools=True)
            self.calls = Calls(self.draft)
            self.draft.enter(string(self.meta.get("cwd")))

    def _completed(self, item: Json, at: Any) -> None:
        kind, id = item.get("type"), identifier(item.get("id"))
        if kind == "AgentMessage":
            self._assistant(text_of(item.get("content")), "item_completed", at, item)
        elif kind == "Plan":
            self._plan(string(item.get("text")), at)
        elif kind == "CommandExecution":
            self.calls.ran(id, item, at)
        elif kind == "FileChange":
            self.calls.patched(id, item, at)
        else:
            self._unknown(item)

    def _item(self, item: Json, at: Any) -> None:
        kind, id, role = item.get("type"), first_string(item, "call_id", "id"), item.get("role")
        if kind == "message" and role == "user":
            self._user_item(item, at)
        elif kind == "message" and role == "assistant":
            self._assistant(text_of(item.get("content")), "item", at, item)
        elif kind == "message":
            if role not in ("developer", "system"):
                self.draft.not_understood(item, UNKNOWN_BLOCK)
        elif kind in _CALLS:
            self._release()
            call = self.calls.begin(id, item, at)
            if call.name.endswith("request_user_input_async") and not self.is_subagent:
                questions.pose(self.draft, call.arguments.get("questions"), call.anchor, at)
        elif kind in _ITEMS:
            output = text_of(item.get("output")) or string(dig(item, "output", "content"))
            if output.startswith("You are the newly spawned agent"):
                self._end_replay()
            elif call := self.calls.waiting.pop(id, None):
                self._asked(call, output, at)
                self.calls.end(call, output)
        else:
            self._unknown(item)

    def _user_item(self, item: Json, at: Any) -> None:
        blocks = list(map(text_of, sequence(item.get("content")) or [item.get("content")]))
        self._note_origins(blocks, dig(item, "internal_chat_message_metadata_passthrough", "content_item_kinds"))
        texts = list(filter(None, blocks))
        for text in texts if self.draft.cwd is None else ():
            if text.startswith("<environment_context>"):
                self.draft.enter("".join(re.findall(r"(?:<cwd>|Current working directory: )([^<\n]+)", text)[:1]))
        own = (t for t in texts if questions.REPLY in t or not (_TAGGED.fullmatch(t) or _IMAGE_TAG.fullmatch(t)))
        typed = "\n".join(text for text in own if harness.classify(text).kind != "machine")
        if not typed:
            self.draft.skipped[MACHINE_TEXT] += 1
        elif not self.has_events:
            self.held.append((typed, at))

    def _note_origins(self, blocks: list[str], stated: Any) -> None:
        """An item says where each of its blocks came from. The event that repeats it does not, and may come first."""
        kinds = sequence(stated)
        if len(kinds) != len(blocks):
            kinds = kinds[:1] * len(blocks) if all(kind not in _TYPED for kind in kinds) else []
        found = [text.strip() for text, kind in zip(blocks, kinds, strict=False) if kind not in _TYPED]
        self.injected += (found := [text for text in found if text and questions.REPLY not in text])
        last = self.draft.turns.get(self.draft.last or "")
        if last and last.role == "user" and self.has_events and last.text in found:
            self.draft.withhold(last.anchor)

    def _release(self) -> None:
        held, self.held = self.held, []
        for text, at in held:
            self._user(text, "item", at)

    def _user(self, text: str, form: str, at: Any) -> None:
        self.draft.skipped[MACHINE_TEXT] += self.is_subagent
        if self.is_subagent or self._repeats("user", text, form):
            return
        prompt, before = harness.classify(text), len(self.draft.turns)
        anchor = self._anchor("user", prompt.text)
        for injected in self.injected:
            text = text.replace(injected, "")
        if self.is_internal or (prompt.text and not text.strip()):
            self.draft.withhold(anchor, at)
        elif self.is_scripted:
            self.draft.say("assistant", prompt.text, anchor, at, act="automated")
        else:
            harness.add(self.draft, harness.classify(text), anchor, at)
        if prompt.kind != "machine":
            self.prompts.append(before)

    def _assistant(self, text: str, form: str, at: Any, message: Json) -> None:
        self._release()
        if self.is_subagent:
            return
        self.draft.expect(message, "message", "content", "questions")
        self.imported |= text == "<EXTERNAL SESSION IMPORTED>"
        words = without_markers(_MEMORY_CITATION.sub("", _PROPOSED_PLAN.sub("", text))).strip()
        anchor = self._anchor("assistant", words) if words and not self._repeats("assistant", words, form) else ""
        if self.is_internal:
            self.draft.withhold(anchor, at, reason=None)
            return
        questions.pose(self.draft, message.get("questions"), identifier(message.get("id")) or self.chain, at)
        if anchor and not self.draft.say("assistant", self._without_questions(words), anchor, at):
            self.draft.withhold(anchor, at, reason=None)
        for plan in _PROPOSED_PLAN.findall(text):
            self._plan(plan, at)

    def _without_questions(self, words: str) -> str:
        """A question that does not hold the agent up is logged as a message too."""
        for question, anchor in self.draft.open_questions.items():
            if anchor in self.draft.turns and question in words:
                listed = {line.removeprefix("- ") for line in self.draft.turns[anchor].text.split("\n")}
                lines = (line for line in words.split("\n") if re.sub(r"^(?:[-*]|\d+\.) ", "", line) not in listed)
                words = "\n".join(lines).strip()
        return words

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
        if (count := count if isinstance(count, int) else 1) > 0:
            self._keep(self.prompts[-count] if count <= len(self.prompts) else 0)
            del self.prompts[-count:]
        self.rolled_back = True

    def _keep(self, length: int) -> None:
        """Withdraws all turns but the first so many."""
        for anchor in list(self.draft.turns)[length:]:
            self.draft.withdraw(anchor)
        self.lengths = {ordinal: before for ordinal, before in self.lengths.items() if before < length}

    def _asked(self, call: tools.Call, output: str, at: Any) -> None:
        for question in objects(call.arguments.get("questions")) if call.name == "request_user_input" else ():
            given = dig(embedded(output), "answers", string(question.get("id")), "answers")
            answer = "\n".join(string(line).removeprefix("user_note: ") for line in sequence(given))
            if not self.is_subagent:
                text = string(question.get("question"))
                self.draft.ask(text, questions.options_of(question), answer, self._anchor("question", text), at)


READER = Reader("codex", BUILT_IN_VERSION, "log", matches, read, signature=_SIGNATURE)
