"""Keeps the search index in step with the turns and the records."""

from collections import Counter
from collections.abc import Iterator

from ...knowledge.errors import OnrecordError
from ...knowledge.settings.search import SearchSettings
from ...knowledge.store.working import Store
from ...models.embeddings.embedders import Embedder, embedder_for
from ...search.index import upkeep
from ...search.index.documents import CORPORA, Corpus, Document
from ..progress import Counts, Progress
from ..workers import WorkerPool


def is_due(store: Store, settings: SearchSettings) -> bool:
    return any(upkeep.unindexed(store, corpus) for corpus in CORPORA) or any(_unembedded(store, settings))


def update_index(
    store: Store, settings: SearchSettings, progress: Progress, workers: WorkerPool, remote: bool = True
) -> Counts:
    """Without `remote`, no text goes to an embedding service, and a later run adds those vectors."""
    counts: Counts = Counter()
    upkeep.drop_outdated(store)
    prose: dict[Corpus, list[Document]] = {}
    for corpus in CORPORA:
        upkeep.drop_stale(store, corpus)
        if digests := upkeep.unindexed(store, corpus):
            from ...search.index.indexing import add_terms

            with progress.task(f"Indexing {corpus}", len(digests)) as advance:
                prose[corpus] = add_terms(store, corpus, digests, advance, workers.map_shards)
            counts["texts indexed"] += len(digests)
    failed = set()
    for corpus, embedder, docs in _unembedded(store, settings):
        if embedder.name not in failed and (remote or not embedder.settings.remote):
            from ...search.index.indexing import add_vectors

            try:
                with progress.task(f"Embedding {corpus}", len(docs)) as advance:
                    add_vectors(store, corpus, docs, embedder, prose.get(corpus, ()), advance)
                counts["texts embedded"] += len(docs)
            except OnrecordError as error:
                failed.add(embedder.name)
                progress.warn(f"{error} Search uses full text meanwhile, and a later run adds the missing vectors.")
    if settings.reranker.configured:  # queries never download, so a run does it for them
        from ...models.embeddings.onnx_models import locate

        try:
            locate(settings.reranker, download=True)
        except OnrecordError as error:
            progress.warn(f"{error} Search goes without the reranker meanwhile.")
    return counts


def _unembedded(store: Store, settings: SearchSettings) -> Iterator[tuple[Corpus, Embedder, dict[str, int]]]:
    for corpus in reversed(CORPORA):  # records first: they are few, and matter most
        embedder = embedder_for(settings.embedding, corpus)
        if embedder and (docs := upkeep.unembedded(store, corpus, embedder.name)):
            yield corpus, embedder, docs
