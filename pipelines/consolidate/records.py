"""Brings records up to date with candidates and corrections, and passes unsure pairs to and from a model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ... import __version__
from ...extractors.consolidation import Pair, Verdict
from ...extractors.consolidation.identity import aliases
from ...extractors.consolidation.project import VERSION, Material, consolidate_project, unsure_pairs
from ...extractors.consolidation.quotes import trimmed
from ...knowledge.conversation import COMMIT, DOCUMENT, Activity, Conversation, Skip
from ...knowledge.corrections import Correction
from ...knowledge.hashing import digest
from ...knowledge.records import Record
from ...knowledge.store.conversations import in_batches, load_conversations
from ...knowledge.store.database import Database, among
from ...knowledge.store.records import load_candidates, load_records, record_rows
from ..context import Run
from ..review.files import Filed, stored_corrections, sync_corrections
from ..skips import save_skips, tell

_STALE = "candidate whose quote is no longer in its turn"


def consolidate(run: Run) -> None:
    sync_corrections(run)
    store = run.store
    corrections = _corrections_by_project(store)
    wanted = _fingerprints(store, corrections)
    stored = store.mapping("SELECT project, fingerprint FROM consolidations")
    due = sorted(project for project in wanted.keys() | stored.keys() if wanted.get(project) != stored.get(project))
    if not due:
        return
    condition, parameters = among("project", due)
    before = [*load_records(store, condition, parameters), *load_records(store, condition, parameters, "pending")]
    records: list[Record] = []
    pending: list[Record] = []
    merged: dict[str, str] = {}
    skips: dict[str, list[Skip]] = {project: [] for project in due}
    with run.listener.task("Consolidating", len(due)) as advance:
        for project in (project for project in due if project in wanted):
            result = consolidate_project(_material(store, project, corrections[project]))
            records += result.records
            pending += result.pending
            merged |= result.merged
            skips[project] += [Skip(_STALE, project, result.stale)] if result.stale else []
            advance(1)
    known = store.mapping("SELECT alias, id FROM aliases")
    moved = aliases(before, [*records, *pending], merged, known)
    with store.transaction():
        for table in ("records", "pending", "consolidations", "nominations"):
            store.delete(table, "project", due)
        store.load("records", record_rows(records))
        store.load("pending", record_rows(pending))
        done = [project for project in due if project in wanted]
        store.load("consolidations", [{"project": p, "fingerprint": wanted[p], "nominated": False} for p in done])
        _save_aliases(run, moved)
        save_skips(run, "consolidate", skips)
    for skip in (skip for found in skips.values() for skip in found):
        tell(run, skip)
    run.report.counts["projects consolidated"] += len(due)


def nominated_pairs(run: Run) -> list[Pair]:
    """The unsure pairs that have no verdict yet, best first. Records are first brought up to date."""
    consolidate(run)
    store = run.store
    if due := store.column("SELECT project FROM consolidations WHERE NOT nominated ORDER BY 1"):
        from ...models.embeddings.static import embed

        corrections = _corrections_by_project(store)
        rows = [
            {
                "key": pair.key,
                "project": project,
                "conversation_id": pair.later.evidence[0].conversation_id,
                "rank": rank,
                "body": pair.model_dump_json(),
            }
            for project in due
            for rank, pair in enumerate(unsure_pairs(_material(store, project, corrections[project]), embed))
        ]
        with store.transaction():
            store.load("nominations", rows)
            store.execute("UPDATE consolidations SET nominated = true")
    bodies = store.column("SELECT body FROM nominations ANTI JOIN verdicts USING (key) ORDER BY rank, project")
    return [Pair.model_validate_json(body) for body in bodies]


def save_verdicts(run: Run, verdicts: Iterable[Verdict]) -> None:
    """Stores verdicts in place of any on the same pairs. They take effect at the next `consolidate`."""
    store = run.store
    by_key = {verdict.key: verdict for verdict in verdicts}
    condition, parameters = among("key", list(by_key))
    stored = store.mapping(f"SELECT key, relation FROM verdicts WHERE {condition}", parameters)
    new = [verdict for verdict in by_key.values() if stored.get(verdict.key) != verdict.relation]
    if not new:
        return
    owners = store.mapping(
        f"""SELECT key, conversation_id FROM (
                SELECT key, conversation_id FROM nominations UNION ALL SELECT key, conversation_id FROM verdicts
            ) WHERE {condition} AND conversation_id IS NOT NULL""",
        parameters,
    )
    with store.transaction():
        store.delete("verdicts", "key", [verdict.key for verdict in new])
        store.load("verdicts", [{**v.model_dump(), "conversation_id": owners.get(v.key)} for v in new])


def _corrections_by_project(database: Database) -> dict[str, list[Filed]]:
    """A correction concerns the project that its record is in, and those that its passages are filed under."""
    filed = stored_corrections(database)
    condition, parameters = among("conversation_id", _anchored(entry.correction for entry in filed))
    projects = database.mapping(f"SELECT conversation_id, project FROM assignments WHERE {condition}", parameters)
    found: dict[str, list[Filed]] = defaultdict(list)
    for entry in filed:
        for project in {entry.project, *(projects[id] for id in _anchored([entry.correction]) if id in projects)}:
            found[project].append(entry)
    return found


def _anchored(corrections: Iterable[Correction]) -> list[str]:
    return sorted({anchor[0] for c in corrections for target in c.targets for anchor in target.anchors})


def _fingerprints(database: Database, corrections: dict[str, list[Filed]]) -> dict[str, str]:
    """For each project, a hash of all that its records are made from."""
    parts = """
        SELECT id AS conversation_id, digest AS part FROM conversations
        UNION ALL SELECT conversation_id, extractor || digest FROM extractions
        UNION ALL SELECT conversation_id, key || relation FROM verdicts"""
    total = "sum(md5_number_lower(concat(conversation_id, part)))"
    sums = database.mapping(
        f"SELECT project, {total} FROM ({parts}) JOIN assignments USING (conversation_id) GROUP BY 1"
    )
    ownerless = database.value(f"SELECT {total} FROM ({parts}) WHERE conversation_id IS NULL")
    fingerprints = {}
    for project, own in sums.items():
        filed = corrections[project]
        condition, parameters = among("conversation_id", _anchored(entry.correction for entry in filed))
        cited = database.value(f"SELECT {total} FROM ({parts}) WHERE {condition}", parameters) if filed else None
        lines = [(entry.project, entry.correction.line()) for entry in filed]
        fingerprints[project] = digest(VERSION, __version__, own, ownerless, cited, lines)
    return fingerprints


def _material(database: Database, project: str, filed: Sequence[Filed]) -> Material:
    corrections = [entry.correction for entry in filed]
    sources = database.mapping(
        "SELECT id, source FROM conversations JOIN assignments ON conversation_id = id WHERE project = ?", [project]
    )
    candidates = load_candidates(database, sorted({*sources, *_anchored(corrections)}))
    anchors: dict[str, set[str]] = defaultdict(set)
    places = [citation.place for candidate in candidates for citation in candidate.evidence]
    places += [place for correction in corrections for target in correction.targets for place in target.anchors]
    for id, anchor, _ in [*places, *((c.conversation_id, c.id, 0) for c in corrections)]:
        anchors[id].add(anchor)
    ids = sorted({*anchors, *(id for id, source in sources.items() if source == COMMIT)})
    conversations: dict[str, Conversation] = {}
    for batch in in_batches(database, ids):
        files = _changed_files(database, batch)
        for c in load_conversations(database, batch, speech_only=True):
            kept = c if c.source == COMMIT else trimmed(c, anchors[c.id])
            conversations[c.id] = replace(kept, activities=tuple(files[c.id]))
    verdicts = database.mapping("SELECT key, relation FROM verdicts")
    return Material(project, candidates, conversations, corrections, verdicts)


def _changed_files(database: Database, ids: Sequence[str]) -> dict[str, list[Activity]]:
    """Of commits and documents. An agent's tool calls are far more, and are not needed."""
    condition, parameters = among("conversation_id", ids)
    files: dict[str, list[Activity]] = defaultdict(list)
    for id, *fields in database.tuples(
        f"""SELECT conversation_id, anchor, kind, target FROM activities JOIN conversations ON id = conversation_id
            WHERE {condition} AND source IN (?, ?) ORDER BY conversation_id, position""",
        [*parameters, COMMIT, DOCUMENT],
    ):
        files[id].append(Activity(*fields))
    return files


def _save_aliases(run: Run, moved: dict[str, str]) -> None:
    live = "(SELECT id FROM records UNION ALL SELECT id FROM pending)"
    run.store.execute("DELETE FROM aliases")
    run.store.load("aliases", [{"alias": alias, "id": id} for alias, id in sorted(moved.items())])
    run.store.execute(f"DELETE FROM aliases WHERE id NOT IN {live} OR alias IN {live}")
