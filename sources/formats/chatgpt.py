"""ChatGPT data exports."""

import json
import re

from ...text.times import iso
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from ..rebuilding import canvas, names
from . import tools, trees
from .draft import MACHINE_TEXT, OTHER_BRANCH, UNKNOWN_BLOCK, Draft, with_attachments
from .values import Json, dig, embedded, first_string, identifier, is_uuid, mapping, objects, sequence, string

_SIGNATURE = r'"mapping"\s*:\s*\{\s*"[^"]*"\s*:\s*\{\s*"(?:id|message|children|parent)"'
_SPOKEN = ("text", "multimodal_text", "code", "")
_SILENT = ("thoughts", "reasoning_recap", "model_editable_context", "execution_output", "system_error")
_MARKER = re.compile("( ?)\ue200([^\ue200\ue201]*)\ue201")
_OLD_CITATION = re.compile(" ?【[^【】†\n]{1,40}†[^【】\n]*】")
_STRAY = re.compile("[\ue200-\ue206]")
_FAILED = re.compile(r"(?i)\s*(?:failed|error|could not|unable)")


def matches(item: Json) -> bool:
    nodes = mapping(item.get("mapping")).values()
    is_tree = any(isinstance(node, dict) and "message" in node and {"parent", "children"} & set(node) for node in nodes)
    return is_tree or ("mapping" in item and bool({"current_node", "conversation_id", "create_time"} & set(item)))


def read(chat: Json, origin: Origin) -> Found:
    draft = Draft("chatgpt")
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
        elif _role(message) not in ("system", "tool", ""):
            draft.skipped[UNKNOWN_BLOCK] += 1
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


def without_markers(text: str) -> str:
    """Drops citations and widgets. An entity's name and a link's label stay, being words of the sentence."""
    if text.isascii():
        return text
    return _STRAY.sub("", _OLD_CITATION.sub("", _MARKER.sub(_marker_words, text)))


def _marker_words(marker: re.Match[str]) -> str:
    kind, _, rest = marker[2].partition("\ue202")
    if kind in ("url", "link_title", "video"):
        return marker[1] + rest.partition("\ue202")[0]
    try:
        fields = sequence(json.loads(rest)) if kind.endswith("entity") else []
    except (ValueError, RecursionError):
        fields = []
    if len(fields) > 1:
        return marker[1] + string(fields[1])
    return marker[1] if marker.string[marker.end() : marker.end() + 1].isalnum() else ""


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
    if hidden or kind == "user_editable_context":
        draft.skipped[MACHINE_TEXT] += _role(message) == "user"
    elif kind not in _SPOKEN:
        draft.skipped[UNKNOWN_BLOCK] += kind not in _SILENT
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
