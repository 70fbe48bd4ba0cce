"""Runs extractors over the conversations that they have not seen in their present form, and admits what they find."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from ...extractors.gate import admit
from ...extractors.interface import Extraction, Extractor
from ...knowledge import registry
from ...knowledge.conversation import Conversation
from ...knowledge.errors import describe
from ...knowledge.records import Candidate
from ...knowledge.store.conversations import load_in_shards
from ...knowledge.store.database import Database
from ...knowledge.store.extractions import due_for, save_passes
from ...knowledge.store.inputs import save_skips
from ...knowledge.store.working import Store
from ...redaction import Redactor
from ..progress import Counts, Progress
from ..workers import SHARD_CHARACTERS, WorkerPool

_WORDS = ("statement", "rationale", "recommendation")
_SHARDS_PER_SAVE = 8


def is_due(database: Database, chosen: str) -> bool:
    return any(due_for(database, extractor.name, extractor.version) for extractor in _extractors(chosen))


def extract(store: Store, redactor: Redactor, progress: Progress, workers: WorkerPool, chosen: str) -> Counts:
    counts: Counts = Counter()
    for extractor in _extractors(chosen):
        if due := due_for(store, extractor.name, extractor.version):
            shards = load_in_shards(store, due, SHARD_CHARACTERS)
            results = workers.map_shards(partial(_extracted, extractor, redactor), shards, remote=True)
            try:
                with progress.task("Finding decisions", len(due)) as advance:
                    while found := [list(result) for result in islice(results, _SHARDS_PER_SAVE)]:
                        counts += _save(store, progress, extractor, list(chain(*found)))
                        advance(sum(map(len, found)))
            except Exception as error:
                if extractor.name == "offline":
                    raise
                progress.fail(f"The extractor {chosen} failed ({describe(error)}), so its records are incomplete.")
    return counts


def save_extractions(
    store: Store,
    redactor: Redactor,
    progress: Progress,
    extractor: Extractor,
    conversations: Sequence[Conversation],
    extractions: Iterable[Extraction],
) -> Counts:
    """Passes candidates through the gate and stores those admitted, in place of the extractor's earlier ones."""
    return _save(store, progress, extractor, list(_admitted(redactor, conversations, extractions)))


def _extractors(chosen: str) -> list[Extractor]:
    """The offline one always runs, so that whatever another has not read yet still has records."""
    names = dict.fromkeys(("offline", chosen))
    return [registry.load("extractors", name)() for name in names if registry.has("extractors", name)]


def _extracted(extractor: Extractor, redactor: Redactor, conversations: Sequence[Conversation]) -> Iterator[Extraction]:
    found = {one.conversation_id: one for one in extractor.extract(conversations)}
    return _admitted(redactor, conversations, (found.get(c.id) or Extraction(c.id, ()) for c in conversations))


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


def _save(store: Store, progress: Progress, extractor: Extractor, admitted: Sequence[Extraction]) -> Counts:
    if admitted:
        passes = [(one.conversation_id, one.candidates, one.covered, one.complete) for one in admitted]
        with store.transaction():
            save_passes(store, extractor.name, extractor.version, passes)
            save_skips(store, f"extract ({extractor.name})", {one.conversation_id: one.skips for one in admitted})
        progress.skip(*(skip for one in admitted for skip in one.skips))
    return Counter({f"conversations extracted ({extractor.name})": len(admitted)})
