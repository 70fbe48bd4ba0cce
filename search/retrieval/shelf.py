"""One corpus of a snapshot, ready to be ranked. Postings stay in DuckDB; lengths and vectors are held as arrays."""

from collections.abc import Iterable
from threading import Lock

import numpy as np

from ...knowledge.conversation import UNASSIGNED
from ...knowledge.store.database import Database, Parameters
from ...knowledge.store.views import STATED_AT
from ...models.embeddings import static
from ...text.terms import term_id
from ..index.documents import RECORD_DIGEST, TITLE_DIGEST, Corpus

# BM25F. A word in code, a log or a record's quotes counts for less than one in prose.
K1, B, OTHER = 0.9, 0.4, 0.3

_SECONDS = "coalesce(epoch(try_cast({} AS TIMESTAMP)), 'nan')"
_ENTRIES: dict[Corpus, str] = {
    "turns": f"""
        WITH documents AS (SELECT doc, digest FROM search_documents WHERE corpus = 'turns'),
        chats AS (
            SELECT row_number() OVER (ORDER BY id) - 1 AS chat, id, started_at, coalesce(doc, 0) AS title,
                   list_position($1::VARCHAR[], coalesce(project, '{UNASSIGNED}')) - 1 AS project
            FROM conversations LEFT JOIN assignments ON conversation_id = id
            LEFT JOIN documents ON documents.digest = {TITLE_DIGEST}
        )
        SELECT t.rowid AS "row", coalesce(doc, 0) AS doc, project, chat, if(turn = 0, title, 0) AS title,
               turn, role, author, t."at" AS stamp, anchor, act, abandoned,
               {_SECONDS.format('coalesce(t."at", started_at)')} AS "at"
        FROM turns t JOIN chats ON id = conversation_id LEFT JOIN documents USING (digest) ORDER BY chat, turn""",
    "records": f"""
        SELECT coalesce(doc, 0) AS doc, r.* EXCLUDE (digest)
        FROM (
            SELECT {RECORD_DIGEST} AS digest, list_position($1::VARCHAR[], project) - 1 AS project, id, kind,
                   status, scope, {_SECONDS.format("as_of")} AS "at", body,
                   {_SECONDS.format("coalesce(body ->> '$.history[0].at', as_of)")} AS began,
                   {_SECONDS.format(STATED_AT)} AS stated
            FROM records
        ) r LEFT JOIN search_documents d ON corpus = 'records' AND d.digest = r.digest ORDER BY id""",
}


class Shelf:
    """Its entries are the turns in their order of speaking, or the records. Document 0 stands for an empty text.

    It keeps no connection, so it outlives one that was closed while idle.
    """

    def __init__(self, database: Database, corpus: Corpus, projects: list[str]) -> None:
        self.corpus: Corpus = corpus
        self._projects = projects
        self.entries = arrays(database, _ENTRIES[corpus], [projects])
        documents = arrays(database, "SELECT doc, prose, other FROM search_documents WHERE corpus = ?", [corpus])
        self._size = int(documents["doc"].max(initial=0)) + 1
        self._discounts = [self._discount(documents["doc"], documents[field]) for field in ("prose", "other")]
        self.lengths = self._by_document(documents["doc"], documents["prose"])
        self.sizes = self._by_document(documents["doc"], documents["prose"] + documents["other"])
        self._vectors: dict[str, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}
        self._lock = Lock()

    def of_projects(self, names: Iterable[str]) -> np.ndarray:
        """A mask over the entries."""
        wanted = set(names)
        return np.array([name in wanted for name in self._projects] or [False])[self.entries["project"]]

    def postings(self, database: Database, terms: Iterable[str]) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """For each term that occurs: its documents, and from 0 to 1 how strongly each holds it."""
        ids = {term_id(self.corpus, term): term for term in terms}
        if not ids:
            return {}
        # With one scan a term, DuckDB skips all blocks but those that hold it; with IN, it reads many more.
        found = arrays(database, " UNION ALL ".join(f"FROM search_postings WHERE term = {id}" for id in ids))
        docs = found["doc"]
        times = found["prose"] * self._discounts[0][docs] + OTHER * found["other"] * self._discounts[1][docs]
        strengths = times / (times + K1)
        chosen = ((term, found["term"] == id) for id, term in ids.items())
        return {term: (docs[mask], strengths[mask]) for term, mask in chosen if mask.any()}

    def spread(self, docs: np.ndarray, values: np.ndarray, entries: np.ndarray) -> np.ndarray:
        """Values of documents as values of entries."""
        dense = self._by_document(docs, values)
        own = dense[self.entries["doc"][entries]]
        return np.maximum(own, dense[self.entries["title"][entries]]) if self.corpus == "turns" else own

    def similarities(self, database: Database, model: str, vector: np.ndarray, entries: np.ndarray) -> np.ndarray:
        """Each entry's cosine with its nearest chunk; NaN where this model has embedded none."""
        docs, starts, matrix = self.vectors(database, model)
        dense = np.full(self._size, np.nan, np.float32)
        if len(docs) and matrix.shape[1] == len(vector):
            # Not `@`: BLAS starts threads that then spin, which costs more than it saves on a matrix this size.
            dense[docs] = np.maximum.reduceat(np.einsum("ij,j->i", matrix, vector), starts)
        return dense[self.entries["doc"][entries]]

    def vectors(self, database: Database, model: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The embedded documents, the first row of each, and the unit rows."""
        with self._lock:
            if model not in self._vectors:
                self._vectors[model] = self._load_vectors(database, model)
            return self._vectors[model]

    def _load_vectors(self, database: Database, model: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        found = arrays(
            database,
            """SELECT doc, chunks, vectors FROM search_vectors JOIN search_documents USING (doc)
               WHERE model = ? AND corpus = ?""",
            [model, self.corpus],
        )
        chunks = found["chunks"]
        flat = np.frombuffer(b"".join(found["vectors"]), np.int8)
        matrix = flat.reshape(chunks.sum(), -1) if len(chunks) else flat.reshape(0, 0)
        return found["doc"], np.cumsum(chunks) - chunks, static.unit(matrix.astype(np.float32))

    def _by_document(self, docs: np.ndarray, values: np.ndarray) -> np.ndarray:
        dense = np.zeros(self._size, np.float32)
        dense[docs] = values
        return dense

    def _discount(self, docs: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        usual = lengths.sum() / max(np.count_nonzero(lengths), 1)
        return self._by_document(docs, 1 / (1 - B + B * lengths / max(usual, 1)))


def arrays(database: Database, sql: str, parameters: Parameters = ()) -> dict[str, np.ndarray]:
    return database.query(lambda cursor: dict(cursor.execute(sql, parameters).fetchnumpy()))  # pyright: ignore[reportReturnType]
