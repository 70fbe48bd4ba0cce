"""Fenced code blocks in a chat, where fences may be nested or never closed.

Models do not keep to CommonMark. markdown-it-py ends a Markdown file at its first inner block, and lets a block that
was left open swallow the next one.
"""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

_FENCE = re.compile(r"^([ \t]*)(`{3,}(?=[^`\n]*$)|~{3,})([^\n]*)$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Block:
    start: int
    end: int
    info: str
    content: str


def blocks(text: str) -> Iterator[Block]:
    """Closed blocks only. A fence that names a language never closes one: in Markdown it opens an inner block, and
    anywhere else it shows that the block before was left open."""
    opening, inner = None, 0
    for fence in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
        if opening is None:
            opening, inner = fence, 0
        elif not fence[2].startswith(opening[2]):
            continue
        elif fence[3].strip():
            opening, inner = (opening, inner + 1) if _is_markdown(opening[3]) else (fence, 0)
        elif inner:
            inner -= 1
        else:
            content = text[opening.end() + 1 : fence.start()]
            content = re.sub(rf"(?m)^{opening[1]}", "", content) if opening[1] else content
            yield Block(opening.start(), fence.end(), opening[3].strip(), content)
            opening = None


def outside(text: str, found: Iterable[re.Match[str]]) -> Iterator[re.Match[str]]:
    """Yields the matches that do not start in a block."""
    edges = None
    for match in found:
        edges = [edge for block in blocks(text) for edge in (block.start, block.end)] if edges is None else edges
        if bisect(edges, match.start()) % 2 == 0:
            yield match


def substituted(pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str], text: str) -> str:
    """Returns `pattern.sub(replacement, text)`, but with the code as it was."""
    pieces, at = [], 0
    for match in outside(text, pattern.finditer(text)):
        pieces += [text[at : match.start()], replacement(match)]
        at = match.end()
    return "".join(pieces) + text[at:]


def _is_markdown(info: str) -> bool:
    return bool(re.match(r"\s*(?:markdown|md)\b", info))
