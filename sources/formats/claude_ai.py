"""Claude.ai data exports, and single chats that a browser tool saved."""

import html
import re
from dataclasses import replace
from datetime import datetime
from itertools import groupby

from ...knowledge.conversation import Role
from ...knowledge.hashing import stand_in
from ...text.times import iso
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from ..rebuilding import names
from ..rebuilding.files import Moment, replacing
from . import questions, tools, trees
from .draft import MACHINE_TEXT, OTHER_BRANCH, UNKNOWN_BLOCK, Draft, with_attachments
from .values import Json, dig, embedded, first_string, identifier, mapping, objects, sequence, string, text_of

_ROLES: dict[str, Role] = {"human": "user", "user": "user", "assistant": "assistant"}
_SILENT = ("thinking", "redacted_thinking", "tool_use", "tool_result", "token_budget", "image", "flag")
_INLINE_ARTIFACT = re.compile(r"<antArtifact\s([^<>]*)>\n?(.*?)(</antArtifact>|\Z)", re.DOTALL)
_INLINE_THINKING = re.compile(r"^[ \t]*<antThinking>.*?(?:</antThinking>\s*|\Z)", re.DOTALL | re.MULTILINE)
_PLACEHOLDER = re.compile(r"```\s?(?:This block is not supported|Viewing artifacts created via)[^`]*```\n*")


def matches(item: Json) -> bool:
    design = "uuid" in item and "project" in item and isinstance(item.get("messages"), list)
    return "chat_messages" in item or design


def read(chat: Json, origin: Origin) -> Found:
    draft = Draft("claude_ai")
    messages = objects(chat.get("chat_messages") or chat.get("messages"))
    visible = _visible(messages, string(chat.get("current_leaf_message_uuid")))
    draft.skipped[OTHER_BRANCH] += len(messages) - len(visible)
    for message in visible:
        _message(draft, message)
    id = identifier(chat.get("uuid"))
    yield from draft.finish(
        id,
        first_string(chat, "name", "title"),
        started=chat.get("created_at"),
        updated=chat.get("updated_at"),
        url=id and f"https://claude.ai/chat/{id}",
        collection=string(dig(chat, "project", "name")) or string(chat.get("project_uuid")),
        account=string(dig(chat, "account", "uuid")),
    )


def _role(message: Json) -> Role | None:
    return _ROLES.get(first_string(message, "sender", "role").lower())


def _visible(messages: list[Json], leaf: str) -> list[Json]:
    ordered = _by_time(messages)
    by_id = {identifier(message.get("uuid")): message for message in ordered}
    parents = {id: string(message.get("parent_message_uuid")) for id, message in by_id.items()}
    roots = [id for id, parent in parents.items() if parent not in by_id]
    # With a link missing, following parents would lose all that came before it.
    linked = len({parents[id] for id in roots}) == 1 and all(_role(by_id[id]) == "user" for id in roots)
    if not linked or len(by_id) < len(ordered) or len(roots) == len(ordered):
        return ordered
    return [by_id[id] for id in trees.thread(parents, {}, leaf)]


def _by_time(messages: list[Json]) -> list[Json]:
    """Messages of the same instant take turns, starting with whoever is due to speak."""
    if not all(iso(message.get("created_at")) for message in messages):
        return messages
    ordered: list[Json] = []
    for _, group in groupby(sorted(messages, key=_instant), key=_instant):
        tied = list(group)
        due = "assistant" if ordered and _role(ordered[-1]) == "user" else "user"
        ordered += sorted(tied, key=lambda message: _role(message) != due) if len(tied) == 2 else tied
    return ordered


def _instant(message: Json) -> tuple[str, int]:
    value = message.get("created_at")
    try:
        fraction = datetime.fromisoformat(string(value)).microsecond
    except ValueError:
        fraction = 0
    return iso(value) or "", fraction


def _message(draft: Draft, message: Json) -> None:
    role, content = _role(message), message.get("content")
    if role is None:
        draft.not_understood(message, UNKNOWN_BLOCK)
        return
    draft.expect(message, "text", "content")
    blocks = objects(content) or objects(dig(content, "contentBlocks"))
    text = _words(draft, message, blocks)
    anchor, at = identifier(message.get("uuid")), message.get("created_at")
    if role == "user":
        if (rest := questions.add_pairs(draft, text, anchor or stand_in(role, text), at)) is not None:
            text, anchor = rest, anchor and f"{anchor}-more"
        attachments = objects(message.get("attachments"))
        attached = [(string(file.get("file_name")), string(file.get("extracted_content"))) for file in attachments]
        draft.say(role, with_attachments(text, [file for file in attached if file[1]]), anchor, at)
        draft.open_questions.clear()  # a form is gone once the person writes
        return
    inline: list[tuple[Json, str, bool]] = []
    if "<ant" in text:
        text = _INLINE_ARTIFACT.sub(lambda found: _lift(found, inline), _INLINE_THINKING.sub("", text))
    draft.say(role, text, anchor, at)
    for attributes, body, closed in inline:
        _write_artifact(draft, attributes, body, draft.moment(at), exact=closed)
    _tool_calls(draft, blocks, anchor, at)


def _words(draft: Draft, message: Json, blocks: list[Json]) -> str:
    """The top-level text also holds the thinking, so it is used only when no block says anything."""
    kinds = [string(block.get("type")) for block in blocks]
    draft.skipped[MACHINE_TEXT] += kinds.count("injected_prompt_block")
    for kind, block in zip(kinds, blocks, strict=True):
        if kind not in (*_SILENT, "text", "voice_note", "injected_prompt_block"):
            draft.not_understood(block, UNKNOWN_BLOCK)
    spoken = [string(block.get("text")) for block in blocks if block.get("type") in ("text", "voice_note")]
    if any(text.strip() for text in spoken):
        return "\n\n".join(text for text in spoken if text.strip())
    content = message.get("content")
    text = string(message.get("text")) or string(content) or first_string(content, "content", "text")
    for block in blocks:
        if hidden := first_string(block, "thinking", "prompt").strip():
            text = text.replace(hidden, "")
    return _PLACEHOLDER.sub("", text)


def _lift(found: re.Match[str], inline: list[tuple[Json, str, bool]]) -> str:
    attributes = {key: html.unescape(value) for key, value in re.findall(r'\b(\w+)="([^"]*)"', found[1])}
    if not first_string(attributes, "identifier", "title"):
        return found[0]
    inline.append((attributes, found[2], bool(found[3])))
    return f"[Artifact: {first_string(attributes, 'title', 'identifier')}]"


def _artifact_key(attributes: Json) -> str:
    return f"artifact:{first_string(attributes, 'id', 'identifier', 'title')}"


def _write_artifact(draft: Draft, attributes: Json, content: str, moment: Moment, *, exact: bool = True) -> None:
    title = first_string(attributes, "title", "id", "identifier") or "Untitled"
    name = names.titled(title, string(attributes.get("language")), string(attributes.get("type")))
    draft.files.write(_artifact_key(attributes), content, "artifact", moment, name=name, exact=exact)


def _tool_calls(draft: Draft, blocks: list[Json], anchor: str, at: object) -> None:
    """Results follow their calls in order; their ids are often missing."""
    results = [block for block in blocks if block.get("type") == "tool_result"]
    for use in (block for block in blocks if block.get("type") == "tool_use"):
        id, name = identifier(use.get("id")), string(use.get("name"))
        fitting = [r for r in results if id and r.get("tool_use_id") == id] or [
            r for r in results if r.get("name") in (name, None) and not (id and r.get("tool_use_id"))
        ]
        result = results.pop(results.index(fitting[0])) if fitting else {}
        output = text_of(result.get("content"))
        ran = embedded(output) if name == "bash_tool" else {}
        failed = result.get("is_error") or ran.get("returncode") or (name == "artifacts" and output.startswith("Error"))
        call = tools.begin(draft, id or (anchor and f"{anchor}-call"), name, mapping(use.get("input")), at)
        output = string(ran.get("stdout")) + string(ran.get("stderr")) if "returncode" in ran else output
        tools.end(draft, call, "error" if failed else "ok" if result else None, output)
        if name == "artifacts" and not failed:
            _artifact_call(draft, call.arguments, call.moment)
        if name.startswith("ask_user_input") and not failed:
            questions.pose(draft, call.arguments.get("questions"), f"{anchor or draft.last}-form", at)
        resources = [item.get("file_path") for item in objects(result.get("content"))]
        for path in (*sequence(call.arguments.get("filepaths")), *resources) if name == "present_files" else ():
            if string(path) and not failed:
                draft.files.mention(string(path), call.moment)


def _artifact_call(draft: Draft, arguments: Json, moment: Moment) -> None:
    key, moment = _artifact_key(arguments), replace(moment, cwd=None)
    if arguments.get("command") != "update" and isinstance(arguments.get("content"), str):
        _write_artifact(draft, arguments, arguments["content"], moment)
    elif draft.files.get(key, moment):
        edit = replacing(string(arguments.get("old_str")), string(arguments.get("new_str")))
        draft.files.edit(key, edit, "artifact", moment)


READER = Reader("claude_ai", BUILT_IN_VERSION, "object", matches, read, signature=r'"chat_messages"\s*:')
