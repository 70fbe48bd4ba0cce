"""Adding a table to somebody else's TOML file and taking it out again. Each change is checked by reading it back.

tomlkit is not used: after a dotted key it puts the table where it swallows the keys that follow.
"""

import json
import re
import tomllib
from contextlib import suppress
from typing import Any

from ...knowledge.errors import OnrecordError
from .files import TextFile


def tables(file: TextFile, parent: str) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError, RecursionError):
        if isinstance(found := tomllib.loads(file.text).get(parent, {}), dict):
            return found
    raise OnrecordError(f"{file.path} is not TOML with a table `{parent}`, so it was left alone. Mend it first.")


def with_table(file: TextFile, parent: str, name: str, fields: dict[str, object]) -> str:
    """The values are strings and lists of them, which JSON spells as TOML does."""
    lines = [f"[{parent}.{name}]", *(f"{k} = {json.dumps(v, ensure_ascii=False)}" for k, v in fields.items())]
    text = file.text + file.lines("\n" * bool(file.text) + "\n".join(lines) + "\n")
    return _checked(file, text, parent, tables(file, parent) | {name: fields})


def without_table(file: TextFile, parent: str, name: str) -> str:
    """With its subtables. Comments after its last key are taken to be about what follows."""
    table = rf"(?m)(\r?\n)?^\[{parent}\.{name}(?:\..+)?\].*(?:(?:\n[ \t]*(?:#.*)?\r?$)*\n[ \t]*[^\s#\[].*)*\n?"
    # A line end before the table goes with it only if no other line needs it.
    text = re.sub(table, lambda found: found[1] or "" if _is_needed(file.text, found) else "", file.text)
    return _checked(file, text, parent, {key: value for key, value in tables(file, parent).items() if key != name})


def _is_needed(text: str, found: re.Match[str]) -> bool:
    return found.end() < len(text) and not text.endswith("\n", 0, found.start())


def _checked(file: TextFile, text: str, parent: str, wanted: dict[str, Any]) -> str:
    with suppress(tomllib.TOMLDecodeError):
        if {parent: {}} | tomllib.loads(text) == tomllib.loads(file.text) | {parent: wanted}:
            return text
    raise OnrecordError(f"{file.path} was left alone. Give each entry of `{parent}` a table of its own, and try again.")
