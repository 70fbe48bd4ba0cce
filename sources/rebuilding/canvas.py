"""The updates of a ChatGPT canvas. Their patterns are untrusted, so they run on RE2, whose time is linear."""

import re
from itertools import islice
from typing import Any

import re2

from .. import limits
from .files import Edit

_WHOLE = re.compile(r"(?:\(\?s\))?\^?(?:\.|\[\\s\\S\])\*\$?")
_GROUP = re.compile(r"\\(\d)|\\g<(\d)>")
_MOST_MATCHES = 10_000


def update(pattern: str, replacement: str, *, multiple: bool) -> Edit:
    def edit(content: str) -> str | None:
        if _WHOLE.fullmatch(pattern):
            return replacement
        pieces, at, size = [], 0, len(content)
        for match in _matches(pattern, content, _MOST_MATCHES if multiple else 1):
            pieces += [content[at : match.start()], _filled(replacement, match)]
            at, size = match.end(), size + len(pieces[-1])
            if size > limits.REBUILT_FILE:
                return None
        return "".join(pieces) + content[at:] if pieces else None

    return edit


def _matches(pattern: str, content: str, most: int) -> list[Any]:
    options = re2.Options()
    options.log_errors = False  # it would print the pattern, which is raw chat text
    try:
        for flags in ("(?s)", "(?sm)"):
            compiled = re2.compile(flags + pattern.replace(r"\Z", r"\z"), options)
            if found := list(islice(compiled.finditer(content), most)):
                return found
    except (re2.error, UnicodeError):
        pass  # look-arounds and back-references: the document is then marked as inexact
    return []


def _filled(replacement: str, match: Any) -> str:
    def group(reference: re.Match[str]) -> str:
        number = int(reference[1] or reference[2])
        return (match.group(number) or "") if 0 < number <= len(match.groups()) else reference[0]

    return _GROUP.sub(group, replacement)
