"""A document as a tree of headings, list items, paragraphs and table rows, whatever turns it was cut into.

It is built from passages, since records cite those. A Markdown parser would cut the text elsewhere, and takes the
`~~~` under a reStructuredText title for a fence.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from ....knowledge.conversation import Conversation
from ....text.markdown import front_matter
from ..written import LABEL, Sentence, labelled, plain, sentences, unmarked

_HASHES = re.compile(r"(#{1,6}|={1,6}) +")
_UNDERLINE = re.compile(r"[ \t]*\r?\n([=~^-])\1{2,}[ \t]*(?:\r?\n|$)")
_CELL = re.compile(r"\|[ \t]*((?:\\\||`[^`|]*`|[^|])*?)[ \t]*(?=\||$)")
_LINK_TARGET = re.compile(r"\[[^\]]+\]: *\S+$|!\[[^\]]*\]\([^)]*\)$")
_BOLD_HEADING = 7  # below every real heading
_DEEPEST = 40


@dataclass(slots=True)
class Node:
    shape: Literal["heading", "item", "paragraph", "row"]
    depth: int  # a heading's level; below all of those, an item's indentation
    own: list[Sentence]  # never empty
    children: list["Node"] = field(default_factory=list)
    cells: dict[str, Sentence] = field(default_factory=dict)  # of a row, by the name of the column

    @property
    def head(self) -> Sentence:
        """The first sentence, without the marks of a heading or a list."""
        hashes = _HASHES.match(self.own[0].text) if self.shape == "heading" else None
        return unmarked(self.own[0].after(hashes.end() if hashes else 0))

    @property
    def label(self) -> str:
        """`why`, for both a heading `Why` and a line `Why: it locks`."""
        if self.shape == "heading":
            return plain(self.head.text).lower().rstrip(":?")
        return labelled(self.own[0])[0]

    @property
    def names_columns(self) -> bool:
        return any(plain(cell.text).lower() == column for column, cell in self.cells.items())

    def below(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.below()

    def content(self) -> list[Sentence]:
        """What follows the heading or the label, down to the last descendant."""
        own = [] if self.shape == "heading" else [labelled(self.own[0])[1], *self.own[1:]]
        lower = [sentence for node in self.below() if node.shape != "heading" for sentence in node.own]
        return [sentence for sentence in (*own, *lower) if sentence.text]


def outline(conversation: Conversation) -> list[Node]:
    """Sections that have since been removed from the file are left out."""
    top: list[Node] = []
    path: list[Node] = []
    for number, turn in enumerate(conversation.turns):
        for node in () if turn.abandoned else _nodes(turn.text, number):
            while path and (len(path) > _DEEPEST or not _is_under(node, path[-1])):
                path.pop()
            (path[-1].children if path else top).append(node)
            path.append(node)
    return top


def _is_under(node: Node, above: Node) -> bool:
    if above.shape == "paragraph":  # a list belongs to the line that introduces it
        return node.shape in ("item", "row") and above.own[-1].text.rstrip("*_").endswith(":")
    if above.depth == _BOLD_HEADING and above.own[0].text.rstrip("*").endswith(":") and node.shape == "paragraph":
        return not above.children and not node.label
    return above.shape != "row" and node.depth > above.depth


def _nodes(text: str, turn: int) -> list[Node]:
    nodes: list[Node] = []
    columns: list[str] = []
    body = len(front_matter(text))
    previous: Sentence | None = None
    for sentence in sentences(text, turn):
        if sentence.kind in ("code", "machine", "attachment") or _LINK_TARGET.match(sentence.text):
            previous = None
            continue
        breaks = previous.gap_to(sentence).count("\n") if previous else 2
        margin = text[text.rfind("\n", 0, sentence.start) + 1 : sentence.start]
        depth = 10 + len(margin.expandtabs(4))
        level = 0 if sentence.start < body else _level(sentence, alone=breaks > 0)
        if sentence.kind == "table":
            cells = [
                sentence.between(*(sentence.start + at for at in c.span(1))) for c in _CELL.finditer(sentence.text)
            ]
            if not previous or previous.kind != "table" or "\n\n" in previous.gap_to(sentence):
                columns = [plain(cell.text).lower() or str(n) for n, cell in enumerate(cells)]
            nodes.append(Node("row", depth, [sentence], cells=dict(zip(columns, cells, strict=False))))
        elif level:
            nodes.append(Node("heading", level, [sentence]))
        elif sentence.marker and unmarked(sentence) is not sentence:
            nodes.append(Node("item", depth, [sentence]))
        elif nodes and nodes[-1].shape in ("item", "paragraph") and _continues(sentence, breaks):
            nodes[-1].own.append(sentence)
        else:
            nodes.append(Node("paragraph", depth, [sentence]))
        previous = sentence
    return nodes


def _continues(sentence: Sentence, breaks: int) -> bool:
    """Whether it goes on from the sentence before: on the same line, or on the next without a label of its own."""
    return breaks == 0 or (breaks == 1 and not LABEL.match(sentence.text.lstrip("> ")))


def _level(sentence: Sentence, alone: bool) -> int:
    """0 for anything but a heading, in Markdown, reStructuredText or AsciiDoc."""
    if hashes := _HASHES.match(sentence.text):
        return len(hashes[1]) if alone else 0
    underline = _UNDERLINE.match(sentence.source, sentence.end)
    if underline and alone and not sentence.marker and len(sentence.text) < 90 and not LABEL.match(sentence.text):
        return 1 + "=-~^".index(underline[1])
    return _BOLD_HEADING if sentence.kind == "heading" and not sentence.text.endswith(".**") else 0
