"""The tool calls in a script of Codex's code mode, such as `await tools.exec_command({cmd: "make"})`.

The script is JavaScript and is never run. Only arguments that are written out, or held in a constant, can be read. The
JavaScript parsers for Python that need no compiler stop at `await` outside a function, which every script has.
"""

import re
from collections.abc import Iterator
from typing import Any

from .values import Json

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|(?P<token>(?:String\.raw)?`(?:[^`\\]|\\.)*+`|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
    r"|[\w$]+|\S)",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_PLACEHOLDER = re.compile(r"(?<!\\)(?:\\\\)*\$\{")
_DEEPEST = 20
_LONGEST = 5_000_000  # characters of a joined string, which a script could double again and again


def calls(script: str) -> Iterator[tuple[str, Json | None]]:
    """Yields each tool's name and its arguments, which are None if they are worked out only as the script runs."""
    reader = _Script([found["token"] for found in _TOKEN.finditer(script) if found["token"]])
    while reader.next():
        if reader.take("const") or reader.take("let") or reader.take("var"):
            name = reader.pop()
            reader.constants[name] = reader.value() if reader.take("=") else None
        elif reader.pop() == "tools" and reader.take("."):
            name = reader.pop()
            if reader.take("("):
                given = reader.value()
                yield name, {"input": given} if isinstance(given, str) else given if isinstance(given, dict) else None


class _Script:
    def __init__(self, tokens: list[str]) -> None:
        self.tokens = tokens[::-1]
        self.constants: dict[str, Any] = {}

    def next(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def pop(self) -> str:
        return self.tokens.pop() if self.tokens else ""

    def take(self, token: str) -> bool:
        return self.next() == token and bool(self.pop())

    def value(self, depth: int = 0) -> Any:
        """Reads a literal, a constant or a sum of them. It stops before anything else, and gives None."""
        value = self._term(depth) if depth < _DEEPEST else None
        while self.take("+"):
            more = self._term(depth)
            joins = isinstance(value, str) and isinstance(more, str) and len(value) + len(more) < _LONGEST
            value = f"{value}{more}" if joins else None
        return None if self.next() in (".", "(", "[", "?") else value

    def _term(self, depth: int) -> Any:
        token = self.next()
        if len(token) > 1 and token[-1] in "\"'`":
            return _string(self.pop())
        if token in self.constants or token.isdecimal() or token in ("true", "false", "null"):
            return self.constants.get(self.pop())
        if self.take("{"):
            return self._object(depth + 1)
        return self._array(depth + 1) if self.take("[") else None

    def _object(self, depth: int) -> Json:
        found: Json = {}
        while self.next() and not self.take("}"):
            key = self.pop().strip("\"'")
            found[key] = self.value(depth) if self.take(":") else self.constants.get(key)
            if not self.take(",") and self.next() != "}":
                break
        return found

    def _array(self, depth: int) -> Any:
        items = []
        while not self.take("]"):
            items.append(self.value(depth))
            if not self.take(",") and self.next() != "]":
                return None
        if self.tokens[-3:] != ["(", "join", "."]:
            return items
        del self.tokens[-3:]
        parts = [self.value(depth), *items]
        if not self.take(")") or not all(isinstance(part, str) for part in parts):
            return None
        return parts[0].join(items) if sum(map(len, items)) + len(parts[0]) * len(items) < _LONGEST else None


def _string(literal: str) -> str | None:
    raw = literal.startswith("String.raw")
    body = literal.removeprefix("String.raw")[1:-1]
    if literal.endswith("`") and _PLACEHOLDER.search(body):
        return None
    if raw:
        return body
    # JavaScript spells a character beyond the first plane as two halves.
    return _ESCAPE.sub(_unescaped, body).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescaped(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2] or escape[3]
    return chr(int(digits, 16)) if digits else _ESCAPED.get(escape[4], escape[4])
