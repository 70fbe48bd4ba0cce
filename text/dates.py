"""The names of months and weekdays, and the patterns from which written dates are put together."""

# Each with how it begins in German, French, Spanish, Portuguese, Italian and Dutch, where that differs.
# `calendar.month_name` would follow the locale of the machine, and not that of the text.
MONTHS = {
    "january": "ene gen",
    "february": "fev",
    "march": "mrz maa mrt",
    "april": "avr abr",
    "may": "mai mag mei",
    "june": "juin giu",
    "july": "juil lug",
    "august": "aou ago",
    "september": "set",
    "october": "okt out ott",
    "november": "",
    "december": "dez dic",
}
SHORT_MONTHS = (*(name[:3] for name in MONTHS), "sept")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

MONTH = rf"(?P<month>{'|'.join((*MONTHS, *SHORT_MONTHS))})\.?"
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
YEAR = r"(?P<year>(?:19|20)\d\d)"

_BEGINNINGS = [(name[:3], *others.split()) for name, others in MONTHS.items()]


def month_number(word: str) -> int:
    """The number of a month that is given by digits or by its name without accents, and 0 for any other word."""
    if word.isdecimal():
        return int(word)
    return next((n for n, beginnings in enumerate(_BEGINNINGS, 1) if word.casefold().startswith(beginnings)), 0)
