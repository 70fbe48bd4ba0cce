"""Each extractor's pass over each conversation, and the candidates that it found."""

from collections.abc import Iterable, Sequence

from ..conversation import CORRECTION, HOST
from ..hashing import digest
from ..records import Candidate
from .database import Database, Row, among
from .working import Store

# A conversation, its candidates, the anchors of the turns that they cover, and whether the pass is complete.
Pass = tuple[str, Sequence[Candidate], Iterable[str], bool]


def due_for(database: Database, extractor: str, version: str) -> list[str]:
    """Returns the conversations that this version of an extractor has not seen in their present form."""
    # What a host printed is for the offline extractor alone, which only quotes it.
    left_out = [CORRECTION, CORRECTION if extractor == "offline" else HOST]
    return database.column(
        """SELECT id FROM conversations c
           LEFT JOIN extractions e ON e.conversation_id = c.id AND e.extractor = ?
           WHERE c.source NOT IN (?, ?) AND e.fingerprint IS DISTINCT FROM c.digest || ? ORDER BY id""",
        [extractor, *left_out, version],
    )


def save_passes(store: Store, extractor: str, version: str, passes: Sequence[Pass]) -> None:
    """Stores candidates in place of the extractor's earlier ones for the same conversations."""
    ids = [id for id, *_ in passes]
    digests = store.lookup("conversations", "id", ids, "digest")
    done: list[Row] = []
    found: list[Row] = []
    for id, candidates, anchors, complete in passes:
        bodies, covered = [candidate.model_dump_json() for candidate in candidates], sorted(anchors)
        owner = {"conversation_id": id, "extractor": extractor}
        fingerprint = digests[id] + version if complete else ""
        done.append({**owner, "fingerprint": fingerprint, "covered": covered, "digest": digest(bodies, covered)})
        found += [{**owner, "position": n, "body": body} for n, body in enumerate(bodies)]
    for table, rows in (("extractions", done), ("candidates", found)):
        store.replace(table, "conversation_id", ids, rows, extractor=extractor)


def load_candidates(database: Database, conversation_ids: Sequence[str]) -> list[Candidate]:
    """What holds for these conversations: where a model has read a turn, its candidates replace the offline ones."""
    condition, parameters = among("conversation_id", conversation_ids)
    covered = set(
        database.tuples(f"SELECT conversation_id, unnest(covered) FROM extractions WHERE {condition}", parameters)
    )
    rows = database.tuples(
        f"SELECT extractor, body FROM candidates WHERE {condition} ORDER BY conversation_id, extractor, position",
        parameters,
    )
    candidates = ((extractor, Candidate.model_validate_json(body)) for extractor, body in rows)
    return [
        candidate
        for extractor, candidate in candidates
        if extractor != "offline" or candidate.signal or candidate.evidence[0].place[:2] not in covered
    ]
