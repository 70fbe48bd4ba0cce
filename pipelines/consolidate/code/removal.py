"""Finds the commit in which a record's lines left the code, and tells a removal from a rewrite."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from posixpath import basename
from typing import NamedTuple

import numpy as np

from ....sources.git import changes
from ....sources.git.changes import Edit, Version
from ....sources.git.repositories import Repository
from ....text.file_kinds import is_aside, may_carry_on
from .marks import Marker, among
from .tracing import Trace, blocks_of

_HELD = 0.35  # of the lines that a file had at first
_MOST_MOVES = 6


class End(NamedTuple):
    commit: str
    kept_words: float  # the share of the record's words that the commit's new lines have together
    replaced: float  # lines that came, for each that went, in the hunks that held the record's


@dataclass
class _Search:
    """A bisection. The version at `low` is as the record left it, and that at `high` is not."""

    trace: Trace
    path: str
    versions: Sequence[Version]
    marks: set[int]
    low: int
    high: int

    def intact(self, held: np.ndarray) -> bool:
        return (len(among(self.marks, held)) > _HELD * len(self.marks)) != self.trace.removal


class Endings:
    def __init__(self, repository: Repository, commits: dict[str, tuple[int, str]], marker: Marker) -> None:
        self._repository, self._commits, self._marker = repository, commits, marker
        self._order = {sha: n for n, sha in enumerate(reversed(commits))}
        self._files: dict[str, np.ndarray] = {}
        self._history: dict[str, list[Version]] = {}

    def of(self, traces: Mapping[str, Trace]) -> dict[str, End]:
        """Searches for all at once, so that each step is one call of git. A trace whose end is unclear is left out."""
        first = min(self._order[trace.commit] for trace in traces.values())
        self._history = changes.versions(self._repository, list(self._order)[first:])
        touched: dict[str, list[tuple[str, Version]]] = {trace.commit: [] for trace in traces.values()}
        for path, versions in self._history.items():
            for version in versions:
                touched.get(version.commit, []).append((path, version))
        starts = {
            key: [(path, v) for path, v in touched[trace.commit] if self._marker.name(basename(path)) in trace.files]
            for key, trace in traces.items()
        }
        ends: dict[str, End] = {}
        for _ in range(_MOST_MOVES):
            self._read(v.before if traces[key].removal else v.after for key in starts for _, v in starts[key])
            searches = {key: found for key in starts if (found := self._begin(traces[key], starts[key]))}
            self._bisect(list(searches.values()))
            last = {key: s.versions[s.high] for key, s in searches.items() if s.high < len(s.versions)}
            self._read(version.before for version in last.values())
            # With branches, the version before it in time need not be the one that it changed.
            last = {key: version for key, version in last.items() if searches[key].intact(self._files[version.before])}
            starts = {}
            parents = {version.commit: self._commits[version.commit][1] for version in last.values()}
            for sha, edits in changes.edits(self._repository, parents):
                for key in (key for key, version in last.items() if version.commit == sha):
                    if moved := self._moved(searches[key], edits):
                        starts[key] = [(moved, v) for v in self._history.get(moved, ()) if v.commit == sha]
                    else:
                        ends[key] = self._end(sha, searches[key], edits)
        return ends

    def _read(self, blobs: Iterable[str]) -> None:
        for blob, content in changes.blobs(self._repository, sorted(set(blobs) - self._files.keys())):
            self._files[blob] = self._marker.file(content)

    def _begin(self, trace: Trace, starts: Sequence[tuple[str, Version]]) -> _Search | None:
        """Starts in the file that has most of the lines."""
        held = [(among(trace.lines, self._files[v.before if trace.removal else v.after]), p, v) for p, v in starts]
        if not any(marks for marks, _, _ in held):
            return None
        marks, path, version = max(held, key=lambda one: len(one[0]))
        versions = self._history[path]
        return _Search(trace, path, versions, marks, versions.index(version), len(versions))

    def _bisect(self, searches: list[_Search]) -> None:
        while searches := [search for search in searches if search.high - search.low > 1]:
            self._read(search.versions[(search.low + search.high) // 2].after for search in searches)
            for search in searches:
                middle = (search.low + search.high) // 2
                if search.intact(self._files[search.versions[middle].after]):
                    search.low = middle
                else:
                    search.high = middle

    def _moved(self, search: _Search, edits: Sequence[Edit]) -> str | None:
        for edit in () if search.trace.removal else edits:
            came = b"\n".join(line for _, lines in edit.hunks for line in lines)
            if edit.path != search.path and (edit.old_path == search.path or search.intact(self._marker.file(came))):
                return edit.path
        return None

    def _end(self, sha: str, search: _Search, edits: Sequence[Edit]) -> End:
        trace, marker = search.trace, self._marker
        blocks = blocks_of([e for e in edits if may_carry_on(e.path) and (trace.aside or not is_aside(e.path))])
        new = (marker.file(b.came).tolist() if trace.value else map(marker.word, b.words[1]) for b in blocks if b.came)
        kept = max(map(len, map(set(trace.words).intersection, new)), default=0)
        hunks = [hunk for edit in edits if edit.path == search.path for hunk in edit.hunks]
        hunks = [(went, came) for went, came in hunks if among(search.marks, marker.file(b"\n".join(went)))]
        went, came = (sum(len(hunk[side]) for hunk in hunks) for side in (0, 1))
        return End(sha, kept / len(trace.words) if trace.words else 1, came / went if went else 1)
