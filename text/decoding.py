"""Bytes to text, however Windows or an editor saved them."""

import codecs
import io
import re
from typing import IO

_FALLBACK = "onrecord-windows-1252"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_UNDECODED_WORD = re.compile("[\udc80-\udcff]{4}")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_FALLBACK, _as_windows_1252)


def encoding_of(head: bytes) -> str | None:
    """None for bytes that are not text."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    sample = head[:4096]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 8 and min(even, odd) < max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    content = head.replace(b"\0", b"")[:4096]  # a crash leaves runs of NUL bytes in a log
    return "utf-8" if content and len(_CONTROL.findall(content)) <= len(content) / 50 else None


def is_other_code_page(head: bytes, encoding: str) -> bool:
    """Western text has stray bytes that are not UTF-8. Whole words of them are Cyrillic, Japanese or the like."""
    return encoding == "utf-8" and bool(_UNDECODED_WORD.search(head.decode("utf-8", "surrogateescape")))


def decoded(stream: IO[bytes], encoding: str) -> io.TextIOWrapper:
    """Every line ends in LF. Bytes that are not UTF-8 are read as Windows-1252, so a file may mix the two."""
    return io.TextIOWrapper(stream, encoding, errors=_FALLBACK if encoding.startswith("utf-8") else "replace")
