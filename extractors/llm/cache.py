"""What models have said, in the store's `readings` table, and the requests still out, in `issued`.

A reading hangs on anchors: it outlives new redaction rules, another project, another prompt and another model. It
holds no chat text, only what the model typed, redacted before it was stored.

For `onrecord forget` and for redacting again: `drop_conversations(store, ids)` and `rewrite_text(store, change)`.
Both tables name conversations in `conversation_id`, so deleting by that column does the same as the first.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import TypeAdapter

from ...knowledge.store.database import Database, among
from ...knowledge.store.working import Store
from .answers import Item
from .exchange import Request, Sheet
from .spans import Place, Span

# The name under which all models' candidates are stored, so that a turn never has two sets of them.
EXTRACTOR = "llm"

Outcome = Literal[
    "answered",
    "too_long",  # from now on its halves are sent
    "malformed",  # no usable answer in one run; the next run tries again
    "blocked",  # this and the next are not sent again
    "unreadable",
]
GIVEN_UP: tuple[Outcome, ...] = ("blocked", "unreadable")


class Finding(NamedTuple):
    item: Item | None
    places: tuple[Place, ...] = ()  # what the numbers in `item.evidence` stood for
    fault: str = ""  # why there is no item


@dataclass(frozen=True, slots=True)
class Reading:
    """What came of one request, for one conversation."""

    conversation_id: str
    request: str
    extractor: str
    model: str
    outcome: Outcome
    spans: tuple[Span, ...]
    findings: tuple[Finding, ...] = ()
    retired: bool = False


_SPANS = TypeAdapter(tuple[Span, ...])
_FINDINGS = TypeAdapter(tuple[Finding, ...])
_SHEET = TypeAdapter(Sheet)
_PLAIN = ("conversation_id", "request", "extractor", "model", "outcome", "retired")


def save(store: Store, readings: Sequence[Reading]) -> None:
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
        _replay_again(store, [reading.conversation_id for reading in readings])


def load(database: Database, conversation_ids: Sequence[str]) -> dict[str, list[Reading]]:
    """By conversation, oldest first."""
    condition, parameters = among("conversation_id", conversation_ids)
    found = defaultdict(list)
    for row in database.rows(
        f"SELECT * EXCLUDE (sequence) FROM readings WHERE {condition} ORDER BY sequence", parameters
    ):
        parsed = {"spans": _SPANS.validate_json(row["spans"]), "findings": _FINDINGS.validate_json(row["findings"])}
        found[row["conversation_id"]].append(Reading(**row | parsed))
    return found


def requests_that_ended(database: Database, *outcomes: Outcome) -> set[str]:
    condition, parameters = among("outcome", outcomes)
    return set(database.column(f"SELECT request FROM readings WHERE NOT retired AND {condition}", parameters))


def issue(store: Store, requests: Iterable[Request]) -> None:
    """Notes what each request's numbers stand for, so that its answer is of use however the chat has changed."""
    known = set(store.column("SELECT request || body FROM issued"))
    rows = [
        {"request": r.id, "task": r.task, "conversation_id": s.conversation_id, "body": _SHEET.dump_json(s).decode()}
        for r in requests
        for s in r.sheets
    ]
    if changed := {row["request"] for row in rows if row["request"] + row["body"] not in known}:
        with store.transaction():
            store.delete("issued", "request", sorted(changed))
            store.load("issued", [row for row in rows if row["request"] in changed])


def issued(database: Database, ids: Sequence[str]) -> dict[str, Request]:
    """Those of these requests that are out, without their text."""
    condition, parameters = among("request", ids)
    rows = database.tuples(f"SELECT request, task, list(body) FROM issued WHERE {condition} GROUP BY 1, 2", parameters)
    return {
        id: Request(id, task, "", tuple(sorted(map(_SHEET.validate_json, bodies), key=lambda sheet: sheet.first)))
        for id, task, bodies in rows
    }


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


def drop_conversations(store: Store, conversation_ids: Sequence[str]) -> None:
    with store.transaction():
        for table in ("readings", "issued"):
            store.delete(table, "conversation_id", conversation_ids)
        _replay_again(store, conversation_ids)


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


def _replay_again(store: Store, conversation_ids: Sequence[str]) -> None:
    condition, parameters = among("conversation_id", conversation_ids)
    store.execute(
        f"UPDATE extractions SET fingerprint = '' WHERE extractor = '{EXTRACTOR}' AND {condition}", parameters
    )
