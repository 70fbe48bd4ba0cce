"""Sessions of Cline's command line: `<id>.messages.json`, with its settings in `<id>.json` beside it."""

from typing import Any

from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import agents, tools
from .draft import MACHINE_TEXT, UNKNOWN_BLOCK, Draft
from .values import (
    Json,
    blocks_of,
    dig,
    embedded,
    first_string,
    identifier,
    mapping,
    objects,
    sequence,
    string,
    text_of,
)

_SIGNATURE = r'"agent"\s*:\s*"lead",\s*"sessionId"'
_KNOWN = ("text", "tool_use", "tool_result", "thinking", "redacted_thinking", "image", "media", "file")
_NOT_TYPED = ("[SYSTEM]", "The user approved switching to act mode")

_Waiting = dict[str, list[tools.Call]]


def matches(item: Json) -> bool:
    has_messages = any("role" in message for message in objects(item.get("messages"))[:1])
    return has_messages and "sessionId" in item and bool({"agent", "updated_at"} & item.keys())


def read(session: Json, origin: Origin) -> Found:
    settings = origin.name.removesuffix(".messages.json") + ".json"
    about = mapping(agents.stored(origin.path.with_name(settings))) if origin.path else {}
    spawned = session.get("agent", "lead") != "lead"
    scripted = about.get("interactive") is False or dig(session, "origin", "mode") not in (None, "user")
    by: agents.Prompter = "agent" if spawned else "script" if scripted else "person"
    draft = Draft("cline", has_tools=True)
    draft.enter(first_string(about, "cwd", "workspace_root"))
    waiting: _Waiting = {}
    for message in objects(session.get("messages")):
        _message(draft, message, by, waiting)
    for calls in waiting.values():
        _end(draft, calls, {}, by, None)
    id, folder = identifier(session.get("sessionId")), agents.folders_of(origin)[0]
    shares_id = spawned and id == folder  # with the session that started it
    yield from draft.finish(
        f"{id}-{settings.removesuffix('.json')}" if shares_id else id,
        string(dig(about, "metadata", "title")),
        started=about.get("started_at") or about.get("created_at"),
        updated=session.get("updated_at"),
        whole=False,  # compacting drops messages
        parent_id=folder if spawned and folder and id.startswith(folder) else "",
    )


def _message(draft: Draft, message: Json, by: agents.Prompter, waiting: _Waiting) -> None:
    content, anchor, at = message.get("content"), identifier(message.get("id")), message.get("ts")
    blocks = blocks_of(content)
    role, metadata = message.get("role"), mapping(message.get("metadata"))
    if role not in ("user", "assistant"):
        draft.not_understood(message)
        return
    if metadata.get("displayRole") in ("system", "status", "error") or "compaction" in string(metadata.get("kind")):
        draft.skipped[MACHINE_TEXT] += 1
        return
    files = [(string(b.get("path")), string(b.get("content"))) for b in blocks if b.get("type") == "file"]
    for block in blocks:
        kind, text = block.get("type"), string(block.get("text"))
        if kind == "text" and role == "user":
            typed = _typed(text)
            injected = not typed or metadata.get("userRunSpan") == 0 or typed.startswith(_NOT_TYPED)
            agents.prompt(draft, "agent" if injected else by, typed, anchor, at, files)
            files = []
        elif kind == "text" and by != "agent":
            draft.say("assistant", text.strip(), anchor, at)
        elif kind == "tool_use":
            waiting[identifier(block.get("id"))] = _begin(draft, block, by, at)
        elif kind == "tool_result":
            _end(draft, waiting.pop(identifier(block.get("tool_use_id")), []), block, by, at)
        elif kind not in _KNOWN:
            draft.not_understood(block, UNKNOWN_BLOCK)


def _typed(text: str) -> str:
    """Without the tag around a prompt, and the notices in it or around it."""
    tags = list(agents.elements(text))
    wrapper = next((tag for tag in tags if tag.name in ("user_input", "task")), None)
    if not wrapper and tags and tags[0].name == "user_command":
        return ""
    text = wrapper.content if wrapper else text
    for tag in reversed(list(agents.elements(text))):
        if tag.name in ("mode_notice", "file_content", "environment_details"):
            text = text[: tag.start] + text[tag.end :]
    return text.strip()


def _begin(draft: Draft, block: Json, by: agents.Prompter, at: Any) -> list[tools.Call]:
    id, name, arguments = identifier(block.get("id")), string(block.get("name")), mapping(block.get("input"))
    if name == "run_commands":
        listed = sequence(arguments.get("commands")) or [arguments.get("commands")]
        return [agents.begin(draft, id, "bash", mapping(one) or {"command": one}, at) for one in listed]
    if name == "editor":
        replaces = arguments.get("old_text") or arguments.get("insert_line") is not None
        name, arguments = (
            ("edit", arguments) if replaces else ("write", arguments | {"content": arguments.get("new_text")})
        )
    if name == "submit_and_exit" and by != "agent":
        draft.say("assistant", string(arguments.get("summary")), f"{id}-summary", at)
    return [agents.begin(draft, id, name, arguments, at)]


def _end(draft: Draft, calls: list[tools.Call], block: Json, by: agents.Prompter, at: Any) -> None:
    content = block.get("content")
    results = [one for one in objects(content) if "success" in one] or [embedded(content)]
    for number, call in enumerate(calls):
        result = results[min(number, len(results) - 1)]
        failed = block.get("is_error") or result.get("success") is False
        output = first_string(result, "result", "error") or text_of(content)
        tools.end(draft, call, "error" if failed else "ok" if block else None, output)
        if call.name == "ask_question" and by != "agent":
            # With nobody at the terminal, Cline picks the first option itself.
            answer = output.strip() if by == "person" and not failed else ""
            question, options = string(call.arguments.get("question")), agents.options(call.arguments.get("options"))
            draft.ask(question, options, answer, call.anchor, at or call.moment.at)


READER = Reader("cline_cli", BUILT_IN_VERSION, "object", matches, read, signature=_SIGNATURE)
