"""The schema `report`: the views of a snapshot that docs/notebooks.md makes public.

They are made anew in the store each time that it is copied, and a change to them needs a migration, if only an empty
one, to have old snapshots made again. A column may be added; none is renamed or removed.
"""

import json
from dataclasses import asdict

from duckdb import DuckDBPyConnection

from .. import ledger
from ..attribution import ENDED
from ..home import Home
from ..records import AFTERMATH
from .database import atomic
from .records import GONE

SCHEMA = "report"
# SQL over a row of `records` or `pending`: `attribution.stated_at`, as ISO text.
STATED_AT = f"""list_prepend(as_of, [
    step."at" FOR step IN from_json(body -> 'history', '[{{"at": "VARCHAR", "status": "VARCHAR"}}]')
    IF step.status NOT IN {ENDED}])[-1]"""
# `attribution.author`. Structs sort by their fields in turn.
_AUTHOR = f"""list_sort([
    {{'earlier': coalesce(c."at", '') < coalesce(stated, ''), 'at': coalesce(c."at", ''),
      'proposes': c.purpose = 'proposes', 'rank': n, 'author': c.author}}
    FOR c, n IN parts.evidence IF c.role = "by" AND c.purpose NOT IN {AFTERMATH}])[1].author"""


def _records(table: str) -> str:
    shape = {
        "history": [{"at": "TIMESTAMP", "status": "VARCHAR"}],
        "links": [{"type": "VARCHAR", "target": "VARCHAR"}],
        "evidence": [dict.fromkeys(("conversation_id", "role", "purpose", "at", "author"), "VARCHAR")],
        **dict.fromkeys(("topic", "in_code", "removed_in"), "VARCHAR"),
        "importance": "DOUBLE",
    }
    return f"""
        SELECT id, project, kind, status, "by" AS stated_by, statement, rationale,
               coalesce(parts.history[1]."at", as_of::TIMESTAMP) AS first_at, as_of::TIMESTAMP AS as_of,
               CASE WHEN status IN ('superseded', 'closed') THEN parts.history[-1]."at" END AS ended_at,
               superseded_by,
               [link.target FOR link IN parts.links IF link.type = 'conflicts_with'] AS conflicts_with,
               [link.target FOR link IN parts.links IF link.type = 'implemented_by'] AS commits,
               extractor, confidence, reviewed, seen_in, len(parts.evidence)::INTEGER AS quotes,
               parts.evidence[1].conversation_id AS conversation_id,
               parts.topic, parts.importance, coalesce(parts.in_code, 'unknown') AS in_code, parts.removed_in,
               status = 'accepted' AND NOT {GONE} AS holds,
               stated::TIMESTAMP AS stated_at, {_AUTHOR} AS author
        FROM (SELECT *, from_json(body, '{json.dumps(shape)}') AS parts, {STATED_AT} AS stated FROM main.{table})"""


_CITATIONS = {
    "evidence": [
        {
            "conversation_id": "VARCHAR",
            "turn": "INTEGER",
            "role": "VARCHAR",
            "purpose": "VARCHAR",
            "at": "TIMESTAMP",
            "title": "VARCHAR",
            "quote": "VARCHAR",
            "author": "VARCHAR",
        }
    ]
}

_VIEWS = {
    "conversations": """
        SELECT c.id, a.project, c.source, c.title, c.started_at::TIMESTAMP AS started_at,
               c.updated_at::TIMESTAMP AS updated_at, coalesce(sizes.turns, 0)::INTEGER AS turns
        FROM main.conversations c JOIN main.assignments a ON a.conversation_id = c.id
        LEFT JOIN (SELECT conversation_id, count(*) AS turns FROM main.turns GROUP BY 1) sizes
            ON sizes.conversation_id = c.id""",
    "turns": """
        SELECT t.conversation_id, a.project, c.title, t.turn, t.role,
               coalesce(t."at", c.started_at)::TIMESTAMP AS said_at, t.text, t.author
        FROM main.turns t JOIN main.conversations c ON c.id = t.conversation_id
        JOIN main.assignments a ON a.conversation_id = c.id""",
    "records": _records("records"),
    "pending": _records("pending"),
    "evidence": f"""
        SELECT id AS record_id, project, rank::INTEGER AS rank, cited.purpose, cited.quote, cited.role,
               cited."at" AS said_at, cited.conversation_id, cited.title, cited.turn, cited.author
        FROM (
            SELECT id, project, unnest(citations) AS cited, generate_subscripts(citations, 1) AS rank
            FROM (
                SELECT id, project, from_json(body, '{json.dumps(_CITATIONS)}').evidence AS citations
                FROM (FROM main.records UNION ALL FROM main.pending)
            )
        )""",
    # `lost`, and the repeats that are dropped, follow `artefact_store`, so that counts agree with `onrecord status`.
    "files": """
        SELECT s.project, s.path, s.state,
               s.state = 'never_saved' OR (s.state = 'unchecked' AND s.place = 'chat') AS lost,
               coalesce(len(string_split(rtrim(a.content, chr(10)), chr(10))), 0)::INTEGER AS lines, a.exact,
               coalesce(t."at", a."at", c.started_at)::TIMESTAMP AS made_at, s.saved_path, s.conversation_id, c.title
        FROM main.artefact_states s
        JOIN main.artefacts a ON a.conversation_id = s.conversation_id AND a.name = s.name
        JOIN main.conversations c ON c.id = s.conversation_id
        LEFT JOIN main.turns t ON t.conversation_id = s.conversation_id AND t.anchor = a.turn_anchor
        WHERE s.state IS NOT NULL
        QUALIFY row_number() OVER (
            PARTITION BY s.project, s.path, a.digest ORDER BY lost DESC, made_at DESC, s.conversation_id, s.name
        ) = 1""",
    "gaps": f"""
        SELECT g.record_id, r.project, g.state, r.kind, r.statement, r.as_of::TIMESTAMP AS as_of,
               {STATED_AT}::TIMESTAMP AS stated_at
        FROM main.gaps g JOIN main.records r ON r.id = g.record_id
        WHERE r.status <> 'superseded' AND NOT {GONE}""",
    "redactions": r"""
        SELECT found.conversation_id, a.project, found.place, found.tag[2:-9] AS kind, found.tag
        FROM (
            SELECT conversation_id, place,
                   unnest(regexp_extract_all(text, '\[[A-Z][A-Z0-9_]{0,39}_[0-9a-f]{6}\]')) AS tag
            FROM (
                SELECT conversation_id, 'turn' AS place, text FROM main.turns
                UNION ALL SELECT conversation_id, 'tool', concat_ws(' ', target, output) FROM main.activities
                UNION ALL SELECT conversation_id, 'file', content FROM main.artefacts
            )
        ) found JOIN main.assignments a ON a.conversation_id = found.conversation_id""",
    "corrections": """
        SELECT project, body ->> 'action' AS action, body ->> '$.record.id' AS record_id,
               body ->> '$.record.kind' AS kind, try_cast(body ->> 'at' AS TIMESTAMP) AS made_at
        FROM main.corrections""",
    "skips": """
        SELECT split_part(s.stage, ' ', 1) AS stage, a.project, s.reason, s.subject, s.count, s.warning
        FROM main.skips s LEFT JOIN main.assignments a ON a.conversation_id = s.owner""",
}

_CHARGE = {
    "at": "TIMESTAMP",
    "extractor": "VARCHAR",
    "model": "VARCHAR",
    "outcome": "VARCHAR",
    "input_tokens": "BIGINT",
    "output_tokens": "BIGINT",
    "thinking_tokens": "BIGINT",
    "usd": "DOUBLE",
    "estimated": "BOOLEAN",
}
_SPENDING = f"""
    CREATE TABLE {SCHEMA}.spending AS
    SELECT "at" AS spent_at, * EXCLUDE ("at")
    FROM (SELECT unnest(from_json(?, '{json.dumps([_CHARGE])}'), recursive := true))"""

# A scalar macro, because a table macro looks for its tables in the caller's database, not in its own.
_MATCHES = rf"""
    CREATE MACRO {SCHEMA}.matches(text, words) AS list_bool_and(
        [contains(lower(coalesce(text, '')), word) FOR word IN regexp_split_to_array(lower(words), '\s+')]
    )"""
_DURING = f"""
    CREATE MACRO {SCHEMA}.during(moment, first_day, last_day) AS
        (first_day IS NULL OR moment::DATE >= first_day::DATE)
        AND (last_day IS NULL OR moment::DATE <= last_day::DATE)"""


def add_views(connection: DuckDBPyConnection, home: Home) -> None:
    """The connection's current database is about to become the snapshot."""
    views = [f"CREATE VIEW {SCHEMA}.{name} AS {query}" for name, query in _VIEWS.items()]
    schema = [f"DROP SCHEMA IF EXISTS {SCHEMA} CASCADE", f"CREATE SCHEMA {SCHEMA}"]
    charges = json.dumps([asdict(charge) for charge in ledger.charges(home)])
    with atomic(connection):
        connection.execute(";".join([*schema, *views, _MATCHES, _DURING])).fetchall()
        connection.execute(_SPENDING, [charges]).fetchall()
