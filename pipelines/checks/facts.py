"""The tables that the data checks judge. They hold ids, numbers and hashes, so no verdict can quote content.

Each has a column `subject`, which names the row to the user. `before` is the last snapshot, if there is one.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from ...knowledge.conversation import CORRECTION, Conversation
from ...knowledge.store.conversations import load_in_shards
from ...knowledge.store.database import Database, Row
from ...redaction import RedactionError, Redactor
from ..context import Run
from ..shards import SHARD_CHARACTERS, share

_SHAPE = {
    "evidence": [
        {
            **dict.fromkeys(("conversation_id", "anchor", "role", "quote"), "VARCHAR"),
            **dict.fromkeys(("turn", "start", "end"), "INTEGER"),
        }
    ],
    "options": ["VARCHAR"],
    **dict.fromkeys(("statement", "rationale", "recommendation", "superseded_by"), "VARCHAR"),
}
_BODY = f"CASE WHEN json_valid(body) THEN from_json(body, '{json.dumps(_SHAPE)}') END"
_RECORDS = f"(SELECT id, statement, rationale, superseded_by, {_BODY} AS body FROM records)"
_CLAIMS = f"({_RECORDS} UNION ALL SELECT id, statement, rationale, superseded_by, {_BODY} FROM pending)"

# The share of the last snapshot's rows that may go. Records come and go as they are merged; what was read stays.
_MAY_GO = {"conversations": 0.1, "turns": 0.1, "records": 0.5}
# Among fewer records than this, one merge is a large share.
_FEW_RECORDS = 20


def citation_counts(database: Database) -> list[Row]:
    return database.rows(f"SELECT 'record ' || id AS subject, coalesce(len(body.evidence), 0) AS quotes FROM {_CLAIMS}")


def quotes(database: Database) -> list[Row]:
    return database.rows(
        f"""SELECT 'record ' || id AS subject, md5(concat(c.quote, c.anchor, c.role)) AS cited,
                   coalesce(md5(nullif(substr(t.text, c.start + 1, c."end" - c.start), '') || t.anchor || t.role), '')
                       AS stored
            FROM (SELECT id, unnest(body.evidence) AS c FROM {_CLAIMS})
            LEFT JOIN turns t ON t.conversation_id = c.conversation_id AND t.turn = c.turn"""
    )


def successions(database: Database) -> list[Row]:
    """For each replaced record: whether its successor exists, and the last of the chain, which a circle lacks."""
    ids = set(database.column("SELECT id FROM records"))
    links = database.tuples(
        f"""SELECT DISTINCT * FROM (SELECT id, unnest([superseded_by, body.superseded_by]) AS later FROM {_RECORDS})
            WHERE later IS NOT NULL ORDER BY ALL"""
    )
    successors = dict(links)

    def last(id: str, later: str) -> str | None:
        passed = {id}
        while later in successors and later not in passed:
            passed.add(later)
            later = successors[later]
        return None if later in passed else later

    return [
        {"subject": f"record {id}", "successor_exists": later in ids, "last": last(id, later)} for id, later in links
    ]


def redactions(run: Run, checked: Database | None) -> list[Row]:
    """Whether redaction would leave each stored text as it is. What is unchanged since `checked` is left out."""
    verdicts = (*_conversations(run, checked), *_wordings(run, checked))
    return [{"subject": subject, "clean": clean} for subject, clean in verdicts]


def _conversations(run: Run, checked: Database | None) -> Iterator[tuple[str, bool]]:
    known = _contents(checked) if checked else {}
    ids = sorted(id for id, content in _contents(run.store).items() if known.get(id) != content)
    shards = load_in_shards(run.store, ids, SHARD_CHARACTERS)
    with run.listener.task("Checking for private values", len(ids)) as advance:
        for verdict in chain.from_iterable(share(run, partial(_scanned, run.redactor), shards)):
            yield verdict
            advance(1)


def _scanned(redactor: Redactor, conversations: Sequence[Conversation]) -> Iterator[tuple[str, bool]]:
    for stored in conversations:
        try:
            same = replace(redactor.conversation(stored), project=stored.project) == stored
        except RedactionError:
            same = False
        yield f"conversation {stored.id}", same


def _contents(database: Database) -> dict[str, int]:
    """Hashed from the rows themselves, since damage would not change the stored digests."""
    parts = " UNION ALL ".join(
        f"SELECT conversation_id, hash(part) FROM {table} part" for table in ("turns", "activities", "artefacts")
    )
    return database.mapping(
        f"SELECT id, sum(own) FROM (SELECT id, hash(c) AS own FROM conversations c UNION ALL {parts}) GROUP BY 1"
    )


def _wordings(run: Run, checked: Database | None) -> Iterator[tuple[str, bool]]:
    """A record's quotes are slices of turns, so only its other words are looked at."""
    sql = f"""SELECT DISTINCT * FROM (
                  SELECT 'record ' || id, unnest([statement, rationale, body.statement, body.rationale,
                                                  body.recommendation] || coalesce(body.options, [])) AS text
                  FROM {_CLAIMS} UNION ALL SELECT 'the path of an input', label FROM inputs
              ) WHERE text IS NOT NULL ORDER BY ALL"""
    known = {text for _, text in checked.tuples(sql)} if checked else set[str]()
    for subject, text in run.store.tuples(sql):
        if text not in known:
            yield subject, not run.redactor.leaks(text)


def counts(database: Database, before: Database | None) -> list[Row]:
    if before is None:
        return []
    now, then = _counted(database), _counted(before)
    # A model's records replace the offline ones, and the user may strike any number.
    explained = now["verdicts"] != then["verdicts"] or then["records"] < _FEW_RECORDS
    return [
        {"subject": f"{what}, from {then[what]:,} to {now[what]:,}", "now": now[what], "least": then[what] * (1 - part)}
        for what, part in _MAY_GO.items()
        if not (what == "records" and explained)
    ]


def _counted(database: Database) -> Row:
    return database.rows(
        """WITH own AS (SELECT id FROM conversations WHERE source <> ?)
           SELECT (SELECT count(*) FROM own) AS conversations,
                  (SELECT count(*) FROM turns WHERE conversation_id IN (FROM own)) AS turns,
                  (SELECT count(*) FROM records) AS records,
                  [(SELECT count(*) FROM readings), (SELECT count(*) FROM corrections)] AS verdicts""",
        [CORRECTION],
    )[0]
