"""The commands. Each is a function or a Typer group of its own name, in a module that is imported only to run it."""

from contextvars import ContextVar
from pathlib import Path

# In the order of `onrecord --help`.
SUMMARIES = {
    "run": "Read chats and repositories, and write cited pages for each project.",
    "demo": "Try onrecord on a small invented archive. Your own home is not touched.",
    "init": "Find your agent logs, exports and repositories, and the models on offer; write onrecord.toml.",
    "backlog": "Let your own coding agent be the model, with no API key. With no subcommand, shows what is unread.",
    "doctor": "Check the home, sources and hooks, and the chosen model with one tiny request.",
    "web": "Read, search and correct the record in a browser.",
    "status": "Show what is stored, what was skipped and what was spent.",
    "search": "Search decisions and other records, or with --turns the conversations themselves.",
    "show": "Read the turns around a citation, or a conversation's summary.",
    "brief": "What holds, what is open, what changed lately, and which problems keep coming back.",
    "why": "Why a file, a name or a record is the way it is: its records, commits and chats.",
    "trace": "From an error or a stack trace to the last commits on its files, their decisions and earlier fixes.",
    "incident": "File an error as one cited issue, with its suspect commits. A dry run unless --apply.",
    "guard": "Name the decisions that a change touches or undoes, with their reasons and quotes.",
    "context": "What an agent should know for the prompt on standard input, or before it edits files.",
    "backup": "Save the whole home as one zip: the store, its key, settings, corrections and spending.",
    "restore": "Unpack a backup into a new or empty home.",
    "check": "Check citations, quotes, privacy, supersession and counts; exit 1 if one fails.",
    "export": "Print what is stored as JSON Lines, with every status.",
    "forget": "Erase a value, a conversation or a project, and keep it out of later runs.",
    "gaps": "Report the records that the repository's docs lack or contradict, and what is older than the code.",
    "mcp": "Serve the record to agents, read-only, over the Model Context Protocol.",
    "notebook": "Open notebooks with charts of decisions, open items, lost files, cost and quality.",
    "plan": "Show what a run with a model would send and cost. Sends nothing.",
    "recover": "Write out the files that were made in chat and never saved. Nothing is overwritten.",
    "redact": "Copy standard input to standard output, with private values replaced by tags.",
    "ui": "Open Dagster's web UI, and run nightly, weekly and on new input for as long as it is up.",
    "verify": "Check every citation in the store and the pages; exit 1 names those that fail.",
    "review": "Confirm or correct records. With no subcommand, goes through them one by one, most harmful first.",
    "agents": "Give coding agents the record: instructions, MCP, hooks and skills.",
    "hook": "Keep the pages up to date after each commit.",
    "issues": "Turn loose ends into issues.",
    "collect": "Run approved read-only scripts on a host through ssh, and cite their output. A dry run unless --apply.",
    "token": "Manage the bearer tokens of `mcp --http`.",
    "projects": "List the projects, see why a chat is in one, or move it.",
}
# Those that are not in a module of their own name.
MODULES = {"restore": "backup", "token": "mcp"} | dict.fromkeys(("show", "brief", "why", "trace"), "search")

# The last `--home` that was given: it may stand before a command's name and after it.
chosen_home: ContextVar[Path | None] = ContextVar("chosen_home", default=None)
