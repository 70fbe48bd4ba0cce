"""Streams the objects of a JSON array, of JSON Lines or of documents set back to back, and reads on past damage.

The standard decoder works on a sliding window. Streaming parsers stop for good at the first fault, and refuse the lone
surrogates and NaN that real exports hold.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, TextIO

from . import limits

DAMAGED = "damaged or cut-off JSON was passed over"
TOO_DEEP = "JSON nested about 1,000 levels deep or more was passed over"
TOO_LARGE = f"a JSON value of more than {limits.JSON_VALUE // 1_000_000} million characters was passed over"

_CHUNK = 1 << 20
_LOOKAHEAD = 4096
_BETWEEN = re.compile(r"[\s\0\x1a\x1e\ufeff,\[\]]*")
_FIRST_KEY = re.compile(r'\{\s*("[\w$]{1,40}")')
_WRAPPER = re.compile(r'\{(?:\s*"\w+"\s*:\s*(?:"[^"\\]*"|[\w.+-]+)\s*,)*\s*"conversations"\s*:\s*(?=\[)')


class JsonObjects:
    """Iterates over the outermost objects. Arrays around them, however nested, only group them."""

    def __init__(self, stream: TextIO, head: str = "") -> None:
        self.faults: Counter[str] = Counter()
        self._stream = stream
        self._text = head
        self._at = 0
        self._depth = 0
        self._decode = json.JSONDecoder(strict=False).raw_decode

    def __iter__(self) -> Iterator[dict[str, Any]]:
        wrapper = _WRAPPER.match(self._text, self._at) if self._advance() else None
        if wrapper:
            self._at = wrapper.end()
        in_a_row = 0
        while self._advance() and not (wrapper and self._depth == 0 and not self.faults):
            found = self._object()
            if isinstance(found, dict):
                in_a_row = 0
                yield found
                continue
            self.faults[found] += 1
            in_a_row += 1
            if in_a_row >= limits.JSON_FAULTS_IN_A_ROW:
                return
            self._resume()
        if self._depth > 0 and not self.faults:
            self.faults[DAMAGED] += 1

    def _advance(self) -> bool:
        """Moves to the next value. False at the end of the stream."""
        while True:
            between = _BETWEEN.match(self._text, self._at)
            assert between
            self._depth += between[0].count("[") - between[0].count("]")
            self._at = between.end()
            if len(self._text) - self._at > _LOOKAHEAD or not self._fill():
                return self._at < len(self._text)

    def _object(self) -> dict[str, Any] | str:
        """The object that starts here, or the fault that it has."""
        while True:
            try:
                value, self._at = self._decode(self._text, self._at)
                return value if isinstance(value, dict) else {}
            except RecursionError:
                return TOO_DEEP
            except json.JSONDecodeError as error:
                if error.pos < len(self._text) - 16 and not error.msg.startswith("Unterminated"):
                    return DAMAGED
            except ValueError:  # a number of thousands of digits
                return DAMAGED
            held = len(self._text) - self._at
            if held > limits.JSON_VALUE:
                return TOO_LARGE
            if not self._fill(min(held, limits.JSON_VALUE - held + 1)):
                return DAMAGED

    def _resume(self) -> None:
        """Moves to the next line that opens an object, or to the next object that opens as the broken one did."""
        key = _FIRST_KEY.match(self._text, self._at)
        start = re.compile(r"(?<=[\n\0])\{" + (rf"|\{{\s*{re.escape(key[1])}\s*:" if key else r'|(?<=,)\s*\{\s*"'))
        self._at += 1
        while not (found := start.search(self._text, self._at)):
            self._at = max(self._at, len(self._text) - 64)
            if not self._fill():
                self._at = len(self._text)
                return
        self._at = found.start()

    def _fill(self, size: int = 0) -> bool:
        more = self._stream.read(max(size, _CHUNK))
        if more:
            kept = max(self._at - 1, 0)  # `_resume` looks one character back
            self._text, self._at = self._text[kept:] + more, self._at - kept
        return bool(more)
