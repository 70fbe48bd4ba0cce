"""The few kinds of chart that the notebooks share. Frames are summed here, so a chart stays small however many rows."""

from collections.abc import Mapping
from datetime import timedelta
from typing import TypeVar

import altair as alt
import polars as pl

# Told apart with the common kinds of colour blindness too.
BLUE, SKY, GREEN, AMBER, RED, GREY = "#2a6fbb", "#8fc1e8", "#2f9e77", "#e6a532", "#c8502e", "#a9afb7"
VIOLET = "#8a6bb8"

Colours = Mapping[str, str]
AnyChart = TypeVar("AnyChart", alt.Chart, alt.LayerChart)

_BARS = 15
# The longest span in days for each period, with its name, its length and how its start is spelt.
_PERIODS = (
    (31, "day", "1d", "%d %b %Y"),
    (200, "week", "1w", "%d %b %Y"),
    (6 * 365, "month", "1mo", "%b %Y"),
    (timedelta.max.days, "year", "1y", "%Y"),
)


def finish(chart: AnyChart, height: int | alt.Step = 200) -> AnyChart:
    # Vega's menu is off because one of its entries sends the chart's data to an online editor.
    return (
        chart.properties(width="container", height=height, usermeta={"embedOptions": {"actions": False}})
        .configure(background="transparent")
        .configure_view(stroke=None)
        .configure_axis(labelFontSize=12, titleFontSize=12, titleFontWeight="normal", gridOpacity=0.5)
        .configure_legend(orient="top", title=None, labelFontSize=12, labelLimit=300)
    )


def colour(frame: pl.DataFrame, column: str, colours: Colours) -> alt.Color:
    """A legend of the values that occur, in the order of `colours`."""
    occurring = set(frame[column])
    used = {name: shade for name, shade in colours.items() if name in occurring}
    return alt.Color(f"{column}:N", scale=alt.Scale(domain=list(used), range=list(used.values())))


def whole_numbers(title: str) -> alt.Axis:
    return alt.Axis(title=title, labelExpr="datum.value % 1 ? '' : format(datum.value, ',d')", tickCount=4, ticks=False)


def dates(column: str) -> alt.X:
    spelling = (
        "month(datum.value) == 0 && date(datum.value) == 1 ? '%Y' : date(datum.value) == 1 ? '%b %Y' : '%d %b %Y'"
    )
    label = f"hours(datum.value) + minutes(datum.value) ? '' : timeFormat(datum.value, {spelling})"
    return alt.X(f"{column}:T", axis=alt.Axis(title=None, labelExpr=label, tickCount=6, labelFlush=30, grid=False))


def over_time(frame: pl.DataFrame, time: str, group: str, colours: Colours, counted: str) -> alt.Chart:
    """Rows counted by day, week, month or year, as suits their span. Rows with no time are left out."""
    dated = frame.drop_nulls(time)
    span = dated.select(pl.col(time).max() - pl.col(time).min()).item() or timedelta()
    unit, every, spelling = next(period for days, *period in _PERIODS if span.days <= days)
    starts = dated[time].dt.date().dt.truncate(every).sort()
    periods = pl.date_range(starts[0], starts[-1], every, eager=True) if len(starts) else starts
    named = dated.with_columns(pl.col(time).dt.truncate(every).dt.strftime(spelling).alias(unit))
    room = 1 if len(periods) < 4 else 0.1  # at each end, so that a lone bar does not fill the chart
    scale = alt.Scale(domain=periods.dt.strftime(spelling).to_list(), paddingInner=0.2, paddingOuter=room)
    axis = alt.Axis(title=None, labelAngle=0, labelOverlap="greedy", labelSeparation=14)
    y = alt.Y("count:Q", axis=whole_numbers(f"{counted} a {unit}"))
    return finish(_stacked(named, unit, "O", group, colours).encode(x=alt.X(f"{unit}:O", scale=scale, axis=axis), y=y))


def bars(
    frame: pl.DataFrame, label: str, group: str, colours: Colours, counted: str, order: list[str] | None = None
) -> alt.Chart:
    """Rows counted by label: the labels in `order`, or else the commonest."""
    order = order or frame.group_by(label).len().sort(-pl.col("len").cast(int), label)[label].head(_BARS).to_list()
    y = alt.Y(f"{label}:N", scale=alt.Scale(domain=order, paddingInner=0.25), axis=alt.Axis(title=None, labelLimit=260))
    chart = _stacked(frame.filter(pl.col(label).is_in(order)), label, "N", group, colours)
    return finish(chart.encode(x=alt.X("count:Q", axis=whole_numbers(counted)), y=y), alt.Step(26))


def _stacked(frame: pl.DataFrame, key: str, key_type: str, group: str, colours: Colours) -> alt.Chart:
    """Bars of the rows counted by key and stacked by group, with no axes yet."""
    layer = pl.col(group).replace_strict(list(colours), list(range(len(colours))), return_dtype=pl.Int64)
    counts = frame.group_by(key, group).len("count").with_columns(layer=layer).sort(key, "layer")
    tooltip = [f"{key}:{key_type}", f"{group}:N", "count:Q"]
    return alt.Chart(counts).mark_bar().encode(color=colour(counts, group, colours), order="layer:Q", tooltip=tooltip)
