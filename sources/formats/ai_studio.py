"""Prompts that Google AI Studio saves to Drive."""

from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from .draft import UNKNOWN_BLOCK, Draft
from .values import Json, dig, first_string, identifier, objects, string


def matches(item: Json) -> bool:
    return isinstance(item.get("chunkedPrompt"), dict)


def read(chat: Json, origin: Origin) -> Found:
    draft = Draft("ai_studio")
    for chunk in objects(dig(chat, "chunkedPrompt", "chunks")):
        pieces = (string(part.get("text")) for part in objects(chunk.get("parts")) if not part.get("thought"))
        if chunk.get("role") in ("user", "model") and not chunk.get("isThought"):
            role = "user" if chunk["role"] == "user" else "assistant"
            draft.say(role, string(chunk.get("text")) or "".join(pieces), at=chunk.get("createTime"))
        elif not chunk.get("isThought"):
            draft.not_understood(chunk, UNKNOWN_BLOCK)
    title = first_string(chat, "displayName", "title") or origin.name.removesuffix(".json").removesuffix(".JSON")
    # Branches are separate files that open alike. Sharing an id, they merge, and none abandons another's turns.
    yield from draft.finish(
        identifier(chat.get("id")), title, started=chat.get("createTime"), updated=chat.get("updateTime"), whole=False
    )


READER = Reader("ai_studio", BUILT_IN_VERSION, "object", matches, read, signature=r'"chunkedPrompt"\s*:')
