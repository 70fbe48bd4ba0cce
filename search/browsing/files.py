"""The files made in chat, to list and to compare."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename

from ...knowledge.store.artefacts import ChatFile, load_files
from ..retrieval.catalog import Catalog

MOST_COMPARED = 5000  # lines; the time to compare grows with their square


@dataclass(frozen=True, slots=True)
class Line:
    change: str  # same, removed, added, or gap for a stretch that is left out
    old: int | None = None
    new: int | None = None
    text: str = ""


def all_files(catalog: Catalog) -> list[ChatFile]:
    """Returns them by project, most valuable first, with those that are set aside."""
    return catalog.once("files", lambda: load_files(catalog.database))


def versions_of(catalog: Catalog, file: ChatFile) -> list[ChatFile]:
    """Returns the project's files of the same name and another content, newest first."""
    same = (f for f in all_files(catalog) if f.project == file.project and basename(f.path) == basename(file.path))
    others = {other.digest: other for other in same if other.digest not in (None, file.digest)}
    return sorted(others.values(), key=lambda other: other.at or "", reverse=True)


def differences(old: list[str], new: list[str]) -> Iterator[Line]:
    for n, group in enumerate(difflib.SequenceMatcher(None, old, new).get_grouped_opcodes()):
        if n:
            yield Line("gap")
        for tag, old_start, old_end, new_start, new_end in group:
            olds, news = range(old_start, old_end), range(new_start, new_end)
            if tag == "equal":
                yield from (Line("same", a + 1, b + 1, old[a]) for a, b in zip(olds, news, strict=True))
            else:
                yield from (Line("removed", a + 1, None, old[a]) for a in olds)
                yield from (Line("added", None, b + 1, new[b]) for b in news)
