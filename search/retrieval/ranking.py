"""Scores the entries of a shelf for a query: BM25 and vectors, and for turns what is said around them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Generic, TypeVar

import numpy as np

from ...knowledge.errors import OnrecordError
from ...models.embeddings.embedders import BUILT_IN, DEFAULT, Embedder, embedder_for
from ...text.terms import Word, index_terms, words
from ...text.wordlists import FRAMING
from ..index.documents import Corpus
from .catalog import Catalog
from .dates import DateHint, take_date
from .shelf import Shelf

T = TypeVar("T")

MOST_WORDS = 48
FRAMING_TERMS = frozenset(index_terms(" ".join(FRAMING)))

_FRAMING_WEIGHT = 0.5
PARTS_WEIGHT = 0.6
_VECTOR_WEIGHT = 0.3
_TRANSFORMER_WEIGHT, _A_SENTENCE = 1.5, 3  # the default model counts for so much in a query of so many words
# An answer rarely repeats the words of its question. So a turn borrows words from the turns at these distances,
# more from those before it, and gains a share of the best score in its conversation.
_BORROWED = {1: 0.7, 2: 0.4, -1: 0.4, -2: 0.2}
_CONVERSATION_WEIGHT = 0.3
_SUBSTANCE_WEIGHT, _SUBSTANTIAL = 0.5, 60  # a turn of that many words says more than "ok"
_DATE_LIFT = 1.6
_WITHOUT_DEFAULT = "Searched without the search model, so other wordings may be missed; `onrecord run` downloads it."


@dataclass(frozen=True)
class Query:
    text: str  # without the date phrase
    words: list[Word]
    hint: DateHint | None

    @classmethod
    def parse(cls, text: str, times: np.ndarray, today: date) -> "Query":
        known = times[~np.isnan(times)]
        newest = datetime.fromtimestamp(max(known.max(), 0), UTC).date() if len(known) else None
        rest, hint = take_date(" ".join(text[:4000].encode(errors="ignore").decode().split()), today, newest)
        return cls(rest, words(rest)[:MOST_WORDS], hint)

    @property
    def subject(self) -> list[Word]:
        """The words that say what it is about."""
        return [word for word in self.words if word.term not in FRAMING_TERMS]


@dataclass(frozen=True)
class Scores:
    """Arrays over the entries that were scored."""

    total: np.ndarray
    holding: np.ndarray  # whether it has one of the query's words itself
    similarity: np.ndarray
    embedder: Embedder | None  # that gave the similarities
    rarity: dict[Word, float]  # from 0 to 1, which is a word that none of the entries has
    size: int  # the number of words in all of them
    warnings: list[str]


@dataclass(frozen=True)
class Found(Generic[T]):
    """What a search gives."""

    results: list[T]
    hint: DateHint | None = None
    reason: str | None = None  # why there are none
    warnings: list[str] = field(default_factory=list)


def nothing(noun: str, query: Query, scores: Scores) -> Found:
    """Names the words that are nowhere, so that the asker can tell a misspelling from a subject that never came up."""
    unknown = [
        word.text for word in query.subject if scores.rarity[word] == 1 and word.text.isalpha() and not word.pair
    ]
    detail = f" None has the word{'s' * (len(unknown) > 1)} {', '.join(unknown[:5])}." if unknown else ""
    return Found([], query.hint, f"No {noun} is about this subject.{detail}", scores.warnings)


def score(catalog: Catalog, corpus: Corpus, query: Query, entries: np.ndarray, wanted: np.ndarray) -> Scores:
    """Word statistics come from `entries`. Of those, only the `wanted` ones compete, and the others score 0."""
    shelf = catalog.shelf(corpus)
    found = shelf.postings(catalog.database, {term for word in query.words for term in (word.term, *word.parts)})
    chats = shelf.entries["chat"][entries] if corpus == "turns" else None
    neighbours = (
        {} if chats is None else {n: share * (_shift(chats + 1, n) == chats + 1) for n, share in _BORROWED.items()}
    )
    lexical, holding, rarity = np.zeros(len(entries), np.float32), np.zeros(len(entries), bool), {}
    for word in query.words:
        strength = _strength(shelf, word, found, entries)
        holding |= strength > 0
        idf = _idf(int(np.count_nonzero(strength)), len(entries))
        rarity[word] = idf / _idf(0, len(entries))
        borrowed = [_shift(strength, n) * share for n, share in neighbours.items()]
        weight = idf * (_FRAMING_WEIGHT if word.term in FRAMING_TERMS else 1)
        lexical += weight * np.maximum.reduce([strength, *borrowed])

    embedder, warnings = _embedder(catalog, corpus)
    similarity = _similarity(catalog, shelf, embedder, query, entries, warnings)
    total = _scaled(lexical * wanted, 1e-9)
    if not np.isnan(similarity).all():
        weight = _TRANSFORMER_WEIGHT if embedder is DEFAULT and len(query.subject) >= _A_SENTENCE else _VECTOR_WEIGHT
        total += weight * _scaled(np.fmax(similarity - np.nanmean(similarity), 0) * wanted, 0.2)
    docs = shelf.entries["doc"][entries]
    if chats is not None:
        total = _with_conversation(total, chats, shelf.lengths[docs])
    if query.hint and not query.hint.as_of:
        total[in_window(shelf, query.hint)[entries]] *= _DATE_LIFT
    return Scores(total, holding, similarity, embedder, rarity, int(shelf.sizes[docs].sum()), warnings)


def in_window(shelf: Shelf, hint: DateHint) -> np.ndarray:
    """A record belongs to the days on which it first came up, was decided, and was last stated or changed."""
    times = (shelf.entries[name] for name in ("at", "began", "stated") if name in shelf.entries)
    return np.logical_or.reduce([hint.holds(seconds) for seconds in times])


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """The positions of the highest positive scores, best first and otherwise in their own order."""
    floor = np.partition(scores, -count)[-count] if len(scores) > count else 0
    chosen = np.flatnonzero((scores >= floor) & (scores > 0))
    return chosen[np.argsort(-scores[chosen], kind="stable")][:count]


def newer_wins(
    items: Sequence[T], score: Callable[[T], float], time: Callable[[T], str | None], margin: float
) -> list[T]:
    """Best first, except that among those within `margin` of one another the newest leads."""
    waiting, ordered = sorted(items, key=score, reverse=True), []
    while waiting:
        tied = max(1, sum(score(item) >= score(waiting[0]) * (1 - margin) for item in waiting))
        ordered += sorted(waiting[:tied], key=lambda item: time(item) or "", reverse=True)
        del waiting[:tied]
    return ordered


def reranked(catalog: Catalog, query: Query, texts: Sequence[str], warnings: list[str]) -> list[float] | None:
    """The configured reranker's scores, from 0 to 1."""
    settings = catalog.settings.reranker
    if not (settings.configured and texts):
        return None
    from ...models.embeddings.onnx_models import rerank

    try:
        return rerank(settings, query.text, texts).tolist()
    except OnrecordError as error:
        warnings.append(f"{error} These results were not reranked.")
        return None


def _strength(
    shelf: Shelf, word: Word, found: dict[str, tuple[np.ndarray, np.ndarray]], entries: np.ndarray
) -> np.ndarray:
    whole = shelf.spread(*found[word.term], entries) if word.term in found else np.zeros(len(entries), np.float32)
    if not word.parts or not all(part in found for part in word.parts):
        return whole
    parts = np.minimum.reduce([shelf.spread(*found[part], entries) for part in word.parts])
    # However often a text repeats the parts, one that has the name itself comes first.
    return np.where(
        whole > 0, whole, PARTS_WEIGHT * np.minimum(parts, np.median(whole[whole > 0]) if whole.any() else 1)
    )


def _idf(holding: int, among: int) -> float:
    return float(np.log1p((among - holding + 0.5) / (holding + 0.5)))


def _shift(values: np.ndarray, distance: int) -> np.ndarray:
    """What stands `distance` places earlier, or 0."""
    moved = np.roll(values, distance)
    moved[slice(None, distance) if distance > 0 else slice(distance, None)] = 0
    return moved


def _scaled(values: np.ndarray, least: float) -> np.ndarray:
    return values / max(values.max(initial=0), least)


def _with_conversation(total: np.ndarray, chats: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    starts = np.flatnonzero(np.diff(chats, prepend=-1))
    top = np.repeat(np.maximum.reduceat(total, starts), np.diff(starts, append=len(chats)))
    substance = np.log1p(np.minimum(lengths, _SUBSTANTIAL)) / np.log1p(_SUBSTANTIAL)
    return (total + _CONVERSATION_WEIGHT * top * (total > 0)) * (1 + _SUBSTANCE_WEIGHT * substance)


def _embedder(catalog: Catalog, corpus: Corpus) -> tuple[Embedder | None, list[str]]:
    """Until a run has used the default model, records go by the built-in vectors."""
    settings, shelf = catalog.settings.embedding, catalog.shelf(corpus)
    embedder = embedder_for(settings, corpus)
    lacking = embedder is not DEFAULT or not len(shelf.vectors(catalog.database, DEFAULT.name)[0])
    if settings.provider == "auto" and corpus == "records" and lacking:
        return BUILT_IN, [_WITHOUT_DEFAULT]
    return embedder, []


def _similarity(
    catalog: Catalog, shelf: Shelf, embedder: Embedder | None, query: Query, entries: np.ndarray, warnings: list[str]
) -> np.ndarray:
    none = np.full(len(entries), np.nan, np.float32)
    if embedder is None:
        return none
    embedded = len(shelf.vectors(catalog.database, embedder.name)[0])
    if not embedded and shelf.lengths.any():
        warnings.append(f"Searched by full text only: `onrecord run` has made no vectors with {embedder.name} yet.")
        return none
    try:
        vector = embedder.query(_safe_to_send(catalog, shelf, query.text) if embedder.settings.remote else query.text)
    except OnrecordError as error:
        warnings.append(f"{error} Searched by full text only.")
        return none
    if embedded < np.count_nonzero(shelf.lengths):
        warnings.append(f"Some {shelf.corpus} have no vectors yet; `onrecord run` adds them.")
    return shelf.similarities(catalog.database, embedder.name, vector, entries)


def _safe_to_send(catalog: Catalog, shelf: Shelf, text: str) -> str:
    """A query is not redacted. So only plain words leave the machine, and names that the redacted index has too."""
    tokens = {token: index_terms(token) for token in text.split()[: 2 * MOST_WORDS]}
    known = shelf.postings(catalog.database, set[str]().union(*tokens.values())).keys()
    plain = re.compile(r"\W*[A-Za-z][a-z']{0,15}\W*|[^!-~]+[?.,]?")
    return " ".join(token for token, own in tokens.items() if plain.fullmatch(token) or own <= known) or "?"
