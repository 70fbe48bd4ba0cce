"""The parts of a notebook's page. Users' copies of the notebooks import every name in `__all__` from here.

marimo's own table is not used: it renders Markdown in cells, and loads any image whose address a chat mentions.
"""

from collections.abc import Mapping

import marimo as mo
import polars as pl

from . import NOTEBOOKS, START, lists
from .controls import address, following_back, project_filter
from .lists import dialogue
from .markup import FAINT, RULE, Joined, in_parts, note, text, value, with_code

__all__ = ["ROWS", "cards", "dialogue", "entries", "figures", "header", "note", "project_filter", "section", "table"]

ROWS = 200  # of a table, at a time

_CELL = f"padding:6px 16px 6px 0;border-bottom:{RULE};vertical-align:top;"


def header(name: str, title: str, *controls: object) -> mo.Html:
    """Links carry the filters. They keep up with those that another cell than this one defines."""
    links = "".join(
        f'<b style="border-bottom:2px solid">{label}</b>' if other == name else _link(other, label, "opacity:.7")
        for other, label in {START: "onrecord", **NOTEBOOKS}.items()
    )
    row = "display:flex;flex-wrap:wrap;gap:4px 22px;font-size:.9rem"
    return mo.vstack(
        [
            mo.Html(f'<nav style="{row}">{links}{following_back()}</nav>'),
            mo.Html(f'<h1 style="font-size:1.8rem;font-weight:700">{text(title)}</h1>'),
            mo.hstack(controls, justify="start", wrap=True, gap=1),
        ],
        gap=0.75,
    )


def cards(descriptions: Mapping[str, str]) -> mo.Html:
    """Links to notebooks, each with what it answers."""
    style = f"flex:1 1 260px;border:{RULE};border-radius:8px;padding:12px 14px"
    links = "".join(
        _link(name, f'<b>{NOTEBOOKS[name]}</b><div style="{FAINT}">{text(description)}</div>', style)
        for name, description in descriptions.items()
    )
    return mo.Html(f'<div style="display:flex;flex-wrap:wrap;gap:12px">{links}</div>')


def figures(values: Mapping[str, object]) -> mo.Html:
    """A row of headline numbers, by label."""
    boxes = "".join(
        f'<div style="flex:1 1 130px;border:{RULE};border-radius:8px;padding:10px 14px">'
        f'<div style="font-size:1.6rem;font-weight:700">{value(figure) or "–"}</div>'
        f'<div style="{FAINT}">{text(label)}</div></div>'
        for label, figure in values.items()
    )
    return mo.Html(f'<div style="display:flex;flex-wrap:wrap;gap:12px">{boxes}</div>')


def section(title: str, hint: str, *parts: object, when: object = True, otherwise: str = "") -> mo.Html:
    """A heading and its parts; or, unless `when` holds, the heading and `otherwise`."""
    heading = f'<h2 style="font-size:1.2rem;font-weight:700;margin-top:1rem">{text(title)}</h2>'
    if not when:
        return mo.vstack([mo.Html(heading), note(otherwise)])
    return mo.vstack([mo.Html(f'<div>{heading}<div style="{FAINT}">{with_code(hint)}</div></div>'), *parts])


def table(frame: pl.DataFrame) -> mo.Html:
    """Every row of a frame, `ROWS` at a time. Column names are the headings, and long text is cut."""
    rows = in_parts(lambda start, count: _grid(frame.slice(start, count)), frame.height, ROWS, ROWS)
    size = f"{frame.height:,} in all." + " The end of the table leads to more." * (frame.height > ROWS)
    caption = f'<div style="{FAINT}">{size}</div>' if frame.height > 10 else ""
    return Joined('<div><div style="max-height:26rem;overflow:auto">', rows, f"</div>{caption}</div>")


def entries(records: pl.DataFrame, evidence: pl.DataFrame) -> mo.Html:
    """Rows of `report.records`, each of which opens to its rows of `report.evidence`."""
    return lists.records(records, evidence=evidence)


def _link(notebook: str, markup: str, style: str) -> str:
    return f'<a href="{text(address(notebook))}" target="_self" style="{style}">{markup}</a>'


def _grid(frame: pl.DataFrame) -> mo.Html:
    shown = frame.with_columns(pl.col(pl.String).str.replace(r"(?s)^(.{280}).{20,}", "${1}…"))
    styles = [_CELL + _column_style(column) for column in shown.iter_columns()]
    head = "".join(
        f'<th style="{style}white-space:nowrap;position:sticky;top:0;background:var(--background)">{text(name)}</th>'
        for name, style in zip(shown.columns, styles, strict=True)
    )
    body = "".join(
        "<tr>" + "".join(f'<td style="{s}">{value(v)}</td>' for v, s in zip(row, styles, strict=True)) + "</tr>"
        for row in shown.iter_rows()
    )
    return mo.Html(
        f'<table style="width:100%;font-size:.875rem"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    )


def _column_style(column: pl.Series) -> str:
    if column.dtype.is_numeric():
        return "text-align:right;"
    is_prose = column.dtype == pl.String and (column.str.len_chars() > 24).any()
    return "text-align:left;" + ("overflow-wrap:anywhere;min-width:9rem;" if is_prose else "white-space:nowrap;")
