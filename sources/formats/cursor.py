"""Cursor's own database, `state.vscdb`. Each chat is a part, so a run loads only those that changed."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ...knowledge.conversation import Skip
from ...knowledge.store import agent_databases as rows
from ...knowledge.store import sqlite
from ...text.times import iso
from ..parts import InParts, Part
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import agents, tools
from .draft import MACHINE_TEXT, OTHER_BRANCH, Draft
from .values import Json, dig, embedded, first_string, identifier, is_uuid, mapping, objects, sequence, string

_PERSON, _ASSISTANT = 1, 2
_OUTCOMES: dict[str, tools.Outcome] = {"completed": "ok", "error": "error", "cancelled": "rejected"}
# What Cursor sends in the user's name when a plan's Build button is pressed, or when background work ends.
_BUILD = re.compile(r"^Implement the plan as specified, it is attached", re.MULTILINE)
_NUDGE = re.compile(
    r"\s*(?:Briefly inform the user about the task result|The (?:beginning of the )?above subagent result"
    r"|Perform any necessary follow-up actions in response to)"
)


def matches(tables: frozenset[str]) -> bool:
    return "cursorDiskKV" in tables


def read(database: sqlite3.Connection, origin: Origin) -> InParts:
    folders = _Folders(database, origin.path)
    for id in rows.cursor_chat_ids(database):
        stored = rows.cursor_chat(database, id)
        yield Part(id, stored + rows.cursor_version(database, id), partial(_chat, database, id, stored, folders))


def prompt(draft: Draft, by: agents.Prompter, text: str, anchor: str, at: Any, *, simulated: bool = False) -> None:
    """Adds a prompt from either of Cursor's stores."""
    builds = _BUILD.search(text)
    if builds and (plans := [turn.anchor for turn in draft.turns.values() if turn.act == "plan"]):
        draft.amend(plans[-1], act="approved_plan")
    if builds or simulated or _NUDGE.match(text):
        draft.skipped[MACHINE_TEXT] += 1
    else:
        agents.prompt(draft, by, text, anchor, at)


def speak_through(draft: Draft, name: str, arguments: Json, answers: list[Json], anchor: str, at: Any) -> None:
    """Adds the plan or the questions that a tool call shows to the person."""
    name = name.lower().replace("_", "")
    if name == "createplan":
        draft.say("assistant", string(arguments.get("plan")), f"{anchor}-plan", at, act="plan")
    for number, question in enumerate(objects(arguments.get("questions")) if name == "askquestion" else ()):
        answer = next((one for one in answers if one.get("questionId") == question.get("id")), {})
        chosen = [*sequence(answer.get("selectedOptionIds")), answer.get("selectedOptionId")]
        labels = [string(o.get("label")) for o in objects(question.get("options")) if o.get("id", "") in chosen]
        words = "\n".join(filter(None, [", ".join(labels), string(answer.get("freeformText"))]))
        asked = first_string(question, "prompt", "question")
        draft.ask(asked, agents.options(question.get("options")), words, f"{anchor}-{number}", at)


class _Folders:
    """Where chats were held. Before Cursor 3.12 only the lists of chats say so, most of them in other databases."""

    def __init__(self, database: sqlite3.Connection, path: Path | None) -> None:
        self.database, self.path = database, path

    def of(self, id: str, chat: Json) -> str:
        return _folder(dig(chat, "workspaceIdentifier", "uri")) or self.listed.get(id, "")

    @cached_property
    def listed(self) -> dict[str, str]:
        found = dict(_listed(self.database, ""))
        is_global = self.path and self.path.parent.name == "globalStorage"
        workspaces = self.path.parents[1].glob("workspaceStorage/*/state.vscdb") if self.path and is_global else ()
        for path in sorted(workspaces):
            with suppress(OSError, sqlite3.Error):  # costs only the folder, which the chat's paths may still show
                folder = _folder(dig(agents.stored(path.with_name("workspace.json")), "folder"))
                with path.open("rb") as file:
                    head = file.read(100)
                with closing(sqlite.open_file(path, head)) as workspace:
                    found = dict(_listed(workspace, folder)) | found
        return found


def _listed(database: sqlite3.Connection, otherwise: str) -> Iterator[tuple[str, str]]:
    for listing in map(embedded, rows.cursor_lists(database)):
        for entry in objects(listing.get("allComposers")) or [listing]:
            if folder := _folder(dig(entry, "workspaceIdentifier", "uri")) or otherwise:
                yield string(entry.get("composerId")), folder


def _folder(uri: Any) -> str:
    path = first_string(uri, "fsPath", "path") or unquote(urlsplit(string(uri)).path)
    return re.sub(r"^/(?=[A-Za-z]:)", "", path)


def _chat(database: sqlite3.Connection, id: str, stored: str, folders: _Folders) -> Found:
    chat = embedded(stored)
    if not stored or stored == "null":
        yield Skip("chat that was deleted in Cursor")
        return
    draft = Draft("cursor", has_tools=True)
    draft.enter(folders.of(id, chat))
    parent = string(dig(chat, "subagentInfo", "parentComposerId"))
    spawned = bool(chat.get("subagentInfo")) or id.startswith("task-")
    # Each of several models that try one prompt has a chat of its own, which repeats the prompt.
    by: agents.Prompter = "agent" if spawned or chat.get("isBestOfNSubcomposer") else "person"
    lost = int(not chat)
    for bubble in _bubbles(database, id, chat, draft):
        lost += not bubble
        if bubble:
            _bubble(draft, bubble, by, speaks=not spawned)
    yield from agents.damage(lost)
    yield from draft.finish(
        id,
        string(chat.get("name")),
        started=chat.get("createdAt"),
        updated=chat.get("lastUpdatedAt"),
        whole=not lost,
        global_anchors=all(map(is_uuid, draft.turns)),
        parent_id=parent,
        branch=string(chat.get("createdOnBranch")),
    )


def _bubbles(database: sqlite3.Connection, id: str, chat: Json, draft: Draft) -> Iterator[Json]:
    """The messages that the chat shows, in order. One that is damaged or missing is empty."""
    kept = rows.cursor_message_ids(database, id)
    headers = objects(chat.get("fullConversationHeadersOnly"))
    if headers:
        draft.skipped[OTHER_BRANCH] += len(set(kept) - {string(header.get("bubbleId")) for header in headers})
        inline = {string(bubble.get("bubbleId")): bubble for bubble in objects(chat.get("conversation"))}
        for header in headers:
            key = string(header.get("bubbleId"))
            bubble = embedded(rows.cursor_message(database, id, key)) or inline.get(key, {})
            yield bubble and header | bubble
    elif whole := objects(chat.get("conversation")):
        yield from whole
    elif "fullConversationHeadersOnly" in chat:
        draft.skipped[OTHER_BRANCH] += len(kept)
    else:
        bubbles = [(key, embedded(rows.cursor_message(database, id, key))) for key in kept]
        yield from sorted((bubble and {"bubbleId": key} | bubble for key, bubble in bubbles), key=_time)


def _time(bubble: Json) -> str:
    times = (bubble.get("createdAt"), bubble.get("timestamp"), dig(bubble, "timingInfo", "clientEndTime"))
    return next(filter(None, map(iso, times)), "")


def _bubble(draft: Draft, bubble: Json, by: agents.Prompter, *, speaks: bool) -> None:
    anchor, at, text = identifier(bubble.get("bubbleId")), _time(bubble), first_string(bubble, "text", "rawText")
    if not draft.cwd:
        uri = next(iter(sequence(bubble.get("workspaceUris"))), "")
        draft.enter(string(bubble.get("workspaceProjectDir")) or _folder(uri))
    if bubble.get("type") == _PERSON:
        simulated = any(dig(place, "isSimulatedMsg") for place in (bubble, bubble.get("grouping")))
        prompt(draft, by, text, anchor, at, simulated=simulated or bool(bubble.get("isPlanExecution")))
    elif bubble.get("type") != _ASSISTANT:
        draft.not_understood(bubble)
    else:
        if speaks and not bubble.get("isThought"):
            draft.say("assistant", text.strip(), anchor, at)
        if dig(bubble, "toolFormerData", "name"):
            _tool(draft, bubble["toolFormerData"], anchor, at, speaks=speaks)


def _tool(draft: Draft, use: Json, anchor: str, at: str, *, speaks: bool) -> None:
    name, result, details = string(use.get("name")), embedded(use.get("result")), mapping(use.get("additionalData"))
    raw = use.get("rawArgs")
    patch = {"patch": raw} if string(raw).startswith("***") else {}
    arguments = embedded(use.get("params")) | embedded(raw) | patch
    outcome = _OUTCOMES.get(string(use.get("status")))
    if use.get("userDecision") == "rejected" or result.get("rejected"):
        outcome = "rejected"
    elif details.get("status") == "error" or result.get("exitCode") or result.get("exitCodeV2"):
        outcome = "error"
    tools.end(draft, agents.begin(draft, anchor, name, arguments, at), outcome, string(result.get("output")))
    if speaks:
        answers = objects(result.get("answers") or dig(result, "success", "answers"))
        speak_through(draft, name, arguments, answers, anchor, at)


READER = Reader("cursor", BUILT_IN_VERSION, "database", matches, read, signature="", local=True)
