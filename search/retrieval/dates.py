"""Finds a date phrase in a query. Days are those of UTC, like every stored time."""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from ...text.dates import DAY, MONTH, WEEKDAYS, YEAR, month_number
from ...text.wordlists import NUMBERS

Days = tuple[date, date]  # first and last

_COUNTS = {"a": 1, "few": 3, "couple of": 2} | {word: n for word, n in NUMBERS.items() if 1 <= n <= 10}
_LENGTHS = {"day": 1, "week": 7, "month": 30, "year": 365}
_COUNT = rf"(?:a )??(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_LEAD = r"as (?:of|at)|since|after|before|until|on|in|during|from|over"


@dataclass(frozen=True, slots=True)
class DateHint:
    phrase: str
    first: date | None  # None: no bound on that side
    last: date | None
    as_of: bool = False  # asks what held at the end of `last`

    def holds(self, seconds: np.ndarray) -> np.ndarray:
        start = calendar.timegm(self.first.timetuple()) if self.first else -np.inf
        end = calendar.timegm(self.last.timetuple()) + 86400 if self.last else np.inf
        return (seconds >= start) & (seconds < end)


@dataclass(frozen=True, slots=True)
class _Context:
    today: date
    newest: date  # a date without a year is the last such date that the archive has reached


def take_date(query: str, today: date, newest: date | None = None) -> tuple[str, DateHint | None]:
    """The query without its first date phrase, and what that phrase means."""
    context = _Context(today, newest or today)
    for pattern, read in _PHRASES:
        for found in pattern.finditer(query):
            with suppress(ValueError, OverflowError):  # 31 February is no date, so it stays in the query
                hint = _hint(found[0], (found["lead"] or "").lower(), *read(found, context))
                return f"{query[: found.start()]} {query[found.end() :]}".strip(), hint
    return query, None


def _hint(phrase: str, lead: str, first: date, last: date) -> DateHint:
    day = timedelta(1)
    if lead.startswith("as "):
        return DateHint(phrase, None, last, as_of=True)
    bounds = {"since": (first, None), "after": (last + day, None), "before": (None, first - day), "until": (None, last)}
    return DateHint(phrase, *bounds.get(lead, (first, last)))


def _calendar(found: re.Match[str], context: _Context) -> Days:
    parts = found.groupdict()
    name, day = parts.get("month"), int(parts.get("day") or 0)
    if not name:
        return date(int(parts["year"]), 1, 1), date(int(parts["year"]), 12, 31)
    month = month_number(name)
    # Half a year of grace, so that a date shortly after the last chat is not taken for the year before.
    limit = min(context.today, context.newest + timedelta(183))
    year = int(parts.get("year") or limit.year - ((month, day) > (limit.month, limit.day)))
    return (date(year, month, day), date(year, month, day)) if day else _month(year, month)


def _month(year: int, month: int) -> Days:
    return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])


def _period(found: re.Match[str], context: _Context) -> Days:
    """In talk, "last week" is the week before this one and also the past seven days, so the window covers both."""
    unit, today = found["unit"].lower(), context.today

    def start(day: date) -> date:
        starts = {"week": day - timedelta(day.weekday()), "month": day.replace(day=1), "year": date(day.year, 1, 1)}
        return starts.get(unit, day)

    if found["which"].lower() == "this":
        return start(today), today
    return start(start(today) - timedelta(1)), today


def _amount(found: re.Match[str]) -> timedelta:
    count = (found["count"] or "a").lower()
    return timedelta((_COUNTS.get(count) or int(count)) * _LENGTHS[found["unit"].lower()])


def _ago(found: re.Match[str], context: _Context) -> Days:
    middle, slack = context.today - _amount(found), timedelta(_LENGTHS[found["unit"].lower()] // 2)
    return middle - slack, middle + slack


def _named_day(found: re.Match[str], context: _Context) -> Days:
    name = found["name"].lower()
    if name in WEEKDAYS:
        back = (context.today.weekday() - WEEKDAYS.index(name) - 1) % 7 + 1
    else:
        back = int(name == "yesterday")
    day = context.today - timedelta(back)
    return day, day


def _phrase(body: str, *, needs_lead: bool = False) -> re.Pattern[str]:
    """A date that is part of a name, such as `2026-03-02_init.sql`, is no phrase."""
    lead = rf"(?:(?P<lead>{_LEAD}) ){'' if needs_lead else '?'}"
    return re.compile(rf"(?<![\w./#-]){lead}(?:the )?(?:{body})(?![\w/(-]|\.\w)", re.IGNORECASE | re.ASCII)


_PHRASES: tuple[tuple[re.Pattern[str], Callable[[re.Match[str], _Context], Days]], ...] = (
    (_phrase(rf"{YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?"), _calendar),
    (_phrase(rf"{MONTH} {DAY}(?:,? {YEAR})?"), _calendar),
    (_phrase(rf"{DAY} (?:of )?{MONTH}(?:,? {YEAR}|(?<!may)|(?<=(?-i:M)ay))"), _calendar),
    (_phrase(rf"{MONTH},? (?:of )?{YEAR}"), _calendar),
    (_phrase(MONTH, needs_lead=True), _calendar),
    (_phrase(YEAR, needs_lead=True), _calendar),
    (_phrase(rf"(?:past|last(?= {_COUNT.replace('?P<count>', '?:')} )) (?:{_COUNT} )?{_UNIT}"),
     lambda found, context: (context.today - _amount(found), context.today)),
    (_phrase(rf"{_COUNT} {_UNIT} ago"), _ago),
    (_phrase(r"(?P<which>this|last|previous) (?P<unit>week|month|year)"), _period),
    (_phrase(r"(?P<name>today|yesterday)(?:'s)?"), _named_day),
    (_phrase(rf"last (?P<name>{'|'.join(WEEKDAYS)})"), _named_day),
    (_phrase(rf"(?P<name>{'|'.join(WEEKDAYS)})", needs_lead=True), _named_day),
)  # fmt: skip
