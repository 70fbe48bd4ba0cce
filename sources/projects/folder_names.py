"""Telling a folder that is named for a project from one that is named for an export, a tool or an account."""

import re

from ...text.dates import MONTHS, SHORT_MONTHS

_TOOLS = """
ai aider aistudio anthropic bard chatgpt claude claudeai claudecode cli cline code codex copilot cursor deepseek gemini
gh git github gitlab google gpt grok openai perplexity slack specstory studio vs vscode windsurf
"""
_CONTAINERS = """
acc account accounts acct activity agent agents all and archive archived archives backup backups batch chat chats
conversation conversations copy data download downloads dump dumps export exported exports files final first folder
from general histories history home html import imports inbox input inputs issues json jsonl latest llm log logs
markdown md misc miscellaneous mixed my new no none of office old other others part pasted personal plain primary
private projects prs pulls random raw second secondary session sessions storage subagents takeout temp text third tmp
transcript transcripts txt unassigned uncategorised uncategorized unfiled unsorted user users v work workspace zip zst
q t z
"""
_TOOL_WORDS = frozenset(_TOOLS.split())
_WORDS = _TOOL_WORDS | {*_CONTAINERS.split(), *MONTHS, *SHORT_MONTHS}
# These name no project in `gemini-cli` or `agent-logs`, but may well do so by themselves.
_HARMLESS = frozenset({"agent", "ai", "cli", "llm", "office", "storage", "studio"})
_EXPORTED = frozenset({"export", "exports", "takeout", "account", "backup", "dump"})
_NO_PROJECT = re.compile(
    r"""\S@\S | \[[A-Z_]+_[0-9a-f]+\]         # an address, or its redaction tag
      | ^\. | ^-\w | ^[A-Z]--                 # a tool's own folder, or Claude Code's spelling of a path
      | ^(?i:no[ _-]?project)$ | (?i:slack\ export)""",
    re.VERBOSE,
)
_ID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?=[a-f]*\d)[0-9a-f]{6,}\b")


def names_a_project(folder: str) -> bool:
    """`slack-bot` and `data-pipeline` do; `claude_ai`, `account1`, `2026-03` and `ravi-chatgpt-export` do not."""
    if _NO_PROJECT.search(folder):
        return False
    words = _words(folder)
    if len(words) == 1 and words[0] in _HARMLESS:
        return True
    # A lone letter tells `account-a` from `account-b`.
    own = {word for word in words if word not in _WORDS and not (len(word) == 1 and word.isascii() and words[1:])}
    exported = any(word in _TOOL_WORDS for word in words) and words[-1] in _EXPORTED
    return bool(own) and not exported


def without_export_words(folder: str) -> str:
    """`crm` for `crm-chats` and `crm export 2026`."""
    return " ".join(word for word in _words(folder) if word not in _WORDS)


def _words(folder: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", _ID.sub(" ", folder.casefold().replace("_", "-")))
