"""The English names of months and weekdays, and the patterns from which written dates are put together."""

# `calendar.month_name` would follow the locale of the machine, and not that of the text.
MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip
SHORT_MONTHS = (*(name[:3] for name in MONTHS), "sept")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

MONTH = rf"(?P<month>{'|'.join((*MONTHS, *SHORT_MONTHS))})\.?"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
YEAR = r"(?P<year>(?:19|20)\d\d)"


def month_number(word: str) -> int:
    """The number of a month that is given by digits or by its name, and 0 for any other word."""
    if word.isdecimal():
        return int(word)
    return next((n for n, name in enumerate(MONTHS, 1) if word.casefold().startswith(name[:3])), 0)
