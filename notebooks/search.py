import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Search")

with app.setup:
    import marimo as mo
    import polars as pl

    from onrecord.notebooks import charts, display
    from onrecord.notebooks.queries import query

    SPEAKERS = {"user": charts.BLUE, "assistant": charts.SKY}


@app.cell
def _():
    project = display.project_filter()
    words = mo.ui.text(placeholder="Words, then Enter", label="Find")
    _choices = query("SELECT DISTINCT kind, status FROM report.records")
    kinds = mo.ui.multiselect(sorted(set(_choices["kind"])), label="Kind")
    statuses = mo.ui.multiselect(sorted(set(_choices["status"])), label="Status")
    display.header("search", "Search", words, project, kinds, statuses)
    return kinds, project, statuses, words


@app.cell
def _(kinds, project, statuses, words):
    records = query(
        """
        SELECT r.* FROM report.records r
        JOIN (SELECT record_id, string_agg(quote, ' ') AS quoted FROM report.evidence GROUP BY 1) ON record_id = r.id
        WHERE project = coalesce($project, project)
          AND report.matches(concat_ws(' ', id, statement, rationale, quoted), $words)
          AND (len($kinds::VARCHAR[]) = 0 OR list_contains($kinds::VARCHAR[], kind))
          AND (len($statuses::VARCHAR[]) = 0 OR list_contains($statuses::VARCHAR[], status))
        ORDER BY report.matches(statement, $words) DESC, as_of DESC, id
        """,
        project=project.value,
        words=words.value,
        kinds=kinds.value,
        statuses=statuses.value,
    )
    evidence = query(
        "FROM report.evidence WHERE list_contains($ids::VARCHAR[], record_id) ORDER BY record_id, rank",
        ids=records["id"].head(display.ROWS).to_list(),
    )
    display.section(
        f"Records ({records.height:,})",
        "Those that hold every word, in any case. Open one for its quotes. `onrecord search` also finds by meaning.",
        display.entries(records, evidence),
        when=records.height,
        otherwise="No record fits. Try fewer words, or `onrecord search`, which also finds by meaning.",
    )
    return evidence, records


@app.cell
def _(project, words):
    turns = query(
        r"""
        SELECT conversation_id, title, turn, role, said_at,
               greatest(instr(lower(text), regexp_extract(lower($words), '\S+')) - 80, 1) AS start,
               if(start > 1, '…', '') || regexp_replace(substr(text, start, 240), '\s+', ' ', 'g')
                   || if(length(text) >= start + 240, '…', '') AS excerpt
        FROM report.turns WHERE project = coalesce($project, project) AND report.matches(text, $words)
        ORDER BY said_at DESC, conversation_id, turn DESC
        """,
        project=project.value,
        words=words.value,
    )
    mentions = charts.over_time(turns, "said_at", "role", SPEAKERS, "turns")
    display.section(
        f"Turns ({turns.height:,})",
        "When it came up in chats, commits and documents, whether or not a record came of it. Latest first.",
        *([mentions] if turns["said_at"].count() else []),
        display.table(turns.select(Date="said_at", Who="role", Said="excerpt", Source="title", Turn="turn")),
        when=turns.height,
        otherwise="No turn holds all of these words.",
    )
    return mentions, turns


@app.cell
def _(evidence, records, turns):
    _cited = records.head(display.ROWS).join(
        evidence.filter(rank=1).select("turn", id="record_id"), on="id", maintain_order="left"
    )
    _places = {
        **{
            f"{row['statement'][:80]} ({row['id']})": (row["conversation_id"], row["turn"])
            for row in _cited.iter_rows(named=True)
        },
        **{
            f"{row['title'][:70]}, turn {row['turn']} ({row['conversation_id'][:8]})": (
                row["conversation_id"],
                row["turn"],
            )
            for row in turns.head(display.ROWS).iter_rows(named=True)
        },
    }
    place = mo.ui.dropdown(_places, value=next(iter(_places), None), searchable=True, full_width=True)
    return (place,)


@app.cell
def _(place):
    _conversation, _turn = place.value or (None, 0)
    around = query(
        "FROM report.turns WHERE conversation_id = $id AND abs(turn - $turn) <= 3 ORDER BY turn",
        id=_conversation,
        turn=_turn,
    )
    display.section(
        "Read it in context",
        "Choose one of the records or turns above. `onrecord show ID` prints a whole long turn.",
        place,
        display.dialogue(around.with_columns(pl.col("text").str.slice(0, 20_000)), _turn),
        when=place.options,
        otherwise="There is nothing to read until something is found.",
    )
    return (around,)


if __name__ == "__main__":
    app.run()
