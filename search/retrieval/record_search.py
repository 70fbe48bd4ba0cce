"""Finds records, and puts what holds before what was only considered."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Literal

import numpy as np

from ...knowledge.records import Kind, Record, Status
from ...text import echo
from . import paths
from .catalog import Catalog
from .dates import DateHint
from .ranking import Found, Query, best, in_window, newer_wins, nothing, reranked, score
from .relevance import relevant_records

_JUDGED = 25
_NEAR_TIE = 0.05
_WEAKEST = 0.25  # against the best score
_STANDING: dict[Status, float] = {"proposed": 0.8, "rejected": 0.9, "superseded": 0.8, "closed": 0.85}
_ASKED_KIND = 1.2
# Words by which a query asks for kinds of record.
_KIND_WORDS: dict[str, tuple[Kind, ...]] = {
    r"decid\w+|decisions?|cho[os]+en?|agreed?": ("decision",),
    r"requirements?|rules?|preferences?|conventions?": ("requirement", "preference"),
    r"open|unresolved|undecided": ("open_question", "promise", "blocker"),
    r"questions?": ("open_question",),
    r"promise[sd]?|todos?": ("promise",),
    r"blockers?|blocked": ("blocker",),
    r"learn\w*|lessons?": ("learning", "outcome"),
}


@dataclass(frozen=True, slots=True)
class RecordFilter:
    projects: Collection[str]
    global_from: Collection[str] = ()  # projects whose global records count too
    kinds: Collection[Kind] = ()
    path: str | None = None
    scope: Literal["project", "global"] | None = None
    since: float | None = None  # epoch seconds
    include_superseded: bool = False


@dataclass(frozen=True)
class _View:
    """The records that pass a filter, as they stood at the time that was asked about."""

    catalog: Catalog
    filter: RecordFilter
    passing: np.ndarray
    moment: str | None

    def get(self, entry: int | None) -> Record | None:
        if entry is None or not self.passing[entry]:
            return None
        record = self.catalog.record(entry)
        return as_it_stood(self.catalog, record, self.moment) if self.moment else record

    def shown(self, records: list[Record]) -> list[Record]:
        return [record for record in records if self.filter.include_superseded or record.status != "superseded"]

    def above(self, record: Record) -> list[Record]:
        """What settled or replaced it, and what replaced that in turn."""
        chain, waiting = {record.id: record}, [record]
        while waiting:
            lower = waiting.pop()
            for id in (*lower.linked("settled_by"), lower.superseded_by):
                if (higher := self.get(self.catalog.entry_of(id))) and higher.id not in chain:
                    chain[higher.id] = higher
                    waiting.append(higher)
        return list(chain.values())[:0:-1]


def search_records(catalog: Catalog, text: str, filter: RecordFilter, limit: int, today: date) -> Found[Record]:
    shelf = catalog.shelf("records")
    is_global = shelf.entries["scope"] == "global"
    readable = shelf.of_projects(filter.projects) | (shelf.of_projects(filter.global_from) & is_global)
    entries = np.flatnonzero(readable)
    query = Query.parse(text, shelf.entries["at"][entries], today)
    hint = query.hint
    moment = f"{hint.last}T23:59:59Z" if hint and hint.as_of else None
    view = _View(catalog, filter, readable & _passing(catalog, filter), moment)
    if not view.passing.any():
        return Found([], hint, "No record is stored that passes these filters.")
    if echo.RECORD_ID.fullmatch(query.text) and (record := view.get(catalog.entry_of(query.text))):
        return Found([*view.shown(view.above(record)), record][-limit:], hint)

    asked = [(pattern, kinds) for pattern, kinds in _KIND_WORDS.items() if re.search(rf"(?i)\b(?:{pattern})\b", text)]
    kinds: set[Kind] = {kind for _, own in asked for kind in own}
    subject = [word for word in query.subject if not any(re.fullmatch(p, word.text.lower()) for p, _ in asked)]
    if not subject and (hint or kinds or not query.text.strip("* ")):
        results = list(islice(_newest(view, kinds, hint), limit))
        return Found(results, hint, None if results else "No record of that kind or time is stored.")
    if not query.words:
        return Found([], hint, "The query has no word to search for. Name the subject.")
    return _ranked(view, query, entries, kinds, limit)


def as_it_stood(catalog: Catalog, record: Record, moment: str) -> Record | None:
    """The record with the status and the evidence that it had then; None if it did not exist yet."""
    earlier = tuple(citation for citation in record.evidence if (citation.at or "") <= moment)
    if record.history:
        status = record.status_on(moment)
    else:
        successor = catalog.by_id(record.superseded_by)
        replaced_later = successor and (began(successor) or "") > moment
        status = ("accepted" if replaced_later else record.status) if earlier else None
    if status is None:
        return None
    times = [step.at for step in (*earlier, *record.history) if step.at and step.at <= moment]
    then = {"status": status, "evidence": earlier or record.evidence, "as_of": max(times, default=record.as_of)}
    return record.model_copy(update=then | ({} if status == "superseded" else {"superseded_by": None}))


def began(record: Record) -> str | None:
    """When it first took effect, or else was first mentioned."""
    accepted = (change.at for change in record.history if change.status == "accepted")
    return next(accepted, None) or min((c.at for c in record.evidence if c.at), default=record.as_of)


def _passing(catalog: Catalog, filter: RecordFilter) -> np.ndarray:
    entries = catalog.shelf("records").entries
    passing = np.ones(len(entries["id"]), bool)
    if filter.kinds:
        passing &= np.isin(entries["kind"], list(filter.kinds))
    if filter.scope:
        passing &= entries["scope"] == filter.scope
    if filter.since is not None:
        passing &= entries["at"] >= filter.since
    if filter.path:
        passing &= touching(catalog, filter.path)
    return passing


def touching(catalog: Catalog, path: str) -> np.ndarray:
    """A mask of the records that concern a file, a folder or a pattern."""
    wanted = paths.normal(path)
    clue = paths.clue(wanted)
    mask = np.zeros(len(catalog.shelf("records").entries["id"]), bool)
    for file, holders in catalog.once("files", lambda: _files(catalog)).items():
        if clue in file and (not wanted or paths.covers(wanted, file)):
            mask[holders] = True
    return mask


def _files(catalog: Catalog) -> dict[str, list[int]]:
    rows = catalog.database.tuples("""
        SELECT path, list(id) FROM (
            SELECT id, unnest(body ->> '$.paths[*]') AS path FROM records
            UNION SELECT id, name FROM (
                SELECT id, unnest(body ->> '$.entities[*].name') AS name, unnest(body ->> '$.entities[*].type') AS type
                FROM records
            ) WHERE type = 'file'
        ) GROUP BY path""")
    files: dict[str, list[int]] = {}
    for path, ids in rows:
        files.setdefault(paths.normal(path), []).extend(catalog.entries_of(ids))
    return files


def _newest(view: _View, kinds: Collection[Kind], hint: DateHint | None) -> Iterator[Record]:
    """For a query that names no subject, such as "what did we decide last week"."""
    shelf = view.catalog.shelf("records")
    chosen = view.passing & (np.isin(shelf.entries["kind"], list(kinds)) if kinds and not view.filter.kinds else True)
    if hint and not hint.as_of:
        chosen &= in_window(shelf, hint)
    later = []
    for entry in best((np.nan_to_num(shelf.entries["at"]).clip(0) + 1) * chosen, len(chosen)).tolist():
        if (record := view.get(entry)) and view.shown([record]):
            if record.live:
                yield record
            else:
                later.append(record)
    yield from later


def _ranked(view: _View, query: Query, entries: np.ndarray, kinds: Collection[Kind], limit: int) -> Found[Record]:
    catalog = view.catalog
    scores = score(catalog, "records", query, entries, view.passing[entries])
    floored = scores.total + 1e-6 * view.passing[entries]  # among few records, one without a score may still fit
    depth = max(2 * limit, _JUDGED, catalog.settings.reranker.reads)
    standing = ((place, view.get(int(entries[place]))) for place in best(floored, len(entries)))
    found = list(islice(((place, record) for place, record in standing if record), depth))
    places = np.array([place for place, _ in found], int)
    fits = relevant_records(catalog, query, scores, places, [_text(record) for _, record in found])
    records = [record for (_, record), fit in zip(found, fits, strict=True) if fit]
    if not records:
        return nothing("record", query, scores)

    totals = scores.total[places[fits]]
    final = reranked(catalog, query, [_text(record) for record in records], scores.warnings) or totals.tolist()
    worth = {
        record.id: value * _standing(record) * (_ASKED_KIND if record.kind in kinds else 1)
        for record, value in zip(records, final, strict=True)
    }
    strong = [record for record, total in zip(records, totals, strict=True) if total >= _WEAKEST * totals.max()]
    results: dict[str, Record] = {}
    for record in newer_wins(strong, lambda record: worth[record.id], lambda record: record.as_of, _NEAR_TIE):
        # Whoever asks about an option that lost is first told what won, even if that shares no word with the query.
        for one in view.shown([*view.above(record), record]):
            results.setdefault(one.id, one)
    reason = None if results else "Only superseded records are about this subject. Include them to see them."
    chosen = sorted(list(results.values())[:limit], key=lambda record: not record.live)
    return Found(chosen, query.hint, reason, scores.warnings)


def _standing(record: Record) -> float:
    return _STANDING.get("superseded" if record.in_code == "gone" else record.status, 1)


def _text(record: Record) -> str:
    parts = [record.statement, record.rationale, *record.options, *(citation.quote for citation in record.evidence)]
    names = [*(entity.name for entity in record.entities), *record.paths, record.sha]
    titles = [citation.title for citation in record.evidence[:1]]
    return "\n".join(dict.fromkeys(filter(None, [*parts, *names, *titles])))
