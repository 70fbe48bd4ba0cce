"""Keeps the models' candidates in step with their cached answers. Every run does this, and it sends nothing."""

from ....extractors.llm import cache
from ....extractors.llm.replay import ModelExtractor
from ....knowledge.store.conversations import in_batches, load_conversations
from ....knowledge.store.extractions import due_for
from ..candidates import save_extractions
from .context import Run


def replay(run: Run) -> None:
    sql = "SELECT conversation_id FROM readings UNION SELECT conversation_id FROM extractions WHERE extractor = ?"
    answered = set(run.store.column(sql, [cache.EXTRACTOR]))
    if not answered:
        return
    extractor = ModelExtractor(run.home.key, lambda ids: cache.load(run.store, ids))
    for batch in in_batches(
        run.store, [id for id in due_for(run.store, extractor.name, extractor.version) if id in answered]
    ):
        conversations = load_conversations(run.store, batch, speech_only=True)
        run.counts += save_extractions(
            run.store, run.redactor, run.progress, extractor, conversations, extractor.extract(conversations)
        )
