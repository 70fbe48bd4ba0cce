"""Phone, card, bank and identity numbers. A label is enough; without one, a number needs its shape or checksum."""

import re
from collections.abc import Iterator

from ..presidio import is_phone, valid
from ..spans import Rule, Span, before, stands_alone
from . import chinese

# Each kind's labels, and the fewest and most digits that it has.
_LABELLED = {
    "AADHAAR": (r"aa?dhaa?r|uidai|uid", 12, 16),
    "CARD": (r"card|cc|visa|mastercard|amex|rupay|maestro|\x06", 12, 19),
    "ACCOUNT": (r"account|acct|acc|a/c|khata|beneficiary|payee", 8, 18),
    "ID": (r"ssn|social security|uan|\x05|(?:national|resident|citizen)[ _]?id", 9, 18),
    "PHONE": (
        r"(?:tele|cell)?phone|mobile|mob|cell|tel|ph|fax|whats ?app|wa\.me/|landline|helpline|contact|desk|msisdn|sms|"
        r"(?:call|text|ring|reach|dial)(?:ed)? (?:me|us|him|her|them)|dial|(?:my|his|her|their) number|"
        r"answering at|messages? to|registered|\x04",
        7,
        15,
    ),
}
LABELS = "|".join(labels for labels, _, _ in _LABELLED.values())
_LABEL = re.compile("|".join(f"(?P<{kind}>{labels})" for kind, (labels, _, _) in _LABELLED.items()), re.IGNORECASE)
NUMBER = r"\+?\(?\d(?:[ .()-]{0,3}\d){6,18}"
WRAP = r"[ -]?(?:\r?\n|\x0b{2,4})[ \t>]{0,8}"  # a line break within a number
_AFTER_LABEL = re.compile(
    rf"s?(?![a-z])([^\d\0\x03\n]{{0,36}}?\n?[ \t]*)({NUMBER}(?: ?(?:x|ext\.? ?)\d{{1,5}}|(?<=\d{{17}})[Xx])?)"
)
DATE = re.compile(r"(?:19|20)\d\d([-./])\d\d?\1\d\d?\b|\d\d?([-./])\d\d?\2(?:19|20)\d\d\b|(?:19|20)\d\d-(?:19|20)\d\d")
MEASURE = re.compile(r"\d+\.\d+|\d{1,3}(?:\.\d{1,3}){3}|\d+\.\d+\.\d{1,2}|1[2-9]\d{8}(?:\d{3})?")
UNIT = re.compile(r"(?i) ?(?:bytes|[kmg]i?b|[mnu]s|px|rows|records|tokens|items|seconds|times|iterations|%)(?![a-z])")
_COUNTED = re.compile(
    r"""(?ix) (?: (?:\b|_|(?-i:(?<=[a-z])(?=[A-Z])))
    (?:id|ids|order|invoice|ticket|run|job|build|issue|pr|seed|size|bytes|count|total|sum|offset|length|limit|max|min|
       timestamp|ts|time|(?<=_)at|epoch|nonce|serial|version|ref|txn|transaction|amount|balance|value|inode|pid|isbn|hash|
       commit|tracking|created|updated|aws|took|rs|inr)
    (?:[ _]?(?:no|number|is|was|of))*[\\"'`*\s:=\#.-]{0,6} | [\#$*/^] | [*/^%+][ ] )\Z"""
)


def digits_of(text: str) -> str:
    return re.sub(r"\D", "", text)


def _labelled(view: str, start: int, end: int) -> Iterator[Span]:
    # The gate may have run over several labels, as in "contact card: …".
    for label in _LABEL.finditer(view, start, end):
        first = label.start()
        if (
            first
            and view[first - 1 : first + 1].isalpha()
            and not (view[first].isupper() and view[first - 1].islower())
        ):
            continue
        found = _AFTER_LABEL.match(view, label.end())
        if not found or not stands_alone(view, *found.span(2)) or UNIT.match(view, found.end()):
            continue
        kind, number = str(label.lastgroup), found[2]
        _, fewest, most = _LABELLED[kind]
        if len(digits_of(number.partition("x")[0])) < fewest or DATE.match(number) or MEASURE.fullmatch(number):
            continue
        if view[max(0, first - 4) : first].lower() in {"aws ", "aws_"}:  # a cloud account's number is no bank's
            continue
        if _COUNTED.search(found[1]) or re.search(r"[/(\[{;]|\. [a-z]|\w-\Z", found[1].replace("(s)", "")):
            continue
        if number.isdigit() and len(number) < 10 and len(found[1].split()) > 1:  # "the mobile app had 12000000"
            continue
        if len(digits_of(number)) <= most or not number.isdigit():
            yield Span(*found.span(2), kind, spreads=True)


_WHOLE = re.compile(r"(?:\d[.:_]|::|(?<![g-z])(?=[a-f]{0,3}\d)[0-9a-f]{4}-|\w/)\Z")
TIMESTAMP = re.compile(r"20[0-4]\d(?:0\d|1[0-2])[0-3]\d[0-2]\d[0-5]\d(?:[0-5]\d)?")
GOES_ON = re.compile(r"[.]\d|\.\.[0-9a-f]{7}|-(?=[a-f]{0,3}\d)[0-9a-f]{4}")
_NORTH_AMERICAN = re.compile(r"(?:(?:00)?1[-. ])?(?:\(\d{3}\) ?\d{3}[-. ]|[2-9]\d\d([-.])\d{3}\1)\d{4}")
INDIAN_MOBILE = re.compile(
    r"(?:0|(?:00)?91[ -]?)?[6-9](?:\d{4}[ -]?\d{5}|\d\d[ -]\d{3}[ -]\d{4}|\d{3}[ -]\d{3}[ -]\d{3})"
)
_NATIONAL = re.compile(r"(?:\(\d{2,5}\) ?|0\d{1,4}[ .-])\d{2,8}(?:[ .-]\d{2,5}){0,3}|\d{2,3}(?: \d{3}){1,2} \d{4}")
GROUPED_CARD = re.compile(r"\d{4}([ .-])(?:\d{4}\1\d{4}\1\d{1,4}(?:\1\d{3})?|\d{6}\1\d{4,5})")
AADHAAR = re.compile(r"[2-9]\d{3}([ .-]{0,3})\d{4}\1\d{4}")
_EXTENSION = re.compile(r" ?(?:x|ext\.? ?)\d{1,5}\b")
_PHONE_AFTER = re.compile(r"(?i)[ -]\(?(?:office|fax|mobile|cell|home|work)\b")
MOMENT = re.compile(r"\d\d\.\d{7,9}|(?:19|20)\d\d-\d\d-\d\d \d\d|1\d{9}(?:\d{3})?")
_GROUP = re.compile(r"\+?\(?\d[\d().-]*")


def _unlabelled(view: str, start: int, end: int) -> Iterator[Span]:
    """A run of digits may hold several numbers with spaces between them, so each stretch of its groups is tried."""
    if MOMENT.fullmatch(view, start, end):  # by far the most common, in logs
        return
    groups = [
        (group.start(), group.start() + len(group[0].rstrip("(.-"))) for group in _GROUP.finditer(view, start, end)
    ]
    table = len(groups) > 9  # in a long row of numbers, some stretch would pass a checksum by chance
    place = 0
    while place < len(groups):
        for last in reversed(range(place, place + 1 if table else min(place + 7, len(groups)))):
            first, stop = groups[place][0], groups[last][1]
            if view[first] == "(" and ")" not in view[first : stop - 1]:
                first += 1
            stop -= view[stop - 1] == ")"
            extension = _EXTENSION.match(view, stop)
            whole = place == 0 and last == len(groups) - 1
            if 9 <= stop - first <= 26 and (kind := _kind(view, first, stop, bool(extension), whole)):
                yield Span(first, extension.end() if extension else stop, kind)
                place = last
                break
        place += 1


def _kind(view: str, start: int, end: int, extended: bool, whole: bool) -> str | None:
    text = view[start:end]
    if DATE.match(text) or not stands_alone(view, start, end if not extended else len(view)):
        return None
    digits = digits_of(text)
    if text[0] == "+":
        signed = re.fullmatch(r"\+\d+\.\d+|\+0.*|\+\d{1,9}", text) and not re.fullmatch(r"\+\d\d?\.\d{10}", text)
        return "PHONE" if 9 <= len(digits) <= 15 and not signed and not DATE.match(text, 1) else None
    if _NORTH_AMERICAN.fullmatch(text) or (whole and len(digits) <= 13 and _PHONE_AFTER.match(view, end)):
        return "PHONE"
    if chinese.is_phone(view, start, end) and not GOES_ON.match(view, end):
        return "PHONE"
    if before(_WHOLE, view, start, 6):
        return None
    if GOES_ON.match(view, end) or UNIT.match(view, end) or len(set(digits)) < 2:
        return None
    plain = text.isdigit()
    if plain and TIMESTAMP.fullmatch(text):
        return None
    if plain and (int(text) % 1024 == 0 or text.endswith("00000")):
        return None
    counted = before(_COUNTED, view, start, 30) if plain else None
    if counted and not (len(text) == 12 and counted[0].lower().startswith("id")):  # Aadhaar is often just "the id"
        return None
    if (whole or plain) and AADHAAR.fullmatch(text) and valid("InAadhaarRecognizer", digits):
        return "AADHAAR"
    if INDIAN_MOBILE.fullmatch(text) and (whole or not re.fullmatch(r"\d+ \d+ \d+", text)):
        return "PHONE"
    if GROUPED_CARD.fullmatch(text) or (plain and re.fullmatch(r"(?:[3-6]\d|2[2-7]|8[12])\d{12,14}|4\d{12}", text)):
        return "CARD" if digits[0] > "1" and valid("CreditCardRecognizer", digits) else None
    if re.fullmatch(r"\d{3}-\d\d-\d{4}", text):
        return "ID"
    return "PHONE" if whole and 9 <= len(digits) <= 12 and _NATIONAL.fullmatch(text) and is_phone(text) else None


_PAN = re.compile(r"[A-Z]{5}\d{4}[A-Z]|[a-z]{3}[abcfghjlpt][a-z]\d{4}[a-z]|[A-Z]{3}[ABCFGHJLPT][A-Z][ -]\d{4}[ -][A-Z]")


def _indian_id(view: str, start: int, end: int) -> Iterator[Span]:
    text = view[start:end]
    if not stands_alone(view, start, end):
        return
    label = view[max(0, start - 30) : start].lower()
    if text[0].isdigit():
        if text.isupper() or "gst" in label or valid("InGstinRecognizer", text.upper()):
            yield Span(start, end, "GSTIN")
    elif text[4] == "0":
        paid = re.search("ifsc|neft|rtgs|imps|upi|transfer", label) and (text.isupper() or text[7:].isdigit())
        if "ifsc" in label or paid or (text.isupper() and text[7:].isdigit() and not re.fullmatch("[0-9A-F]+", text)):
            yield Span(start, end, "IFSC")
    elif _PAN.fullmatch(text) or re.search(r"\bpan", label.replace("_", " ")):
        yield Span(start, end, "PAN")


_DOCUMENT = re.compile(r"[^\d\n\0]{0,24}?\b([A-Z]{1,4}[ -]?\d[\d -]{3,15}\d[A-Z]?|\d{8,12})\b")


def _document(view: str, start: int, end: int) -> Iterator[Span]:
    if (found := _DOCUMENT.match(view, end)) and len(digits_of(found[1])) >= 5:
        yield Span(*found.span(1), "ID", spreads=True)


RULES = (
    Rule(rf"(?i:{LABELS})[^\d\x00]{{0,38}}\d(?:[ .()-]{{0,3}}\d){{6}}", _labelled),
    Rule(r"\+?\(?\d(?:(?:[ .-]|\) ?|[ -]?\(|\)-| - )?\d){8,}", _unlabelled),
    Rule(
        r"(?i)\d\d[a-z]{5}\d{4}[a-z][a-z0-9]z[a-z0-9]|[a-z]{5}\d{4}[a-z]|[a-z]{4}0[a-z0-9]{6}|"
        r"(?-i:[A-Z]{5}[ -]\d{4}[ -][A-Z])",
        _indian_id,
    ),
    Rule(r"(?i:\b(?:passport|voter[ _]?id|driv(?:ing|er'?s?)[ _]licen[cs]e))|\bTAN\b", _document),
)
