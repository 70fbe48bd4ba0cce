"""Finds turns."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import numpy as np

from ...knowledge.conversation import Role
from ...knowledge.store.database import Row
from ...text.terms import Word
from .catalog import Catalog
from .excerpts import LENGTH, excerpt
from .ranking import Found, Query, best, in_window, newer_wins, nothing, reranked, score
from .relevance import relevant

_FIRST, _JUDGED = 3, 10  # if none of so many best turns is relevant, nothing is
_SHORT = 50  # words
_WEAKEST = 0.3  # against the best score
_NEAR_TIE = 0.01
_ABANDONED = 0.8


@dataclass(frozen=True, slots=True)
class TurnFilter:
    projects: Collection[str]
    since: float | None = None  # epoch seconds
    role: Role | None = None


def search_turns(
    catalog: Catalog, text: str, filter: TurnFilter, limit: int, today: date, judged: int = _JUDGED
) -> Found[Row]:
    """Each result is the whole turn as it is exported, with the `start` and `end` of its matching passage.

    One of the `judged` best turns must be relevant. With 0, the subject is known to have come up.
    """
    shelf = catalog.shelf("turns")
    entries = np.flatnonzero(shelf.of_projects(filter.projects))
    times = shelf.entries["at"][entries]
    query = Query.parse(text, times, today)
    wanted = np.ones(len(entries), bool) if filter.since is None else times >= filter.since
    if filter.role:
        wanted &= shelf.entries["role"][entries] == filter.role
    listing = bool(query.hint) and not query.subject
    if query.hint and (query.hint.as_of or listing):
        wanted &= in_window(shelf, query.hint)[entries]
    if not wanted.any():
        return Found([], query.hint, "No turn is stored that passes these filters.")
    if listing:
        newest = best(times * wanted * (shelf.lengths[shelf.entries["doc"][entries]] > 0), limit)
        return Found([_with_excerpt(turn, {}) for turn in _load(catalog, entries[newest])], query.hint)
    if not query.words:
        return Found([], query.hint, "The query has no word to search for. Name the subject.")

    scores = score(catalog, "turns", query, entries, wanted)
    total = np.where(shelf.entries["abandoned"][entries], _ABANDONED * scores.total, scores.total)
    if len(query.subject) == 1 and (scores.holding & wanted).any():
        total *= scores.holding  # whoever looks up one name wants the turns that have it, not their neighbours
    places = best(total, max(limit, judged, catalog.settings.reranker.reads))
    places = places[total[places] >= _WEAKEST * total.max()]
    turns = [_with_excerpt(turn, scores.rarity) for turn in _load(catalog, entries[places])]
    passages = [turn["text"][turn["start"] : turn["end"]] for turn in turns]
    titled = [f"{turn['title']}\n{passage}" for turn, passage in zip(turns, passages, strict=True)]

    def fits(some: slice, texts: list[str]) -> bool:
        return bool(relevant(query, scores, places[some], texts).any())

    first, rest = slice(_FIRST), slice(_FIRST, judged)  # the very best turns mostly settle it
    if judged and not (
        fits(first, titled[first])
        or (judged > _FIRST and (fits(rest, titled[rest]) or fits(first, _exchanges(catalog, entries[places[first]]))))
    ):
        return nothing("turn", query, scores)
    final = reranked(catalog, query, passages, scores.warnings) or total[places].tolist()
    order = newer_wins(range(len(turns)), final.__getitem__, lambda n: turns[n]["at"], _NEAR_TIE)
    return Found([turns[n] for n in order[:limit]], query.hint, warnings=scores.warnings)


def _load(catalog: Catalog, entries: np.ndarray) -> list[Row]:
    """Rows as `exports.TURNS` gives them. Fetching all their columns would take a third of a query's time."""
    if not len(entries):
        return []
    own = {name: column[entries].tolist() for name, column in catalog.shelf("turns").entries.items()}
    chats = catalog.once(
        "chats",
        lambda: catalog.database.rows("SELECT id AS conversation_id, title, source FROM conversations ORDER BY 1"),
    )
    # A lookup for each row reads only that row's text; a list of them would read whole blocks.
    texts = catalog.database.mapping(
        " UNION ALL ".join(f"SELECT rowid, text FROM turns WHERE rowid = {row}" for row in own["row"])
    )
    return [
        chats[own["chat"][n]]
        | {"project": catalog.projects[own["project"][n]], "at": own["stamp"][n], "text": texts[row]}
        | {name: own[name][n] for name in ("turn", "role", "author", "anchor", "act", "abandoned")}
        for n, row in enumerate(own["row"])
    ]


def _exchanges(catalog: Catalog, entries: np.ndarray) -> list[str]:
    """For each turn, the short turns around it: in quick talk, no single turn names the whole subject."""
    shelf = catalog.shelf("turns")
    chats, docs = shelf.entries["chat"], shelf.entries["doc"]
    groups = []
    for entry in entries:
        near = np.arange(max(entry - 2, 0), min(entry + 3, len(chats)))
        groups.append(near[(chats[near] == chats[entry]) & (shelf.sizes[docs[near]] <= _SHORT)])
    return ["\n".join(turn["text"][:LENGTH] for turn in _load(catalog, group)) for group in groups]


def _with_excerpt(turn: Row, weights: dict[Word, float]) -> Row:
    start, end = excerpt(turn["text"], weights)
    return turn | {"start": start, "end": end}
