"""What Cline and Roo Code sent to the model: `api_conversation_history.json`.

It tells the same chat as `ui_messages.json`, which has the last word. Most of what stands in the user's name here is
tool output and editor context, so only words in the tags that are made for them count.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ...knowledge.hashing import stand_in
from ...knowledge.versions import RETOLD
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import agents, cline, tools
from .draft import MACHINE_TEXT, UNKNOWN_BLOCK
from .values import Json, blocks_of, embedded, first_string, identifier, mapping, sequence, string, text_of

_CONTEXT = re.compile(r"^<(?:task|environment_details)>", re.MULTILINE)
_TYPED = ("task", "feedback", "answer", "user_message")
_REPLIES = ("attempt_completion", "plan_mode_respond", "plan_mode_response", "act_mode_respond")
_QUESTION = "ask_followup_question"
_RESULT = re.compile(r"\[(\w+)[^\n]*\] Result:\s*")
_ABOUT_THE_USER = re.compile(r"The user (?:has provided|provided|denied|approved)|\[TASK RESUMPTION\]|New instructions")
_SILENT = ("thinking", "redacted_thinking", "reasoning", "image")


def matches(item: Json) -> bool:
    return item.get("role") == "user" and bool(_CONTEXT.search(text_of(item.get("content"))))


def read(records: Iterable[Json], origin: Origin) -> Found:
    history = _History(cline.Task.of(origin), {})
    draft = history.task.draft
    for record in records:
        content, at = record.get("content"), record.get("ts")
        blocks = blocks_of(content)
        for block in blocks:
            if block.get("type") not in ("text", "tool_use", "tool_result", *_SILENT):
                draft.not_understood(block, UNKNOWN_BLOCK)
        if record.get("isSummary") or record.get("isTruncationMarker"):
            draft.skipped[MACHINE_TEXT] += 1
        elif record.get("role") == "user":
            history.user(blocks, at)
        elif record.get("role") == "assistant":
            history.assistant(blocks, at)
        elif record.get("type") not in _SILENT:
            draft.not_understood(record)
    history.settle()
    return history.task.finish(whole=False)


@dataclass(slots=True)
class _History:
    task: cline.Task
    waiting: dict[str, tuple[str, tools.Call]]  # by a call's id, or else by its tool's name: that name, and the call
    opened: bool = False

    def assistant(self, blocks: list[Json], at: Any) -> None:
        self.settle()
        for block in blocks:
            if block.get("type") == "tool_use":
                self._use(identifier(block.get("id")), string(block.get("name")), mapping(block.get("input")), at)
            elif block.get("type") == "text":
                text, done = cline.without_thinking(string(block.get("text"))), 0
                for tag in _calls(text):
                    self._say(text[done : tag.start], at)
                    self._use(tag.name, tag.name, _arguments(tag.content), at)
                    done = tag.end
                self._say(text[done:], at)

    def user(self, blocks: list[Json], at: Any) -> None:
        for key, text in _results(blocks):
            name, call = self.waiting.pop(key, (key, None))
            # A file or a command can hold the very tags, so they count only where the person may have had a say.
            may_speak = name in ("", _QUESTION, *_REPLIES) or _ABOUT_THE_USER.match(text)
            words = _typed(text) if may_speak else ""
            status = embedded(text) if text.startswith('{"status"') else {}
            words = words or (string(status.get("feedback")) if status.get("status") in ("denied", "approved") else "")
            if call and name == _QUESTION:
                self._ask(call, words, at)
                continue
            if call:
                denied = text.startswith("The user denied") or status.get("status") == "denied"
                failed = text.startswith("The tool execution failed") or status.get("status") == "error"
                tools.end(self.task.draft, call, "rejected" if denied else "error" if failed else "ok", text)
            if not name:
                self.task.note_folder(text)
            if words and not self.opened:
                self.task.open(words, RETOLD + stand_in("user", words), at, spawned=False)
            elif words:
                agents.prompt(self.task.draft, "person", words, RETOLD + stand_in("user", words), at)
            elif not name:
                self.task.draft.skipped[MACHINE_TEXT] += 1
            self.opened |= bool(words)

    def settle(self) -> None:
        """Ends the calls that got no result."""
        for name, call in self.waiting.values():
            if name == _QUESTION:
                self._ask(call, "", call.moment.at)
            else:
                tools.end(self.task.draft, call, None)
        self.waiting.clear()

    def _say(self, text: str, at: Any) -> None:
        self.task.draft.say("assistant", text.strip(), RETOLD + stand_in("assistant", text), at)

    def _use(self, id: str, name: str, arguments: Json, at: Any) -> None:
        call = agents.begin(self.task.draft, f"{RETOLD}call", name, cline.with_edits(arguments), at)
        self.waiting[id] = name, call
        if name in _REPLIES:
            self._say(first_string(arguments, "result", "response"), at)

    def _ask(self, call: tools.Call, answer: str, at: Any) -> None:
        listed = call.arguments.get("options") or call.arguments.get("follow_up")
        suggested = [tag.content.strip() for tag in agents.elements(string(listed))]
        labels = [first_string(one, "text") or one for one in sequence(listed)] or suggested
        options = agents.options(labels or re.findall(r'"((?:[^"\\]|\\.)*)"', string(listed)))
        self.task.draft.ask(string(call.arguments.get("question")).strip(), options, answer, call.anchor, at)


def _calls(text: str) -> Iterator[agents.Element]:
    """A call is a tag that opens a line, is named like a tool and holds its arguments as tags."""
    for tag in agents.elements(text):
        if "_" in tag.name and text[tag.start - 1 : tag.start] in ("", "\n") and tag.content.lstrip().startswith("<"):
            yield tag


def _arguments(content: str) -> Json:
    return {tag.name: tag.content.removeprefix("\n") for tag in agents.elements(content)}


def _results(blocks: list[Json]) -> Iterator[tuple[str, str]]:
    """Each text, with the call that it is the result of. A heading may name the tool in a block of its own."""
    tool = ""
    for block in blocks:
        if block.get("type") == "tool_result":
            text = text_of(block.get("content"))
            yield identifier(block.get("tool_use_id")) or "?", text[m.end() :] if (m := _RESULT.match(text)) else text
        elif text := string(block.get("text")) if block.get("type") == "text" else "":
            if heading := _RESULT.match(text):
                tool, text = heading[1], text[heading.end() :]
            if text:
                yield tool, text
                tool = ""


def _typed(text: str) -> str:
    """The words in the first tag, if it is one for them and at most a sentence about the user comes before it."""
    tag = next(agents.elements(text), None)
    introduced = tag and (not text[: tag.start].strip() or _ABOUT_THE_USER.match(text))
    return tag.content.strip() if tag and introduced and tag.name in _TYPED else ""


READER = Reader("cline_history", BUILT_IN_VERSION, "log", matches, read, signature="")
