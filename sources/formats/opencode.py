"""opencode's sessions: its database in versions 1 and 2, the JSON files before 1.2, and `opencode export`."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ...knowledge.conversation import Skip
from ...knowledge.hashing import digest, stand_in
from ...knowledge.store import agent_databases as rows
from ..layouts import opencode_storage
from ..parts import InParts, Part
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import agents, tools
from .draft import MACHINE_TEXT, OTHER_BRANCH, UNKNOWN_BLOCK, Draft
from .values import Json, dig, embedded, first_string, identifier, mapping, objects, parsed, sequence, string, text_of

_SIGNATURE = r'"info"\s*:\s*\{\s*"id"\s*:\s*"ses_'
_SILENT_PARTS = ("reasoning", "step-start", "step-finish", "snapshot", "patch", "agent", "retry", "file", "compaction")
_MACHINE_ROLES = ("synthetic", "system", "compaction", "skill")
_UNNAMED = re.compile(r"(?:New|Child) session - \d{4}-")
_REFUSAL = re.compile(
    r"(?:Error: )?The user (?:rejected permission|dismissed)(?:[^\n]*? with the following feedback:\s*(.*))?", re.DOTALL
)
_ELSEWHERE = "an opencode session whose messages lie in other files; give the unpacked `storage` folder"


@dataclass(frozen=True, slots=True)
class _Message:
    info: Json  # empty if it is damaged, as a part is
    parts: list[Json]


def matches_database(tables: frozenset[str]) -> bool:
    has_sessions = bool(tables & {"session", "session_v2"})
    return has_sessions and ({"message", "part"} <= tables or "session_message" in tables)


def matches(item: Json) -> bool:
    session = mapping(item.get("info")) if "messages" in item else item
    is_session = string(session.get("id")).startswith("ses_") or {"projectID", "directory", "time"} <= session.keys()
    return is_session and "id" in session and bool({"projectID", "directory", "title"} & session.keys())


def read_database(database: sqlite3.Connection, origin: Origin) -> InParts:
    for row in rows.opencode_sessions(database):
        id = identifier(row["id"])
        session = row | {
            "parentID": row.get("parent_id"),
            "time": {"created": row.get("time_created"), "updated": row.get("time_updated")},
        }
        version = f"{row} {rows.opencode_version(database, id)}"
        yield Part(id, version, partial(_session, session, _in_database(database, id)))


def read(item: Json, origin: Origin) -> Found:
    if "messages" in item:
        messages = (
            _Message(mapping(m["info"]), objects(m.get("parts"))) if "info" in m else _entry(m)
            for m in objects(item["messages"])
        )
        return _session(mapping(item.get("info")), messages)
    if origin.path and (storage := opencode_storage(origin.path)):
        return _session(item, _in_files(storage, identifier(item.get("id"))))
    return iter([Skip(_ELSEWHERE, warning=True)])


def _in_database(database: sqlite3.Connection, session: str) -> Iterator[_Message]:
    entries = rows.opencode_entries(database, session)
    # Late versions of 1.x write some entries too, but their messages are in the old tables.
    if any(entry.get("type") in ("user", "assistant") for entry in entries):
        yield from (_entry(_data(entry)) for entry in entries)
    else:
        for row in rows.opencode_messages(database, session):
            yield _Message(_data(row), [_data(part) for part in rows.opencode_parts(database, row["id"])])


def _data(row: Json) -> Json:
    data = embedded(row.get("data"))
    columns = {key: row[key] for key in ("id", "type") if key in row}
    return data and {"time": {"created": row.get("time_created")}} | data | columns


def _in_files(storage: Path, session: str) -> list[_Message]:
    messages = []
    for path in _files_in(storage / "message", session):
        info = mapping(agents.stored(path))
        parts = _files_in(storage / "part", identifier(info.get("id")) or path.stem)
        messages.append(_Message(info, [mapping(agents.stored(part)) for part in parts]))
    return sorted(messages, key=lambda message: str(dig(message.info, "time", "created")))


def _files_in(shelf: Path, id: str) -> list[Path]:
    return sorted((shelf / id).glob("*.json")) if re.fullmatch(r"[\w-]+", id) else []


def _entry(entry: Json) -> _Message:
    """A message of version 2, in the shape of version 1."""
    kind = entry.get("type")
    if kind == "shell":
        state = {"status": "completed", "input": {"command": entry.get("command")}, "output": entry.get("output")}
        return _Message(entry | {"role": "assistant"}, [{"type": "tool", "tool": "bash", "state": state}])
    text = [{"type": "text", "text": entry["text"]}] if "text" in entry else []
    files = [{"type": "file", "filename": file.get("name")} for file in objects(entry.get("files"))]
    return _Message(entry and entry | {"role": kind}, [*text, *files, *objects(entry.get("content"))])


def _session(session: Json, messages: Iterable[_Message]) -> Found:
    draft = Draft("opencode", has_tools=True)
    draft.enter(string(session.get("directory")) or string(dig(session, "location", "directory")))
    parent = identifier(session.get("parentID"))
    by: agents.Prompter = "agent" if parent else "script" if _is_unattended(session) else "person"
    undone = embedded(session.get("revert"))
    lost, withdrawn, opening = 0, False, ""
    for message in messages:
        info, parts = message.info, message.parts
        lost += (not info) + parts.count({})
        starts_here = bool(undone) and info.get("id") == undone.get("messageID")
        if starts_here and undone.get("partID") in (ids := [part.get("id", "") for part in parts]):
            parts = parts[: ids.index(undone["partID"])]
        elif starts_here or withdrawn:
            draft.skipped[OTHER_BRANCH] += 1
            info = {}
        withdrawn |= starts_here
        if info:
            # A fork copies messages under new ids, so a message is known by its time and its chat's opening.
            opening = opening or stand_in(_words(parts))
            created = dig(info, "time", "created")
            anchor = digest(opening, info.get("role"), created or info.get("id"), length=24)
            _message(draft, _Message(info, [part for part in parts if part]), by, anchor, created)
    title = string(session.get("title"))
    yield from agents.damage(lost)
    yield from draft.finish(
        identifier(session.get("id")),
        "" if _UNNAMED.match(title) else title,
        started=dig(session, "time", "created"),
        updated=dig(session, "time", "updated"),
        whole=not lost,
        global_anchors=True,
        parent_id=parent,
    )


def _is_unattended(session: Json) -> bool:
    """`opencode run` forbids its session to ask questions, as nobody is there to answer."""
    rules = objects(parsed(session.get("permission")))
    return any(rule.get("permission") == "question" and rule.get("action") == "deny" for rule in rules)


def _is_said(part: Json) -> bool:
    return part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))


def _words(parts: list[Json]) -> str:
    return "\n\n".join(string(part.get("text")) for part in parts if _is_said(part))


def _message(draft: Draft, message: _Message, by: agents.Prompter, anchor: str, at: Any) -> None:
    role, parts = string(message.info.get("role")), message.parts
    # A prompt's `summary` is an object that lists changed files.
    if role in _MACHINE_ROLES or message.info.get("summary") is True:
        draft.skipped[MACHINE_TEXT] += 1
        return
    if role not in ("user", "assistant"):
        if not (role == "idle" or role.endswith("-switched")):
            draft.not_understood(parts)
        return
    if role == "user":
        files = [(string(part.get("filename")), "") for part in parts if part.get("type") == "file"]
        agents.prompt(draft, by, _words(parts), anchor, at, files)
    for part in parts:
        if _is_said(part):
            if role == "assistant" and by != "agent":
                draft.say("assistant", string(part.get("text")).strip(), anchor, at)
        elif part.get("type") == "tool":
            _tool(draft, part, by, anchor, at)
        elif part.get("type") in ("text", "subtask"):
            draft.skipped[MACHINE_TEXT] += 1
        elif part.get("type") not in _SILENT_PARTS:
            draft.not_understood(part, UNKNOWN_BLOCK)


def _tool(draft: Draft, part: Json, by: agents.Prompter, anchor: str, at: Any) -> None:
    name, state = first_string(part, "tool", "name"), mapping(part.get("state"))
    details = mapping(state.get("structured")) | mapping(state.get("metadata"))
    at = dig(state, "time", "start") or dig(part, "time", "created") or at
    call = agents.begin(draft, f"{anchor}-call", name, state.get("input"), at)
    error = string(state.get("error")) or string(dig(state, "error", "message"))
    refusal = _REFUSAL.match(error)
    failed = state.get("status") == "error" or details.get("exit")
    outcome = "rejected" if refusal else "error" if failed else "ok" if state.get("status") == "completed" else None
    output = string(state.get("output")) or text_of(state.get("content")) or error
    tools.end(draft, call, outcome, output, existed=details.get("exists") is True)
    questions = objects(call.arguments.get("questions")) if name == "question" and by == "person" else []
    answers = sequence(details.get("answers"))
    for number, question in enumerate(questions):
        asked = string(question.get("question"))
        chosen = ", ".join(map(string, sequence(answers[number]))) if number < len(answers) else ""
        answer = chosen if answers else _answer_in(output, asked)
        draft.ask(asked, agents.options(question.get("options")), answer, f"{call.anchor}-{number}", at)
    if refusal:
        draft.say("user", (refusal[1] or "").strip(), f"{call.anchor}-rejection", at, act="rejection")


def _answer_in(output: str, question: str) -> str:
    """The result's sentence lists `"question"="answer"`."""
    found = re.search(rf'"{re.escape(question)}"="(.*?)"(?=, "|\.(?:\s|\Z)|\Z)', output, re.DOTALL)
    return found[1] if found and found[1] != "Unanswered" else ""


READER = Reader("opencode_json", BUILT_IN_VERSION, "object", matches, read, signature=_SIGNATURE)
DATABASE_READER = Reader("opencode", BUILT_IN_VERSION, "database", matches_database, read_database, signature="")
