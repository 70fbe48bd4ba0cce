"""Brings records up to date with candidates, and passes unsure pairs to and from a model."""

from collections import Counter
from collections.abc import Iterable

from ...extractors.consolidation import Pair, Verdict
from ...extractors.consolidation.ids import record_id
from ...knowledge.database import among
from ...knowledge.record_store import load_candidates, record_rows
from ...knowledge.records import SURE, Change, Record
from .context import Run


def consolidate(run: Run) -> None:
    store = run.store
    wanted = store.mapping(
        """SELECT project, md5(string_agg(conversation_id || digest, '' ORDER BY conversation_id, extractor))
           FROM assignments JOIN extractions USING (conversation_id) GROUP BY 1"""
    )
    if wanted == store.mapping("SELECT * FROM consolidations"):
        return
    records = []
    seen: Counter[str] = Counter()
    for project in wanted:
        ids = store.column("SELECT conversation_id FROM assignments WHERE project = ?", [project])
        for candidate in load_candidates(store, ids):
            if not candidate.signal:
                first = candidate.evidence[0]
                base = record_id(candidate.kind, first.place)
                records.append(
                    Record(
                        **candidate.model_dump(exclude={"signal", "replaces"}),
                        id=record_id(candidate.kind, first.place, seen[base]),
                        project=project,
                        as_of=first.at,
                        history=(Change(at=first.at, status=candidate.status),),
                    )
                )
                seen[base] += 1
    with store.transaction():
        store.execute("DELETE FROM records; DELETE FROM pending; DELETE FROM consolidations")
        store.load("records", record_rows(r for r in records if r.confidence >= SURE))
        store.load("pending", record_rows(r for r in records if r.confidence < SURE))
        store.load("consolidations", [{"project": name, "fingerprint": value} for name, value in wanted.items()])


def nominated_pairs(run: Run) -> list[Pair]:
    """The unsure pairs that have no verdict yet, best first. Records are first brought up to date."""
    consolidate(run)
    bodies = run.store.column("SELECT body FROM nominations ANTI JOIN verdicts USING (key) ORDER BY rank, project")
    return [Pair.model_validate_json(body) for body in bodies]


def save_verdicts(run: Run, verdicts: Iterable[Verdict]) -> None:
    """Stores verdicts in place of any on the same pairs. They take effect at the next `consolidate`."""
    by_key = {verdict.key: verdict for verdict in verdicts}
    condition, parameters = among("key", list(by_key))
    stored = run.store.mapping(f"SELECT key, relation FROM verdicts WHERE {condition}", parameters)
    new = [verdict for verdict in by_key.values() if stored.get(verdict.key) != verdict.relation]
    if not new:
        return
    owners = run.store.mapping(f"SELECT key, conversation_id FROM nominations WHERE {condition}", parameters)
    with run.store.transaction():
        run.store.delete("verdicts", "key", [verdict.key for verdict in new])
        run.store.load("verdicts", [{**v.model_dump(), "conversation_id": owners.get(v.key)} for v in new])
