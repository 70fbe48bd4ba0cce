"""What models have said (`readings`, `gap_verdicts`), and the requests that are still out (`issued`, `batches`)."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pydantic import TypeAdapter

from ..conversation import COMMIT, CORRECTION, DOCUMENT, HOST
from ..readings import EXTRACTOR, GIVEN_UP, Finding, Outcome, Reading, Sheet
from ..spans import Span
from .database import Database, among
from .working import Store

_SPANS = TypeAdapter(tuple[Span, ...])
_FINDINGS = TypeAdapter(tuple[Finding, ...])
_SHEET = TypeAdapter(Sheet)
_PLAIN = ("conversation_id", "request", "extractor", "model", "outcome", "retired")


class Issued(NamedTuple):
    """A request in a file or a batch job, without its text."""

    id: str
    task: str
    sheets: tuple[Sheet, ...]


class BatchJob(NamedTuple):
    label: str
    provider: str
    model: str
    requests: list[str]
    ceiling: float  # the most that it can cost
    job: str | None = None  # the service's name for it, once known


def save(store: Store, readings: Sequence[Reading], request: str) -> None:
    """Stores what came of a request, which is then no longer out."""
    sequence = store.value("SELECT coalesce(max(sequence), 0) + 1 FROM readings")
    rows = [
        {
            **{name: getattr(reading, name) for name in _PLAIN},
            "sequence": sequence,
            "spans": _SPANS.dump_json(reading.spans).decode(),
            "findings": _FINDINGS.dump_json(reading.findings).decode(),
        }
        for reading in readings
    ]
    with store.transaction():
        store.load("readings", rows)
        store.delete("issued", "request", [request])
        _replay_again(store, [reading.conversation_id for reading in readings])


def load(database: Database, conversation_ids: Sequence[str]) -> dict[str, list[Reading]]:
    """Returns the readings by conversation, oldest first."""
    condition, parameters = among("conversation_id", conversation_ids)
    found = defaultdict(list)
    sql = f"SELECT * EXCLUDE (sequence) FROM readings WHERE {condition} ORDER BY sequence"
    for row in database.rows(sql, parameters):
        parsed = {"spans": _SPANS.validate_json(row["spans"]), "findings": _FINDINGS.validate_json(row["findings"])}
        found[row["conversation_id"]].append(Reading(**row | parsed))
    return found


def requests_that_ended(database: Database, *outcomes: Outcome) -> set[str]:
    condition, parameters = among("outcome", outcomes)
    return set(database.column(f"SELECT request FROM readings WHERE NOT retired AND {condition}", parameters))


def conversations_read(database: Database) -> set[str]:
    """Returns those that have readings, or candidates from readings that are gone."""
    sql = "SELECT conversation_id FROM readings UNION SELECT conversation_id FROM extractions WHERE extractor = ?"
    return set(database.column(sql, [EXTRACTOR]))


def count_given_up(database: Database) -> int:
    """Counts the conversations with a part that is not sent again."""
    sql = f"SELECT count(DISTINCT conversation_id) FROM readings WHERE outcome IN {GIVEN_UP} AND NOT retired"
    return database.value(sql)


def conversations_to_read(database: Database) -> dict[str, list[str]]:
    """Returns, by project and in order, those that no model has read to the end."""
    # Documents, corrections and hosts' output have a structure that is read exactly without a model.
    return database.mapping(f"""
        SELECT project, list(id ORDER BY source = '{COMMIT}', started_at, id)
        FROM conversations c JOIN assignments ON conversation_id = id
        WHERE source NOT IN ('{DOCUMENT}', '{CORRECTION}', '{HOST}') AND id NOT IN (
            SELECT conversation_id FROM extractions e
            JOIN (SELECT conversation_id, count(*) AS turns FROM turns GROUP BY 1) USING (conversation_id)
            JOIN conversations ON id = conversation_id
            WHERE extractor = '{EXTRACTOR}' AND starts_with(fingerprint, conversations.digest)
                AND len(covered) = turns AND conversation_id NOT IN (SELECT conversation_id FROM readings WHERE retired)
        ) GROUP BY 1""")


def retire(store: Store, conversation_ids: Sequence[str]) -> None:
    """Makes these conversations unread. Their records stay until new answers replace them."""
    condition, parameters = among("conversation_id", conversation_ids)
    with store.transaction():
        store.execute(f"UPDATE readings SET retired = true WHERE {condition}", parameters)


def forgive(store: Store) -> None:
    """Makes what was given up on due again."""
    failed = "FROM readings WHERE outcome NOT IN ('answered', 'too_long')"
    if ids := store.column(f"SELECT DISTINCT conversation_id {failed}"):
        with store.transaction():
            store.execute(f"DELETE {failed}")
            _replay_again(store, ids)


def typed_texts(database: Database, conversation_id: str) -> list[str]:
    """Returns all that models have typed about a conversation."""
    texts: list[str] = []
    for reading in load(database, [conversation_id])[conversation_id]:
        for finding in reading.findings:
            if finding.item:
                finding.item.rewritten(lambda text: texts.append(text) or text)
    return texts


def rewrite_text(store: Store, change: Callable[[str], str]) -> int:
    """Applies `change` to all that models have typed, and returns the number of readings that it altered."""
    altered = 0
    for id, sequence, body in store.tuples("SELECT conversation_id, sequence, findings FROM readings"):
        before = _FINDINGS.validate_json(body)
        after = tuple(f._replace(item=f.item and f.item.rewritten(change)) for f in before)
        if after != before:
            altered += 1
            with store.transaction():
                store.execute(
                    "UPDATE readings SET findings = ? WHERE conversation_id = ? AND sequence = ?",
                    [_FINDINGS.dump_json(after).decode(), id, sequence],
                )
                _replay_again(store, [id])
    return altered


def issue(store: Store, requests: Iterable[Issued]) -> None:
    """Notes what each request's numbers stand for, so that its answer is of use however the chat has changed."""
    known = set(store.column("SELECT request || body FROM issued"))
    rows = [
        {"request": r.id, "task": r.task, "conversation_id": s.conversation_id, "body": _SHEET.dump_json(s).decode()}
        for r in requests
        for s in r.sheets
    ]
    if changed := {row["request"] for row in rows if row["request"] + row["body"] not in known}:
        store.replace("issued", "request", sorted(changed), [row for row in rows if row["request"] in changed])


def issued(database: Database, ids: Sequence[str]) -> dict[str, Issued]:
    """Returns those of these requests that are out."""
    condition, parameters = among("request", ids)
    rows = database.tuples(f"SELECT request, task, list(body) FROM issued WHERE {condition} GROUP BY 1, 2", parameters)
    return {
        id: Issued(id, task, tuple(sorted(map(_SHEET.validate_json, bodies), key=lambda sheet: sheet.first)))
        for id, task, bodies in rows
    }


def batch_jobs(database: Database) -> list[BatchJob]:
    return [BatchJob(**row) for row in database.rows("SELECT * FROM batches ORDER BY label")]


def save_batch_job(store: Store, job: BatchJob) -> None:
    store.replace("batches", "label", [job.label], [job._asdict()])


def close_batch_job(store: Store, job: BatchJob) -> None:
    with store.transaction():
        store.delete("batches", "label", [job.label])


def projects_in_batch_jobs(database: Database, except_task: str) -> set[str]:
    sql = """SELECT project FROM issued JOIN assignments USING (conversation_id)
             WHERE task <> ? AND request IN (SELECT unnest(requests) FROM batches)"""
    return set(database.column(sql, [except_task]))


def projects_of_requests(database: Database, ids: Sequence[str]) -> set[str]:
    """Returns the projects of those of these requests that are out."""
    condition, parameters = among("request", ids)
    sql = f"SELECT project FROM issued JOIN assignments USING (conversation_id) WHERE {condition}"
    return set(database.column(sql, parameters))


def gap_verdicts(database: Database) -> dict[str, tuple[str, str]]:
    """Returns, by the key of a pair, the relation and the model that gave it."""
    rows = database.tuples("SELECT key, relation, judge FROM gap_verdicts")
    return {key: (relation, judge) for key, relation, judge in rows}


def save_gap_verdicts(store: Store, relations: Iterable[tuple[Sheet, str]], judge: str) -> None:
    rows = [{"key": s.pair, "conversation_id": s.conversation_id, "relation": r, "judge": judge} for s, r in relations]
    with store.transaction():
        store.load("gap_verdicts", rows)


def _replay_again(store: Store, conversation_ids: Sequence[str]) -> None:
    condition, parameters = among("conversation_id", conversation_ids)
    store.execute(
        f"UPDATE extractions SET fingerprint = '' WHERE extractor = '{EXTRACTOR}' AND {condition}", parameters
    )
