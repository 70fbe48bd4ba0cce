"""Brings each project's records up to date with its candidates and corrections."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from ...extractors.consolidation.grades import with_grades
from ...extractors.consolidation.identity import aliases
from ...extractors.consolidation.importance import with_importance
from ...extractors.consolidation.project import Material, consolidate_project
from ...extractors.consolidation.quotes import trimmed
from ...extractors.consolidation.topics import with_topics
from ...knowledge.conversation import COMMIT, Conversation, Skip
from ...knowledge.home import Home
from ...knowledge.records import OTHER, Record
from ...knowledge.store import consolidation, projects, rulings
from ...knowledge.store.conversations import changed_files, in_batches, load_conversations, stored_ids
from ...knowledge.store.corrections import Filed, anchored
from ...knowledge.store.database import Database
from ...knowledge.store.extractions import load_candidates
from ...knowledge.store.inputs import save_skips
from ...knowledge.store.records import load_aliases, records_of
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ..ingest.assign import repositories_of
from ..progress import Counts, Progress
from .code import heads_of
from .code.marking import with_code
from .due import Due, corrections_by_project

_STALE = "candidate whose quote is no longer in its turn"


def update_records(home: Home, store: Store, redactor: Redactor, progress: Progress, due: Due) -> Counts:
    corrections, repositories = corrections_by_project(store), repositories_of(store, home.settings)
    before = [record for table in ("records", "pending") for name in due for record in records_of(store, name, table)]
    records: list[Record] = []
    pending: list[Record] = []
    merged: dict[str, str] = {}
    skips: dict[str, list[Skip]] = {project: [] for project in due}
    with progress.task("Consolidating", len(due)) as advance:
        for project in filter(due.get, due):
            made_from = material(store, project, corrections[project])
            result, heads = consolidate_project(made_from), heads_of(repositories.get(project, []))
            earlier = [record for record in before if record.project == project]
            checked, doubtful = with_code(
                store, redactor, progress, result.records, made_from.conversations, heads, earlier
            )
            grouped = with_topics(with_importance(checked), earlier)
            records += _with_safe_topics(redactor, with_grades(grouped, made_from.rulings, result.merged))
            pending += [*result.pending, *doubtful]
            merged |= result.merged
            skips[project] += [Skip(_STALE, project, result.stale)] if result.stale else []
            skips[project] += [Skip(reason, project, times) for reason, times in sorted(result.refused.items())]
            progress.skip(*skips[project])
            advance(1)
    moved = aliases(before, [*records, *pending], merged, load_aliases(store))
    with store.transaction():
        consolidation.save(store, due, records, pending, moved)
        save_skips(store, "consolidate", skips)
    return Counter({"projects consolidated": len(due)})


def _with_safe_topics(redactor: Redactor, records: Sequence[Record]) -> list[Record]:
    """A name is put together from words that were redacted apart, and side by side they may match a rule."""
    unsafe = set(filter(redactor.leaks, {record.topic for record in records if record.topic} - {OTHER}))
    return [record.model_copy(update={"topic": OTHER}) if record.topic in unsafe else record for record in records]


def material(database: Database, project: str, filed: Sequence[Filed]) -> Material:
    corrections = [entry.correction for entry in filed]
    own = set(projects.members(database, project))
    candidates = load_candidates(database, sorted({*own, *anchored(filed)}))
    anchors: dict[str, set[str]] = defaultdict(set)
    places = [citation.place for candidate in candidates for citation in candidate.evidence]
    places += [place for correction in corrections for target in correction.targets for place in target.anchors]
    for id, anchor, _ in [*places, *((c.conversation_id, c.id, 0) for c in corrections)]:
        anchors[id].add(anchor)
    conversations: dict[str, Conversation] = {}
    for batch in in_batches(database, sorted({*anchors, *own.intersection(stored_ids(database, COMMIT))})):
        files = changed_files(database, batch)
        for c in load_conversations(database, batch, speech_only=True):
            kept = c if c.source == COMMIT else trimmed(c, anchors[c.id])
            conversations[c.id] = replace(kept, activities=tuple(files[c.id]))
    verdicts = consolidation.load_verdicts(database)
    return Material(project, candidates, conversations, corrections, verdicts, rulings.load(database, project))
