"""Tasks of Cline and Roo Code, as their panel showed them: `ui_messages.json`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...knowledge.hashing import stand_in
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import agents, tools
from .draft import MACHINE_TEXT, Draft
from .values import Json, embedded, first_string, identifier, is_uuid, mapping, objects, string

UNFINISHED = "message that was still being written"

_SIGNATURE = r'"ts"\s*:\s*\d+,\s*"type"\s*:\s*"say"'
_FILES = ("ui_messages.json", "api_conversation_history.json")
_BOOKKEEPING = re.compile(
    r"(?:api_req|checkpoint|mcp|use_mcp|browser_action|shell_integration|condense|sliding_window|resume|hook|subtask"
    r"|auto_approval|mistake_limit|subagent|use_subagents|error|deleted_api_reqs|load_mcp|codebase_search)\w*"
    r"|\w+_(?:error|warning|denied)|reasoning|task_progress|info|image|new_task|summarize_task|report_bug"
    r"|generate_explanation|conditional_rules_applied|command_output"
)
_FOLDER = re.compile(r"# Current (?:Working|Workspace) Directory \((.+?)\) Files")
_REPLACEMENT = re.compile(
    r"^[-<]{3,} SEARCH>?\n(?:(?::\w+_line:\d+\n)+-{3,}\n)?(.*?)^={3,}\n(.*?)^[+>]{3,} REPLACE", re.MULTILINE | re.DOTALL
)
_THINKING = re.compile(r"<thinking>.*?(?:</thinking>|\Z)", re.DOTALL)
# The headings under which a model is told to hand its work over to a new task.
_HANDOVER = ("current work", "key technical concepts", "pending tasks")


@dataclass(slots=True)
class Task:
    """What is known of a task apart from its messages."""

    origin: Origin
    about: Json
    draft: Draft

    @classmethod
    def of(cls, origin: Origin) -> "Task":
        about = _about(origin.path) if origin.path and origin.name in _FILES else {}
        is_roo = "workspace" in about or "roo-cline" in origin.subject
        draft = Draft("roo" if is_roo else "cline", has_tools=True)
        draft.enter(first_string(about, "workspace", "cwdOnTaskInitialization"))
        return cls(origin, about, draft)

    def open(self, text: str, anchor: str, at: Any, *, spawned: bool) -> None:
        """Adds the first prompt, which a model writes when one task starts another."""
        handed_over = all(heading in text.lower() for heading in _HANDOVER)
        by_agent = spawned or handed_over or self.about.get("parentTaskId")
        agents.prompt(self.draft, "agent" if by_agent else "person", text, anchor, at)

    def note_folder(self, context: str) -> None:
        if not self.draft.cwd and (folder := _FOLDER.search(context)):
            self.draft.enter(folder[1])

    def finish(self, *, whole: bool) -> Found:
        folder, id = agents.folders_of(self.origin)[0], identifier(self.about.get("id"))
        if not id and self.origin.name in _FILES:  # both files must give the same id, wherever they were copied
            opening = next((turn.text for turn in self.draft.turns.values()), "")
            id = (
                folder if folder.isdecimal() or is_uuid(folder) else f"cline-task-{stand_in(' '.join(folder), opening)}"
            )
        return self.draft.finish(id, whole=whole, parent_id=identifier(self.about.get("parentTaskId")))


def matches(item: Json) -> bool:
    return item.get("type") in ("say", "ask") and "ts" in item and isinstance(item.get(item["type"]), str)


def read(records: Iterable[Json], origin: Origin) -> Found:
    task = Task.of(origin)
    draft = task.draft
    entries = list(records)
    draft.skipped[UNFINISHED] += sum(bool(entry.get("partial")) for entry in entries)
    entries = [entry for entry in entries if not entry.get("partial")]
    spawned = any(_kind(e) == "tool" and embedded(e.get("text")).get("tool") == "finishTask" for e in entries)
    taken = -1  # the entry that was read as the answer to the one before it
    begun = False
    for number, entry in enumerate(entries):
        kind, text, at = _kind(entry), string(entry.get("text")), entry.get("ts")
        anchor = identifier(at)
        if kind == "task" or (kind == "text" and not begun):
            task.open(text, anchor, at, spawned=spawned)
        elif kind == "user_feedback":
            if number != taken:
                agents.prompt(draft, "person", text, anchor, at)
        elif kind in ("text", "completion_result", "plan_mode_respond", "plan_mode_response", "act_mode_respond"):
            _reply(draft, kind, text, anchor, at)
        elif kind == "followup":
            asked, reply = embedded(text) or {"question": text}, _reply_to(entries, number)
            taken = reply or taken
            answer = string(entries[reply].get("text")) if reply else string(asked.get("selected"))
            options = agents.options(asked.get("options") or asked.get("suggest"))
            draft.ask(string(asked.get("question")), options, answer.strip(), anchor, at)
        elif kind in ("tool", "command"):
            _tool(draft, entries, number)
        elif kind == "user_feedback_diff":  # the person changed the file before saving it
            draft.files.doubt(string(embedded(text).get("path")), draft.moment(at))
            draft.skipped[MACHINE_TEXT] += 1
        elif kind == "api_req_started":
            task.note_folder(string(embedded(text).get("request")))
        elif not _BOOKKEEPING.fullmatch(kind):
            draft.not_understood(entry)
        begun |= not kind.startswith(("hook", "checkpoint", "info"))
    return task.finish(whole=True)


def without_thinking(text: str) -> str:
    return _THINKING.sub("", text).strip()


def with_edits(arguments: Json) -> Json:
    """Returns a call's arguments with its SEARCH and REPLACE blocks as a list of edits."""
    blocks = _REPLACEMENT.findall(first_string(arguments, "diff", "content"))
    edits = [{"old_string": old.removesuffix("\n"), "new_string": new.removesuffix("\n")} for old, new in blocks]
    return arguments | {"edits": edits} if edits else arguments


def _kind(entry: Json) -> str:
    return first_string(entry, "say", "ask")


def _reply(draft: Draft, kind: str, text: str, anchor: str, at: Any) -> None:
    shown = embedded(text) if "_mode_" in kind else {}
    words = without_thinking(string(shown.get("response")) if shown else text.removesuffix("HAS_CHANGES"))
    if not (draft.last and draft.turns[draft.last].text == words):  # a result may be said and then asked about
        draft.say("assistant", words, anchor, at)
    draft.say("user", string(shown.get("selected")), f"{anchor}-answer", at)


def _following(entries: list[Json], number: int) -> Iterable[int]:
    """The entries that come of one, up to the next request to the model."""
    for later in range(number + 1, len(entries)):
        if _kind(entries[later]) in ("api_req_started", "text", "tool", "command", "followup", "completion_result"):
            return
        yield later


def _reply_to(entries: list[Json], number: int) -> int | None:
    """Which entry holds what the person typed in place of pressing a button."""
    for later in _following(entries, number):
        if _kind(entries[later]) == "user_feedback":
            return later
        if _kind(entries[later]).startswith(("resume", "command_output", "subtask")):
            break
    return None


def _tool(draft: Draft, entries: list[Json], number: int) -> None:
    entry, after = entries[number], [entries[later] for later in _following(entries, number)]
    text = string(entry.get("text"))
    arguments = {"command": text.removesuffix("REQ_APP")} if _kind(entry) == "command" else with_edits(embedded(text))
    if re.match(r"(?:={10,}\n)?(?:--- .*\n\+\+\+ .*\n)?@@ -", string(arguments.get("content"))):
        del arguments["content"]  # Roo shows a new file as a diff, which may be cut
    name = string(arguments.get("tool")) or "bash"
    call = agents.begin(draft, identifier(entry.get("ts")), name, arguments, entry.get("ts"))
    output = "\n".join(string(one.get("text")) for one in after if _kind(one) == "command_output")
    refused = entry.get("type") == "ask" and not output and _reply_to(entries, number)
    failed = any(_kind(one).endswith("error") for one in after)
    tools.end(draft, call, "rejected" if refused else "error" if failed else None, output)


def _about(path: Path) -> Json:
    """Roo describes a task in its folder, and Cline all tasks in one list."""
    if own := mapping(agents.stored(path.with_name("history_item.json"))):
        return own
    history = path.parent.parent.parent / "state" / "taskHistory.json"
    return _history(history, history.stat().st_mtime_ns).get(path.parent.name, {}) if history.is_file() else {}


@lru_cache(maxsize=1)
def _history(path: Path, changed: int) -> dict[str, Json]:
    return {identifier(task.get("id")): task for task in objects(agents.stored(path))}


READER = Reader("cline", BUILT_IN_VERSION, "log", matches, read, signature=_SIGNATURE, local=True)
