"""Runs an extractor over the conversations that it has not seen in their present form, and admits what it finds."""

from collections.abc import Iterable, Sequence

from ...extractors.gate import admit
from ...extractors.interface import Extraction, Extractor
from ...extractors.offline import OfflineExtractor
from ...knowledge.conversation import CORRECTION, Conversation, Skip
from ...knowledge.conversation_store import in_batches, load_conversations
from ...knowledge.database import Database, Row, among
from ...knowledge.hashing import digest
from ...knowledge.records import Candidate
from .context import Run
from .shards import spread
from .skips import save_skips, tell

SHARD_CHARACTERS = 1_000_000
_WORDS = ("statement", "rationale", "recommendation")


def extract_offline(run: Run) -> None:
    """Always runs, so that whatever a model has not read yet still has records."""
    extractor = OfflineExtractor()
    due = due_for(run.store, extractor)
    if not due:
        return
    batches = list(in_batches(run.store, due, SHARD_CHARACTERS))
    shards = (load_conversations(run.store, batch) for batch in batches)
    with run.listener.task("Finding decisions", len(due)) as advance:
        for batch, found in zip(batches, spread(run, extractor.extract, shards, heavy=len(batches) > 3), strict=True):
            extractions = []
            for extraction in found:
                extractions.append(extraction)
                advance(1)
            save_extractions(run, extractor, load_conversations(run.store, batch, speech_only=True), extractions)


def due_for(database: Database, extractor: Extractor) -> list[str]:
    return database.column(
        """SELECT id FROM conversations c
           LEFT JOIN extractions e ON e.conversation_id = c.id AND e.extractor = ?
           WHERE c.source <> ? AND e.fingerprint IS DISTINCT FROM c.digest || ? ORDER BY id""",
        [extractor.name, CORRECTION, extractor.version],
    )


def save_extractions(
    run: Run, extractor: Extractor, conversations: Sequence[Conversation], extractions: Iterable[Extraction]
) -> None:
    """Passes candidates through the gate and stores those admitted, in place of the extractor's earlier ones."""
    by_id = {conversation.id: conversation for conversation in conversations}
    condition, parameters = among("id", list(by_id))
    digests = run.store.mapping(f"SELECT id, digest FROM conversations WHERE {condition}", parameters)
    passes: list[Row] = []
    candidates: list[Row] = []
    skips: dict[str, list[Skip]] = {}
    for extraction in extractions:
        id = extraction.conversation_id
        admitted, refused = admit(by_id[id], extraction.candidates)
        bodies = [_redacted(run, candidate).model_dump_json() for candidate in admitted]
        owner = {"conversation_id": id, "extractor": extractor.name}
        covered = sorted(extraction.covered)
        fingerprint = digests[id] + extractor.version if extraction.complete else ""
        passes.append({**owner, "fingerprint": fingerprint, "covered": covered, "digest": digest(bodies, covered)})
        candidates += [{**owner, "position": n, "body": body} for n, body in enumerate(bodies)]
        skips[id] = [*extraction.skips, *refused]
    if not passes:
        return
    with run.store.transaction():
        for table, rows in (("extractions", passes), ("candidates", candidates)):
            run.store.delete(table, "conversation_id", list(skips), extractor=extractor.name)
            run.store.load(table, rows)
        save_skips(run, f"extract ({extractor.name})", skips)
    for skip in (skip for found in skips.values() for skip in found):
        tell(run, skip)
    run.report.counts[f"conversations extracted ({extractor.name})"] += len(passes)


def _redacted(run: Run, candidate: Candidate) -> Candidate:
    """Its words come from redacted turns, but cut and joined anew they may show the rules something more."""
    clean = run.redactor.label
    words = {name: clean(text) for name in _WORDS if (text := getattr(candidate, name))}
    return candidate.model_copy(update={**words, "options": tuple(map(clean, candidate.options))})
