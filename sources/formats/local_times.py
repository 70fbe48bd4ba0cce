"""Dates as a browser prints them for a person: `Mar 2, 2026, 9:48:43 AM GMT+5:30`, `02.03.2026, 09:48:43 MEZ`."""

import re
import unicodedata
from datetime import datetime, timedelta

from ...text.dates import month_number
from ...text.times import iso

_ZONES = {
    -10: "HST",
    -8: "PST",
    -7: "PDT MST",
    -6: "MDT CST",
    -5: "CDT EST",
    -4: "EDT",
    -3: "BRT",
    1: "CET MEZ BST WEST",
    2: "CEST MESZ EET SAST",
    3: "EEST MSK",
    5.5: "IST",
    8: "SGT HKT AWST",
    9: "JST KST",
    10: "AEST",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_HOURS = {name: hours for hours, names in _ZONES.items() for name in names.split()}
_CLOCK = re.compile(r"(?<![\d+-])(\d{1,2}):(\d\d)(?::(\d\d))?(?:\s*([AaPp])\.? ?[Mm]\b)?")
_OFFSET = re.compile(r"(?:GMT|UTC)\s?([+−-])(\d{1,2}):?(\d\d)?")


def is_date_line(line: str) -> bool:
    return len(line) < 70 and bool(_CLOCK.search(line) and re.search(r"(?<!\d)20\d\d(?!\d)", line))


def parse(text: str) -> str | None:
    """A time with no zone is taken as UTC. None when the date could be read in two ways."""
    clock = _CLOCK.search(text)
    date = clock and _date(text[: clock.start()], american=bool(clock[4] and clock[4].isupper()))
    if not clock or not date:
        return None
    hour = int(clock[1]) % 12 + 12 * (clock[4] in "Pp") if clock[4] else int(clock[1])
    rest = text[clock.end() :]
    if offset := _OFFSET.search(rest):
        hours = (int(offset[2]) + int(offset[3] or 0) / 60) * (1 if offset[1] == "+" else -1)
    else:
        hours = next((_HOURS[word] for word in re.findall("[A-Z]+", rest) if word in _HOURS), 0)
    try:
        return iso(datetime(*date, hour, int(clock[2]), int(clock[3] or 0)) - timedelta(hours=hours))
    except (ValueError, OverflowError):
        return None


def _date(text: str, *, american: bool) -> tuple[int, int, int] | None:
    numbers = [int(number) for number in re.findall(r"\d{1,4}", text)]
    words = re.findall("[a-z]{3,}", unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower())
    months = list(filter(None, map(month_number, words)))
    if months and len(numbers) == 2:
        return max(numbers), months[-1], min(numbers)
    if len(numbers) != 3:
        return None
    first, second, third = numbers
    if first > 1900:
        return first, second, third
    if first > 12 or first == second or "." in text:
        return third, second, first
    return (third, first, second) if second > 12 or american else None
