"""The headings and front matter of a document, by markdown-it-py.

AsciiDoc's `== Title` and reStructuredText's overlined titles are first put as Markdown has them. The library has no
rule for front matter, which it would take for a heading.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_FRONT_MATTER = re.compile(r"---\r?\n.*?\n---[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_TITLE_FIELD = re.compile(r"^title:[ \"']*(.*[^\s\"'])", re.MULTILINE)
_ASCIIDOC = re.compile(r"^={1,6}(?=[ \t]+\S)", re.MULTILINE)
_OVERLINE = re.compile(r"(?:\A|(?<=\n\n))(={3,})(?=\n.+\n\1$)", re.MULTILINE)


class Heading(NamedTuple):
    line: int  # from 0
    level: int
    words: str


def front_matter(text: str) -> str:
    """Returns the front matter with the rules around it, or nothing."""
    return found[0] if (found := _FRONT_MATTER.match(text)) else ""


def stated_title(front: str) -> str | None:
    """Returns the `title` field of front matter."""
    return found[1] if (found := _TITLE_FIELD.search(front)) else None


def headings(text: str) -> Iterator[Heading]:
    """Yields the headings outside code, quotations and front matter. The text's lines must end in LF."""
    from markdown_it import MarkdownIt  # slow to import, and a run with nothing new parses nothing

    front = front_matter(text)
    body = _OVERLINE.sub("", _ASCIIDOC.sub(lambda signs: "#" * len(signs[0]), text[len(front) :]))
    lines = [""] * front.count("\n") + body.split("\n")
    # Without HTML, a heading straight after `<details>` is one too.
    tokens = MarkdownIt("commonmark", {"html": False}).disable("inline").parse("\n".join(lines))
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open" and opening.map and (words := inline.content):
            line = lines[opening.map[0]]
            # A rule straight after a paragraph, or after a line in bold, ends it and makes no heading of it.
            underlined = "\n" not in words and line[0].isalnum() and len(lines[opening.map[1] - 1].strip()) > 2
            if line.lstrip().startswith("#") if "#" in opening.markup else underlined:
                yield Heading(opening.map[0], int(opening.tag[1]), words)
