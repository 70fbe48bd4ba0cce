"""The parts of a notebook's page.

Stored text reaches the browser only through `_text`. marimo's own table is not used: it renders Markdown in cells, and
loads any image whose address a chat mentions.
"""

import html
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import marimo as mo
import polars as pl

from ..knowledge.errors import OnrecordError
from ..knowledge.home import Home
from . import NOTEBOOKS
from .queries import query

ROWS = 200

_PROJECTS = "SELECT DISTINCT project FROM report.conversations ORDER BY lower(project), project"
_RULE = "1px solid rgba(128,128,128,.25)"
_CELL = f"padding:6px 16px 6px 0;border-bottom:{_RULE};vertical-align:top;"
_PROSE = "white-space:pre-wrap;overflow-wrap:anywhere;"
_FAINT = "opacity:.7;font-size:.85rem;"


def project_filter() -> mo.ui.dropdown:
    """Its value is None for all projects. With nothing stored, the notebook stops here and says so."""
    names: list[str] = []
    try:
        names = query(_PROJECTS)["project"].to_list()
    except OnrecordError as error:
        mo.stop(True, note(str(error)))
    mo.stop(not names, note(f"Nothing is stored in {Home.find().path} yet. Start with `onrecord run PATH`."))
    everything = "(all projects)"
    options = {everything: None, **{name: name for name in names}}
    return mo.ui.dropdown(options, value=everything, label="Project", searchable=len(names) > 15)


def header(name: str, title: str, *controls: object) -> mo.Html:
    links = "".join(
        f'<b style="border-bottom:2px solid">{label}</b>'
        if other == name
        else f'<a href="?file={other}.py" target="_self" style="opacity:.7">{label}</a>'
        for other, label in NOTEBOOKS.items()
    )
    return mo.vstack(
        [
            mo.Html(f'<nav style="display:flex;flex-wrap:wrap;gap:4px 22px;font-size:.9rem">{links}</nav>'),
            mo.Html(f'<h1 style="font-size:1.8rem;font-weight:700">{_text(title)}</h1>'),
            mo.hstack(controls, justify="start", wrap=True, gap=1.5),
        ],
        gap=0.75,
    )


def figures(values: Mapping[str, object]) -> mo.Html:
    """A row of headline numbers, by label."""
    boxes = "".join(
        f'<div style="flex:1 1 130px;border:{_RULE};border-radius:8px;padding:10px 14px">'
        f'<div style="font-size:1.6rem;font-weight:700">{_value(value) or "–"}</div>'
        f'<div style="{_FAINT}">{_text(label)}</div></div>'
        for label, value in values.items()
    )
    return mo.Html(f'<div style="display:flex;flex-wrap:wrap;gap:12px">{boxes}</div>')


def section(title: str, hint: str, *parts: object, when: object = True, otherwise: str = "") -> mo.Html:
    """A heading and its parts; or, unless `when` holds, the heading and `otherwise`."""
    heading = f'<h2 style="font-size:1.2rem;font-weight:700;margin-top:1rem">{_text(title)}</h2>'
    if not when:
        return mo.vstack([mo.Html(heading), note(otherwise)])
    return mo.vstack([mo.Html(f'<div>{heading}<div style="{_FAINT}">{_with_code(hint)}</div></div>'), *parts])


def note(message: str) -> mo.Html:
    style = "background:rgba(128,128,128,.08);border-radius:8px;padding:10px 14px;font-size:.9rem"
    return mo.Html(f'<div style="{style}">{_with_code(message)}</div>')


def table(frame: pl.DataFrame) -> mo.Html:
    """The first rows of a frame. Column names are the headings, and long text is cut."""
    shown = frame.head(ROWS).with_columns(pl.col(pl.String).str.replace(r"(?s)^(.{280}).{20,}", "${1}…"))
    styles = [_CELL + _column_style(column) for column in shown.iter_columns()]
    head = "".join(
        f'<th style="{style}white-space:nowrap;position:sticky;top:0;background:var(--background)">{_text(name)}</th>'
        for name, style in zip(shown.columns, styles, strict=True)
    )
    body = "".join(
        "<tr>" + "".join(f'<td style="{s}">{_value(v)}</td>' for v, s in zip(row, styles, strict=True)) + "</tr>"
        for row in shown.iter_rows()
    )
    grid = f'<table style="width:100%;font-size:.875rem"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return _scrolling(grid, shown.height, frame.height)


def entries(records: pl.DataFrame, evidence: pl.DataFrame) -> mo.Html:
    """Rows of `report.records`, each of which opens to its rows of `report.evidence`."""
    shown = records.head(ROWS)
    quotes: dict[str, list[str]] = {}
    for cited in evidence.iter_rows(named=True):
        source = _line(cited["role"], cited["purpose"], cited["title"], cited["said_at"], f"turn {cited['turn']}")
        quotes.setdefault(cited["record_id"], []).append(_quotation(cited["quote"], source))
    items = "".join(_entry(record, quotes.get(record["id"], [])) for record in shown.iter_rows(named=True))
    return _scrolling(items, shown.height, records.height)


def dialogue(turns: pl.DataFrame, marked: int) -> mo.Html:
    """Rows of `report.turns`, with one turn marked."""
    said = "".join(
        _quotation(row["text"], _line(row["role"], row["said_at"], f"turn {row['turn']}"), row["turn"] == marked)
        for row in turns.iter_rows(named=True)
    )
    return mo.Html(f"<div>{said}</div>")


def _entry(record: Mapping[str, Any], quotes: list[str]) -> str:
    kind = record["kind"].replace("_", " ")
    gone = record["status"] == "accepted" and record.get("in_code") == "gone"
    status = "gone from the code" if gone else record["status"]
    facts = _line(kind, status, f"by {record['stated_by']}", record["project"], record["as_of"], record["id"])
    why = f'<div style="{_PROSE}"><b>Why:</b> {_text(record["rationale"])}</div>' if record["rationale"] else ""
    return (
        f'<details style="border-bottom:{_RULE};padding:6px 0;font-size:.9rem"><summary style="cursor:pointer">'
        f'<span style="{_PROSE}">{_text(record["statement"])}</span>'
        f'<div style="{_FAINT}margin-left:1rem">{facts}</div></summary>'
        f'<div style="margin:6px 0 0 1rem">{why}{"".join(quotes)}</div></details>'
    )


def _quotation(text: str, source: str, marked: bool = False) -> str:
    edge = "#2a6fbb" if marked else "rgba(128,128,128,.35)"
    return (
        f'<div style="border-left:3px solid {edge};padding-left:10px;margin:8px 0;font-size:.9rem">'
        f'<div style="{_FAINT}">{source}</div>'
        f'<div style="{_PROSE}max-height:16rem;overflow:auto">{_text(text)}</div></div>'
    )


def _scrolling(content: str, shown: int, total: int) -> mo.Html:
    size = f"The first {shown:,} of {total:,}." if total > shown else f"{total:,} in all."
    more = f'<div style="{_FAINT}">{size}</div>' if total > 10 else ""
    return mo.Html(f'<div><div style="max-height:26rem;overflow:auto">{content}</div>{more}</div>')


def _column_style(column: pl.Series) -> str:
    if column.dtype.is_numeric():
        return "text-align:right;"
    is_prose = column.dtype == pl.String and (column.str.len_chars() > 24).any()
    return "text-align:left;" + ("overflow-wrap:anywhere;min-width:9rem;" if is_prose else "white-space:nowrap;")


def _line(*values: object) -> str:
    return " · ".join(filter(None, map(_value, values)))


def _value(value: object) -> str:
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
            return _text(str(value))


def _with_code(message: str) -> str:
    return re.sub(r"`([^`]+)`", r'<code style="font-size:.9em">\1</code>', _text(message))


def _text(text: str) -> str:
    # marimo joins the lines of HTML that it nests.
    return html.escape(text).replace("\n", "&#10;")
