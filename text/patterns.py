"""Regular expressions that cost less: compiled on first use, and searched for in lower case.

A run that reads one chat uses few of the several hundred patterns, and `re` takes a millisecond to compile one.
"""

import re
from functools import cached_property
from typing import Any, cast

_CAPITAL = re.compile(r"\\.|[A-Z]")
# Ignoring case, these match an ASCII letter that is not their lower case.
_ODD_LETTERS = re.compile("[İıſ]")


def caseless(pattern: str) -> re.Pattern[str]:
    """Returns a pattern that ignores case. Its letters must be ASCII, written as themselves, and name no group.

    It is compiled when one of its methods is first used, and the functions of `re` refuse it.
    `re` passes over an alternative by its first letter only if case matters. So a search first tries the pattern in
    lower case on the text in lower case, which for a long list of words is several times quicker.
    """
    return cast("re.Pattern[str]", (_Lazy if "(?-i" in pattern else _Caseless)(pattern))


class _Lazy:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.IGNORECASE)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        setattr(self, name, found := getattr(self.compiled, name))
        return found


class _Caseless(_Lazy):
    @cached_property
    def _lowered(self) -> re.Pattern[str]:
        return re.compile(_CAPITAL.sub(lambda found: found[0] if found[0][1:] else found[0].lower(), self.pattern))

    def search(self, text: str, *stretch: int) -> re.Match[str] | None:
        if (text.isascii() or not _ODD_LETTERS.search(text)) and not self._lowered.search(text.lower(), *stretch):
            return None
        return self.compiled.search(text, *stretch)
