"""What the readers of Cursor, Copilot CLI, opencode and Cline share."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from ...knowledge.conversation import Skip
from ...text.decoding import json_encoding
from ..reader import Origin
from . import harness, tools
from .draft import MACHINE_TEXT, Draft, with_attachments
from .values import embedded, first_string, parsed, sequence, string

# Who writes in the user's name: a person, a script, or the agent that started this one.
Prompter = Literal["person", "script", "agent"]

DAMAGED_ROW = "a damaged or missing message was passed over"

# These agents' names of tools and arguments, under those that `tools` knows.
_TOOLS = {
    "bash": "execute_command run_terminal_command run_terminal_command_v2",
    "write": "create write_to_file newfilecreated",
    "edit": "strreplace edit_file_v2 replace_in_file apply_diff insert_content search_and_replace editedexistingfile"
    " applieddiff insertcontent searchandreplace",
    "delete_file": "delete filedeleted",
    "apply_patch": "applypatch patch",
    "read": "readfile read_file_v2 read_files list list_files listfilestoplevel listfilesrecursive list_dir_v2"
    " search_files searchfiles ripgrep_raw_search rg glob_file_search",
}
_ARGUMENTS = {
    "path": "relativeWorkspacePath targetFile target_file",
    "content": "contents",
    "patch": "patchText",
    "old_string": "old_text",
    "new_string": "new_text",
    "replace_all": "replaceAll",
    "cwd": "working_directory workingDirectory",
}
_TOOL_NAMES = {other: name for name, others in _TOOLS.items() for other in others.split()}
_ARGUMENT_NAMES = {other: name for name, others in _ARGUMENTS.items() for other in others.split()}
_OPENING = re.compile(r"<([A-Za-z][\w-]*)(?: [^<>]*)?>")


@dataclass(frozen=True, slots=True)
class Element:
    name: str
    content: str
    start: int
    end: int


def elements(text: str) -> Iterator[Element]:
    """Yields the outermost closed tags. What they hold is not escaped, so no XML parser can read them."""
    at, unclosed = 0, set[str]()
    while opening := _OPENING.search(text, at):
        name, at = opening[1], opening.end()
        if name in unclosed or (close := text.find(f"</{name}>", at)) < 0:
            unclosed.add(name)
        else:
            at = close + len(name) + 3
            yield Element(name, text[opening.end() : close], opening.start(), at)


def prompt(
    draft: Draft, by: Prompter, text: str, anchor: str, at: Any, attachments: Iterable[tuple[str, str]] = ()
) -> None:
    """Adds what stands in the user's name. As with `codex exec`, a script's prompt counts as the assistant's."""
    typed = harness.classify(text)
    if by == "agent" or (by == "script" and typed.kind != "speech"):
        draft.skipped[MACHINE_TEXT] += 1
    elif by == "script":
        draft.say("assistant", typed.text, anchor, at, act="automated")
    elif text.strip():
        attached = replace(typed, text=with_attachments(typed.text, attachments))
        harness.add(draft, attached if typed.kind == "speech" else typed, anchor, at)


def begin(draft: Draft, id: str, name: str, arguments: Any, at: Any) -> tools.Call:
    """Notes a tool call whose arguments are an object, its JSON, or a bare patch."""
    given = embedded(arguments) or {"patch": string(arguments)}
    renamed = {_ARGUMENT_NAMES[key]: value for key, value in given.items() if key in _ARGUMENT_NAMES}
    return tools.begin(draft, id, _TOOL_NAMES.get(name.lower(), name), renamed | given, at)


def options(listed: Any) -> list[tuple[str, str]]:
    """Returns the labels and descriptions of a question's options, which are strings or objects."""
    pairs = (
        (string(one) or first_string(one, "label", "answer", "title", "const"), first_string(one, "description"))
        for one in sequence(listed)
    )
    return [pair for pair in pairs if pair[0]]


def folders_of(origin: Origin) -> list[str]:
    """Returns the names of the folders around a file, the nearest first, on disk or in an archive."""
    return [*reversed(re.split(r"[\\/!]", origin.subject)[:-1]), "", ""]


def stored(path: Path) -> Any:
    """Returns the JSON in a small file that goes with a log, or None if the file is missing or damaged."""
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None
    return parsed(data.decode(json_encoding(data), "replace"))


def damage(count: int) -> list[Skip]:
    return [Skip(DAMAGED_ROW, count=count, warning=True)] if count else []
