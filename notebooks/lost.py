import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Lost files and gaps")

with app.setup:
    import polars as pl

    from onrecord.notebooks import charts, controls, display
    from onrecord.notebooks.queries import query

    FATES = {
        "lost": charts.RED,
        "differs from the saved copy": charts.AMBER,
        "saved": charts.GREEN,
        "only mentioned": charts.SKY,
        "no repository to check": charts.GREY,
    }
    GAPS = {"contradicted": charts.RED, "missing": charts.AMBER}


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
    display.header("lost", "Lost files and gaps", project, *controls.shown(when, since, until))
    return (days,)


@app.cell
def _(days, project):
    files = query(
        """
        SELECT *, CASE WHEN lost THEN 'lost'
                       WHEN state = 'differs' THEN 'differs from the saved copy'
                       WHEN state = 'committed' THEN 'saved'
                       WHEN state = 'mentioned_only' THEN 'only mentioned'
                       ELSE 'no repository to check' END AS fate
        FROM report.files WHERE project = coalesce($project, project)
          AND report.during(made_at, $first_day, $last_day)
        ORDER BY lost DESC, lines DESC, path
        """,
        project=project.value,
        **days,
    )
    gaps = query(
        """
        SELECT * REPLACE (replace(kind, '_', ' ') AS kind) FROM report.gaps WHERE project = coalesce($project, project)
          AND report.during(stated_at, $first_day, $last_day)
        ORDER BY state, stated_at DESC, record_id
        """,
        project=project.value,
        **days,
    )
    lost = files.filter("lost")
    return files, gaps, lost


@app.cell
def _(files, gaps, lost):
    display.figures(
        {
            "files made in chat": files.height,
            "lost": lost.height,
            "lines in lost files": lost["lines"].sum(),
            # With no row at all, the docs may never have been compared.
            "records the docs contradict": gaps.filter(state="contradicted").height if gaps.height else None,
            "records the docs lack": gaps.filter(state="missing").height if gaps.height else None,
        }
    )
    return


@app.cell
def _(files):
    fates = charts.bars(files, "project", "fate", FATES, "files")
    display.section(
        "What became of the files made in chat?",
        "Lost: in none of the project's repositories, or not known to have reached any disk.",
        fates,
        when=files.height,
        otherwise="No chat here made a file.",
    )
    return (fates,)


@app.cell
def _(files):
    _wanting = files.filter(pl.col("lost") | (pl.col("state") == "differs"))
    display.section(
        "Which are worth getting back?",
        "Longest first. `onrecord recover --to DIR` writes out the lost ones, and `--all` the others too.",
        display.table(
            _wanting.select(File="path", Lines="lines", Fate="fate", Made="made_at", Chat="title", Project="project")
        ),
        when=_wanting.height,
        otherwise="No file is known to be lost, or to differ from its saved copy.",
    )
    return


@app.cell
def _(days, gaps, project):
    shortfall = charts.bars(gaps, "kind" if project.value else "project", "state", GAPS, "records")
    display.section(
        "What do the docs lack or get wrong?",
        "As the last `onrecord gaps` found it. Each project's GAPS.md has both sides.",
        shortfall,
        display.table(
            gaps.select(Docs="state", Record="statement", Date="stated_at", Project="project", Id="record_id")
        ),
        when=gaps.height,
        otherwise="No gap is stored for a record of these dates."
        if any(days.values())
        else "No gap is stored: either the docs cover everything, or `onrecord gaps` has not compared them yet.",
    )
    return (shortfall,)


if __name__ == "__main__":
    app.run()
