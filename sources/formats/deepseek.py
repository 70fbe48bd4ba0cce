"""DeepSeek's data export. Its tree looks like ChatGPT's, but a message is a list of fragments and has no author."""

import re
from itertools import groupby

from ...knowledge.conversation import Role
from ...text.times import iso
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from . import trees
from .draft import OTHER_BRANCH, UNKNOWN_BLOCK, Draft, with_attachments
from .values import Json, dig, first_string, identifier, mapping, objects, sequence, string

_SIGNATURE = r'"inserted_at"\s*:[^{}]*"mapping"\s*:'
_ROLES: dict[str, Role] = {"REQUEST": "user", "RESPONSE": "assistant"}
_SILENT = re.compile(r"THINK|SEARCH|READ_LINK|FILE|TIP|TEMPLATE_RESPONSE|TOOL_\w+")
_CITATION = re.compile(r" ?\[(?:citation|reference):\d+\]")


def matches(item: Json) -> bool:
    nodes = mapping(item.get("mapping")).values()
    return bool(nodes) and ("inserted_at" in item or any("fragments" in mapping(dig(n, "message")) for n in nodes))


def read(chat: Json, origin: Origin) -> Found:
    draft = Draft("deepseek")
    nodes = {id: node for id, node in mapping(chat.get("mapping")).items() if isinstance(node, dict)}
    listed = {identifier(child): id for id, node in nodes.items() for child in sequence(node.get("children"))}
    parents = {id: identifier(node.get("parent")) or listed.get(id, "") for id, node in nodes.items()}
    times = {id: iso(dig(node, "message", "inserted_at")) or "" for id, node in nodes.items()}
    # Nodes are numbered as they are made, which settles a tie within one second.
    path = trees.thread(parents, {id: at and f"{at} {id:>9}" for id, at in times.items()})
    draft.skipped[OTHER_BRANCH] += sum(bool(nodes[id].get("message")) for id in nodes.keys() - set(path))
    for id in path:
        if message := mapping(nodes[id].get("message")):
            _message(draft, message, id, times[id])
    id = identifier(chat.get("id"))
    yield from draft.finish(
        id,
        string(chat.get("title")),
        started=chat.get("inserted_at"),
        updated=chat.get("updated_at"),
        url=id and f"https://chat.deepseek.com/a/chat/s/{id}",
    )


def _message(draft: Draft, message: Json, anchor: str, at: str) -> None:
    fragments = objects(message.get("fragments"))
    if "fragments" not in message:
        draft.not_understood(message)
    kinds = [string(fragment.get("type")) for fragment in fragments]
    for kind, fragment in zip(kinds, fragments, strict=True):
        if kind not in _ROLES and not _SILENT.fullmatch(kind):
            draft.not_understood(fragment, UNKNOWN_BLOCK)
    files = [file for holder in (message, *fragments) for file in objects(holder.get("files"))]
    uploads = [(first_string(file, "file_name", "name"), "") for file in files]
    spoken = [(_ROLES[kind], fragment) for kind, fragment in zip(kinds, fragments, strict=True) if kind in _ROLES]
    for role, own in groupby(spoken, key=lambda pair: pair[0]):
        text = "\n\n".join(filter(None, (string(fragment.get("content")).strip() for _, fragment in own)))
        if role == "user":
            draft.say("user", with_attachments(text, uploads), anchor, at)
        else:
            draft.say("assistant", _CITATION.sub("", text), anchor, at)


READER = Reader("deepseek", BUILT_IN_VERSION, "object", matches, read, priority=10, signature=_SIGNATURE)
