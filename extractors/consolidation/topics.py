"""Groups a project's records into named topics, by their words and by the files that they touch.

A record keeps its topic from run to run. A new one joins the nearest topic, or waits under `OTHER` until there are
enough of its like, and a topic that has outgrown a page's section is split.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from ...knowledge.records import OTHER, Record
from ...models.embeddings.static import embed, unit
from ...text.terms import LIGHT, chat_terms, stem
from ..offline.written import ACTION

_FEWEST, _MOST = 3, 70  # records in a topic
_WORTH_GROUPING = 10  # fewer records are read at a glance
# The cosine to the rest of a topic at which a record belongs to it: if it has a word of its name, and if not.
_NEAR, _PLAINLY = 0.1, 0.21
_NAMED = (0.15, 0.12)  # how much of a topic the first word of its name must stand for, and the second
_PATHS = 12
_CLOSE, _BLOCK = 0.4, 1500
_DIMENSIONS = 2000
_ROUNDS = 15
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WORD = re.compile(r"\[[A-Z_]+_[0-9a-f]{6}\]|([^\W\d_][^\W_]*(?:\.md\b)?)|[^\s-]")


def with_topics(records: Sequence[Record], before: Sequence[Record]) -> list[Record]:
    """Returns the records, each with a topic. If most are new, as when a model has read the project, all are."""
    had = {record.id: record.topic for record in before if record.topic}
    grouped = [record for record in records if record.kind != "script"]
    had = had if 2 * sum(record.id in had for record in grouped) >= len(grouped) else {}
    topics = [had.get(record.id) for record in grouped]
    if len(grouped) >= _WORTH_GROUPING and None in topics:
        topics = _Grouping(grouped, topics).settle()
    given = {record.id: topic for record, topic in zip(grouped, topics, strict=True)}
    return [record.model_copy(update={"topic": given.get(record.id) or OTHER}) for record in records]


class _Grouping:
    def __init__(self, records: Sequence[Record], topics: Sequence[str | None]) -> None:
        self.topics, self.vectors = list(topics), _vectors(records)
        self.phrases = [_phrases(record.statement) for record in records]
        self.subjects = [
            {key[0] for key in own if len(key) == 1} | _places(record)
            for own, record in zip(self.phrases, records, strict=True)
        ]
        self.given_up = [record.status in ("rejected", "superseded") for record in records]
        self.everywhere = Counter(key for own in self.subjects for key in own)
        # A name is a word of the statements that is surely a noun: files are named by it, or it is written as a name.
        placed = {word for record in records for path in record.paths for word in _words(path)}
        self.spelt: dict[str, Counter[str]] = defaultdict(Counter)
        for (key, *more), word in (phrase for own in self.phrases for phrase in own.items()):
            if not more and (key in placed or not word.islower()):
                self.spelt[key][word] += 1

    def settle(self) -> list[str | None]:
        new = self._members()[None]
        self._join(new)
        if len(loose := sorted(self._members()[None] + self._members()[OTHER])) >= _WORTH_GROUPING:
            self._found(_clusters(self.vectors, loose, max(2, round((len(loose) / 1.3) ** 0.5))))
            self._join([row for row in new if self.topics[row] is None])
        for rows in [rows for name, rows in self._members().items() if name not in (None, OTHER) and len(rows) > _MOST]:
            self._found(_clusters(self.vectors, rows, 1 + len(rows) // _MOST)[1:])
        return self.topics

    def _join(self, rows: Sequence[int]) -> None:
        if named := {name: own for name, own in self._members().items() if name not in (None, OTHER)}:
            centres = unit(np.array([self.vectors[own].sum(axis=0) for own in named.values()]))
            for row, near in zip(rows, self.vectors[list(rows)] @ centres.T, strict=True):
                name = list(named)[near.argmax()]
                self.topics[row] = name if near.max() >= (_NEAR if self._says(row, name) else _PLAINLY) else None

    def _says(self, row: int, name: str) -> bool:
        return not self.subjects[row].isdisjoint(stem(word.lower()) for word in name.split())

    def _members(self) -> dict[str | None, list[int]]:
        members = defaultdict(list)
        for row, topic in enumerate(self.topics):
            members[topic].append(row)
        return members

    def _found(self, clusters: Iterable[list[int]]) -> None:
        for rows in clusters:
            if len(rows) >= _FEWEST and (name := self._name(rows)):
                own = self.vectors[rows]
                for row, near in zip(rows, (unit(own.sum(axis=0) - own) * own).sum(axis=1), strict=True):
                    if near >= (_NEAR if self._says(row, name) else _PLAINLY):
                        self.topics[row] = name

    def _name(self, rows: Sequence[int]) -> str | None:
        """Returns the word that most of these records have and few others do, and another for those without it."""
        left, words = set(rows), []
        for needed in _NAMED:
            counts = Counter(key for row in left for key in self.subjects[row])
            said = Counter(key[0] for row in left for key in self.phrases[row] if len(key) == 1)
            # A topic is not named after what it gave up.
            past = Counter(key[0] for row in left if self.given_up[row] for key in self.phrases[row] if len(key) == 1)
            telling = {
                key: (n * said[key]) ** 0.5 * (n / self.everywhere[key]) ** 0.4
                for key, n in counts.items()
                if key in self.spelt and said[key] >= 2 + len(words) and 2 * past[key] < said[key]
            }
            best = max(sorted(telling), key=telling.__getitem__, default=None)
            if best is None or telling[best] < needed * len(rows):
                break
            word = self._spelling(best, rows)
            words += [word] if chat_terms(word).isdisjoint(chat_terms(" ".join(words))) else []
            left = {row for row in left if best not in self.subjects[row]}
        name = " and ".join(words)
        return (name[0].upper() + name[1:] if name.split()[0].islower() else name) if name else None

    def _spelling(self, key: str, rows: Sequence[int]) -> str:
        """Returns the word as it is mostly written, with its neighbour if it seldom comes without."""
        said = [self.phrases[row] for row in rows if (key,) in self.phrases[row]]
        pairs = Counter(text for own in said for pair, text in own.items() if len(pair) == 2 and key in pair)
        usual = [text for text, count in pairs.most_common(1) if count >= max(2, len(said) / 3)]
        return usual[0] if usual else self.spelt[key].most_common(1)[0][0]


def _phrases(statement: str) -> dict[tuple[str, ...], str]:
    """Returns the words and pairs of words that could name a subject, by their stems."""
    words = [found[1] or "" for found in _WORD.finditer(statement)]
    words = [word.lower() if word.istitle() and not n else word for n, word in enumerate(words)]
    stems = [stem(word.lower()) if _names_a_thing(word) else "" for word in words]
    pairs = zip(pairwise(stems), map(" ".join, pairwise(words)), strict=True)
    return {key: text for key, text in (*zip(zip(stems), words, strict=True), *pairs) if all(key)}


def _places(record: Record) -> set[str]:
    """Returns the words in the names of most of its files."""
    paths = _paths(record)
    counts = Counter(word for path in paths for word in _words(path))
    return {word for word, count in counts.items() if 2 * count >= len(paths)}


def _words(path: str) -> set[str]:
    return {stem(word.lower()) for word in _PART.findall(path.rpartition(".")[0])}


def _paths(record: Record) -> Sequence[str]:
    return [span.path for span in record.code] or record.paths[:_PATHS]


def _names_a_thing(word: str) -> bool:
    low = word.lower()
    verb = ACTION.fullmatch(low) or ACTION.fullmatch(low.removesuffix("s")) or low.endswith(("ed", "ly"))
    return bool(chat_terms(word)) and stem(low) not in LIGHT and not verb


def _vectors(records: Sequence[Record]) -> np.ndarray:
    """Returns unit rows, whose products weigh shared words, shared files and likeness of meaning."""
    words = [chat_terms(f"{r.statement} {r.rationale or ''}") - LIGHT for r in records]
    files = [{*_paths(r), *(path.rpartition("/")[0] for path in _paths(r))} - {""} for r in records]
    meaning = embed([record.statement for record in records])
    rows = unit(np.hstack([_weighted(words), 0.7 * _weighted(files), 0.8 * unit(meaning - meaning.mean(axis=0))]))
    # Each is drawn towards its closest neighbours in time and words, so that a rule and its reversal share a topic.
    blocks = (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))
    return unit(np.vstack([np.where((alike := block @ block.T) >= _CLOSE, alike, 0) @ block for block in blocks]))


def _weighted(sets: Sequence[Iterable[str]]) -> np.ndarray:
    """Returns TF-IDF rows over the commonest keys. What only one record has says nothing of its topic."""
    counts = Counter(key for own in sets for key in sorted(own))
    columns = {key: n for n, (key, count) in enumerate(counts.most_common(_DIMENSIONS)) if count > 1}
    rows = np.zeros((len(sets), len(columns)), np.float32)
    for row, own in enumerate(sets):
        for key in columns.keys() & own:
            rows[row, columns[key]] = np.log((len(sets) + 1) / counts[key])
    return unit(rows)


def _clusters(vectors: np.ndarray, rows: Sequence[int], count: int) -> list[list[int]]:
    """Returns spherical k-means clusters, largest first."""
    own = vectors[list(rows)]
    sample = own[:: max(1, len(own) // 500)]
    alike = np.maximum(sample @ sample.T - _NEAR, 0)
    np.fill_diagonal(alike, 0)
    seeds, served = [], np.zeros(len(sample), np.float32)
    for _ in range(count):  # each seed is the record that is near most of what no seed is near yet
        seeds.append(int(np.maximum(alike - served, 0).sum(axis=1).argmax()))
        served = np.maximum(served, 2 * alike[seeds[-1]])
    centres: np.ndarray = sample[seeds]
    nearest = np.zeros(len(own), int)
    for _ in range(_ROUNDS):
        nearest = (own @ unit(centres).T).argmax(axis=1)
        centres = np.array([own[nearest == n].sum(axis=0) for n in range(count)])
    found = [[rows[at] for at in np.flatnonzero(nearest == n).tolist()] for n in range(count)]
    return sorted(found, key=len, reverse=True)
