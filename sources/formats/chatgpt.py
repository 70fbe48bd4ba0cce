"""ChatGPT data exports."""

import re

from ...knowledge.hashing import stand_in
from ...text.times import iso
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from ..rebuilding import canvas, names
from . import tools, trees
from .draft import MACHINE_TEXT, OTHER_BRANCH, UNKNOWN_BLOCK, Draft, with_attachments
from .markup import without_markers as without_markers
from .markup import without_markup
from .values import Json, dig, embedded, first_string, identifier, is_uuid, mapping, objects, sequence, string

_SIGNATURE = r'"mapping"\s*:\s*\{\s*"[^"]*"\s*:\s*\{\s*"(?:id|message|children|parent)"'
_SPOKEN = ("text", "multimodal_text", "code", "")
_SILENT = ("thoughts", "reasoning_recap", "model_editable_context", "execution_output", "system_error")
_WIDGET = "The latest state of the widget is:"
_FAILED = re.compile(r"(?i)\s*(?:failed|error|could not|unable)")


def matches(item: Json) -> bool:
    nodes = mapping(item.get("mapping")).values()
    is_tree = any(isinstance(node, dict) and "message" in node and {"parent", "children"} & set(node) for node in nodes)
    is_chat = is_tree or ("mapping" in item and bool({"current_node", "conversation_id", "create_time"} & set(item)))
    return is_chat or "report_message" in embedded(item.get("widget_state"))


def read(chat: Json, origin: Origin) -> Found:
    draft = Draft("chatgpt")
    if "mapping" not in chat:  # a research report, which newer exports keep in a file of its own
        _report(draft, embedded(chat.get("widget_state")), None)
        yield from draft.finish(draft.last or "", string(chat.get("title")), global_anchors=True)
        return
    nodes = {id: node for id, node in mapping(chat.get("mapping")).items() if isinstance(node, dict)}
    listed = {string(child): id for id, node in nodes.items() for child in sequence(node.get("children"))}
    parents = {id: string(node.get("parent")) or listed.get(id, "") for id, node in nodes.items()}
    times = {id: iso(dig(node, "message", "create_time")) or "" for id, node in nodes.items()}
    path = trees.thread(parents, times, string(chat.get("current_node")))
    draft.skipped[OTHER_BRANCH] += sum(bool(nodes[id].get("message")) for id in nodes.keys() - set(path))
    messages = [{"id": id, **mapping(nodes[id].get("message"))} for id in path]
    document = ""
    for number, message in enumerate(messages):
        following = messages[number + 1] if number + 1 < len(messages) else {}
        if _role(message) == "assistant" and message.get("recipient") not in ("all", None, ""):
            document = _tool_call(draft, message, following if _role(following) == "tool" else {}, document)
        elif _role(message) in ("user", "assistant"):
            _speech(draft, message)
        elif dig(message, "metadata", "is_async_task_result_message"):
            draft.say("assistant", _text(message), identifier(message.get("id")), message.get("create_time"))
        elif _role(message) not in ("system", "tool") and message.get("content") and _role(message) != "developer":
            draft.not_understood(message, UNKNOWN_BLOCK)
        for state in _widget_states(message):
            _report(draft, state, message)
    id = identifier(chat.get("conversation_id")) or identifier(chat.get("id"))
    groups = (string(chat.get("gizmo_id")), string(chat.get("conversation_template_id")))
    forks = (string(dig(message, "metadata", "branching_from_conversation_id")) for message in messages)
    yield from draft.finish(
        id,
        string(chat.get("title")),
        started=chat.get("create_time"),
        updated=chat.get("update_time"),
        global_anchors=all(map(is_uuid, draft.turns)),
        parent_id=next(filter(None, forks), ""),
        url=id and f"https://chatgpt.com/c/{id}",
        collection=next((group for group in groups if group.startswith("g-p-")), ""),
    )


def _widget_states(message: Json) -> list[Json]:
    app, text = dig(message, "metadata", "chatgpt_sdk"), _text(message) if _role(message) == "tool" else ""
    states = (dig(app, "widget_state"), dig(app, "tool_response_metadata", "venus_widget_state"))
    return [embedded(state) for state in (*states, text.removeprefix(_WIDGET) if text.startswith(_WIDGET) else None)]


def _report(draft: Draft, state: Json, carrier: Json | None) -> None:
    """Deep research shows its report in a widget, whose state may be logged several times."""
    report = mapping(state.get("report_message"))
    text = without_markup(_text(report))
    if text and all(turn.text != text for turn in draft.turns.values()):
        id = identifier(report.get("id")) or identifier(dig(carrier, "id"))
        at = report.get("create_time") or dig(carrier, "create_time")
        draft.say("assistant", text, f"report-{id or stand_in(text)}", at)


def _role(message: Json) -> str:
    return string(dig(message, "author", "role"))


def _text(message: Json) -> str:
    content = message.get("content")
    parts = (string(part) or string(dig(part, "text")) for part in sequence(dig(content, "parts")))
    return "\n".join(filter(None, parts)) or string(dig(content, "text")) or string(content)


def _speech(draft: Draft, message: Json) -> None:
    kind, metadata = string(dig(message, "content", "content_type")), mapping(message.get("metadata"))
    anchor, at = identifier(message.get("id")), message.get("create_time")
    hidden = metadata.get("is_visually_hidden_from_conversation") or metadata.get("is_user_system_message")
    if kind in _SPOKEN and not isinstance(message.get("content"), str):
        draft.expect(message.get("content"), "parts", "text")
    if hidden or kind == "user_editable_context":
        draft.skipped[MACHINE_TEXT] += _role(message) == "user"
    elif kind not in _SPOKEN:
        if kind not in _SILENT and not kind.startswith("tether_"):
            draft.not_understood(message, UNKNOWN_BLOCK)
    elif _role(message) == "user" and string(dig(message, "author", "metadata", "real_author")).startswith("tool"):
        draft.withhold(anchor, at)
    elif _role(message) == "user":
        uploads = [(string(file.get("name")), "") for file in objects(metadata.get("attachments"))]
        draft.say("user", with_attachments(_text(message), uploads), anchor, at)
    elif message.get("channel") != "analysis":
        draft.say("assistant", without_markers(_text(message)), anchor, at)


def _tool_call(draft: Draft, message: Json, result: Json, document: str) -> str:
    """Returns the canvas document that is open afterwards."""
    name, body, output = string(message.get("recipient")), _text(message), _text(result)
    arguments = embedded(body) or ({"command": body.removeprefix("bash -lc ")} if name == "container.exec" else {})
    failed = dig(result, "content", "content_type") == "system_error" or _FAILED.match(output)
    failed = failed or (name.startswith("canmore.") and not arguments)  # stopped before the call was complete
    call = tools.begin(draft, identifier(message.get("id")), name, arguments, message.get("create_time"))
    tools.end(draft, call, "error" if failed else "ok" if result else None, output)
    if failed or not name.startswith("canmore."):
        return document
    id = string(dig(result, "metadata", "canvas", "textdoc_id")) or string(arguments.get("textdoc_id"))
    if name == "canmore.create_textdoc" and isinstance(arguments.get("content"), str):
        document = f"canvas:{id or call.anchor}"
        title = names.titled(first_string(arguments, "name") or "Untitled", string(arguments.get("type")))
        draft.files.write(document, arguments["content"], "canvas", call.moment, name=title)
    elif name == "canmore.update_textdoc":
        document = f"canvas:{id}" if draft.files.get(f"canvas:{id}", call.moment) else document
        for step in objects(arguments.get("updates")) if document else ():
            pattern, replacement = string(step.get("pattern")), string(step.get("replacement"))
            edit = canvas.update(pattern, replacement, multiple=bool(step.get("multiple")))
            draft.files.edit(document, edit, "canvas", call.moment)
    return document


READER = Reader("chatgpt", BUILT_IN_VERSION, "object", matches, read, signature=_SIGNATURE)
