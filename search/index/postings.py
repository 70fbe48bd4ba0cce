"""Counts the terms of many documents. Python sees each distinct piece of text once; the rest is done on arrays."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import polars as pl

from ...text.terms import pieces, term_id, terms_of
from .documents import Corpus, Document, Text, divided

ROWS_PER_LOAD = 2_000_000


@dataclass(frozen=True)
class Counted:
    documents: list[dict[str, object]]  # rows for `search_documents`
    postings: pl.DataFrame
    prose: list[Document]


def count_terms(corpus: Corpus, numbered: Sequence[tuple[int, Text]]) -> Iterator[Counted]:
    postings, prose = Postings(corpus), list[Document]()
    for number, text in numbered:
        document = divided(corpus, text)
        postings.add(number, document)
        prose += [replace(document, other="")] if document.chunks else []
        if postings.size > ROWS_PER_LOAD or number == numbered[-1][0]:
            yield Counted(postings.documents, postings.frame(), prose)
            postings, prose = Postings(corpus), []


class Postings:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._numbers: dict[bytes, int] = defaultdict(count().__next__)
        self._pieces, self._counts = array("i"), array("i")
        self._fields: list[tuple[int, bool, int]] = []  # document, whether prose, distinct pieces
        self.documents: list[dict[str, object]] = []
        self.size = 0  # roughly the number of rows to come

    def add(self, doc: int, document: Document) -> None:
        lengths = {}
        for field, text in (("prose", " ".join(document.chunks)), ("other", document.other)):
            counts = Counter(pieces(text))
            self._pieces.extend(map(self._numbers.__getitem__, counts))
            self._counts.extend(counts.values())
            self._fields.append((doc, field == "prose", len(counts)))
            lengths[field] = counts.total()
            # In a script without spaces, a whole paragraph is one piece, with a term for each sign and each pair.
            self.size += len(counts) + len(text.encode(errors="replace")) - len(text)
        self.documents.append({"doc": doc, "corpus": self.corpus, "digest": document.digest, **lengths})

    def frame(self) -> pl.DataFrame:
        """Rows for `search_postings`, sorted by term so that a query reads only a few blocks."""
        if not self._pieces:
            return pl.DataFrame()
        vocabulary: dict[str, int] = defaultdict(count().__next__)
        expansions = [[vocabulary[term] for term in terms_of(piece)] for piece in self._numbers]
        ids, ranks = np.unique(
            np.array([term_id(self.corpus, term) for term in vocabulary], np.int64), return_inverse=True
        )
        sizes = np.array([len(expansion) for expansion in expansions], np.int32)
        flat = ranks[[number for expansion in expansions for number in expansion]]

        # One row for each term of each piece of each field.
        piece = np.asarray(self._pieces)
        repeats = sizes[piece]
        offsets = (np.cumsum(sizes) - sizes)[piece] - (np.cumsum(repeats) - repeats)
        rank = flat[np.repeat(offsets, repeats) + np.arange(repeats.sum())]
        docs, is_prose, distinct = np.array(self._fields, np.int32).T
        doc = np.repeat(np.repeat(docs, distinct), repeats)
        prose = np.repeat(np.repeat(is_prose.astype(bool), distinct), repeats)
        times = np.repeat(np.minimum(self._counts, 255), repeats)

        # Term, document, field and count go into one integer, since sorting those is many times quicker than rows.
        keys = np.sort(rank.astype(np.int64) << 40 | doc.astype(np.int64) << 9 | prose.astype(np.int64) << 8 | times)
        starts = np.flatnonzero(np.diff(keys >> 9, prepend=-1))
        times, prose = keys & 255, keys & 256 > 0
        columns = {"term": ids[keys[starts] >> 40], "doc": (keys[starts] >> 9 & 0x7FFFFFFF).astype(np.int32)}
        for name, chosen in (("prose", prose), ("other", ~prose)):
            columns[name] = np.minimum(np.add.reduceat(times * chosen, starts), 255).astype(np.uint8)
        return pl.DataFrame(columns)
