"""Codes that were issued to a person: PINs, one-time codes, backup codes and licence keys."""

import re
from collections.abc import Iterator

from ..spans import Rule, Span, before
from .values import gibberish, placeholder
from .words import TECHNICAL, ordinary, parts

_PIN = re.compile(
    r"""(?i)(?: (?:number|for|of|on|the|my|card|is|was|to|now))*[\s:=*`"'-]{1,6}(\d{3,8})(?![\w-]|\.\d)"""
)
_HAS_A_PIN = re.compile(r"(?i)\b(?:atm|card|upi|sim|bank|phone|door|login|my|his|her) \Z")
_CODE_FIRST = re.compile(r"(?<![\w.])((?!20\d\d )\d{4,8}) is (?:your|the|my) (?:[\w-]+ ){0,2}\Z")


def _pin(view: str, start: int, end: int) -> Iterator[Span]:
    pin = _PIN.match(view, end, end + 60)
    told = before(_HAS_A_PIN, view, start, 10) or (pin and re.search("is|was|:|=", pin[0]))
    verb = view[start:end] == "pin" and not told  # "pin to 2024"
    if pin and not verb and (len(pin[1]) > 3 or view[start] in "cC"):
        yield Span(*pin.span(1), "PIN", spreads=True)
    if first := before(_CODE_FIRST, view, start, 60):
        yield Span(*first.span(1), "PIN", spreads=True)


_CODE = re.compile(
    r"(?<![\w./#$-])(?:(?:[a-z0-9]{4}(?: [a-z0-9]{4}){1,7}|[A-Z0-9]{4}(?: [A-Z0-9]{4}){1,7}|\d{3,6}(?: \d{3,6}){1,7})"
    r"(?![\w-])|[A-Za-z0-9]{3,40}(?:-[A-Za-z0-9]{3,8}){0,11})(?![\w(=/@]|[.:-]\w)"
)
# Between the codes of a list: bullets, numbers, quotes, a table's bars, a remark such as "(used)".
_BETWEEN = re.compile(r"""(?:[\s,;|/*`"'\[\]\\>~\x02\x03-]|\(?\d{1,2}[.):]|\d\d?(?= +\|)|and |or |\(\w+\)){1,60}""")
_LEADS_IN = re.compile(r"""(?:[:=\n\x0b(]|\b(?:is|are|was|were|use|try)|\A)[\s,*`"'\[\\>|\d.)\x02\x03-]*\Z""")


def _issued_codes(view: str, start: int, end: int) -> Iterator[Span]:
    """Groups of letters and digits, perhaps a list of them, which may come after a sentence of advice."""
    stop = end + len(view[end : end + 240].partition("\0")[0].partition(view[start:end])[0])
    for first in _CODE.finditer(view, end, stop):
        code = _CODE.match(view, first.start())
        if not code or not _LEADS_IN.search(view[end : first.start()]):
            continue
        codes = list(_listed(view, code))
        near = first.start() - end < 60
        if (_is_issued(code[0]) and (near or len(codes) > 1)) or (
            len(codes) > 1 and any(map(_is_issued, _texts(codes)))
        ):
            yield from (Span(*one.span(), "SECRET", spreads=True) for one in codes)
            return


def _texts(codes: list[re.Match[str]]) -> Iterator[str]:
    return (code[0] for code in codes)


def _listed(view: str, first: re.Match[str]) -> Iterator[re.Match[str]]:
    """The code and those after it. One with the shape of the first needs no digit."""
    code, shape = first, re.sub(r"\w", "x", first[0])
    while code and (_is_issued(code[0]) or (re.sub(r"\w", "x", code[0]) == shape and _could_be_issued(code[0]))):
        yield code
        gap = _BETWEEN.match(view, code.end())
        code = gap and _CODE.match(view, gap.end())


def _could_be_issued(text: str) -> bool:
    if len(text) < 6 or placeholder(text) or re.fullmatch(r"(?:19|20)\d\d-\d+|\d0+", text):
        return False
    groups = re.split("[ -]", text)
    even = len(groups) > 1 and len(set(map(len, groups))) == 1
    if TECHNICAL.fullmatch(text) and not (even or re.fullmatch("[0-9a-f-]+", text)) and len(parts(text)) < 4:
        return False
    return not any(len(word) > 3 and ordinary(word) for word in (groups if even else parts(text)))


def _is_issued(text: str) -> bool:
    unsayable = gibberish(re.sub("[ -]", "", text)) and (text.islower() and len(set(map(len, parts(text)))) == 1)
    return _could_be_issued(text) and (
        bool(re.search(r"\d", text)) or (len(text) >= 8 and (text.isupper() or unsayable))
    )


_ISSUED = (
    r"(?:licen[cs]e|product|activation|recovery|backup|setup)[ _-]?key|"
    r"(?:2fa|mfa|totp|authenticator)[ _-]?(?:seed|secret|key)|"
    r"(?:licen[cs]e|activation|recovery|back-?up|scratch|emergency|rescue|bypass|one[ -]time|2fa|mfa|totp|"
    r"two[ -]factor)(?: verification| access| login)?[ _-]?code"
)
RULES = (
    Rule(
        r"(?i)\b(?:[mt]?pin|otp|cvv|cvc|(?:verification|security|recovery|backup|2fa|one-time|access|door) code)\b",
        _pin,
    ),
    Rule(rf"(?i)(?:{_ISSUED})s?\b", _issued_codes),
)
