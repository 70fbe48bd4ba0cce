import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Decisions and reversals")

with app.setup:
    import altair as alt
    import polars as pl

    from onrecord.notebooks import charts, controls, display, lists
    from onrecord.notebooks.queries import query

    STANDINGS = {
        "in force, by a person": charts.BLUE,
        "in force, by the assistant": charts.SKY,
        "superseded": charts.AMBER,
        "gone from the code": charts.VIOLET,
        "rejected": charts.RED,
        "proposed": charts.GREY,
    }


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
    display.header("decisions", "Decisions and reversals", project, *controls.shown(when, since, until))
    return (days,)


@app.cell
def _(days, project):
    decisions = query(
        """
        SELECT *,
               CASE WHEN status <> 'accepted' THEN status
                    WHEN NOT holds THEN 'gone from the code'
                    WHEN stated_by = 'user' THEN 'in force, by a person'
                    ELSE 'in force, by the assistant' END AS standing
        FROM report.records
        WHERE kind = 'decision' AND project = coalesce($project, project)
          AND report.during(stated_at, $first_day, $last_day)
        ORDER BY stated_at DESC, id
        """,
        project=project.value,
        **days,
    )
    reversals = query(
        """
        SELECT old.id, old.statement, old.stated_at, old.ended_at,
               date_diff('day', old.stated_at, old.ended_at) AS days,
               later.statement AS successor, later.rationale, coalesce(later.author, later.stated_by) AS reversed_by,
               old.stated_by = 'user' AND later.stated_by = 'assistant' AS overruled
        FROM report.records old LEFT JOIN report.records later ON later.id = old.superseded_by
        WHERE old.kind = 'decision' AND old.status = 'superseded' AND old.project = coalesce($project, old.project)
          AND report.during(old.ended_at, $first_day, $last_day)
        ORDER BY old.ended_at DESC, old.id
        """,
        project=project.value,
        **days,
    )
    conflicts = query(
        """
        SELECT DISTINCT ON (least(one.id, other.id), greatest(one.id, other.id))
               one.stated_at AS "Date", one.statement AS "This", one.id AS "Id",
               other.statement AS "Conflicts with", other.id AS "Its id"
        FROM (SELECT *, unnest(conflicts_with) AS rival FROM report.records) one
        JOIN report.records other ON other.id = one.rival
        WHERE one.project = coalesce($project, one.project)
          AND report.during(one.stated_at, $first_day, $last_day)
        ORDER BY one.stated_at DESC, one.id
        """,
        project=project.value,
        **days,
    )
    return conflicts, decisions, reversals


@app.cell
def _(conflicts, decisions, reversals):
    display.figures(
        {
            "in force, by a person": (decisions["standing"] == "in force, by a person").sum(),
            "in force, by the assistant": (decisions["standing"] == "in force, by the assistant").sum(),
            "reversed": reversals.height,
            "overruled by the assistant": reversals["overruled"].sum(),
            "conflicts to settle": conflicts.height,
        }
    )
    return


@app.cell
def _(decisions):
    timeline = charts.over_time(decisions, "stated_at", "standing", STANDINGS, "decisions")
    display.section(
        "When were things decided?",
        "A repeat does not move a decision. The colour is how each stands today.",
        timeline,
        when=decisions["stated_at"].count(),
        otherwise="No dated decision was found here. `onrecord review add TEXT` records one that was missed.",
    )
    return (timeline,)


@app.cell
def _(decisions):
    in_force = decisions.filter(standing="in force, by a person")
    display.section(
        "What did people decide?",
        "Those in force, latest first. Open one for its reason and its quotes.",
        lists.records(in_force),
        when=in_force.height,
        otherwise="No decision of a person's is in force here.",
    )
    return (in_force,)


@app.cell
def _(reversals):
    _latest = reversals.drop_nulls("days").head(12).select("id", "statement", "stated_at", "ended_at", "days")
    _bars = alt.Chart(_latest.with_columns(label=pl.col("statement").str.slice(0, 60) + "\t" + pl.col("id"))).encode(
        y=alt.Y("label:N", sort=None, title=None).axis(labelExpr="split(datum.value, '\\t')[0]", labelLimit=320),
        tooltip=[
            "statement:N",
            alt.Tooltip("stated_at:T", title="from"),
            alt.Tooltip("ended_at:T", title="to"),
            "days",
        ],
    )
    _time = charts.dates("stated_at").scale(padding=12)
    lifespans = charts.finish(
        _bars.mark_rule(color=charts.AMBER, strokeWidth=12, strokeCap="round").encode(x=_time, x2="ended_at:T"),
        alt.Step(26),
    )
    display.section(
        "What was reversed, and why?",
        "The bars are how long the latest ones held. The table starts with any where the assistant undid a person's "
        "decision. `onrecord review restore ID` brings one back.",
        *([lifespans] if _latest.height else []),
        display.table(
            reversals.sort(pl.col("overruled").fill_null(False), descending=True, maintain_order=True).select(
                Reversed="ended_at",
                Days="days",
                Was="statement",
                Now="successor",
                Why="rationale",
                By="reversed_by",
                Id="id",
            )
        ),
        when=reversals.height,
        otherwise="No decision has been reversed.",
    )
    return (lifespans,)


@app.cell
def _(decisions):
    _own = decisions.filter(standing="in force, by the assistant").sort("reviewed", maintain_order=True)
    unconfirmed = _own.filter(~pl.col("reviewed"))
    display.section(
        "What did the assistant decide by itself?",
        "Confirm one with `onrecord review accept ID`, or turn it down with `onrecord review veto ID`.",
        lists.records(_own),
        when=_own.height,
        otherwise="Nothing that is in force.",
    )
    return (unconfirmed,)


@app.cell
def _(decisions):
    lapsed = decisions.filter(~pl.col("holds"))
    display.section(
        "What does not hold?",
        "Superseded, gone from the code, rejected, or only proposed.",
        lists.records(lapsed),
        when=lapsed.height,
        otherwise="No decision here is out of force.",
    )
    return (lapsed,)


@app.cell
def _(conflicts):
    display.section(
        "What conflicts?",
        "Settle one with `onrecord review supersede ID --by ID`, or with `onrecord review unlink ID ID` if both hold.",
        display.table(conflicts),
        when=conflicts.height,
        otherwise="No two records are known to conflict.",
    )
    return


if __name__ == "__main__":
    app.run()
