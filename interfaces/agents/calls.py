"""What an agent sends to a hook, in any agent's spelling. `sources` knows tool calls too, but is slow to import."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

_NOT_TYPED = re.compile(r"<(hook_context|task-notification|system-reminder)>.*?(?:</\1>|\Z)", re.DOTALL)
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_HUNK = re.compile(r"^@@.*", re.MULTILINE)
_OLD = ("old_string", "old_str", "oldString")
_NEW = ("new_string", "new_str", "newString", "content", "contents", "file_text", "new_source")


class Edit(NamedTuple):
    path: str
    old: str  # empty if the whole file is written
    new: str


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
        arguments = self.sent.get("tool_input") or self.sent.get("toolArgs") or {}
        if isinstance(arguments, str):
            arguments = json.loads(arguments) if arguments.startswith("{") else {"input": arguments}
        if (patch := _text(arguments, "command", "input", "patch").lstrip()).startswith("*** Begin Patch"):
            return list(_patched(patch))
        path = _text(arguments, "file_path", "filePath", "path", "notebook_path")
        steps = [step for step in arguments.get("edits") or [arguments] if any(key in step for key in _NEW)]
        return [Edit(path, _text(step, *_OLD), _text(step, *_NEW)) for step in steps if path]


def _text(fields: dict[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")


def _patched(patch: str) -> Iterator[Edit]:
    """One edit for each hunk. A deleted file is one that is written empty."""
    parts = _PATCHED_FILE.split(patch.replace("\r\n", "\n"))
    for path, body in zip(parts[1::2], parts[2::2], strict=True):
        hunks = [[line for line in hunk.split("\n") if line[:1] in tuple(" +-")] for hunk in _HUNK.split(body)]
        for lines in [hunk for hunk in hunks if hunk] or [[]]:
            old, new = ("\n".join(line[1:] for line in lines if line[0] != other) for other in "+-")
            yield Edit(path.strip(), old, new)
