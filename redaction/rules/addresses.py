"""Email, payment and network addresses."""

import ipaddress
import re
from collections.abc import Iterator

from ..spans import Rule, Span, before, stands_alone

_LOCAL = re.compile(
    r"(?:(?<=%[23][0-9A-F])|(?<=\\u00[23][0-9a-f])|(?<![A-Za-z0-9%\\]))[A-Za-z0-9](?:[\w.+-]|%2B|\\_|'(?=[A-Za-z]))*\Z"
)
_LONG_LOCAL = re.compile(r"[\w.+\x01-]+\Z")
_AT = re.compile(r"\\?@|%40|\\u0040|&#64;| ?[\[({]at[\])}] ?", re.IGNORECASE)
_EXTENSIONS = re.compile(
    r"(?i)(?:\.(?:png|jpe?g|gif|svg|webp|m?js|[jt]sx|ts|css|jsonl?|ya?ml|tgz|zip|html|txt|md|pdf|csv|patch|service|"
    r"socket|timer|lock))+\Z"
)
_PACKAGE_VERSION = re.compile(r"v?\d+\.[\dx]+(?:[.-]|\Z)")
# `user@host` in a remote's address or a login: the host is a fact worth keeping, and nobody's mailbox.
_LOGIN = re.compile(r"(?:://(?:[^\s/@:]*:(?!\d+/)[^\s\"',]*)?|\b(?:ssh|scp|sftp|mosh)(?: -\w(?: [^\s-]\S*)?)* )\Z")


def _local_start(view: str, at: int) -> int | None:
    local = before(_LOCAL, view, at, 80) or before(_LONG_LOCAL, view, at, 80)
    return local.start() if local else None


def _email(view: str, start: int, end: int) -> Iterator[Span]:
    at = _AT.match(view, start)
    first = _local_start(view, start)
    if not at or first is None or _PACKAGE_VERSION.match(view, at.end(), end):
        return
    if extensions := before(_EXTENSIONS, view, end):  # a file's name, which may hold an address or be `logo@2x.png`
        if "." in view[at.end() : extensions.start()]:
            end = extensions.start()
        elif extensions[0] != ".md":
            return
    if view[first:start] == "git" or (at[0] == "@" and before(_LOGIN, view, first, 120)):
        return
    yield Span(first, end, "EMAIL")


def _spelled_email(view: str, start: int, end: int) -> Iterator[Span]:
    if (first := _local_start(view, start)) is not None:
        yield Span(first, end, "EMAIL")


def _upi(view: str, start: int, end: int) -> Iterator[Span]:
    if (first := _local_start(view, start)) is not None and not re.match(r"[.-]\w", view[end : end + 2]):
        yield Span(first, end, "UPI")


_VERSION = re.compile(
    r"(?i)(?:(?:\b|_)(?:version|ver|v|release|build|section|clause|chapter|rfc|oid|firmware|kernel|chrome|firefox|edge?|"
    r"safari|rails|sdk)[\s:=\"'`/>(]{0,4}|[=~<>]=|~> ?|\^)\Z"
)
_UPGRADE = re.compile(r"(?i)\b(?:bump|upgrad|downgrad|updat)\w* (?!.*\b(?:ip|dns|host|server|address|record))[^\n]*\Z")
_PRODUCT = re.compile(r"(?:\A|\s)[A-Za-z]+/\Z")  # as in a User-Agent
_NETWORK = re.compile(r"(?i)(?:\b(?:ip|host|server|address|addr|ping|ssh|dns|gateway)\b[^\n]{0,16}|://|@)\Z")
_EVERYONES = {"8.8.8.8", "8.8.4.4", "1.1.1.1", "1.0.0.1", "9.9.9.9", "169.254.169.254", "172.16.0.0", "172.17.0.1"}


def _ipv4(view: str, start: int, end: int) -> Iterator[Span]:
    if view[start - 3 : start] != "%20" and view[start - 1 : start] == "%":
        start += 2
    text = view[start:end].replace("[.]", ".")
    numbers = [int(part[:4] or 0) for part in text.split(".")[:6]]
    if len(numbers) == 5 and numbers[4] > 255:  # netstat and tcpdump put the port after a dot
        end, numbers = view.rindex(".", start, end), numbers[:4]
    if len(numbers) != 4 or max(numbers) > 255 or not stands_alone(view, start, end):
        return
    if numbers[0] in {0, 127, 255} or numbers[2:] == [0, 0] or text in _EVERYONES:
        return
    private = numbers[0] == 10 or numbers[:2] == [192, 168]
    if before(_VERSION, view, start, 16) and not (private and view[start - 1] in "= "):
        return
    in_name = (numbers[0] < 20 and before(_PRODUCT, view, start, 20)) or (
        view[start - 1 : start] == view[end : end + 1] == "-"
    )
    doubtful = not private and (in_name or max(numbers) < 10 or (numbers[0] < 30 and before(_UPGRADE, view, start, 80)))
    if not doubtful or before(_NETWORK, view, start, 30) or re.match(r":\d", view[end : end + 2]):
        yield Span(start, end, "IP")


def _in_host_name(view: str, start: int, end: int) -> Iterator[Span]:
    """Cloud hosts are named after their address, as in `ec2-203-0-113-7`."""
    first = view.index("-", start) + 1
    if max(map(int, view[first:end].split("-"))) < 256:
        yield Span(first, end, "IP")


def _ipv6(view: str, start: int, end: int) -> Iterator[Span]:
    if end - start > 60:
        return
    if not stands_alone(view, start, len(view)) or (view[start] == ":" and view[start + 1] != ":"):
        start = view.index(":", start) + 1  # a label ran into it, as in "addr:2001:…"
    if view[end - 1] == ":" and view[end - 2] != ":":
        end -= 1
    text = view[start:end]
    if not re.match(r"[0-9A-Fa-f]{3,4}:", text) or not re.search(r"\d", text) or not stands_alone(view, start, end):
        return
    if text.count(":") == 2 and (text.endswith(":") or not re.match("(?i)f[cde]..:|2[0-9a-f]{3}:", text)):
        return
    for candidate in (text, text.rpartition(":")[0]):  # the last group may be a port
        try:
            ipaddress.IPv6Address(candidate)
        except ValueError:
            continue
        yield Span(start, start + len(candidate), "IP")
        return


_DOT = r"(?:\.| ?[\[({](?:dot|\.)[\])}] ?)"
_HANDLES = (
    "ok(?:hdfcbank|icici|sbi|axis)|ybl|ibl|axl|apl|upi|paytm|pt(?:yes|sbi|hdfc|axis)|icici|sbi|hdfcbank|axisbank|kotak"
)
RULES = (
    Rule(rf"(?i)(?:\\?@|%40|\\u0040|&#64;| ?[\[({{]at[\])}}] ?)(?:[a-z0-9\x01-]+{_DOT})+[a-z]{{2,}}", _email),
    Rule(r"(?i) at (?:[a-z0-9-]+ dot )+(?:com|org|net|in|io|edu|uk|de)\b", _spelled_email),
    Rule(rf"@(?:{_HANDLES})\b", _upi),
    Rule(r"\d+(?:(?:\.|\[\.\])\d+){3,}", _ipv4),
    Rule(r"\b(?:ec2|ip)(?:-\d{1,3}){4}\b", _in_host_name),
    Rule(r"(?i)[0-9a-f:]*(?:[0-9a-f]::|(?::[0-9a-f]{1,4}){7})[0-9a-f:]*", _ipv6),
)
