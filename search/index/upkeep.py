"""What the index lacks, and what it holds that it should not. Light to import, since most runs find neither."""

from ...knowledge.store.working import Store
from ...text import terms
from .documents import TEXTS, Corpus

# Raise the number when texts are divided or counted in another way.
VERSION = f"1/{terms.VERSION}"
_TABLES = ("search_postings", "search_vectors", "search_documents")  # in the order in which they are emptied


def drop_stale(store: Store, corpus: Corpus) -> None:
    """Removes every trace of texts that are no longer stored."""
    if stale := [doc for _, doc in _unmatched(store, corpus) if doc is not None]:
        with store.transaction():
            for table in _TABLES:
                store.execute(f"DELETE FROM {table} WHERE doc IN (SELECT unnest(?))", [stale])


def drop_outdated(store: Store) -> None:
    """Empties an index that another release built in another way."""
    if store.state("search_version") not in (None, VERSION):
        with store.transaction():
            for table in _TABLES:
                store.execute(f"DELETE FROM {table}")
            store.set_state("search_version", VERSION)


def unindexed(store: Store, corpus: Corpus) -> list[str]:
    return [digest for digest, doc in _unmatched(store, corpus) if doc is None]


def _unmatched(store: Store, corpus: Corpus) -> list[tuple[str, int | None]]:
    """Returns the digests of texts that have no document, and the documents that have no text."""
    sql = f"""SELECT digest, doc FROM (SELECT DISTINCT digest, true AS stored FROM ({TEXTS[corpus]}))
              FULL JOIN (SELECT digest, doc FROM search_documents WHERE corpus = '{corpus}') USING (digest)
              WHERE doc IS NULL OR stored IS NULL"""
    return store.once(sql, lambda: store.tuples(sql))


def unembedded(store: Store, corpus: Corpus, model: str) -> dict[str, int]:
    """Digest to document, for those with prose and no vectors from this model."""
    return store.mapping(
        """SELECT digest, doc FROM search_documents
           WHERE corpus = ? AND prose > 0 AND doc NOT IN (SELECT doc FROM search_vectors WHERE model = ?)""",
        [corpus, model],
    )
