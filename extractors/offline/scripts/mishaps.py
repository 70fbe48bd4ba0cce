"""Tells an agent's own slips from failures of the project, and a step that may repair from one that only looks."""

import re

from .calls import Call
from .commands import CommandLine
from .effects import call_effect, plain_line

_INLINE = re.compile(r"(?:python[\d.]*|py|node|bun|deno|ruby|perl|php)(?: -\S+)*? (?:-[cep]|--eval|-(?= |$))")
_INTERPRETERS = re.compile(r"python[\d.]*|py|node|ruby|perl|php")
# How programs say that they do not know a word that they were given.
_UNKNOWN = re.compile(r"(?i)\b(?:un(?:known|recogni[sz]ed|expected)|invalid|ambiguous|no such|not (?:found|match))\b")
# The shell could not read the command, or the agent's harness would not wait for it.
_CUT_SHORT = re.compile(r"(?i)(?:\S*/)?(?:ba|z)?sh:.*\b(?:(?:syntax|parse) error|no matches|EOF)|Command timed out")
_MANAGERS = r"(?:npm|pnpm|yarn|bun|pip\d?|uv(?: pip)?|poetry|bundle|composer|go mod|cargo|dotnet|mise)"
# What anybody tries first, and what every change is followed by.
_ROUTINE = re.compile(
    rf"{_MANAGERS} (?:i|ci|install|sync|tidy|download|fetch|restore)(?: -\S+| \.| \S*requirements\S*)*$"
    r"|(?:yarn|bundle)$|(?:\S+ ){1,4}?\S*(?:build|lint|fmt|format|test|check)\S*(?: |$)"
    r"|(?:\S+ )?git (?:add|commit|reset|restore)\b"
)


def is_slip(command: CommandLine, error: str) -> bool:
    """Returns whether the fault lay in the command as it was typed, so that nobody else would meet it."""
    if any(map(_is_throwaway, command.calls)) or _CUT_SHORT.match(error):
        return True
    if command.trivial and not error.startswith("fatal:"):
        return True  # it only looked around, and in the wrong place
    if any(
        re.search(rf"(?:^|: ){re.escape(call.program)}: ", error) for call in command.calls if _looks(call, command)
    ):
        return "command not found" not in error
    named = {word.strip("'\"`:,") for word in error.split()}
    # A program that is not installed is a fact about the machine; a wrong path to one is not.
    typed = {word for call in command.calls for word in call.words["/" not in call.program :]}
    return bool(_UNKNOWN.search(error)) and any(len(word) > 1 for word in named & typed)


def may_repair(command: CommandLine) -> bool:
    """Returns whether it can have changed anything."""
    changing = (call for call in command.core if call_effect(call) != "reads" and "--help" not in call.words)
    return command.language == "sql" or any(changing)


def is_routine(command: CommandLine) -> bool:
    """Returns whether it only installs the declared dependencies, builds, checks or commits."""
    return not command.topic and all(_ROUTINE.match(plain_line(call)) for call in command.core)


def _looks(call: Call, command: CommandLine) -> bool:
    return bool(call.program) and call not in command.core and call.program != "git"


def _is_throwaway(call: Call) -> bool:
    """A program that was written into the command itself."""
    return bool(
        _INLINE.match(call.line) or (call.stdin and not call.words[1:] and _INTERPRETERS.fullmatch(call.program))
    )
