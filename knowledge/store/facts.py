"""What the data checks and `verify` judge. Only `wordings` gives text; all else is ids, names, numbers and hashes."""

import json
from collections.abc import Sequence

from ..conversation import CORRECTION
from ..records import OTHER
from .database import Database, Row, quoted

_TABLES = ("records", "pending")
_SHAPE = {
    "evidence": [
        {
            **dict.fromkeys(("conversation_id", "anchor", "role", "quote"), "VARCHAR"),
            **dict.fromkeys(("turn", "start", "end"), "INTEGER"),
        }
    ],
    "options": ["VARCHAR"],
    "code": [{"path": "VARCHAR"}],
    **dict.fromkeys(("statement", "rationale", "recommendation", "superseded_by", "topic"), "VARCHAR"),
}
_READ = f"* REPLACE (CASE WHEN json_valid(body) THEN from_json(body, '{json.dumps(_SHAPE)}') END AS body)"

Projects = Sequence[str] | None  # None: all


def _claims(projects: Projects) -> str:
    own = "true" if projects is None else f"project IN ({', '.join(map(quoted, projects)) or 'NULL'})"
    tables = (f"SELECT {_READ}, {table == 'pending'} AS waits FROM {table} WHERE {own}" for table in _TABLES)
    return f"({' UNION ALL '.join(tables)})"


def claims(database: Database, projects: Projects = None) -> list[Row]:
    """Returns every record, those that wait for review too, with the number of its quotes."""
    return database.rows(
        f"""SELECT id, waits, kind || ' ' || status AS standing, "by", as_of, confidence,
                   coalesce(len(body.evidence), 0) AS quotes FROM {_claims(projects)}"""
    )


def citations(database: Database, projects: Projects = None) -> list[Row]:
    """Returns every quote's place, and hashes of the turn and the words as cited and as stored."""
    ids = f"SELECT unnest(body.evidence).conversation_id FROM {_claims(projects)}"
    stretch = "true" if projects is None else database.stretch("turns", f"conversation_id IN ({ids})")
    return database.rows(
        f"""WITH cited AS MATERIALIZED (SELECT id, waits, unnest(body.evidence) AS c FROM {_claims(projects)})
            SELECT id, waits, c.conversation_id, c.turn, c.role, c.start, c."end",
                   md5(concat(c.anchor, c.role)) AS cited_turn, coalesce(md5(t.anchor || t.role), '') AS stored_turn,
                   md5(concat(c.quote)) AS cited,
                   coalesce(md5(nullif(substr(t.text, c.start + 1, c."end" - c.start), '')), '') AS stored
            FROM cited LEFT JOIN (FROM turns WHERE {stretch}) t
            ON t.conversation_id = c.conversation_id AND t.turn = c.turn"""
    )


def successions(database: Database, projects: Projects = None) -> list[Row]:
    """Returns each replaced record with its successor, and the last of the chain, which a circle lacks."""
    links = database.tuples(
        f"""SELECT DISTINCT * FROM (
                SELECT id, unnest([superseded_by, body.superseded_by]) AS later FROM {_claims(projects)} WHERE NOT waits
            ) WHERE later IS NOT NULL ORDER BY ALL"""
    )
    successors = dict(links)

    def last(id: str, later: str) -> str | None:
        passed = {id}
        while later in successors and later not in passed:
            passed.add(later)
            later = successors[later]
        return None if later in passed else later

    return [{"id": id, "successor": later, "last": last(id, later)} for id, later in links]


def digests(database: Database) -> dict[str, int]:
    """Hashes each conversation by the digest that it was saved with."""
    return database.mapping("SELECT id, hash(c) FROM conversations c")


def contents(database: Database) -> dict[str, int]:
    """Hashes each conversation from its rows, since damage would not change the stored digests."""
    parts = " UNION ALL ".join(
        f"SELECT conversation_id, hash(part) FROM {table} part" for table in ("turns", "activities", "artefacts")
    )
    return database.mapping(
        f"SELECT id, sum(own) FROM (SELECT id, hash(c) AS own FROM conversations c UNION ALL {parts}) GROUP BY 1"
    )


def wordings(database: Database, projects: Projects = None) -> list[tuple[str, str]]:
    """Returns the stored texts that are no slice of a turn, each after the name of what holds it."""
    return database.tuples(
        f"""SELECT DISTINCT * FROM (
                SELECT 'record ' || id, unnest(
                    [statement, rationale, body.statement, body.rationale, body.recommendation]
                    || [nullif(body.topic, '{OTHER}')]
                    || coalesce(body.options, []) || coalesce([span.path FOR span IN body.code], [])
                ) AS text
                FROM {_claims(projects)} UNION ALL SELECT 'the path of an input', label FROM inputs
            ) WHERE text IS NOT NULL ORDER BY ALL"""
    )


def sizes(database: Database) -> Row:
    return database.rows(
        """WITH own AS (SELECT id FROM conversations WHERE source <> ?)
           SELECT (SELECT count(*) FROM own) AS conversations,
                  (SELECT count(*) FROM turns WHERE conversation_id IN (FROM own)) AS turns,
                  (SELECT count(*) FROM records) AS records,
                  [(SELECT count(*) FROM readings), (SELECT count(*) FROM corrections)] AS verdicts""",
        [CORRECTION],
    )[0]
