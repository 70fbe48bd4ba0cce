import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Search")

with app.setup:
    from onrecord.notebooks import charts, controls, display, lists
    from onrecord.notebooks.queries import query

    SPEAKERS = {"user": charts.BLUE, "assistant": charts.SKY}


@app.cell
def _():
    project = controls.project_filter()
    words = controls.words_filter()
    _choices = query("SELECT DISTINCT kind, status FROM report.records")
    kinds = controls.choice_filter("kind", sorted(set(_choices["kind"])))
    statuses = controls.choice_filter("status", sorted(set(_choices["status"])))
    return kinds, project, statuses, words


@app.cell
def _():
    when, since, until = controls.date_filter()
    return since, until, when


@app.cell
def _(kinds, project, since, statuses, until, when, words):
    days = controls.days(when, since, until)
    display.header("search", "Search", words, project, *controls.shown(when, since, until), kinds, statuses)
    return (days,)


@app.cell
def _(days, kinds, project, statuses, words):
    records = query(
        """
        SELECT r.* FROM report.records r
        JOIN (SELECT record_id, string_agg(quote, ' ') AS quoted FROM report.evidence GROUP BY 1) ON record_id = r.id
        WHERE project = coalesce($project, project)
          AND report.matches(concat_ws(' ', id, statement, rationale, author, quoted), $words)
          AND (len($kinds::VARCHAR[]) = 0 OR list_contains($kinds::VARCHAR[], kind))
          AND (len($statuses::VARCHAR[]) = 0 OR list_contains($statuses::VARCHAR[], status))
          AND (report.during(stated_at, $first_day, $last_day) OR report.during(as_of, $first_day, $last_day))
        ORDER BY report.matches(statement, $words) DESC, stated_at DESC, id
        """,
        project=project.value,
        words=words.value,
        kinds=kinds.value,
        statuses=statuses.value,
        **days,
    )
    display.section(
        f"Records ({records.height:,})",
        "Those that hold every word, in any case. Open one for its quotes. `onrecord search` also finds by meaning.",
        lists.records(records, words.value),
        when=records.height,
        otherwise="No record fits. Try fewer words, or `onrecord search`, which also finds by meaning.",
    )
    return (records,)


@app.cell
def _(days, project, words):
    turns = query(
        r"""
        SELECT conversation_id, title, turn, role, author, said_at,
               greatest(instr(lower(text), regexp_extract(lower($words), '\S+')) - 80, 1) AS start,
               if(start > 1, '…', '') || regexp_replace(substr(text, start, 240), '\s+', ' ', 'g')
                   || if(length(text) >= start + 240, '…', '') AS excerpt
        FROM report.turns WHERE project = coalesce($project, project) AND report.matches(text, $words)
          AND report.during(said_at, $first_day, $last_day)
        ORDER BY said_at DESC, conversation_id, turn DESC
        """,
        project=project.value,
        words=words.value,
        **days,
    )
    mentions = charts.over_time(turns, "said_at", "role", SPEAKERS, "turns")
    display.section(
        f"Turns ({turns.height:,})",
        "When it came up in chats, commits and documents, latest first. Open one to read it in context.",
        *([mentions] if turns["said_at"].count() else []),
        lists.turns(turns, words.value),
        when=turns.height,
        otherwise="No turn holds all of these words.",
    )
    return mentions, turns


if __name__ == "__main__":
    app.run()
