"""Cutting a document into dated sections whose anchors survive the editing of the rest."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...knowledge.hashing import digest, stand_in
from ...text import markdown
from ...text.dates import DAY, MONTH, YEAR, month_number
from ...text.times import iso

# A subheading of this kind labels a part of its entry, and starts no new one.
_FIELD = re.compile(
    r"\W*(?:context|background|problem|decision|decision outcome|status|date|why|rationale|reasons?|reasoning"
    r"|consequences|implications|impact|trade-?offs|(?:considered )?(?:alternatives|options)(?: considered| rejected)?"
    r"|answer|resolution|owner|acceptance criteria)\W*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\W*((?:[A-Za-z]{1,4}[- ]?)?\d{1,4}(?:\.\d{1,2}){0,2})\b")
_DATES = [
    re.compile(rf"(?<![\dA-Za-z]){pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        rf"{YEAR}[-/._](?P<month>\d\d?)[-/._](?P<day>\d\d?)",
        rf"{YEAR}(?P<month>\d\d)(?P<day>\d\d)",
        rf"{DAY}[ -]{MONTH},?[ -]{YEAR}",
        rf"{MONTH} {DAY},? {YEAR}",
        # 03/04/2026 could be either, so only a day past the twelfth is read.
        rf"(?P<day>1[3-9]|[23]\d)[-/.](?P<month>\d\d?)[-/.]{YEAR}",
        rf"(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/{YEAR}",
    )
]
_OPENING = re.compile(rf"In {MONTH},? {YEAR}\b", re.IGNORECASE)
_DATE_LINE = re.compile(
    r"^[^\w\n]{0,8}_{0,2}(?:decision )?(?:date|dated|decided|accepted|created|raised|asked|opened|as of"
    r"|(?P<update>(?:last[ _-])?updated))(?: on)?(?:\W|_){1,12}(?P<date>\w[^\n]{5,24})",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class Section:
    anchor: str
    text: str  # with its heading
    heading_line: str  # empty for what stands before the first heading
    at: str | None


def date_in(text: str) -> str | None:
    """The first whole date in a heading or a file name."""
    return next((date for _, date in sorted(_dates(text[:300]))), None)


def stated_date(text: str, *, updates: bool = True) -> str | None:
    """The date on a line such as `Date: 2026-03-02`. That of an update counts only when there is no other."""
    lines = sorted(_DATE_LINE.finditer(text[:3000]), key=lambda line: bool(line["update"]))
    stated = (dict(_dates(line["date"])).get(0) for line in lines if updates or not line["update"])
    return next(filter(None, stated), None)


def opening_month(text: str) -> str | None:
    """The first day of the month, for a text whose prose begins like "In March 2026 we"."""
    prose = next((line for line in text[:3000].split("\n") if line[:1].isalpha()), "")
    found = _OPENING.match(prose)
    return date_in(f"1 {found['month']} {found['year']}") if found else None


def title_of(text: str) -> str | None:
    return markdown.stated_title(markdown.front_matter(text)) or next((h.words for h in markdown.headings(text)), None)


def sections(text: str, default_date: str | None = None, *, dated_as_a_whole: bool = False) -> list[Section]:
    """A section has the date in its heading or its own date line, else that of the heading above it."""
    lines = text.split("\n")
    starts: list[tuple[int, int, str]] = [(0, 0, "")]
    for start, level, heading in markdown.headings(text):
        if not (len(starts) > 1 and level > starts[-1][1] > 1 and _FIELD.fullmatch(heading)):
            starts.append((start, level, heading))
    default_date = default_date or (stated_date(text) if dated_as_a_whole else None)
    found: list[Section] = []
    above: list[tuple[int, str | None, str | None]] = []  # level, the date in a heading, the date that holds
    for (start, level, heading), end in zip(starts, [*(n for n, _, _ in starts[1:]), len(lines)], strict=True):
        body = "\n".join(lines[start:end]).strip()
        above = [outer for outer in above if outer[0] < level]
        _, outer_heading_date, outer_date = above[-1] if above else (0, None, default_date)
        own_date = date_in(heading)
        at = own_date or stated_date(body, updates=level > 1) or outer_date
        above.append((level, own_date or outer_heading_date, at))
        if body:
            anchor = _anchor(heading, own_date or outer_heading_date)
            found.append(Section(anchor, body, lines[start].strip() if heading else "", at))
    return _told_apart(found)


def _anchor(heading: str, date: str | None) -> str:
    """To `stand_in`, all dates look alike, and so do "D-11" and "D-12": they are added to it."""
    number = _NUMBER.match(heading)
    marks = [mark for mark in (date, number and number[1]) if mark]
    return digest(stand_in(heading), *marks, length=16) if marks else stand_in(heading)


def _told_apart(found: list[Section]) -> list[Section]:
    """Sections under like headings are told apart by the line that follows, and only then by their order."""
    alike = Counter(section.anchor for section in found)
    seen: Counter[str] = Counter()
    result = []
    for section in found:
        anchor = section.anchor
        if alike[anchor] > 1:
            anchor += "-" + stand_in(section.text.partition("\n")[2].strip().partition("\n")[0])[:8]
        seen[anchor] += 1
        result.append(replace(section, anchor=anchor if seen[anchor] == 1 else f"{anchor}-{seen[anchor]}"))
    return result


def _dates(text: str) -> Iterator[tuple[int, str]]:
    for pattern in _DATES:
        for found in pattern.finditer(text):
            if date := iso(f"{found['year']}-{month_number(found['month']):02}-{int(found['day']):02}"):
                yield found.start(), date
