"""Brings the index in line with the turns and records in the store."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, chain, count

import numpy as np
import polars as pl

from ...knowledge.process import Share
from ...knowledge.store.database import Row
from ...knowledge.store.working import Store
from ...models.embeddings.embedders import Embedder
from ...models.embeddings.static import as_bytes
from . import documents, postings, upkeep
from .documents import Corpus, Document
from .postings import Counted, count_terms

Advance = Callable[[float], None]

_PROSE_KEPT = 40_000_000  # characters


def add_terms(store: Store, corpus: Corpus, digests: list[str], advance: Advance, share: Share) -> list[Document]:
    """Returns the first of the prose that it read, which saves `add_vectors` from dividing those texts again."""
    numbers = count(store.value("SELECT coalesce(max(doc), 0) + 1 FROM search_documents"))
    shards = ([(next(numbers), text) for text in batch] for batch in documents.texts(store, corpus, digests))
    waiting: list[Counted] = []
    prose, room = list[Document](), _PROSE_KEPT
    for counted in chain.from_iterable(share(partial(count_terms, corpus), shards)):
        waiting.append(counted)
        if sum(part.postings.height for part in waiting) > postings.ROWS_PER_LOAD:
            _load(store, waiting)
            waiting = []
        room -= sum(len(chunk) for document in counted.prose for chunk in document.chunks)
        prose += counted.prose if room > 0 else ()
        advance(len(counted.documents))
    _load(store, waiting)
    return prose


def add_vectors(
    store: Store,
    corpus: Corpus,
    docs: dict[str, int],
    embedder: Embedder,
    at_hand: Sequence[Document],
    advance: Advance,
) -> None:
    """Saves after each call to the model, so that a failure loses nothing that was paid for."""
    ready = [document for document in at_hand if document.digest in docs]
    unread = docs.keys() - {document.digest for document in ready}
    for batch in chain([ready], documents.read(store, corpus, list(unread))):
        for start in range(0, len(batch), embedder.batch):
            some = batch[start : start + embedder.batch]
            vectors = embedder.documents([chunk for document in some for chunk in document.chunks])
            with store.transaction():
                # A change of width shows that another model now answers to this name; its work is done again.
                store.execute(
                    """DELETE FROM search_vectors
                       WHERE doc IN (SELECT unnest(?)) OR (model = ? AND octet_length(vectors) != chunks * ?)""",
                    [[docs[document.digest] for document in some], embedder.name, vectors.shape[1]],
                )
                store.load("search_vectors", _vector_rows(some, docs, embedder.name, vectors))
            advance(len(some))


def _load(store: Store, parts: Sequence[Counted]) -> None:
    if parts:
        frames = [part.postings for part in parts if part.postings.height]
        with store.transaction():
            store.load("search_documents", [document for part in parts for document in part.documents])
            if frames:
                store.load("search_postings", pl.concat(frames).sort("term", maintain_order=True))
            store.set_state("search_version", upkeep.VERSION)


def _vector_rows(some: Sequence[Document], docs: dict[str, int], model: str, vectors: np.ndarray) -> list[Row]:
    small = as_bytes(vectors)
    ends = accumulate(len(document.chunks) for document in some)
    return [
        {
            "doc": docs[document.digest],
            "model": model,
            "chunks": len(document.chunks),
            "vectors": small[end - len(document.chunks) : end].tobytes(),
        }
        for document, end in zip(some, ends, strict=True)
    ]
