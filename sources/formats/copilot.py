"""VS Code Copilot chats: exported, or stored as a log of changes."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ...knowledge.conversation import Skip
from ..git.repositories import read_small
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import questions, tools
from .draft import MACHINE_TEXT, UNKNOWN_BLOCK, Draft
from .values import Json, dig, embedded, first_string, identifier, is_uuid, mapping, objects, sequence, string

_EMPTY_FENCE = re.compile(r"^(`{3,})\w*\n\s*\1[ \t]*$\n?", re.MULTILINE)
_FAILED = re.compile(r"ERROR|String replacement failed|Applying patch failed")
_SPOKEN = (None, "markdownContent", "markdownVuln", "questionCarousel")
# The kinds of a response's parts that are known not to be prose.
_SILENT = re.compile(
    r"(?i).*(?:tool|progress|edit|thinking|confirmation|reference|citation|mcp|hook|usage).*|undoStop|codeblockUri"
    r"|command|warning|info|treeData|extensions|multiDiffData|pullRequest|move"
)
_SKIPPED = re.compile(r"The user (?:chose to skip|cancell?ed)")


def matches(item: Json) -> bool:
    requests = item.get("requests")
    known = "responderUsername" in item or any("requestId" in r and "response" in r for r in objects(requests)[:1])
    return isinstance(requests, list) and known


def matches_log(item: Json) -> bool:
    return item.get("kind") == 0 and "requests" in mapping(item.get("v"))


def read_log(records: Iterable[Json], origin: Origin) -> Found:
    state: Json = {}
    replaced: dict[str, Json] = {}  # the requests that an edit took out
    for record in records:
        if record.get("kind") == 0:
            state = mapping(record.get("v"))
            continue
        before = sequence(state.get("requests"))
        try:
            _change(state, record)
        except (LookupError, TypeError, ValueError, AttributeError):
            yield Skip("a change in a Copilot log that fits nothing before it")
        if record.get("k") == ["requests"]:
            replaced |= {identifier(request.get("requestId")): request for request in objects(before)}
    for request in objects(state.get("requests")):
        replaced.pop(identifier(request.get("requestId")), None)
    yield from read(state, origin, replaced.values())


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
    else:
        raise ValueError


def read(chat: Json, origin: Origin, replaced: Iterable[Json] = ()) -> Found:
    requests = objects(chat.get("requests"))
    has_tools = any(item.get("toolId") for request in requests for item in objects(request.get("response")))
    draft = Draft("copilot", has_tools=has_tools, agent=True)
    draft.enter(_workspace(origin.path))
    for request in requests:
        if not _is_undone(request):
            _exchange(draft, request)
        _tool_calls(draft, request, request.get("timestamp"))
    withdrawn = Draft("copilot")
    for request in (*replaced, *filter(_is_undone, requests)):
        _exchange(withdrawn, request)
    for anchor in sorted(withdrawn.turns.keys() - draft.turns.keys()):
        draft.withdraw(anchor)
    yield from draft.finish(
        identifier(chat.get("sessionId")) or next((identifier(request.get("requestId")) for request in requests), ""),
        string(chat.get("customTitle")),
        started=chat.get("creationDate"),
        updated=chat.get("lastMessageDate"),
        global_anchors=all(map(is_uuid, draft.turns)),
    )


def _exchange(draft: Draft, request: Json) -> None:
    id, at, message = identifier(request.get("requestId")), request.get("timestamp"), request.get("message")
    if request.get("confirmation") or request.get("isSystemInitiated"):
        draft.skipped[MACHINE_TEXT] += 1
    elif request.get("hiddenFromTranscript"):
        draft.withhold(id, at)
    elif isinstance(message, str):
        draft.say("user", message, id, at)
    else:
        draft.expect(message, "text")
        draft.say("user", string(dig(message, "text")), id, at)
    _response(draft, request, id, at)


def _is_undone(request: Json) -> bool:
    """Restoring a checkpoint hides the later requests until the next is sent. One that is undone in part stays."""
    mark = request.get("shouldBeRemovedOnSend")
    return bool(request.get("isHidden") or (mark and not dig(mark, "afterUndoStop")))


def _response(draft: Draft, request: Json, id: str, at: Any) -> None:
    items = objects(request.get("response"))
    # A carousel is logged again once it is answered.
    carousels = {string(i.get("resolveId")) or n: i for n, i in enumerate(items) if i.get("kind") == "questionCarousel"}
    shown, prose = list(carousels.values()), []

    def say() -> None:
        draft.say("assistant", _EMPTY_FENCE.sub("", "".join(prose)).strip(), id and f"{id}-reply", at)
        prose.clear()

    if not carousels:
        _questions_in_calls(draft, request, id, at)
    for item in items:
        if any(item is carousel for carousel in shown):
            say()
            for number, question in enumerate(objects(item.get("questions"))):
                answer = _answer(dig(item, "data", identifier(question.get("id"))), question)
                draft.ask(questions.wording(question), questions.options_of(question), answer, f"{id}-{number}", at)
        elif (kind := item.get("kind")) in _SPOKEN or _SILENT.fullmatch(string(kind)[:100]):
            prose.append(_prose(item))
        else:
            draft.not_understood(item, UNKNOWN_BLOCK)
    say()


def _questions_in_calls(draft: Draft, request: Json, id: str, at: Any) -> None:
    """Some versions keep a question only as a tool's call and its result."""
    metadata = dig(request, "result", "metadata")
    for use in _uses(metadata):
        if re.search(r"(?i)ask_?questions$", string(use.get("name"))):
            result = embedded(_leaves(dig(metadata, "toolCallResults", identifier(use.get("id")), "content")))
            for number, question in enumerate(objects(embedded(use.get("arguments")).get("questions"))):
                answer = _answer(dig(result, "answers", string(question.get("header"))), question)
                draft.ask(questions.wording(question), questions.options_of(question), answer, f"{id}-{number}", at)


def _answer(given: Any, question: Json) -> str:
    """The labels of what was picked, then what was typed."""
    if isinstance(given, dict):
        picked = [given.get("selectedValue"), *sequence(given.get("selectedValues") or given.get("selected"))]
    else:
        picked = sequence(given) or [given]
    labels = {string(option.get("value")): string(option.get("label")) for option in objects(question.get("options"))}
    chosen = ", ".join(labels.get(value) or value for value in map(string, picked) if value)
    return "\n".join(filter(None, [chosen, first_string(given, "freeformValue", "freeText")]))


def _uses(metadata: Any) -> list[Json]:
    return [use for step in objects(dig(metadata, "toolCallRounds")) for use in objects(step.get("toolCalls"))]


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
    uses = _uses(metadata)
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
