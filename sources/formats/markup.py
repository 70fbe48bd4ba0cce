"""HTML replies as Markdown, keeping the lists, tables and code that give them their meaning."""

import re
from html.parser import HTMLParser

_BLOCKS = ("p", "div", "ul", "ol", "table", "blockquote", "hr", "h1", "h2", "h3", "h4", "h5", "h6")


def markdown(html: str) -> str:
    converter = _Converter()
    converter.feed(html)
    converter.close()
    return "".join(converter.pieces).strip()


class _Converter(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces = ["\n\n"]
        self.lists: list[int | None] = []  # the next number in each open list; None for bullets
        self.verbatim = False
        self.hidden = False
        self.item_opened = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._boundary(tag)
        if tag in ("ul", "ol"):
            self.lists.append(1 if tag == "ol" else None)
        elif tag == "li":
            number = self.lists[-1] if self.lists else None
            self._break(1)
            self.pieces.append("  " * min(len(self.lists) - 1, 8) + (f"{number}. " if number else "- "))
            self.item_opened = True
            if number:
                self.lists[-1] = number + 1
        elif tag == "pre":
            self._break(2)
            self.pieces.append("```\n")
            self.verbatim = True
        elif tag in ("br", "tr"):
            self.pieces.append("\n" if tag == "br" else "|")
        elif re.fullmatch("h[1-6]", tag):
            self.pieces.append("#" * int(tag[1]) + " ")
        elif tag == "blockquote":
            self.pieces.append("> ")
            self.item_opened = True
        self.hidden = tag in ("script", "style")

    def handle_endtag(self, tag: str) -> None:
        self.hidden = False
        if tag in ("ul", "ol") and self.lists:
            self.lists.pop()
        elif tag == "pre" and self.verbatim:
            self._break(1)
            self.pieces.append("```\n\n")
            self.verbatim = False
        elif tag in ("td", "th", "tr"):
            self.pieces.append("\n" if tag == "tr" else " | ")
        self._boundary(tag)

    def handle_data(self, data: str) -> None:
        if not self.verbatim:
            data = re.sub(r"[ \t\r\n]+", " ", data)
            data = data.lstrip(" ") if self.pieces[-1].endswith(("\n", " ")) else data
        if data and not self.hidden:
            self.pieces.append(data)
            self.item_opened = False

    def _boundary(self, tag: str) -> None:
        if tag == "code" and not self.verbatim:
            self.pieces.append("`")
        elif tag in _BLOCKS and not self.item_opened:
            self._break(1 if self.lists else 2)

    def _break(self, lines: int) -> None:
        tail = "".join(self.pieces[-2:])
        if (missing := lines - (len(tail) - len(tail.rstrip("\n")))) > 0:
            self.pieces.append("\n" * missing)
