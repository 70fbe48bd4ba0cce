"""What a home holds, in figures: for `status` and for the end of a run."""

from dataclasses import dataclass

from ...knowledge.conversation import COMMIT, CORRECTION, DOCUMENT
from ...knowledge.store import artefacts
from ...knowledge.store.database import Database, Row
from ...knowledge.store.records import GONE


@dataclass(frozen=True, slots=True)
class ProjectOverview:
    project: str
    conversations: int
    turns: int
    records: int
    decisions: int  # in force
    open: int  # questions, promises and blockers
    pending: int
    lost_files: int
    latest: str | None


def projects(database: Database) -> list[ProjectOverview]:
    rows = database.rows(f"""
        WITH sizes AS (SELECT conversation_id, count(*) AS turns FROM turns GROUP BY 1),
        read AS (
            SELECT project, count(*) AS conversations, coalesce(sum(turns), 0) AS turns,
                   max(coalesce(updated_at, started_at)) AS latest
            FROM assignments a JOIN conversations ON id = a.conversation_id LEFT JOIN sizes USING (conversation_id)
            GROUP BY 1
        ),
        found AS (
            SELECT project, count(*) AS records, count_if(status = 'open') AS open,
                   count_if(kind = 'decision' AND status = 'accepted' AND NOT {GONE}) AS decisions
            FROM records GROUP BY 1
        ),
        waiting AS (SELECT project, count(*) AS pending FROM pending GROUP BY 1)
        SELECT read.*, coalesce(records, 0) AS records, coalesce(decisions, 0) AS decisions,
               coalesce(open, 0) AS open, coalesce(pending, 0) AS pending
        FROM read LEFT JOIN found USING (project) LEFT JOIN waiting USING (project) ORDER BY project
    """)
    lost = artefacts.lost_counts(database)
    return [ProjectOverview(**row, lost_files=lost.get(row["project"], 0)) for row in rows]


def sources(database: Database) -> dict[str, int]:
    return database.mapping("SELECT source, count(*) FROM conversations GROUP BY 1 ORDER BY 2 DESC, 1")


def skip_totals(database: Database) -> dict[str, int]:
    return database.mapping("SELECT reason, sum(count) FROM skips GROUP BY 1 ORDER BY 2 DESC, 1")


def skips(database: Database) -> list[Row]:
    return database.rows(
        "SELECT stage, reason, subject, count, warning FROM skips ORDER BY NOT warning, reason, subject"
    )


_TOTALS = {
    "turns": "SELECT 'conversations', count(*) FROM conversations UNION ALL SELECT 'turns', count(*) FROM turns",
    "projects": "SELECT 'projects', count(DISTINCT project) FROM assignments",
    "candidates": "SELECT 'candidates', count(*) FROM candidates",
    "file_states": "SELECT 'files ' || replace(state, '_', ' '), count(*) FROM artefact_states GROUP BY 1",
    "records": f"""SELECT coalesce(standing, 'records'), count(*)
                   FROM (SELECT if({GONE}, 'gone from the code', status) AS standing FROM records)
                   GROUP BY ROLLUP (standing)
                   UNION ALL SELECT 'waiting for review', count(*) FROM pending""",
    "search_index": "SELECT 'texts', count(*) FROM search_documents",
}


def stage_totals(database: Database, stage: str) -> Row:
    """Returns how much there is of what a stage makes."""
    return {name: total for name, total in database.tuples(_TOTALS[stage]) if name} if stage in _TOTALS else {}


def latest_first(database: Database) -> list[str]:
    return database.column("SELECT project FROM records GROUP BY 1 ORDER BY max(as_of) DESC NULLS LAST, 1")


def latest_chats(database: Database) -> dict[str, str]:
    return database.mapping(
        """SELECT source, max(coalesce(updated_at, started_at)) AS latest FROM conversations
           WHERE source NOT IN (?, ?, ?) GROUP BY 1 HAVING latest IS NOT NULL ORDER BY 1""",
        [COMMIT, CORRECTION, DOCUMENT],
    )
