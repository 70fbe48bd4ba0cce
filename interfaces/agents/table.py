"""The coding agents, one row each. Paths are from the top of the repository."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from . import replies

# `edit` adds context, before the edit where an agent allows that. `check` may stop an edit, and is opt-in.
Moment = Literal["start", "prompt", "edit", "check", "end"]
# `native` is PowerShell on Windows and sh elsewhere.
Shell = Literal["sh", "powershell", "native"]


class Agent(NamedTuple):
    title: str
    program: str
    signs: tuple[str, ...]  # a repository that has one of these is worked on with this agent
    servers: str  # the file of MCP servers
    skills: str
    hooks: str
    events: Mapping[Moment, str]
    edit_tools: str  # the matcher of `edit` and `check`
    commands: Mapping[str, Shell]  # the keys of a hook that hold a command
    reply: replies.Reply
    timeout: tuple[str, int] = ("timeout", 1)  # the key, and how many of its units make a second
    grouped: bool = True  # hooks stand in groups that share a matcher; a file without groups states its version
    logs_are_read: bool = True  # its hook names a log that should be read
    root_variable: str = ""  # says where the conversation began, if the agent's working folder can wander
    advice: str = ""  # what the user has to do before the hooks run


_CLAUDE_EVENTS: Mapping[Moment, str] = {
    "start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "edit": "PreToolUse",
    "check": "PreToolUse",
    "end": "SessionEnd",
}

AGENTS = {
    "claude": Agent(
        title="Claude Code",
        program="claude",
        signs=(".claude", "CLAUDE.md"),
        servers=".mcp.json",
        skills=".claude/skills",
        hooks=".claude/settings.json",
        events=_CLAUDE_EVENTS,
        edit_tools="Edit|MultiEdit|Write|NotebookEdit",
        commands={"command": "sh"},  # on Windows, Git's
        reply=replies.claude,
        root_variable="CLAUDE_PROJECT_DIR",
    ),
    "codex": Agent(
        title="Codex",
        program="codex",
        signs=(".codex",),
        servers=".codex/config.toml",
        skills=".agents/skills",
        hooks=".codex/hooks.json",
        events=_CLAUDE_EVENTS,
        edit_tools="apply_patch",
        commands={"command": "sh", "commandWindows": "powershell"},
        reply=replies.claude,
        advice="Codex skips new and changed hooks in silence until you trust them: type /hooks there.",
    ),
    "cursor": Agent(
        title="Cursor",
        program="cursor",
        signs=(".cursor", ".cursorrules"),
        servers=".cursor/mcp.json",
        skills=".agents/skills",
        hooks=".cursor/hooks.json",
        events={
            "start": "sessionStart",
            "prompt": "beforeSubmitPrompt",
            "edit": "postToolUse",
            "check": "preToolUse",
            "end": "sessionEnd",
        },
        edit_tools="Write",
        commands={"command": "native"},
        reply=replies.cursor,
        grouped=False,
    ),
    "gemini": Agent(
        title="Gemini CLI",
        program="gemini",
        signs=(".gemini", "GEMINI.md"),
        servers=".gemini/settings.json",
        skills=".agents/skills",
        hooks=".gemini/settings.json",
        events={
            "start": "SessionStart",
            "prompt": "BeforeAgent",
            "edit": "AfterTool",
            "check": "BeforeTool",
            "end": "SessionEnd",
        },
        edit_tools="^(write_file|replace)$",
        commands={"command": "native"},
        reply=replies.gemini,
        timeout=("timeout", 1000),
    ),
    "copilot": Agent(
        title="Copilot",
        program="copilot",
        signs=(".github/copilot-instructions.md", ".github/copilot", ".github/hooks"),
        servers=".mcp.json",
        skills=".agents/skills",
        hooks=".github/hooks/onrecord.json",
        events={
            "start": "sessionStart",
            "prompt": "userPromptTransformed",  # what `userPromptSubmitted` prints is dropped
            "edit": "postToolUse",
            "check": "preToolUse",
            "end": "sessionEnd",
        },
        edit_tools="edit|create|str_replace_editor|apply_patch",
        commands={"bash": "sh", "powershell": "powershell"},
        reply=replies.copilot,
        timeout=("timeoutSec", 1),
        grouped=False,
        logs_are_read=False,
    ),
}
