"""IBANs, and the account numbers that stand beside a bank's code."""

import re
from collections.abc import Iterator

from ..presidio import valid
from ..spans import Rule, Span, stands_alone
from .numbers import INDIAN_MOBILE, TIMESTAMP, WRAP, digits_of

_ACCOUNT = re.compile(
    r"(?<![\dA-Za-z.])(?:[Xx*]{2,}\d{4,}|\d{9,18}|\d{3,6}(?: \d{3,6}){2,4})(?![\dA-Za-z]|[.,]\d\d?\b)"
)


def accounts_beside(view: str, start: int, end: int) -> Iterator[Span]:
    """Long numbers on the line of a bank's code. A narration does not say which is the account, so all of them go."""
    first = start - len(re.split("[\n\0\x0b]", view[max(0, start - 60) : start])[-1])
    last = end + len(re.split("[\n\0\x0b]", view[end : end + 120])[0])
    for found in _ACCOUNT.finditer(view, first, last):
        if not (TIMESTAMP.fullmatch(found[0]) or INDIAN_MOBILE.fullmatch(found[0])) or found.start() == end + 1:
            yield Span(*found.span(), "ACCOUNT", spreads=found[0].isdigit())


def _adds_up(iban: str) -> bool:
    """The checksum, tried here so that a hash which starts like an IBAN does not load Presidio."""
    return iban.isalnum() and int("".join(str(int(char, 36)) for char in iban[4:] + iban[:4])) % 97 == 1


def _iban(view: str, start: int, end: int) -> Iterator[Span]:
    if not stands_alone(view, start, len(view)):
        return
    labelled = "iban" in view[max(0, start - 30) : start].lower()
    whole, mistyped = _IBAN.match(view, start), 0
    # It may have run on into the next words.
    for stop in reversed(
        [word.end() for word in re.compile(r"\w+").finditer(view, start, whole.end() if whole else end)]
    ):
        compact = re.sub(r"\W", "", view[start:stop])
        if not 15 <= len(compact) <= 34 or not stands_alone(view, start, stop) or len(digits_of(compact)) < 10:
            continue
        if not labelled and re.search(r"[a-f]", compact[4:]) and re.fullmatch("[0-9a-f]+", compact):
            continue  # a hash
        if _adds_up(compact) and valid("IbanRecognizer", compact.upper()):
            yield Span(start, stop, "IBAN")
            return
        if labelled and not mistyped and "\n" not in view[start:stop] and re.search(r"\d\w{0,3}\Z", view[start:stop]):
            mistyped = stop
    if mistyped:
        yield Span(start, mistyped, "IBAN")


_IBAN = re.compile(rf"\w{{4}}(?:(?:[ .-]|{WRAP})?[A-Za-z0-9]){{11,30}}")
_IBAN_COUNTRIES = (
    "AD|AE|AL|AT|AZ|BA|BE|BG|BH|BR|BY|CH|CR|CY|CZ|DE|DK|DO|EE|EG|ES|FI|FO|FR|GB|GE|GI|GL|GR|GT|HR|HU|IE|IL|IQ|IS|IT|JO|"
    "KW|KZ|LB|LC|LI|LT|LU|LV|MC|MD|ME|MK|MR|MT|MU|NL|NO|PK|PL|PS|PT|QA|RO|RS|SA|SC|SE|SI|SK|SM|TL|TN|TR|UA|VA|VG|XK"
)


RULES = (Rule(rf"(?i:{_IBAN_COUNTRIES})\d\d(?:[ .-]|{WRAP})?(?:[A-Za-z]{{4}}|[A-Za-z]?\d{{3}})", _iban),)
