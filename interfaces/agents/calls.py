"""What an agent sends to a hook, in any agent's spelling. `sources` knows tool calls too, but is slow to import."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

_NOT_TYPED = re.compile(r"<(hook_context|task-notification|system-reminder)>.*?(?:</\1>|\Z)", re.DOTALL)
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$", re.MULTILINE)
_HUNK = re.compile(r"^@@.*", re.MULTILINE)
_OLD = ("old_string", "old_str", "oldString")
_NEW = ("new_string", "new_str", "newString", "new_source")
_WHOLE = ("content", "contents", "file_text")


class Edit(NamedTuple):
    path: str
    old: str | None  # None if the whole file is written, and empty if text is only added
    new: str
    everywhere: bool = False

    def applied(self, text: str) -> str:
        """Returns what becomes of a text whose lines end in LF."""
        if self.old is None:
            return self.new
        old = self.old.replace("\r\n", "\n")
        return text.replace(old, self.new, -1 if self.everywhere else 1) if old else f"{text}{self.new}\n"


class Call(NamedTuple):
    sent: dict[str, Any]

    @property
    def folder(self) -> Path:
        root = next(iter(self.sent.get("workspace_roots") or ()), "")
        # Cursor spells a Windows folder as in a URL.
        return Path(re.sub(r"^/(?=[A-Za-z]:)", "", _text(self.sent, "cwd") or root)).resolve()

    @property
    def conversation(self) -> str | None:
        """A subagent counts as a conversation of its own, since it sees nothing that its parent was told."""
        ids = _text(self.sent, "conversation_id", "session_id", "sessionId"), _text(self.sent, "agent_id", "agentId")
        return "-".join(filter(None, ids)) or None

    @property
    def prompt(self) -> str:
        return _NOT_TYPED.sub("", _text(self.sent, "prompt")).strip()

    @property
    def transcript(self) -> str:
        return _text(self.sent, "transcript_path")

    @property
    def is_resumed(self) -> bool:
        return self.sent.get("source") == "resume"

    @property
    def is_from_a_guest(self) -> bool:
        """Whether a hook of Claude Code's was started by Cursor or Copilot, which read its settings too."""
        return "cursor_version" in self.sent or ("timestamp" in self.sent and not self.transcript)

    @property
    def edits(self) -> list[Edit]:
        """Known by the shape of the arguments, since some agents ignore a hook's matcher."""
        arguments: Any = self.sent.get("tool_input") or self.sent.get("toolArgs") or {}
        if isinstance(arguments, str):
            arguments = json.loads(arguments if arguments.startswith("{") else json.dumps({"input": arguments}))
        if (patch := _text(arguments, "command", "input", "patch").lstrip()).startswith("*** Begin Patch"):
            return list(_patched(patch))
        path = _text(arguments, "file_path", "filePath", "path", "notebook_path")
        if path and any(key in arguments for key in _WHOLE):
            return [Edit(path, None, _text(arguments, *_WHOLE))]
        return [
            Edit(path, _text(step, *_OLD), _text(step, *_NEW), bool(step.get("replace_all")))
            for step in arguments.get("edits") or [arguments]
            if path and any(key in step for key in _NEW)
        ]


def _text(fields: dict[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")


def _patched(patch: str) -> Iterator[Edit]:
    """One edit for each hunk. A deleted file is one that is written empty."""
    parts = _PATCHED_FILE.split(patch.replace("\r\n", "\n"))
    for verb, path, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        hunks = [[line for line in hunk.split("\n") if line[:1] in tuple(" +-")] for hunk in _HUNK.split(body)]
        for lines in [hunk for hunk in hunks if hunk] or [[]]:
            old, new = ("\n".join(line[1:] for line in lines if line[0] != other) for other in "+-")
            yield Edit(path.strip(), old if verb == "Update" else None, new)
