"""Tool calls of any agent, as activities and as changes to files."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from ...knowledge.conversation import Activity
from ..rebuilding import patches, shell
from ..rebuilding.files import Edit, Moment, replacing, resolve
from .draft import Draft
from .questions import options_of as options_of
from .values import Json, first_string, objects, sequence, string

Outcome = Literal["ok", "error", "rejected"]
Kind = Literal["command", "write", "edit", "delete", "read", "other"]

_TOOLS: dict[Kind, str] = {
    "command": "bash bash_tool powershell shell shell_command local_shell exec_command container.exec"
    " run_shell_command run_in_terminal run_terminal_cmd",
    "write": "write create_file write_file",
    "edit": "edit multiedit str_replace replace search_replace replace_string_in_file insert_edit_into_file edit_file",
    "delete": "delete_file",
    "read": "read view read_file read_many_files grep glob ls list_dir list_directory search_file_content grep_search"
    " file_search view_image",
}
_KINDS: dict[str, Kind] = {name: kind for kind, names in _TOOLS.items() for name in names.split()}
_PATH = ("file_path", "filePath", "path", "absolute_path", "notebook_path", "dir_path")
_SUMMARY = ("query", "url", "pattern", "description", "skill", "subject", "title", "name")
_SHELL_OPTION = re.compile(r"-l?c|-Command|/c", re.IGNORECASE)
_EXIT_CODE = re.compile(r"^(?:Exit [cC]ode:?|Process exited with code) (-?\d+)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Call:
    anchor: str
    name: str
    arguments: Json
    moment: Moment

    @property
    def kind(self) -> Kind:
        return _KINDS.get(self.name.lower(), "other")

    @property
    def path(self) -> str:
        return first_string(self.arguments, *_PATH)


def begin(draft: Draft, id: str, name: str, arguments: Json, at: Any = None) -> Call:
    """Notes a call where it stands in the conversation. `end` gives it its effect."""
    moment = draft.moment(at)
    if folder := first_string(arguments, "workdir", "cwd", "directory"):
        moment = replace(moment, cwd=folder if folder == draft.cwd else resolve(folder, draft.cwd))
    call = Call(draft.unique(id or f"{draft.last or 'start'}-call"), name, arguments, moment)
    for activity in _activities(call):
        draft.do(activity)
    return call


def end(
    draft: Draft,
    call: Call,
    outcome: Outcome | None,
    output: str = "",
    *,
    original: str | None = None,
    existed: bool = False,
) -> None:
    """A call that failed or was refused changes no file. One whose result the log lacks is taken to have worked."""
    for activity in _activities(call):
        kept = output if activity.kind == "command" and outcome != "rejected" else ""
        draft.do(replace(activity, outcome=outcome, output=kept or None))
    if outcome in ("error", "rejected"):
        return
    if patch := _patch(call):
        for change in patches.changes(patch):
            patches.apply(change, draft.files, call.moment)
    elif call.kind == "command":
        shell.replay(_command(call.arguments), draft.files, call.moment)
    elif call.path and call.kind == "write":
        content = call.arguments.get("content", call.arguments.get("file_text"))
        draft.files.write(
            call.path, content if isinstance(content, str) else None, "tool", call.moment, created=not existed
        )
    elif call.path and call.kind == "edit":
        draft.files.edit(call.path, _edit(call.arguments), "tool", call.moment, original=original)
    elif call.path and call.kind == "delete":
        draft.files.delete(call.path, call.moment)


def outcome_in(output: str) -> Outcome | None:
    """What the exit code at the top of a command's output says."""
    code = _EXIT_CODE.search(output[:2000].partition("\nOutput:")[0])
    return None if code is None else "ok" if code[1] == "0" else "error"


def _activities(call: Call) -> Iterator[Activity]:
    moment, arguments = call.moment, call.arguments
    activity = Activity(call.anchor, call.kind, "", moment.turn_anchor, moment.at, call.name or None, cwd=moment.cwd)
    if patch := _patch(call):
        for number, change in enumerate(patches.changes(patch)):
            anchor = f"{call.anchor}-{number}" if number else call.anchor
            yield replace(activity, anchor=anchor, kind=change.kind, target=change.path)
    elif call.kind == "command":
        purpose = first_string(arguments, "description", "explanation", "justification")
        yield replace(activity, target=shell.without_contents(_command(arguments)), purpose=purpose or None)
    else:
        summary = call.path or first_string(arguments, *_SUMMARY)
        yield replace(activity, target=summary if 0 < len(summary) <= 500 else call.name)


def _patch(call: Call) -> str:
    """The patch of an `apply_patch` call, which early versions of Codex sent as a command."""
    words = sequence(call.arguments.get("command"))
    if len(words) == 2 and words[0] in ("apply_patch", "applypatch"):
        return string(words[1])
    if call.kind == "command" and (command := _command(call.arguments)).startswith("apply_patch"):
        return command[command.find(patches.BEGIN) :] if command.count(patches.BEGIN) == 1 else ""
    return first_string(call.arguments, "input", "patch") if call.name == "apply_patch" else ""


def _command(arguments: Json) -> str:
    command = arguments.get("command") or arguments.get("cmd")
    words = [string(word) for word in sequence(command)]
    if (
        len(words) >= 3
        and _SHELL_OPTION.fullmatch(words[-2])
        and re.search(r"(?i)(?:sh|shell|cmd)(?:\.exe)?$", words[0])
    ):
        return words[-1]
    return string(command) or shlex.join(words)


def _edit(arguments: Json) -> Edit:
    def edit(content: str) -> str | None:
        result: str | None = content
        for step in objects(arguments.get("edits")) or [arguments]:
            old = first_string(step, "old_string", "old_str", "oldString")
            new = first_string(step, "new_string", "new_str", "newString")
            everywhere = any(step.get(key) for key in ("replace_all", "allow_multiple", "expected_replacements"))
            if result is None or not (old or new):
                return None
            result = replacing(old, new, everywhere=everywhere)(result)
        return result

    return edit
