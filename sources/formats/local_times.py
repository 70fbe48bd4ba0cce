"""Dates as a browser prints them for a person: `Mar 2, 2026, 9:48:43 AM GMT+5:30`, `2026年3月2日 CST 下午9:48`.

dateparser knows the languages and the zones. Left to itself it guesses the order of day and month, and finds no zone
that stands before the time, so those two are settled here first.
"""

import re
import unicodedata
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache, lru_cache
from typing import Any

from ...knowledge.conversation import Skip
from ...text.times import iso

AMBIGUOUS = "date that could have the day or the month first, so it was left empty; write it as year-month-day"

# Trying all of the library's 200 languages takes seconds. The first that fits wins.
_LANGUAGES = "en de fr es pt it nl pl tr sv da nb fi cs ro hu id vi ru uk el zh ja ko hi bn mr ta te ar he"
# Names that several zones share, with the hours of the one that most people live in.
_SHARED_ZONES = {"IST": 5.5, "BST": 1}
_CHINESE = re.compile(r"[\u4e00-\u9fff]|^\d{4}/|CST \d\d?:")  # its script, or its order of the parts
_CLOCK = re.compile(r"(?<![\d+:])(\d{1,2}):(\d\d)(?::(\d\d))?")
_OTHER_CLOCK = re.compile(r"(?<= )(\d\d?)(?:\.|시 )(\d\d?)(?:\.|분 )(\d\d?)(?:초|(?![\d.]))")
_OFFSET = re.compile(r"\(?(?:GMT|UTC) ?([+−-])(\d{1,2})(?::?(\d\d))?\)?|(?<=\d\d:\d\d) ?([+−])(\d\d):?(\d\d)")
_ZONE = re.compile(r"(?<![A-Za-z])\(?(?![AP]M|SEPT|O[CK]T|MRT)([A-Z]{1,4}[TZČ]|UTC|MSK|WIB|WITA)\)?(?![A-Za-z])")
_HALF_OF_DAY = re.compile(r"(?<![^\W\d])([ap])\. ?m\b\.?", re.IGNORECASE)
_NUMBERS = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?((?:20)?\d\d)(?![\d:])\.?")
_AMERICAN = re.compile(r"[1-9]\d?/[1-9]\d?/\d{4},? .*[AP]M [PMCE][SD]T")


class Dates:
    """Reads the dates of one file, in which any date that can be read in only one way settles the order for all."""

    def __init__(self, text: str = "") -> None:
        self._text = text
        self._orders: set[bool] | None = None
        self.ambiguous = 0

    def parse(self, text: str) -> str | None:
        """A time with no zone is taken as UTC. None when it is no date, or could be read in two ways."""
        text = _plain(text)
        text = text.rpartition('">')[2].removesuffix("</time>") if text.startswith("<time") else text
        if not _CLOCK.search(text) or len(text) > 100:
            return None
        if numbers := _NUMBERS.search(text):
            first, second, year = int(numbers[1]), int(numbers[3]), 2000 + int(numbers[4]) % 100
            day_first = _is_day_first(numbers)
            if day_first is None and first != second and (day_first := self._order(text)) is None:
                self.ambiguous += 1
                return None
            day, month = (first, second) if day_first else (second, first)
            text = text.replace(numbers[0], f"{year}-{month:02}-{day:02} ")
        return _moment(text)

    def is_stamp(self, line: str) -> bool:
        """Whether a line is a date and a time, and nothing else."""
        return is_date_line(line) and bool(Dates().parse(_NUMBERS.sub("2000-01-01", _plain(line))))

    def skips(self) -> Iterator[Skip]:
        if self.ambiguous:
            yield Skip(AMBIGUOUS, count=self.ambiguous, warning=True)

    def _order(self, text: str) -> bool | None:
        if self._orders is None:
            stamps = (line for line in self._text.split("\n") if is_date_line(line))
            found = (numbers for line in stamps for numbers in _NUMBERS.finditer(line) if numbers[2] != ".")
            self._orders = {order for order in map(_is_day_first, found) if order is not None}
        if len(self._orders) == 1:
            return next(iter(self._orders))
        return False if _AMERICAN.match(text) else None


class NamingDates(Dates):
    """Reads dates for the id of a transcript, which must stay the same when more is known: it guesses the order."""

    def is_stamp(self, line: str) -> bool:
        return False

    def _order(self, text: str) -> bool | None:
        return False if re.search(r"\d ?[AP]\.? ?[Mm]\b", text) else None


def is_date_line(line: str) -> bool:
    return len(line) < 70 and bool(_CLOCK.search(_plain(line)) and re.search(r"(?<!\d)20\d\d(?!\d)", line))


def parse(text: str) -> str | None:
    """Reads a date by itself; see `Dates.parse`."""
    return Dates().parse(text)


def _plain(text: str) -> str:
    """With plain spaces and digits, and colons in the time."""
    text = " ".join(unicodedata.normalize("NFKC", text).split()).replace("清晨", "上午")  # dawn, which dateparser lacks
    return text if ":" in text else _OTHER_CLOCK.sub(lambda c: f"{c[1]}:{c[2]:0>2}:{c[3]:0>2}", text)


def _is_day_first(numbers: re.Match[str]) -> bool | None:
    if int(numbers[3]) > 12:
        return False
    return True if int(numbers[1]) > 12 or numbers[2] == "." else None


def _moment(text: str) -> str | None:
    hours = 0.0
    if offset := _OFFSET.search(text):
        sign, whole, minutes = offset.groups()[:3] if offset[1] else offset.groups()[3:]
        hours, text = (int(whole) + int(minutes or 0) / 60) * (1 if sign == "+" else -1), text.replace(offset[0], " ")
    elif zone := _ZONE.search(text):
        hours = 8 if zone[1] == "CST" and _CHINESE.search(text) else _hours(zone[1])
        text = text.replace(zone[0], " ")
    if not (clock := _CLOCK.search(text)):
        return None
    hour, minute, second = (int(number or 0) for number in clock.groups())
    # Only the hour is passed on, so that the many entries of an export share few look-ups.
    on_the_hour = _HALF_OF_DAY.sub(r"\1m", f"{text[: clock.start()]} {hour}:00 {text[clock.end() :]}")
    found = _parsed(on_the_hour) if minute < 60 and second < 61 else None
    return iso(found.replace(tzinfo=None) + timedelta(hours=-hours, minutes=minute, seconds=second)) if found else None


@cache
def _hours(zone: str) -> float:
    found = _parsed(f"2000-01-01 12:00 {zone}")
    offset = found and found.utcoffset()
    return _SHARED_ZONES.get(zone, offset.total_seconds() / 3600 if offset else 0)


@lru_cache(maxsize=4096)
def _parsed(text: str) -> datetime | None:
    try:
        found = (
            _parser(year_first=bool(re.search(r"20\d\d ?[-/.年년] ?\d\d? ?[-/.月월]", text)))
            .get_date_data(text)
            .date_obj
        )
    except (ValueError, OverflowError):
        return None
    return found if found and 1990 < found.year < 2200 else None


@cache
def _parser(*, year_first: bool) -> Any:
    from dateparser.date import DateDataParser  # slow to import, and most runs have no such dates

    settings: Any = {
        "PARSERS": ["absolute-time"],
        "STRICT_PARSING": True,
        **({"DATE_ORDER": "YMD"} if year_first else {}),
    }
    return DateDataParser(languages=tuple(_LANGUAGES.split()), use_given_order=True, settings=settings)
