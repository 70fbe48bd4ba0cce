"""Bytes to text: chardet for what people save, and Unicode for the formats that prescribe it."""

import codecs
import io
import json
import re
from typing import IO

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# Each further code page misreads more Western text: with the Greek one, "José" ends in an iota.
_ENCODINGS = [*_UNICODE, "cp1252", "cp1250", "cp1254", "cp1251"]
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_DAMAGE = "\udcff"  # half a surrogate pair, which no decoder gives otherwise

codecs.register_error("onrecord.mark", lambda error: (_DAMAGE, getattr(error, "end", 0)))


def detect(data: bytes) -> str:
    """Returns the encoding of text that a person saved. Binary data has none, and is called UTF-8."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False)
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    """Returns the text that a person saved or piped, with its line ends as they are."""
    return data.decode(detect(data), "replace")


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
