import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Redaction, cost and quality")

with app.setup:
    import altair as alt
    import polars as pl

    from onrecord.knowledge.ledger import dollars
    from onrecord.notebooks import charts, controls, display
    from onrecord.notebooks.queries import query

    SPREAD = {"in one conversation": charts.BLUE, "in several": charts.AMBER}
    STANDINGS = {"reviewed by you": charts.GREEN, "not reviewed": charts.BLUE, "too unsure to be a record": charts.GREY}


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
    display.header("quality", "Redaction, cost and quality", project, *controls.shown(when, since, until))
    return (days,)


@app.cell
def _(days, project):
    masked = query(
        """
        SELECT tag, kind, count(DISTINCT conversation_id) AS conversations, max(c.updated_at) AS latest,
               arg_max(c.title, coalesce(c.updated_at, 'epoch')) AS title,
               CASE WHEN conversations = 1 THEN 'in one conversation' ELSE 'in several' END AS spread
        FROM report.redactions r JOIN report.conversations c ON c.id = r.conversation_id
        WHERE r.project = coalesce($project, r.project)
          AND report.during(c.updated_at, $first_day, NULL) AND report.during(c.started_at, NULL, $last_day)
        GROUP BY tag, kind ORDER BY latest DESC, tag
        """,
        project=project.value,
        **days,
    )
    spending = query(
        "FROM report.spending WHERE report.during(spent_at, $first_day, $last_day) ORDER BY spent_at", **days
    )
    found = query(
        """
        SELECT replace(kind, '_', ' ') AS kind, extractor, confidence, quotes, standing
        FROM (
            SELECT *, CASE WHEN reviewed THEN 'reviewed by you' ELSE 'not reviewed' END AS standing FROM report.records
            UNION ALL SELECT *, 'too unsure to be a record' FROM report.pending
        ) WHERE project = coalesce($project, project) AND report.during(stated_at, $first_day, $last_day)
        """,
        project=project.value,
        **days,
    )
    verdicts = query(
        """
        SELECT count(*) FILTER (action = 'accept') AS "confirmed by you",
               count(*) FILTER (action = 'reject') AS "rejected as wrong",
               count(*) FILTER (action = 'reword') AS "reworded",
               count(*) FILTER (action = 'add') AS "missed, and added by you"
        FROM report.corrections
        WHERE project = coalesce($project, project) AND report.during(made_at, $first_day, $last_day)
        """,
        project=project.value,
        **days,
    ).row(0, named=True)
    skips = query(
        """
        SELECT sum(count)::BIGINT AS "Count", reason AS "Reason", stage AS "Stage", warning AS "May be a loss"
        FROM report.skips WHERE $project IS NULL OR project = $project
        GROUP BY ALL ORDER BY warning DESC, "Count" DESC, reason
        """,
        project=project.value,
    )
    return found, masked, skips, spending, verdicts


@app.cell
def _(found, masked, spending):
    _unsure = found.filter(standing="too unsure to be a record").height
    display.figures(
        {
            "private values masked": masked.height,
            "spent, on all projects": dollars(spending["usd"].sum()),
            "records": found.height - _unsure,
            "reviewed by you": found.filter(standing="reviewed by you").height,
            "unsure, waiting for review": _unsure,
        }
    )
    return


@app.cell
def _(masked):
    kinds = charts.bars(masked, "kind", "spread", SPREAD, "different values")
    display.section(
        "What was masked?",
        "Counted from the tags in stored text. What the rules missed cannot show here.",
        kinds,
        when=masked.height,
        otherwise="The stored text holds no redaction tag.",
    )
    return (kinds,)


@app.cell
def _(masked):
    credentials = masked.filter(pl.col("kind").str.contains("PASSWORD|SECRET|KEY|TOKEN"))
    display.section(
        "Which passwords and keys should be changed?",
        "They are masked here, but the original chat or commit still holds them.",
        display.table(credentials.select(Tag="tag", Conversations="conversations", Latest="latest", Where="title")),
        when=credentials.height,
        otherwise="No password or key was found.",
    )
    return (credentials,)


@app.cell
def _(days, spending):
    _daily = (
        spending.drop_nulls("spent_at")
        .group_by("model", day=pl.col("spent_at").dt.date())
        .agg(pl.col("usd").sum())
        .sort("day")
        .with_columns(total=pl.col("usd").cum_sum().over("model"))
    )
    cost = charts.finish(
        alt.Chart(_daily)
        .mark_line(interpolate="step-after", point=True)
        .encode(
            x=charts.dates("day").scale(padding=12),
            y=alt.Y("total:Q", title="spent so far").axis(format="$f", tickCount=4),
            color="model:N",
            tooltip=["day:T", "model:N", alt.Tooltip("usd:Q", format="$.4f"), alt.Tooltip("total:Q", format="$.4f")],
        )
    )
    by_model = spending.group_by(Model="model", maintain_order=True).agg(
        pl.len().alias("Requests"),
        (pl.col("outcome") != "complete").sum().alias("Incomplete"),
        pl.col("input_tokens").sum().alias("Tokens in"),
        (pl.col("output_tokens") + pl.col("thinking_tokens")).sum().alias("Tokens out"),
        pl.col("usd").sum().alias("Cost"),
        pl.col("usd").filter("estimated").sum().alias("Of it, an upper estimate"),
    )
    display.section(
        "What have models cost?",
        "For all projects, up to the last run that stored something. `onrecord status` is always up to date.",
        cost,
        display.table(by_model.with_columns(pl.col(pl.Float64).map_elements(dollars, return_dtype=pl.String))),
        when=spending.height,
        otherwise="Nothing on these dates."
        if any(days.values())
        else "Nothing: no model has been used. `onrecord plan` tells what one would cost, and sends nothing.",
    )
    return by_model, cost


@app.cell
def _(found, skips, verdicts):
    _bands = [f"{tenth / 10:.1f} to {(tenth + 1) / 10:.1f}" for tenth in range(10)]
    _banded = found.with_columns(
        band=(pl.col("confidence") * 10).floor().clip(0, 9).cast(int).replace_strict(dict(enumerate(_bands)))
    )
    _order = [band for band in reversed(_bands) if band >= min(_banded["band"], default="")]
    confidence = charts.bars(_banded, "band", "standing", STANDINGS, "findings, by confidence", _order)
    refused = skips.filter(pl.col("Reason").str.starts_with("candidate with "))["Count"].sum()
    _kept = pl.col("standing") != "too unsure to be a record"
    by_kind = (
        found.group_by(Kind="kind", Extractor="extractor")
        .agg(
            _kept.sum().alias("Records"),
            (pl.col("standing") == "reviewed by you").sum().alias("Reviewed"),
            (~_kept).sum().alias("Unsure"),
            pl.col("confidence").filter(_kept).median().alias("Median confidence"),
            pl.col("quotes").filter(_kept).mean().alias("Quotes per record"),
        )
        .sort("Records", "Kind", descending=[True, False])
    )
    display.section(
        "How far can the records be trusted?",
        "Confidence is the extractor's own score, not a measured accuracy. Only `onrecord review` checks a record.",
        confidence,
        display.table(by_kind),
        display.figures({**verdicts, "refused by the gate": refused}),
        when=found.height or any(verdicts.values()),
        otherwise="Nothing was extracted here.",
    )
    return by_kind, confidence, refused


@app.cell
def _(skips):
    display.section(
        "What was left out?",
        "Of all dates. Candidates that were refused are under `extract`. `onrecord status --skipped` lists each.",
        display.table(skips),
        when=skips.height,
        otherwise="Nothing was skipped, and the gate refused no candidate.",
    )
    return


if __name__ == "__main__":
    app.run()
