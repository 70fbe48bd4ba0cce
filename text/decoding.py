"""Bytes to text: charset-normalizer for what people save, and Unicode for the formats that prescribe it.

The library's `best()` will not do, whatever its parameters. It breaks ties in alphabetical order, which reads most
Portuguese and Italian as Windows-1250, and it drops valid UTF-8 that looks odd, such as a password, for a code page.
So its candidates are taken in the order of `_ENCODINGS`.
"""

import codecs
import io
import json
import math
import re
from typing import IO

from charset_normalizer import CharsetMatch, from_bytes

_UTF_8 = ["ascii", "utf_8"]
_UNMARKED = ["utf_16_le", "utf_16_be"]
# Not the East Asian ones, in which an accent and the letter after it make a character that the library prefers.
_WINDOWS = ["cp1252", "cp1250", "cp1254", "cp1251", "cp1253", "cp1255", "cp1256"]
_ENCODINGS = [*_UTF_8, "utf_16", "utf_32", *_UNMARKED, *_WINDOWS]
_UNPRINTABLE = 3  # the library's measure of chaos; UTF-16 that is taken for UTF-8 has about 4
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_DAMAGE = "\udcff"  # half a surrogate pair, which no decoder gives otherwise

codecs.register_error("onrecord.mark", lambda error: (_DAMAGE, getattr(error, "end", 0)))


def detect(data: bytes) -> CharsetMatch:
    """Returns the likeliest reading of text that a person saved. There always is one: any bytes are Windows-1256."""
    candidates = from_bytes(
        data,
        chunk_size=4096,
        threshold=math.inf,
        cp_isolation=_ENCODINGS,
        cp_exclusion=None if b"\0" in data else _UNMARKED,  # or any short word passes for Chinese
        preemptive_behaviour=False,  # a chat that mentions `charset=latin-1` declares nothing
    )
    ordered = sorted(candidates, key=lambda match: _ENCODINGS.index(encoding_of(match)))
    return min(ordered, key=lambda match: (encoding_of(match) not in _UTF_8 or match.chaos >= _UNPRINTABLE, match))


def encoding_of(match: CharsetMatch) -> str:
    """Returns the commonest of the encodings that give this reading."""
    return min(match.could_be_from_charset, key=_ENCODINGS.index)


def decode(data: bytes) -> str:
    """Returns the text that a person saved or piped, with its line ends as they are."""
    return str(detect(data))


def is_binary(text: str) -> bool:
    """Says whether what was decoded is too full of control characters to be text."""
    start = text.replace("\0", "")[:4096]
    return not start or len(_CONTROL.findall(start)) > len(start) / 50


def with_lf(text: str) -> str:
    """Returns the text with every line ending in LF."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def json_encoding(data: bytes) -> str:
    """Returns which of JSON's own encodings the data is in: UTF-8, UTF-16 or UTF-32."""
    # A crash leaves runs of NUL bytes in a log.
    return json.detect_encoding(data.lstrip(b"\0") if data.startswith(b"\0" * 4) else data)


class UnicodeStream(io.TextIOWrapper):
    """Streams JSON, or a log that a program wrote. Every line ends in LF, and a damaged byte costs only itself."""

    def __init__(self, stream: IO[bytes], head: bytes) -> None:
        super().__init__(stream, json_encoding(head), errors="onrecord.mark")
        self.damaged = False

    def read(self, size: int | None = -1, /) -> str:
        text = super().read(size)
        self.damaged |= _DAMAGE in text
        return text.replace(_DAMAGE, "\ufffd")
