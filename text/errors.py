"""The line of a program's output that states its error, and whether a text speaks of that same error."""

import re

from .terms import is_common

# In order of how surely a line states the error itself.
_ERROR_LINES = (
    re.compile(r"^\W{0,4}(?:E +|Uncaught |Caused by: )?[\w.:]{0,80}\w(?:Error|Exception)\b[:(\s].*\w.*", re.MULTILINE),
    re.compile(r"(?im)^.{0,160}?\b(?:panic|fatal(?: error)?|error(?: ?\[?[A-Z]+\d+\]?)?): +\S+ \S.*"),
    re.compile(
        r"(?im)^.{0,160}?(?:\w(?:Error|Exception)\b|command not found|permission denied|not permitted|no such file"
        r"|connection refused|timed out|undefined:|cannot find|is locked|\bE(?:CONN[A-Z]+|NOENT|ACCES|ADDRINUSE)\b).*"
    ),
)
_NO_ERROR = re.compile(
    r"""(?ix) \W*(?:raise|throw|at|except|catch)\s          # source code or a stack frame
            | \s*>?\s*\d+\s*[|│] | [>$]\s                   # a numbered excerpt, or the echo of a command
            | \s*<\w+_\w+>                                  # the agent's harness, not the program
            | [^/]*\bexit(?:ed)?\b.{0,12}\b(?:code|status)\W+\d+\W*$    # that it failed, but not why
            | \W*(?:error:\s)?(?:exit\s(?:code|status)|process\sexited|found\s\d+\serrors?\W*$)"""
)
_FOLDERS = re.compile(r"[^\s'\"`(]*[/\\]")
_VARYING = re.compile(
    r"^\W*(?:E +|Uncaught |Caused by: )|\b[0-9a-f]{7,}\b|(?<!HTTP )(?<!status )\b\d+(?:m?s)?\b|\[[A-Z_]+_[0-9a-f]+\]"
)
_LABELS = {"error", "fatal", "panic", "runtime", "exception", "warning", "line", "bash", "zsh", "err"}
_QUOTED = re.compile(r"(?<!\w)['\"`‘]([^\s'\"`’]+)['\"`’]")
_SHARE = 2 / 3  # of an error's words


def error_line(text: str) -> str | None:
    for pattern in _ERROR_LINES:
        if lines := [line for line in pattern.findall(text) if not _NO_ERROR.match(line)]:
            # Python names the error last, after any that caused it; most other programs name it first.
            return lines[-1 if "Traceback (most recent" in text else 0].strip()[:300]
    return None


def without_particulars(line: str) -> str:
    """Returns an error without the folders, numbers and hashes that differ each time that it happens."""
    return " ".join(_VARYING.sub("", _FOLDERS.sub("", line)).split())


def speaks_of(text: str, error: str) -> bool:
    """Returns whether a text has most of an error's words, and the first name that the error quotes."""
    said, own = set(_words(text)), set(_words(error)) - _LABELS
    quoted = {word for name in _QUOTED.findall(error)[:1] for word in _words(name)}
    telling = len(own) > 1 or not all(map(is_common, own))
    return telling and quoted <= said and len(own & said) >= _SHARE * len(own)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d]\w{2,}", text.casefold())
