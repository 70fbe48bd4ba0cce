"""Checks every citation, in the store and on the pages, against the stored turns."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile
from pathlib import Path

from ...knowledge.errors import OnrecordError
from ...knowledge.home import Home
from ...knowledge.store import facts
from ...knowledge.store.conversations import stored_ids, turns_at
from ...knowledge.store.database import Database, Row
from ...renderers.citations import Printed, read_back
from ...renderers.markdown import skeleton
from ...renderers.page import is_unedited
from ..publish.files import load_register, read_page


@dataclass
class Verification:
    records: int = 0
    quotes: int = 0
    pages: int = 0
    printed: int = 0
    failures: list[str] = field(default_factory=list)
    edited: list[Path] = field(default_factory=list)


def verify(database: Database, home: Home, folder: Path | None = None) -> Verification:
    """Without a folder, the pages checked are each project's latest."""
    result = Verification()
    records = {row["id"]: row["quotes"] for row in facts.claims(database) if not row["waits"]}
    result.records, result.quotes = len(records), sum(records.values())
    result.failures += [f"record {id}: {fault}" for id, fault in sorted(_record_faults(database, records))]
    printed: list[tuple[Path, Printed]] = []
    for path, text in _pages(home, folder):
        printed += [(path, citation) for citation in read_back(text)]
        result.pages += 1
        if not is_unedited(text):
            result.edited.append(path)
    result.printed = len(printed)
    result.failures += _page_faults(database, printed)
    if folder and not result.pages:
        raise OnrecordError(f"There is no page of onrecord's in {folder}.")
    return result


def _record_faults(database: Database, quotes: dict[str, int]) -> Iterator[tuple[str, str]]:
    yield from ((id, "it has no quote") for id, count in quotes.items() if not count)
    for row in facts.successions(database):
        if row["successor"] not in quotes:
            yield row["id"], f"its successor {row['successor']} does not exist"
    for row in (row for row in facts.citations(database) if not row["waits"]):
        place = f"turn {row['turn']} of {row['conversation_id']}"
        if row["cited_turn"] != row["stored_turn"]:
            yield row["id"], f"{place} is not the turn that it cites"
        elif row["cited"] != row["stored"]:
            yield row["id"], f"its quote is not in {place}"


def _pages(home: Home, folder: Path | None) -> Iterator[tuple[Path, str]]:
    if folder:
        paths = [folder] if folder.is_file() else sorted(folder.rglob("*.md"))
    else:
        latest = {written.project: written for written in load_register(home)}
        paths = [written.folder / name for written in latest.values() for name in written.files]
    return ((path, text) for path in paths if (text := read_page(path)) is not None)


def _page_faults(database: Database, printed: Sequence[tuple[Path, Printed]]) -> Iterator[str]:
    """Takes all pages together, because finding turns reads their whole table, and pages cite the same ones."""
    ids, bare = sorted(stored_ids(database)), cache(skeleton)

    def meant(start: str) -> list[str]:
        return list(
            takewhile(lambda id: id.startswith(start), (ids[n] for n in range(bisect_left(ids, start), len(ids))))
        )

    turns = turns_at(database, ((id, p.turn) for _, p in printed if p.id and p.turn is not None for id in meant(p.id)))
    for path, citation in printed:
        if citation.id is None:
            yield f"{path}:{citation.line}: a quote with no source"
        elif not (matching := meant(citation.id)):
            yield f"{path}:{citation.line}: no stored conversation has the id {citation.id}"
        elif citation.turn is not None:
            faults = [_fault(citation, turns.get((id, citation.turn)), bare) for id in matching]
            if all(faults):
                yield f"{path}:{citation.line}: turn {citation.turn} of {citation.id} {faults[0]}"


def _fault(citation: Printed, turn: Row | None, bare: Callable[[str], str]) -> str | None:
    if turn is None:
        return "does not exist"
    if not bare(turn["title"]).startswith(bare(citation.title).removesuffix("…")):
        return "has another title"
    if citation.quote is None:
        return None
    if turn["role"] != citation.role:
        return f"is not the {citation.role}'s"
    if citation.day != (turn["at"] or "undated")[:10]:
        return "has another date"
    return None if bare(citation.quote) in bare(turn["text"]) else "does not hold this quote"
