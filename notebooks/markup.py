"""Values as HTML. Stored text reaches the browser only through `text`."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

import marimo as mo

RULE = "1px solid rgba(128,128,128,.25)"
PROSE = "white-space:pre-wrap;overflow-wrap:anywhere;"
FAINT = "opacity:.7;font-size:.85rem;"
LINK = "cursor:pointer;color:#3b82d6;font-size:.85rem;padding:6px 0;"

_MARK = '<mark style="background:#fde68a;color:#111;border-radius:2px">'


class Joined(mo.Html):
    """Markup and elements in a row. It holds on to the elements, since marimo forgets one that nothing refers to."""

    def __init__(self, *parts: str | mo.Html) -> None:
        self.parts = parts
        super().__init__("".join(part if isinstance(part, str) else part.text for part in parts))


def fold(
    summary: str, make: Callable[[], mo.Html], summary_style: str = LINK, style: str = "", opened: bool = False
) -> mo.Html:
    """Returns markup that opens on a click. `make` is called only once that is in sight."""
    made: list[mo.Html] = []

    def load() -> mo.Html:
        made[:] = [make()]
        return made[0]

    opening = f'<details{" open" * opened} style="{style}"><summary style="{summary_style}">{summary}</summary>'
    return Joined(opening, mo.lazy(load, show_loading_indicator=True), "</details>")


def in_parts(render: Callable[[int, int], mo.Html], total: int, first: int, later: int, start: int = 0) -> mo.Html:
    """Returns `render(start, count)` for the first rows, and a fold that leads to the next ones in the same way."""
    end = start + first
    if end >= total:
        return render(start, first)
    summary = f"Show {end + 1:,} to {min(end + later, total):,} of {total:,}"
    # The room below lets the first new row come into sight, also at the end of a box that scrolls.
    more = fold(summary, lambda: in_parts(render, total, later, later, end), style="padding-bottom:2.5rem")
    return Joined(render(start, first), more)


def finder(phrases: Iterable[str]) -> re.Pattern[str]:
    """Returns a pattern for any of the phrases, in any case. The longest wins where they overlap."""
    longest_first = sorted(filter(None, phrases), key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)", re.IGNORECASE)


def marked(words: str, phrases: Sequence[str]) -> str:
    pieces = re.split(f"({finder(phrases).pattern})", words, flags=re.IGNORECASE)
    return "".join(f"{_MARK}{text(piece)}</mark>" if n % 2 else text(piece) for n, piece in enumerate(pieces))


def line(*values: object) -> str:
    return " · ".join(filter(None, map(value, values)))


def value(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:,.2f}"
        case datetime():
            return value.date().isoformat()
        case _:
            return text(str(value))


def with_code(message: str) -> str:
    return re.sub(r"`([^`]+)`", r'<code style="font-size:.9em">\1</code>', text(message))


def text(text: str) -> str:
    # marimo joins the lines of HTML that it nests.
    return html.escape(text).replace("\n", "&#10;")


def note(message: str) -> mo.Html:
    style = "background:rgba(128,128,128,.08);border-radius:8px;padding:10px 14px;font-size:.9rem"
    return mo.Html(f'<div style="{style};overflow-wrap:anywhere">{with_code(message)}</div>')
