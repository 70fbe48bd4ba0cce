"""Numbers that do not stand by themselves: in a branch's name, over two lines, or after another one."""

import re
from collections.abc import Iterator

from ..presidio import is_phone, valid
from ..spans import Judge, Rule, Span, before, stands_alone
from .numbers import (
    AADHAAR,
    DATE,
    GOES_ON,
    GROUPED_CARD,
    INDIAN_MOBILE,
    MEASURE,
    MOMENT,
    NUMBER,
    TIMESTAMP,
    UNIT,
    WRAP,
    digits_of,
)

_BRANCH = re.compile(
    r"(?i)(?:(?<![\w/.-])(?:origin/|refs/heads/|remotes/\w+/)?(?:feat(?:ure)?s?|(?:bug|hot)?fix(?:es)?|bugs?|chore|wip|"
    r"support|task|users?|dev|test|debug|customer|client|claude|codex|cursor)/|\b(?:branch|checkout|switch|push|merge)\b"
    r"(?: -\w+| origin|[:=])*[ \"'`]+)[\w/.+-]*\Z"
)
_IN_NAME = re.compile(
    r"(?<![\dA-Za-z])(?:(?:91|0)?[6-9]\d{4}-?\d{5}|1?[2-9]\d\d[-_]?\d{3}[-_]?\d{4}|\d{11,13})(?![\dA-Za-z])"
)
_NAME_START = re.compile(r"(?<![\w/.:-])[A-Za-z][\w-]*/(?:[A-Za-z][\w-]*[-_/])?\Z")


def _in_name(view: str, start: int, end: int) -> Iterator[Span]:
    """A phone number in a branch's name, or after a word and a slash, where it would pass for part of a path."""
    for found in _IN_NAME.finditer(view, start + 1, min(end + 1, start + 60)):
        first, digits = found.start(), digits_of(found[0])
        if TIMESTAMP.match(digits) or MOMENT.fullmatch(digits) or GOES_ON.match(view, found.end()):
            continue
        branch = before(_BRANCH, view, first, 100)
        if not (branch or before(_NAME_START, view, first, 60)) or before(_NUMBERED, view, first, 16):
            continue
        worded = branch or view[first - 1] != "/" or view[found.end() : found.end() + 1] in {"-", "_"}
        shaped = INDIAN_MOBILE.fullmatch(digits) or (branch and len(digits) == 12 and digits[0] > "1")
        if shaped or (worded and is_phone(digits if len(digits) == 10 else f"+{digits}")):
            yield Span(*found.span(), "PHONE")


_NUMBERED = re.compile(r"(?i)(?<![a-z])(?:run|job|build|order|id|pr|pull|artifact|comment|invoice|status)e?s?[/_-]\Z")
_WRAPPED = re.compile(rf"(?<![\w.,:/+-])\+?\(?\d(?:(?:[ -]|\) ?|{WRAP})?\d){{9,18}}(?!\w|[.,:/-]\d)")
_BIG_ISSUER = re.compile(r"(?:4\d|5[1-5])\d{14}|3[47]\d{13}")
_WORD = re.compile(r"[a-z] \Z")
_PAYING = re.compile(
    r"(?i)(?:card|cc|visa|master|amex|rupay|pa(?:y|id)|charg|bill|debit|credit|aa?dhaa?r|uid)[^\0\d]*\Z"
)


def _wrapped(view: str, start: int, end: int) -> Iterator[Span]:
    """A number that a line break cuts in two. Columns look the same, so it needs its usual groups or words."""
    found = next((one for one in _WRAPPED.finditer(view, max(0, start - 20), end + 24) if one.end() > end - 1), None)
    if not found or found.start() > start or not stands_alone(view, *found.span()):
        return
    told = before(_PAYING, view, found.start(), 60)
    groups = list(re.finditer(r"\d+", found[0]))
    for last in reversed(groups):  # an expiry date or a code may follow
        text, stop = re.sub(WRAP, " ", found[0][: last.end()]).replace("-", " "), found.start() + last.end()
        digits, breaks = digits_of(text), len(re.findall(WRAP, found[0][: last.end()]))
        if not breaks or (breaks > 1 and not told):
            continue
        in_sentence = _BIG_ISSUER.fullmatch(digits) and len(groups) == 2 and before(_WORD, view, found.start(), 4)
        if (GROUPED_CARD.fullmatch(text) or in_sentence or (told and len(digits) >= 15)) and digits[0] in "234568":
            kind = "CARD" if valid("CreditCardRecognizer", digits) or (told and len(digits) == 16) else None
        elif AADHAAR.fullmatch(text) and (told or last is groups[-1]):
            kind = "AADHAAR" if told or valid("InAadhaarRecognizer", digits) else None
        else:
            marked = text[0] in "+(" and len(digits_of(re.split(WRAP, found[0])[0])) < 10 <= len(digits)
            kind = "PHONE" if marked and " " in found[0].partition("\n")[0] and is_phone(text) else None
        if kind:
            yield Span(found.start(), stop, kind)
            return


_FURTHER = re.compile(rf"(?P<link> ?[/|&;] ?|, ?| (?:or|and|alt\.?) )(?P<number>{NUMBER}|\d{{2,6}})(?!\w|[.,:]\d)")


def further_numbers(kind: str) -> Judge:
    """Returns a judge of the numbers that are listed after one of this kind, whole or by their last digits."""

    def judge(view: str, start: int, end: int) -> Iterator[Span]:
        while (found := _FURTHER.match(view, end)) and not UNIT.match(view, found.end()):
            number, slash = found["number"], "/" in found["link"]
            if DATE.match(number) or MEASURE.fullmatch(number) or TIMESTAMP.fullmatch(number):
                return
            in_row = found["link"] in {",", "|", " | ", ";"} and number.isdigit()  # the next column, more likely
            if not (slash and kind == "PHONE") and (len(digits_of(number)) < 8 or in_row):
                return
            yield Span(*found.span("number"), kind)
            end = found.end()

    return judge


RULES = (
    Rule(r"[A-Za-z][/_-]\+?\d(?:[-_/]?\d){9,}", _in_name),
    Rule(rf"\d\d\)?{WRAP}\d\d", _wrapped),
)
