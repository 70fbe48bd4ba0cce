# /// script
# [tool.marimo.opengraph]
# title = "onrecord"
# ///

import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="onrecord")

with app.setup(hide_code=True):
    from onrecord.notebooks import controls, display
    from onrecord.notebooks.queries import query


@app.cell(hide_code=True)
def _():
    project = controls.project_filter()
    return (project,)


@app.cell(hide_code=True)
def _(project):
    display.header("start", "onrecord notebooks", project)
    return


@app.cell(hide_code=True)
def _(project):
    totals = query(
        """
        SELECT * FROM (
            SELECT count(*) AS "chats, commits and documents", max(updated_at) AS "the latest of them"
            FROM report.conversations WHERE source <> 'correction' AND project = coalesce($project, project)
        ), (
            SELECT count(*) FILTER (holds AND kind = 'decision') AS "decisions in force",
                   count(*) FILTER (status = 'open') AS "open items"
            FROM report.records WHERE project = coalesce($project, project)
        )
        """,
        project=project.value,
    ).row(0, named=True)
    display.figures(totals)
    return (totals,)


@app.cell(hide_code=True)
def _(project):
    display.section(
        f"Charts and lists of {project.value or 'all projects'}",
        "As the last run left them. Reload after the next.",
        display.cards(
            {
                "decisions": "What was decided, when and by whom, and what was reversed.",
                "ageing": "Questions, promises and blockers, by how long they have waited.",
                "lost": "Files made in chat and never saved, and what the docs lack.",
                "quality": "What was masked, what models have cost, and what was left out.",
                "search": "Records and turns that hold your words, each in its context.",
            }
        ),
    )
    return


if __name__ == "__main__":
    app.run()
