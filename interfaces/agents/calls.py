"""What an agent sends to a hook, in any agent's spelling."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ...sources.formats.values import Json, first_string

_NOT_TYPED = re.compile(r"<(hook_context|task-notification|system-reminder)>.*?(?:</\1>|\Z)", re.DOTALL)


class Call(NamedTuple):
    sent: Json

    @property
    def folder(self) -> Path:
        root = next(iter(self.sent.get("workspace_roots") or ()), "")
        # Cursor spells a Windows folder as in a URL.
        return Path(re.sub(r"^/(?=[A-Za-z]:)", "", first_string(self.sent, "cwd") or root)).resolve()

    @property
    def conversation(self) -> str | None:
        """A subagent counts as a conversation of its own, since it sees nothing that its parent was told."""
        ids = (
            first_string(self.sent, "conversation_id", "session_id", "sessionId"),
            first_string(self.sent, "agent_id", "agentId"),
        )
        return "-".join(filter(None, ids)) or None

    @property
    def prompt(self) -> str:
        return _NOT_TYPED.sub("", first_string(self.sent, "prompt")).strip()

    @property
    def transcript(self) -> str:
        return first_string(self.sent, "transcript_path")

    @property
    def is_resumed(self) -> bool:
        return self.sent.get("source") == "resume"

    @property
    def is_from_a_guest(self) -> bool:
        """Whether a hook of Claude Code's was started by Cursor or Copilot, which read its settings too."""
        return "cursor_version" in self.sent or ("timestamp" in self.sent and not self.transcript)

    @property
    def edits(self) -> list[tuple[str, Callable[[str], str | None]]]:
        if not (arguments := self.sent.get("tool_input") or self.sent.get("toolArgs")):
            return []
        from .edits import edits_in  # only now: a prompt has no time to spare

        return list(edits_in(arguments))
