"""Lists of records and turns. A click on one opens it in its conversation, with the words marked."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import marimo as mo
import polars as pl

from ..knowledge.attribution import labelled_days, named
from .markup import FAINT, PROSE, RULE, Joined, finder, fold, in_parts, line, marked, value
from .queries import query

Row = Mapping[str, Any]

_FIRST, _LATER = 20, 100  # rows
_NEIGHBOURS = 2  # turns on each side
_BEFORE, _AFTER = 200, 500  # characters of a long turn, around a hit
_ITEM = f"border-bottom:{RULE};padding:6px 0;font-size:.9rem"
_EVIDENCE = "FROM report.evidence WHERE record_id = $id ORDER BY rank"
_AROUND = "FROM report.turns WHERE conversation_id = $id AND turn BETWEEN $first AND $last ORDER BY turn"


def records(rows: pl.DataFrame, words: str = "", evidence: pl.DataFrame | None = None) -> mo.Html:
    """Rows of `report.records`, each of which opens to its reason, its quotes and their conversations.

    A record's quotes are its rows in `evidence`. If it has none there, they are looked up.
    """
    return _list(rows, partial(_record, words=words.split(), evidence=evidence))


def turns(rows: pl.DataFrame, words: str = "") -> mo.Html:
    """Rows of `report.turns` with an `excerpt` for their `text`, each of which opens to the turns around it."""
    return _list(rows, partial(_turn, words=words.split()))


def dialogue(turns: pl.DataFrame, marked: int, phrases: Sequence[str] = ()) -> mo.Html:
    """Rows of `report.turns`, with one turn marked. A long one shows the phrases, and says what it leaves out."""
    said = (_said(row, phrases, row["turn"] == marked) for row in turns.iter_rows(named=True))
    return Joined("<div>", *said, "</div>")


def _list(rows: pl.DataFrame, item: Callable[[Row], mo.Html]) -> mo.Html:
    def render(start: int, count: int) -> mo.Html:
        return Joined(*map(item, rows.slice(start, count).iter_rows(named=True)))

    return Joined("<div>", in_parts(render, rows.height, _FIRST, _LATER), "</div>")


def _item(title: str, facts: str, make: Callable[[], mo.Html]) -> mo.Html:
    summary = (
        f'<span style="{PROSE}">{title}</span><div style="{FAINT}margin-left:1rem;overflow-wrap:anywhere">{facts}</div>'
    )
    return fold(summary, lambda: Joined('<div style="margin-left:1rem">', make(), "</div>"), "cursor:pointer", _ITEM)


def _record(record: Row, words: Sequence[str], evidence: pl.DataFrame | None) -> mo.Html:
    gone = record["status"] == "accepted" and record.get("in_code") == "gone"
    facts = line(
        record["kind"].replace("_", " "),
        "gone from the code" if gone else record["status"],
        f"by {named(record['stated_by'], record.get('author'), 'the ')}",
        *labelled_days(record["status"], value(record.get("stated_at", record["as_of"])), value(record["as_of"])),
        "confirmed" if record.get("reviewed") else None,
        record["project"],
        record["id"],
    )
    return _item(marked(record["statement"], words), facts, lambda: _grounds(record, words, evidence))


def _grounds(record: Row, words: Sequence[str], evidence: pl.DataFrame | None) -> mo.Html:
    quotes = None if evidence is None else evidence.filter(record_id=record["id"])
    if quotes is None or quotes.is_empty():
        quotes = query(_EVIDENCE, id=record["id"])
    reason = record["rationale"]
    why = f'<div style="{PROSE}margin-top:6px"><b>Why:</b> {marked(reason, words)}</div>' if reason else ""
    return Joined(why, *(_cited(cited, words) for cited in quotes.iter_rows(named=True)))


def _cited(cited: Row, words: Sequence[str]) -> mo.Html:
    who = named(cited["role"], cited.get("author"))
    source = line(who, cited["purpose"], cited["title"], cited["said_at"], f"turn {cited['turn']}")
    context = fold(
        "Read it in context", lambda: _context(cited, [cited["quote"], *words]), opened=cited.get("rank") == 1
    )
    return _quotation(source, marked(cited["quote"], words), context)


def _turn(turn: Row, words: Sequence[str]) -> mo.Html:
    facts = line(named(turn["role"], turn["author"]), turn["title"], turn["said_at"], f"turn {turn['turn']}")
    return _item(marked(turn["excerpt"], words), facts, lambda: _context(turn, words))


def _context(place: Row, phrases: Sequence[str]) -> mo.Html:
    turn = place["turn"]
    around = query(_AROUND, id=place["conversation_id"], first=turn - _NEIGHBOURS, last=turn + _NEIGHBOURS)
    if around.is_empty():
        return mo.Html(f'<div style="{FAINT}">This conversation is no longer stored. Reload the page.</div>')
    return dialogue(around, turn, phrases)


def _said(turn: Row, phrases: Sequence[str], chosen: bool) -> mo.Html:
    text = turn["text"]
    source = line(named(turn["role"], turn.get("author")), turn["said_at"], f"turn {turn['turn']}")
    spans = _spans(text, phrases if chosen else ())
    if spans == [(0, len(text))]:
        return _quotation(source, marked(text, phrases), chosen=chosen)
    shown, reached = "", 0
    for start, end in [*spans, (len(text), len(text))]:
        if start > reached:
            shown += f' <i style="{FAINT}">[… {start - reached:,} characters left out …]</i> '
        shown, reached = shown + marked(text[start:end], phrases), end
    whole = fold(
        f"Show all {len(text):,} characters", lambda: mo.Html(f'<div style="{PROSE}">{marked(text, phrases)}</div>')
    )
    return _quotation(source, shown, whole, chosen)


def _spans(text: str, phrases: Sequence[str]) -> list[tuple[int, int]]:
    """Returns the slices to show: around the first hit of each phrase, or else the start. No gap is a small one."""
    hits = sorted(found.span() for phrase in phrases if (found := finder([phrase]).search(text))) or [(0, 0)]
    spans: list[tuple[int, int]] = []
    for start, end in hits:
        start = start - _BEFORE if start > 2 * _BEFORE else 0
        end = end + _AFTER if end + _AFTER + _BEFORE < len(text) else len(text)
        if spans and start <= spans[-1][1] + _BEFORE:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def _quotation(source: str, said: str, more: str | mo.Html = "", chosen: bool = False) -> mo.Html:
    edge = "#2a6fbb" if chosen else "rgba(128,128,128,.35)"
    opening = (
        f'<div style="border-left:3px solid {edge};padding-left:10px;margin:8px 0;font-size:.9rem">'
        f'<div style="{FAINT}overflow-wrap:anywhere">{source}</div><div style="{PROSE}">{said}</div>'
    )
    return Joined(opening, more, "</div>")
