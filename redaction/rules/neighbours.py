"""What a private value gives away about the text beside it.

Tags count as such values too, so text that earlier rules masked by half is finished when it is redacted again.
"""

import re
import time
from collections.abc import Iterable, Iterator

from ..spans import Judge, Span, before
from ..view import TAG, TAGGED
from .banks import accounts_beside
from .joined_numbers import further_numbers
from .phrases import rest_of_password
from .pieces import rest_of_key, rest_of_literal
from .values import literal, password_like, read_value, strong
from .words import TECHNICAL, ordinary, parts

_AFTER_ADDRESS = re.compile(r"""[>`*]{0,2}(?:(?P<tight>[:|](?=\S)| : )| ?(?P<slash>/) ?|[ \t]*[:;,|-]?[ \t]*)""")
_COPY = re.compile(r"\b(?:scp|rsync|sftp|git|ssh|rclone|borg|restic)\b[^\n\0]*\Z")
_NO_PASSWORD = re.compile(
    r"[0-9a-f]{40}|1\d{9}|[0-9a-f-]{36}|\d{4}-\d\d-.*|.*@[\w-]+\.\w+.*|[~/].*|[\w.-]+=.*|[A-Z]+-?\d+"
)
_ENDS = re.compile(r"""[ \t\r]*(?:[\n\0\x0b|,;)"'`]|\.?\Z|\.\s)| \(| (?:for|to|and|on|as|is|works?)\b""")


def _password_after_address(view: str, start: int, end: int) -> Iterator[Span]:
    """As in lists of logins. The closer the two stand, the less the second must look like a password."""
    link = _AFTER_ADDRESS.match(view, end, end + 12)
    value = read_value(view, link.end()) if link and link.end() > end else None
    if not link or not value or not literal(value.text) or " " in value.text or _NO_PASSWORD.fullmatch(value.text):
        return
    text = value.text
    if not strong(text):
        if before(_COPY, view, start, 120) or TECHNICAL.fullmatch(text) or not (link["tight"] or link["slash"]):
            return
        text = text.partition(":")[0].rstrip("!")
        word = ":" in link[0] and len(text) > 5 and text.isalnum() and not all(map(ordinary, parts(text)))
        if not (password_like(text) or (word and _ENDS.match(view, value.end))):
            return
    yield Span(value.start, value.end, "PASSWORD", spreads=True)


_PROXY_LOGIN = re.compile(r":\d{2,5}:[A-Za-z][\w.-]*:(?=[^\s:]{4})")


def _password_after_host(view: str, start: int, end: int) -> Iterator[Span]:
    """As in `address:port:user:password`, and `address:password` where nobody could take it for a port or a path."""
    login = _PROXY_LOGIN.match(view, end)
    value = read_value(view, login.end() if login else end + 1) if view[end : end + 1] == ":" else None
    if value and literal(value.text) and (login or (strong(value.text) and not re.search("[/:]", value.text))):
        yield Span(value.start, value.end, "PASSWORD", spreads=True)


_JUDGES: dict[str, tuple[Judge, ...]] = {
    "KEY": (rest_of_key,),
    "SECRET": (rest_of_key,),
    "PASSWORD": (rest_of_password, rest_of_literal),
    "EMAIL": (_password_after_address,),
    "IP": (_password_after_host,),
    "IFSC": (accounts_beside,),
    "PHONE": (further_numbers("PHONE"),),
    "ACCOUNT": (further_numbers("ACCOUNT"),),
}


def find(text: str, view: str, found: Iterable[Span], deadline: float) -> Iterator[Span]:
    """Yields what stands beside the spans that were found, and beside the text's tags."""
    tags = (Span(*tag.span(), tag[0][1:-8]) for tag in (TAG.finditer(text) if TAGGED in view else ()))
    reached = dict.fromkeys(_JUDGES, 0)
    for start, end, kind in sorted({span[:3] for span in (*found, *tags) if span.kind in _JUDGES}):
        if time.thread_time() > deadline:
            raise TimeoutError
        for judge in _JUDGES[kind] if end >= reached[kind] else ():
            for span in judge(view, start, end):
                reached[kind] = max(reached[kind], span.end)
                yield span
