"""VS Code Copilot chats: exported, or stored as a log of changes."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ...knowledge.conversation import Skip
from ..git.repositories import read_small
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import tools
from .draft import MACHINE_TEXT, Draft
from .values import Json, dig, embedded, first_string, identifier, is_uuid, mapping, objects, sequence, string

_EMPTY_FENCE = re.compile(r"^(`{3,})\w*\n\s*\1[ \t]*$\n?", re.MULTILINE)
_FAILED = re.compile(r"ERROR|String replacement failed|Applying patch failed")
_SKIPPED = re.compile(r"The user (?:chose to skip|cancell?ed)")


def matches(item: Json) -> bool:
    requests = item.get("requests")
    known = "responderUsername" in item or any("requestId" in r and "response" in r for r in objects(requests)[:1])
    return isinstance(requests, list) and known


def matches_log(item: Json) -> bool:
    return item.get("kind") == 0 and "requests" in mapping(item.get("v"))


def read_log(records: Iterable[Json], origin: Origin) -> Found:
    state: Json = {}
    for record in records:
        if record.get("kind") == 0:
            state = mapping(record.get("v"))
            continue
        try:
            _change(state, record)
        except (LookupError, TypeError, ValueError, AttributeError):
            yield Skip("a change in a Copilot log that fits nothing before it")
    yield from read(state, origin)


def _change(state: Json, record: Json) -> None:
    *way, key = record["k"]
    holder: Any = state
    for step in way:
        holder = holder[step]
    if record["kind"] == 1:
        holder[key] = record.get("v")
    elif record["kind"] == 2:
        before = sequence(holder.get(key) if isinstance(holder, dict) else holder[key])
        holder[key] = before[: record.get("i")] + sequence(record.get("v"))
    elif record["kind"] == 3:
        del holder[key]


def read(chat: Json, origin: Origin) -> Found:
    requests = objects(chat.get("requests"))
    has_tools = any(item.get("toolId") for request in requests for item in objects(request.get("response")))
    draft = Draft("copilot", has_tools=has_tools)
    draft.enter(_workspace(origin.path))
    for request in requests:
        id, at = identifier(request.get("requestId")), request.get("timestamp")
        if request.get("confirmation") or request.get("isSystemInitiated"):
            draft.skipped[MACHINE_TEXT] += 1
        else:
            draft.say("user", string(dig(request, "message", "text")) or string(request.get("message")), id, at)
        reply = _EMPTY_FENCE.sub("", "".join(map(_prose, objects(request.get("response")))))
        draft.say("assistant", reply.strip(), id and f"{id}-reply", at)
        _tool_calls(draft, request, at)
    yield from draft.finish(
        identifier(chat.get("sessionId")) or next((identifier(request.get("requestId")) for request in requests), ""),
        string(chat.get("customTitle")),
        started=chat.get("creationDate"),
        updated=chat.get("lastMessageDate"),
        global_anchors=all(map(is_uuid, draft.turns)),
    )


def _prose(item: Json) -> str:
    kind = item.get("kind")
    if kind == "inlineReference":
        target = item.get("inlineReference")
        path = first_string(dig(target, "uri") or target, "path", "fsPath").replace("\\", "/")
        name = string(item.get("name")) or string(dig(target, "name")) or path.rpartition("/")[2]
        return name and f"`{name}`"
    if kind == "toolInvocationSerialized":  # the prose before a call and after it are separate paragraphs
        return "\n\n"
    if kind in ("markdownContent", "markdownVuln"):
        return string(dig(item, "content", "value"))
    return string(item.get("value")) if kind is None else ""


def _tool_calls(draft: Draft, request: Json, at: Any) -> None:
    metadata = dig(request, "result", "metadata")
    uses = [use for step in objects(dig(metadata, "toolCallRounds")) for use in objects(step.get("toolCalls"))]
    for use in uses:
        id = identifier(use.get("id"))
        call = tools.begin(draft, id, string(use.get("name")), embedded(use.get("arguments")), at)
        output = _leaves(dig(metadata, "toolCallResults", id, "content"))
        outcome = "rejected" if _SKIPPED.match(output) else "error" if _FAILED.match(output) else None
        tools.end(draft, call, outcome or ("ok" if output and call.kind != "command" else None), output)
    for item in objects(request.get("response")) if not uses else ():
        details = item.get("toolSpecificData")
        if command := string(dig(details, "commandLine", "original")) or string(dig(details, "command")):
            call = tools.begin(draft, identifier(item.get("toolCallId")), "run_in_terminal", {"command": command}, at)
            tools.end(draft, call, "rejected" if item.get("isConfirmed") is False else None)


def _leaves(tree: Any) -> str:
    """A result is a string, or a tree of prompt elements with the text at its leaves."""
    texts, waiting = [], [tree]
    while waiting:
        node = waiting.pop()
        texts.append(string(node))
        children = (
            [dig(node, key) for key in ("text", "value", "node", "children")] if mapping(node) else sequence(node)
        )
        waiting += reversed(children)
    return "".join(texts)


def _workspace(path: Path | None) -> str:
    if path is None or path.parent.name != "chatSessions":
        return ""
    address = string(embedded(read_small(path.parents[1] / "workspace.json")).get("folder"))
    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlsplit(address).path))


READER = Reader("copilot", BUILT_IN_VERSION, "object", matches, read, signature=r'"responderUsername"\s*:', local=True)
LOG_READER = Reader("copilot_log", BUILT_IN_VERSION, "log", matches_log, read_log, signature="")
