"""Lenient access to parsed JSON, in which any field may be absent, null or of another type."""

import json
import re
from typing import Any

Json = dict[str, Any]

_SPOKEN = ("text", "content", "message", "prompt", "body", "parts", "value", "question", "answer")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def identifier(value: Any) -> str:
    return str(value) if isinstance(value, str | int) and not isinstance(value, bool) else ""


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def sequence(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def objects(value: Any) -> list[Json]:
    return [item for item in sequence(value) if isinstance(item, dict)]


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = mapping(value).get(key)
    return value


def first_string(value: Any, *keys: str) -> str:
    return next((found for key in keys if (found := string(dig(value, key)))), "")


def parsed(value: Any) -> Any:
    """Returns a value that may have been stored as JSON text, or None if that is damaged."""
    try:
        return json.loads(value, strict=False) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def embedded(value: Any) -> Json:
    """An object, which may have been stored as a JSON string."""
    return mapping(parsed(value))


def blocks_of(content: Any) -> list[Json]:
    """Returns a message's blocks. A bare string is one block of text."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else objects(content)


def text_of(content: Any) -> str:
    """The text of a string, of a block with a `text`, or of a list of either."""
    parts = content if isinstance(content, list) else [content]
    return "\n".join(text for part in parts if (text := string(part) or string(dig(part, "text"))))


def holds_prose(value: Any) -> bool:
    """Whether an object has a sentence under a key that usually holds speech."""
    waiting = [(value, False)]
    while waiting:
        node, spoken = waiting.pop()
        if spoken and len(string(node).split(None, 3)) > 3:
            return True
        waiting += [(item, spoken) for item in sequence(node)]
        waiting += [(item, key in _SPOKEN) for key, item in mapping(node).items()]
    return False


def is_uuid(value: str) -> bool:
    return bool(_UUID.search(value))
