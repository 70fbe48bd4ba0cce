import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Questions, promises and blockers")

with app.setup:
    from datetime import UTC, date, datetime

    import altair as alt
    import polars as pl

    from onrecord.notebooks import charts, controls, display
    from onrecord.notebooks.queries import query

    KINDS = {"question": charts.BLUE, "promise": charts.AMBER, "blocker": charts.RED}
    # Each band of age, and the number of days at which it starts.
    BANDS = {"under a week": 0, "1 to 4 weeks": 7, "1 to 3 months": 30, "3 to 12 months": 91, "over a year": 365}


@app.cell
def _():
    project = controls.project_filter()
    return (project,)


@app.cell
def _():
    when, since, until = controls.date_filter()
    return since, until, when


@app.cell
def _(project, since, until, when):
    days = controls.days(when, since, until)
    display.header("ageing", "Questions, promises and blockers", project, *controls.shown(when, since, until))
    return (days,)


@app.cell
def _(days, project):
    now = datetime.now(UTC).replace(tzinfo=None)
    items = query(
        """
        SELECT r.id, r.project, replace(kind, 'open_', '') AS kind, status, statement, first_at, ended_at, c.title,
               coalesce(author, stated_by) AS who,
               date_diff('day', first_at, CASE WHEN status = 'open' THEN $now ELSE ended_at END) AS days,
               report.during(CASE WHEN status = 'open' THEN first_at ELSE ended_at END, $first_day, $last_day) AS chosen
        FROM report.records r LEFT JOIN report.conversations c ON c.id = r.conversation_id
        WHERE status IN ('open', 'closed') AND r.project = coalesce($project, r.project)
        ORDER BY first_at, r.id
        """,
        project=project.value,
        now=now,
        **days,
    )
    waiting = items.filter("chosen", status="open")
    closed = items.filter("chosen", status="closed")
    return closed, items, now, waiting


@app.cell
def _(closed, waiting):
    _median = closed["days"].median()
    display.figures(
        {
            **{f"open {kind}s": waiting.filter(kind=kind).height for kind in KINDS},
            "days, the oldest": waiting["days"].max(),
            "closed": closed.height,
            "median days to close": None if _median is None else round(_median),
        }
    )
    return


@app.cell
def _(waiting):
    _band = pl.coalesce(
        *(pl.when(pl.col("days").clip(0) >= start).then(pl.lit(name)) for name, start in reversed(BANDS.items())),
        pl.lit("undated"),
    )
    _order = [*BANDS, *(["undated"] if waiting["days"].has_nulls() else [])]
    ages = charts.bars(waiting.with_columns(age=_band), "age", "kind", KINDS, "still open", _order)
    display.section(
        "What has waited longest?",
        "Days since it first came up. End one with `onrecord review close ID` or `onrecord review answer ID TEXT`.",
        ages,
        display.table(
            waiting.select(
                Days="days", Kind="kind", What="statement", By="who", Project="project", Source="title", Id="id"
            )
        ),
        when=waiting.height,
        otherwise="No question, promise or blocker is open.",
    )
    return (ages,)


@app.cell
def _(days, items, now):
    _dated = items.drop_nulls("days")
    _steps = pl.concat(
        [
            _dated.select("kind", day="first_at", step=pl.lit(1)),
            _dated.select(
                "kind", day=pl.col("ended_at").fill_null(now), step=-pl.col("ended_at").is_not_null().cast(pl.Int32)
            ),
        ]
    ).with_columns(pl.col("day").dt.date())
    _first, _last = days["first_day"] or date.min, days["last_day"] or date.max
    _ends = pl.DataFrame({"day": [min(day, now.date()) for day in days.values() if day]}, {"day": pl.Date})
    # Every kind needs a value on every day of change, or the areas would not stack.
    open_by_day = (
        pl.concat([_steps.select("day"), _ends])
        .unique()
        .join(_steps.select("kind").unique(), how="cross")
        .join(_steps.group_by("day", "kind").agg(pl.col("step").sum()), on=["day", "kind"], how="left")
        .sort("day", "kind")
        .select("day", "kind", open=pl.col("step").fill_null(0).cum_sum().over("kind"))
        .filter(pl.col("day").is_between(_first, _last))
    )
    backlog = charts.finish(
        alt.Chart(open_by_day)
        .mark_area(interpolate="step-after")
        .encode(
            x=charts.dates("day"),
            y=alt.Y("open:Q", axis=charts.whole_numbers("open on that day")),
            color=charts.colour(open_by_day, "kind", KINDS),
            tooltip=["day:T", "kind:N", "open:Q"],
        )
    )
    display.section(
        "Is the pile growing?",
        "Something that was settled outside your chats and commits counts as open until you close it.",
        backlog,
        when=open_by_day.height,
        otherwise="No dated question, promise or blocker was found here.",
    )
    return backlog, open_by_day


@app.cell
def _(closed):
    display.section(
        "What was closed lately?",
        "`onrecord review restore ID` opens one again.",
        display.table(
            closed.sort("ended_at", descending=True, nulls_last=True).select(
                Closed="ended_at", Days="days", Kind="kind", What="statement", Project="project", Id="id"
            )
        ),
        when=closed.height,
        otherwise="Nothing has been closed yet.",
    )
    return


if __name__ == "__main__":
    app.run()
