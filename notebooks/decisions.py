import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Decisions and reversals")

with app.setup:
    import altair as alt
    import polars as pl

    from onrecord.notebooks import charts, display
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
    project = display.project_filter()
    display.header("decisions", "Decisions and reversals", project)
    return (project,)


@app.cell
def _(project):
    decisions = query(
        """
        SELECT id, project, statement, first_at, reviewed,
               CASE WHEN status <> 'accepted' THEN status
                    WHEN NOT holds THEN 'gone from the code'
                    WHEN stated_by = 'user' THEN 'in force, by a person'
                    ELSE 'in force, by the assistant' END AS standing
        FROM report.records
        WHERE kind = 'decision' AND project = coalesce($project, project)
        ORDER BY first_at DESC, id
        """,
        project=project.value,
    )
    reversals = query(
        """
        SELECT old.id, old.statement, old.first_at, old.ended_at, date_diff('day', old.first_at, old.ended_at) AS days,
               later.statement AS successor, later.rationale, later.stated_by AS reversed_by,
               old.stated_by = 'user' AND later.stated_by = 'assistant' AS overruled
        FROM report.records old LEFT JOIN report.records later ON later.id = old.superseded_by
        WHERE old.kind = 'decision' AND old.status = 'superseded' AND old.project = coalesce($project, old.project)
        ORDER BY old.ended_at DESC, old.id
        """,
        project=project.value,
    )
    conflicts = query(
        """
        SELECT DISTINCT ON (least(one.id, other.id), greatest(one.id, other.id))
               one.as_of AS "Date", one.statement AS "This", one.id AS "Id",
               other.statement AS "Conflicts with", other.id AS "Its id"
        FROM (SELECT *, unnest(conflicts_with) AS rival FROM report.records) one
        JOIN report.records other ON other.id = one.rival
        WHERE one.project = coalesce($project, one.project)
        ORDER BY one.as_of DESC, one.id
        """,
        project=project.value,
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
    timeline = charts.over_time(decisions, "first_at", "standing", STANDINGS, "decisions")
    display.section(
        "When were things decided?",
        "By the date of the first mention, coloured by how each stands today.",
        timeline,
        when=decisions["first_at"].count(),
        otherwise="No dated decision was found here. `onrecord review add TEXT` records one that was missed.",
    )
    return (timeline,)


@app.cell
def _(reversals):
    _latest = reversals.drop_nulls("days").head(12).select("id", "statement", "first_at", "ended_at", "days")
    _bars = alt.Chart(_latest.with_columns(label=pl.col("statement").str.slice(0, 60) + "\t" + pl.col("id"))).encode(
        y=alt.Y("label:N", sort=None, title=None).axis(labelExpr="split(datum.value, '\\t')[0]", labelLimit=320),
        tooltip=["statement:N", alt.Tooltip("first_at:T", title="from"), alt.Tooltip("ended_at:T", title="to"), "days"],
    )
    _time = charts.dates("first_at").scale(padding=12)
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
    unconfirmed = decisions.filter(pl.col("standing") == "in force, by the assistant", ~pl.col("reviewed"))
    display.section(
        "What did the assistant decide by itself?",
        "Confirm one with `onrecord review accept ID`, or turn it down with `onrecord review veto ID`.",
        display.table(unconfirmed.select(Date="first_at", Decision="statement", Project="project", Id="id")),
        when=unconfirmed.height,
        otherwise="Nothing that you have not reviewed.",
    )
    return (unconfirmed,)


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
