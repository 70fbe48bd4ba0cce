"""Keeps the search index in step with the turns and the records."""

from functools import partial

from ...knowledge.errors import OnrecordError
from ...models.embeddings.embedders import embedder_for
from ...search.index import indexing
from ...search.index.documents import CORPORA, Corpus, Document
from ..context import Run
from ..shards import share


def index(run: Run) -> None:
    store = run.store
    indexing.drop_outdated(store)
    prose: dict[Corpus, list[Document]] = {}
    for corpus in CORPORA:
        indexing.drop_stale(store, corpus)
        if digests := indexing.unindexed(store, corpus):
            with run.listener.task(f"Indexing {corpus}", len(digests)) as advance:
                prose[corpus] = indexing.add_terms(store, corpus, digests, advance, partial(share, run))
            run.report.counts["texts indexed"] += len(digests)
    _embed(run, prose)
    _fetch_reranker(run)


def _embed(run: Run, prose: dict[Corpus, list[Document]]) -> None:
    failed = set()
    for corpus in reversed(CORPORA):  # records first: they are few, and matter most
        embedder = embedder_for(run.home.settings.search.embedding, corpus)
        if embedder is None or embedder.name in failed:
            continue
        if docs := indexing.unembedded(run.store, corpus, embedder.name):
            try:
                with run.listener.task(f"Embedding {corpus}", len(docs)) as advance:
                    indexing.add_vectors(run.store, corpus, docs, embedder, prose.get(corpus, ()), advance)
                run.report.counts["texts embedded"] += len(docs)
            except OnrecordError as error:
                failed.add(embedder.name)
                run.warn(f"{error} Search uses full text meanwhile, and a later run adds the missing vectors.")


def _fetch_reranker(run: Run) -> None:
    """Queries never download, so a run does it for them."""
    settings = run.home.settings.search.reranker
    if settings.configured:
        from ...models.embeddings.onnx_models import locate

        try:
            locate(settings, download=True)
        except OnrecordError as error:
            run.warn(f"{error} Search goes without the reranker meanwhile.")
