"""Fenced code blocks in a chat, where fences may be nested or never closed.

Models do not keep to CommonMark. markdown-it-py ends a Markdown file at its first inner block, and lets a block that
was left open swallow the next one.
"""

import re
from collections.abc import Iterator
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


def _is_markdown(info: str) -> bool:
    return bool(re.match(r"\s*(?:markdown|md)\b", info))
