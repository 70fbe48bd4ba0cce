"""Lines of a file in any language, and the words of those that do something."""

import re
from dataclasses import dataclass
from functools import cached_property

from ...text.terms import index_terms
from .technologies import used_in

_LONGEST = 2000  # characters of a line
_COMMENT = re.compile(r"\s*(?://|/\*|\{/\*|<!--|(?:#+|\*/?|--)(?:\s|$))")
_TRAILING_COMMENT = re.compile(r"\s(?://|#)\s[^\"'`]*$")
_LOGS = re.compile(
    r"\s*(?:await )?(?:(?:[\w.]*(?:log|logger|logging)|console)\.\w+|(?:fmt\.)?e?print(?:f|ln)?!?|puts|echo)\s*[(\"']",
    re.IGNORECASE,
)
_STRING = re.compile(r"\"(?:[^\"\\]|\\.)*\"|'(?:[^'\\]|\\.)*'|`[^`]*`")
_NO_MESSAGE = re.compile(r".\s*(?:SELECT|INSERT|UPDATE|DELETE|CREATE|DROP|ALTER|PRAGMA|WITH|WHERE|ORDER)\b|.+\\n..")
_WORD = re.compile(r"\d+(?:\.\d+)+|[^\W_]\w*(?:(?<=[a-z])-[a-z]\w*)*")
_GRAMMAR = index_terms("""
    async await bool boolean const ctx def elif else end err fmt fn func function int len let new nil none null pub
    return self str string undefined var void
""")


def spelling(word: str) -> str:
    """`max_size`, `maxSize` and `max-size` are one word, and so are `1_000` and `1000`."""
    return word.lower().replace("_", "").replace("-", "")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def terms_in(text: str) -> set[str]:
    return index_terms(text) - _GRAMMAR


@dataclass(frozen=True)
class Lines:
    rows: tuple[str, ...]
    path: str = ""

    @cached_property
    def acting(self) -> list[str]:
        """The rows that are neither comments nor calls of a log."""
        rows = [row[:_LONGEST] for row in self.rows]
        if self.path.endswith(".md"):
            return rows
        return [_TRAILING_COMMENT.sub("", row) for row in rows if not (_COMMENT.match(row) or _LOGS.match(row))]

    @cached_property
    def code(self) -> str:
        """The acting rows without their messages: the strings that have a space, and are no query or template."""

        def emptied(found: re.Match[str]) -> str:
            return '""' if " " in found[0] and not _NO_MESSAGE.match(found[0]) else found[0]

        return "\n".join(row if self.path.endswith(".md") else _STRING.sub(emptied, row) for row in self.acting)

    @cached_property
    def words(self) -> set[str]:
        """The spellings in the acting rows."""
        return set(map(spelling, words_in("\n".join(self.acting))))

    @cached_property
    def code_words(self) -> set[str]:
        return set(map(spelling, words_in(self.code)))

    @cached_property
    def technologies(self) -> set[str]:
        return set() if self.path.endswith(".md") else used_in(self.code)

    @cached_property
    def phrases(self) -> set[tuple[str, ...]]:
        """Each three words in a row within a line, which reformatting mostly keeps. A shorter line is one phrase."""
        rows = ([*map(spelling, words_in(row))] for row in self.acting)
        return {tuple(row[n : n + 3]) for row in rows if len(row) > 1 for n in range(max(1, len(row) - 2))}

    @cached_property
    def terms(self) -> set[str]:
        """Of all its rows, since a comment says what the code beside it is about."""
        return terms_in("\n".join([*(row[:_LONGEST] for row in self.rows), *self.technologies]))

    @cached_property
    def acting_terms(self) -> set[str]:
        return terms_in("\n".join(self.acting))
