"""Regular expressions that cost less: compiled on first use, and searched for in lower case.

A run that reads one chat uses few of the several hundred patterns, and `re` takes a millisecond to compile one.
"""

import re
from functools import cached_property
from typing import Any, cast

_CAPITAL = re.compile(r"\\.|[A-Z]")
# Ignoring case, these match an ASCII letter that is not their lower case.
_ODD_LETTERS = re.compile("[İıſ]")


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Returns a pattern that is compiled when one of its methods is first used. The functions of `re` refuse it."""
    return cast("re.Pattern[str]", Lazy(pattern, flags))


def caseless(pattern: str) -> re.Pattern[str]:
    """Returns a lazy pattern that ignores case. Its letters must be ASCII, written as themselves, and name no group.

    `re` passes over an alternative by its first letter only if case matters. So a search first tries the pattern in
    lower case on the text in lower case, which for a long list of words is several times quicker.
    """
    return cast("re.Pattern[str]", (Lazy if "(?-i" in pattern else _Caseless)(pattern, re.IGNORECASE))


class Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, self._flags)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(self, name, found := getattr(self.compiled, name))
        return found


class _Caseless(Lazy):
    @cached_property
    def _lowered(self) -> re.Pattern[str]:
        return re.compile(_CAPITAL.sub(lambda found: found[0] if found[0][1:] else found[0].lower(), self.pattern))

    def search(self, text: str, *stretch: int) -> re.Match[str] | None:
        if (text.isascii() or not _ODD_LETTERS.search(text)) and not self._lowered.search(text.lower(), *stretch):
            return None
        return self.compiled.search(text, *stretch)
