"""The edits in a tool call. They are known by the shape of its arguments, since some agents ignore a hook's matcher."""

from collections.abc import Iterator
from typing import Any

from ...sources.formats.values import Json, embedded, first_string, objects, string
from ...sources.rebuilding import patches
from ...sources.rebuilding.files import Edit, replacing

_OLD = ("old_string", "old_str", "oldString")
_NEW = ("new_string", "new_str", "newString", "new_source")
_WHOLE = ("content", "contents", "file_text")


def edits_in(given: Any) -> Iterator[tuple[str, Edit]]:
    """Yields each path with what is done to its text. A deleted file is one that is written empty."""
    arguments = embedded(given) or {"input": string(given)}
    path = first_string(arguments, "file_path", "filePath", "path", "notebook_path")
    if (patch := first_string(arguments, "command", "input", "patch").lstrip()).startswith(patches.BEGIN):
        for change in patches.changes(patch):
            yield change.path, patches.hunks(change.body) if change.kind == "edit" else _writing(change.body)
    elif path and _has(arguments, _WHOLE):
        yield path, _writing(first_string(arguments, *_WHOLE))
    elif path:
        for step in (step for step in objects(arguments.get("edits")) or [arguments] if _has(step, _NEW)):
            old, new = first_string(step, *_OLD), first_string(step, *_NEW)
            yield path, replacing(old, new, everywhere=bool(step.get("replace_all")))


def _writing(text: str) -> Edit:
    return lambda _: text


def _has(arguments: Json, keys: tuple[str, ...]) -> bool:
    return any(key in arguments for key in keys)
