"""Agents' own folders: which files in them are logs, and which go with a log.

Agents keep tool output, plans, snapshots of your code and credentials beside their logs. None of that is a chat, even
where it looks like one.
"""

from collections.abc import Set
from pathlib import Path

BESIDE_LOGS = "file or folder that an agent keeps beside its logs"

_CLINE_TASK = frozenset({"ui_messages.json", "api_conversation_history.json"})
_OPENCODE_WORK = frozenset(
    {"auth.json", "mcp-auth.json", "bin", "log", "plans", "repos", "shell", "snapshot", "tool-output", "worktree"}
)
_CLINE_EXTENSIONS = ("saoudrizwan.claude-dev", "rooveterinaryinc.roo-cline")


def working_files(folder: Path, names: Set[str]) -> Set[str]:
    """Returns which of a folder's entries are not to be read."""
    parent = folder.parent
    if parent.name == "session-state" and names & {"events.jsonl", "workspace.yaml"}:  # Copilot CLI
        return names - {"events.jsonl"}
    if parent.name == "projects" and ("agent-transcripts" in names or parent.parent.name == ".cursor"):
        return names - {"agent-transcripts"}
    if parent.name == "tasks" and names & _CLINE_TASK:
        return names - _CLINE_TASK
    if folder.name in _CLINE_EXTENSIONS:
        return names - {"tasks"}
    if {"session", "message", "part"} <= names:  # opencode before 1.2
        return names - {"session"}
    if folder.name == "opencode" and ".git" not in names and any(name.endswith((".db", "storage")) for name in names):
        return names & _OPENCODE_WORK
    return frozenset()


def opencode_storage(session: Path) -> Path | None:
    """Returns the folder that holds the messages and parts of one of opencode's session files."""
    shelf = session.parent.parent
    return shelf.parent if shelf.name == "session" and session.suffix == ".json" else None


def companions(log: Path) -> list[Path]:
    """Returns the files that may change what a log holds while the log itself stays as it is."""
    storage = opencode_storage(log)
    return sorted((storage / "message" / log.stem).glob("*.json")) if storage else []
