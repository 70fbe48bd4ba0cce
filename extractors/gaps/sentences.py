"""A redacted doc as sentences that know where they stand."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from ...text.passages import split

_HIDDEN = re.compile(r"<!--.*?-->|^ {0,3}\[[^\]\n]+\]: *\S+$", re.DOTALL | re.MULTILINE)  # comments, link targets
_WRAPPER = re.compile(r"</?(?:details|summary)\b[^>\n]*>|^[ \t]*>+", re.MULTILINE)
_LINK = re.compile(r"!?\[([^\[\]]{0,200})\](?:\([^()\s]*\)|\[[\w -]*\])")
_BULLET = re.compile(r"^(?:#+|[-*+•]|\d+[.)]) +(?:\[[ xX]\] +)?")
_DIARY = re.compile(r"(?i)change-?log|history|release.?notes|\bnews\b|archive|journal|work.?log|\d{4}-\d\d-\d\d")
_WITHDRAWN = re.compile(r"(?im)^\W*status\W{1,12}(?:superseded|superceded|deprecated|rejected|obsolete|proposed)")
_BACKGROUND = re.compile(
    r"(?i)\b(?:context|background|history|alternatives?|options?|considered|rejected|superseded|deprecated|legacy"
    r"|questions|ideas|roadmap|future|examples?|migrat\w+|upgrading)\b"
)
_LONGEST_CODE = 200


@dataclass(frozen=True, slots=True)
class Sentence:
    path: str
    line: int  # from 1
    text: str
    heading: str = ""
    paragraph: int = 0
    # It describes the project as it is today, so it can be wrong. Code, a changelog or an option weighed cannot.
    asserts: bool = True


def sentences_of(path: str, text: str) -> Iterator[Sentence]:
    text = _WRAPPER.sub("", _HIDDEN.sub(lambda hidden: "\n" * hidden[0].count("\n"), text))
    starts = [0, *(end.end() for end in re.finditer("\n", text))]
    current = not (_DIARY.search(path) or _WITHDRAWN.search(text, 0, 1500))
    headings: dict[int, str] = {}
    for passage in split(text):
        line = bisect_right(starts, passage.start)
        if passage.kind in ("code", "log"):
            for number, row in enumerate(passage.text.split("\n"), line):
                if re.search(r"\w\W+\w", row) and len(row) <= _LONGEST_CODE:
                    yield Sentence(path, number, row.strip(), _innermost(headings), -number, asserts=False)
        elif passage.kind in ("prose", "heading", "table", "quoted"):
            words = " ".join(_BULLET.sub("", _LINK.sub(r"\1", passage.text)).split())
            if passage.kind == "heading":
                level = len(passage.text) - len(passage.text.lstrip("#")) or 7
                headings = {outer: title for outer, title in headings.items() if outer < level} | {level: words}
            background = any(_BACKGROUND.search(title) for level, title in headings.items() if level > 1)
            asserts = current and not background and passage.kind != "heading" and not words.endswith("?")
            yield Sentence(path, line, words, _innermost(headings), passage.line, asserts)


def _innermost(headings: dict[int, str]) -> str:
    return headings[max(headings)] if headings else ""
