"""China's phone and resident numbers, which stand in text that has no spaces."""

import re
from collections.abc import Iterator

from ..spans import Rule, Span, stands_alone
from ..view import ID_LABEL, LETTER, PHONE_LABEL

_CHINESE_MOBILE = re.compile(r"(?:(?:00)?86[ -]?)?1[3-9]\d([ -]?)\d{4}\1\d{4}")
_CHINESE_LANDLINE = re.compile(r"0(?:10|2\d|[3-9]\d\d)[ -]\d{7,8}|\(0\d{2,3}\) ?\d{7,8}|09\d\d-?\d{3}-?\d{3}")


def _among_chinese(view: str, start: int, end: int) -> bool:
    return not {LETTER, PHONE_LABEL, ID_LABEL}.isdisjoint(view[max(0, start - 4) : start] + view[end : end + 3])


def is_phone(view: str, start: int, end: int) -> bool:
    """Eleven digits are as often a build's number, so they need their groups, or letters of another script nearby."""
    mobile = _CHINESE_MOBILE.fullmatch(view, start, end)
    if mobile and mobile[1]:
        return True
    if not (mobile or _CHINESE_LANDLINE.fullmatch(view, start, end)):
        return False
    return _among_chinese(view, start, end) and not view.endswith("00000", start, end)


def _chinese_id(view: str, start: int, end: int) -> Iterator[Span]:
    """A resident's number holds a district, a date of birth and a check character (ISO 7064, MOD 11-2)."""
    text = view[start:end].replace(" ", "").replace("-", "").upper()
    total = sum((10 if char == "X" else int(char)) << place for place, char in enumerate(reversed(text)))
    if stands_alone(view, start, end) and (total % 11 == 1 or _among_chinese(view, start, end)):
        yield Span(start, end, "ID")


RULES = (Rule(r"[1-8]\d{5}[ -]?(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d[ -]?\d{3}[\dXx]", _chinese_id),)
