"""Grok's account export, `prod-grok-backend.json`."""

import re
from typing import Any

from ...text.times import iso
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from ..rebuilding import names
from . import agents, trees
from .draft import MACHINE_TEXT, OTHER_BRANCH, Draft
from .values import Json, dig, first_string, is_uuid, mapping, objects, string

_SIGNATURE = r'"conversations"\s*:\s*\[\s*\{\s*"conversation"\s*:'
_CARD = re.compile(r" ?<(grok:render|xai:tool_usage_card)\b(?:[^<>]*/>|.*?(?:</\1>|\Z))", re.DOTALL)


def matches(item: Json) -> bool:
    return isinstance(item.get("conversation"), dict) and isinstance(item.get("responses"), list)


def read(item: Json, origin: Origin) -> Found:
    draft, chat = Draft("grok"), mapping(item.get("conversation"))
    listed = [mapping(entry.get("response")) or entry for entry in objects(item.get("responses"))]
    ordered = sorted(listed, key=_created) if all(map(_created, listed)) else listed
    responses = {first_string(one, "_id", "response_id", "id") or f"#{n}": one for n, one in enumerate(ordered)}
    times = {id: f"{n:09}" for n, id in enumerate(responses)}
    path = trees.thread(_parents(responses), times, string(chat.get("leaf_response_id")))
    draft.skipped[OTHER_BRANCH] += len(responses) - len(path)
    for id in path:
        _response(draft, responses[id], "" if id.startswith("#") else id)
    id = first_string(chat, "id", "conversation_id", "_id")
    yield from draft.finish(
        id,
        string(chat.get("title")),
        started=_time(chat.get("create_time")),
        updated=_time(chat.get("modify_time")),
        global_anchors=all(map(is_uuid, draft.turns)),
        url=id and f"https://grok.com/c/{id}",
    )


def _time(value: Any) -> str | None:
    """ISO text, or a date as MongoDB exports it."""
    return iso(dig(value, "$date", "$numberLong") or dig(value, "$date") or value)


def _created(response: Json) -> str:
    return _time(response.get("create_time")) or ""


def _sender(response: Json) -> str:
    return string(response.get("sender")).lower()


def _parents(responses: dict[str, Json]) -> dict[str, str]:
    """A response whose parent is not in the export follows the one before it, unless it is the first prompt, edited."""
    named = {id: string(response.get("parent_response_id")) for id, response in responses.items()}
    is_tree, root = any(parent in named for parent in named.values()), next(iter(named.values()), "")
    parents, before = {}, ""
    for id, parent in named.items():
        restarts = is_tree and parent == root and _sender(responses[id]) == "human"
        parents[id] = parent if parent in named else "" if restarts else before
        before = id
    return parents


def _response(draft: Draft, response: Json, anchor: str) -> None:
    sender, text, at = _sender(response), string(response.get("message")), _created(response)
    if response.get("is_control") or sender == "system":
        draft.skipped[MACHINE_TEXT] += 1
    elif sender in ("human", "user"):
        draft.say("user", text, anchor, at)
    elif sender.startswith(("assistant", "grok")):
        text = _CARD.sub("", text)
        made = [tag for tag in agents.elements(text) if tag.name == "xaiArtifact"]
        words = text
        for tag in reversed(made):
            words = words[: tag.start] + words[tag.end :]
        draft.say("assistant", words.strip(), anchor, at)
        for tag in made:
            about = dict(re.findall(r'(\w+)="([^"]*)"', text[tag.start : text.index(">", tag.start)]))
            title = names.titled(about.get("title") or "Untitled", about.get("contentType", ""))
            key = f"artifact:{about.get('artifact_id') or title}"
            draft.files.write(key, tag.content.removeprefix("\n"), "artifact", draft.moment(at), name=title)
    else:
        draft.not_understood(response)


READER = Reader("grok", BUILT_IN_VERSION, "object", matches, read, signature=_SIGNATURE)
