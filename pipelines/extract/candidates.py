"""Runs an extractor over the conversations that it has not seen in their present form, and admits what it finds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ...extractors.gate import admit
from ...extractors.interface import Extraction, Extractor
from ...extractors.offline import OfflineExtractor
from ...knowledge.conversation import CORRECTION, Conversation
from ...knowledge.hashing import digest
from ...knowledge.records import Candidate
from ...knowledge.store.conversations import load_in_shards
from ...knowledge.store.database import Database, Row, among
from ...redaction import Redactor
from ..context import Run
from ..shards import SHARD_CHARACTERS, spread
from ..skips import save_skips, tell

_WORDS = ("statement", "rationale", "recommendation")
_SHARDS_PER_SAVE = 8


def extract_offline(run: Run) -> None:
    """Always runs, so that whatever a model has not read yet still has records."""
    extractor = OfflineExtractor()
    due = due_for(run.store, extractor)
    if not due:
        return
    shards = load_in_shards(run.store, due, SHARD_CHARACTERS)
    waiting: list[Extraction] = []
    with run.listener.task("Finding decisions", len(due)) as advance:
        for number, found in enumerate(spread(run, partial(_extracted, extractor, run.redactor), shards), 1):
            for extraction in found:
                waiting.append(extraction)
                advance(1)
            if number % _SHARDS_PER_SAVE == 0:
                _save(run, extractor, waiting)
                waiting = []
    _save(run, extractor, waiting)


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
    _save(run, extractor, list(_admitted(run.redactor, conversations, extractions)))


def _extracted(extractor: Extractor, redactor: Redactor, conversations: Sequence[Conversation]) -> Iterator[Extraction]:
    return _admitted(redactor, conversations, extractor.extract(conversations))


def _admitted(
    redactor: Redactor, conversations: Sequence[Conversation], extractions: Iterable[Extraction]
) -> Iterator[Extraction]:
    by_id = {conversation.id: conversation for conversation in conversations}
    for extraction in extractions:
        admitted, refused = admit(by_id[extraction.conversation_id], extraction.candidates)
        candidates = tuple(_redacted(redactor, candidate) for candidate in admitted)
        yield replace(extraction, candidates=candidates, skips=(*extraction.skips, *refused))


def _redacted(redactor: Redactor, candidate: Candidate) -> Candidate:
    """Its words come from redacted turns, but cut and joined anew they may show the rules something more."""
    words = {name: redactor.label(text) for name in _WORDS if (text := getattr(candidate, name))}
    return candidate.model_copy(update={**words, "options": tuple(map(redactor.label, candidate.options))})


def _save(run: Run, extractor: Extractor, admitted: Sequence[Extraction]) -> None:
    if not admitted:
        return
    skips = {extraction.conversation_id: list(extraction.skips) for extraction in admitted}
    condition, parameters = among("id", list(skips))
    digests = run.store.mapping(f"SELECT id, digest FROM conversations WHERE {condition}", parameters)
    passes: list[Row] = []
    candidates: list[Row] = []
    for extraction in admitted:
        id = extraction.conversation_id
        bodies = [candidate.model_dump_json() for candidate in extraction.candidates]
        owner = {"conversation_id": id, "extractor": extractor.name}
        covered = sorted(extraction.covered)
        fingerprint = digests[id] + extractor.version if extraction.complete else ""
        passes.append({**owner, "fingerprint": fingerprint, "covered": covered, "digest": digest(bodies, covered)})
        candidates += [{**owner, "position": n, "body": body} for n, body in enumerate(bodies)]
    with run.store.transaction():
        for table, rows in (("extractions", passes), ("candidates", candidates)):
            run.store.delete(table, "conversation_id", list(skips), extractor=extractor.name)
            run.store.load(table, rows)
        save_skips(run, f"extract ({extractor.name})", skips)
    for skip in (skip for found in skips.values() for skip in found):
        tell(run, skip)
    run.report.counts[f"conversations extracted ({extractor.name})"] += len(passes)
