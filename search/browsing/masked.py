"""The masked values, each with where it stood, so that its owner can tell which password it is."""

import re

from ...knowledge.store.database import Row
from ...redaction.view import TAG
from ..retrieval.catalog import Catalog

_CREDENTIAL = re.compile("PASSWORD|SECRET|KEY|TOKEN|^PIN$")
_AROUND, _PLACES = 110, 3

_MASKED = f"""
    WITH texts AS (
        SELECT conversation_id, 'turn' AS place, anchor, NULL AS name, text FROM turns WHERE regexp_matches(text, $1)
        UNION ALL
        SELECT conversation_id, 'tool', turn_anchor, left(target, 120), concat_ws(chr(10), target, output) AS text
        FROM activities WHERE regexp_matches(text, $1)
        UNION ALL
        SELECT conversation_id, 'file', turn_anchor, name, content FROM artefacts WHERE regexp_matches(content, $1)
    ),
    tags AS (SELECT *, unnest(list_distinct(regexp_extract_all(text, $1))) AS tag FROM texts),
    found AS (
        SELECT * EXCLUDE (text), strpos(text, tag) - 1 AS start,
               substring(text, greatest(start - {_AROUND}, 0) + 1, least(start, {_AROUND}) + length(tag) + {_AROUND})
                   AS context
        FROM tags
    )
    SELECT project, tag, tag[2:-9] AS kind, count(*) AS times, count(DISTINCT conversation_id) AS conversations,
           max(coalesce(t."at", started_at)) AS latest,
           arg_max(
               {{'conversation_id': conversation_id, 'title': title, 'turn': turn, 'place': place, 'name': name,
                 'start': start, 'context': context, 'at': coalesce(t."at", started_at)}},
               concat(coalesce(t."at", started_at), conversation_id, turn, place, context), {_PLACES}
           ) AS places
    FROM found JOIN assignments USING (conversation_id) JOIN conversations ON id = conversation_id
    LEFT JOIN (SELECT conversation_id, anchor, turn, "at" FROM turns) t USING (conversation_id, anchor)
    GROUP BY project, tag ORDER BY latest DESC NULLS LAST, tag, project"""


def masked(catalog: Catalog) -> list[Row]:
    """Returns a row for each tag of each project, with its latest `places`. Passwords and keys come first."""

    def load() -> list[Row]:
        rows = catalog.database.rows(_MASKED, [TAG.pattern])
        rows = [row | {"credential": bool(_CREDENTIAL.search(row["kind"]))} for row in rows]
        return sorted(rows, key=lambda row: not row["credential"])

    return catalog.once("masked", load)
