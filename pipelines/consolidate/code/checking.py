"""Judges a project's records by one repository."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from posixpath import basename
from typing import NamedTuple

import numpy as np

from ....knowledge.records import Citation, CodeSpan, InCode, Record
from ....sources.git import changes
from ....sources.git.repositories import Repository
from ....text.file_kinds import is_aside, is_code
from ....text.terms import index_terms
from .cache import Cache
from .marks import Marker, among, places
from .removal import End, Endings
from .ties import History, Tie, Tracer
from .tracing import Trace, identifiers_used, is_coined, names_in, removes, taken_out

_PRESENT = 0.4  # of a record's lines
_LOST = 0.25
_NO_TRACE = 0.1
_BACK = 0.7  # of the lines that a record took out
_REWRITTEN = 0.8  # of its words, in the lines that took their place
_FORGOTTEN, _FORGOTTEN_NAMED = 0.45, 1 / 3
_CLOSE = 6  # words that a record shares with its lines
_DELETED = 0.15  # lines that came for each that went
_TELLING = 12  # marks
_RARE = 5  # files
_MOST_SPANS = 3
_GAP = 12  # lines between two marks of one span
_MOVED_ON_SECONDS, _MOVED_ON_COMMITS = 30 * 86400, 20


class Finding(NamedTuple):
    in_code: InCode = "unknown"
    code: tuple[CodeSpan, ...] = ()  # its paths are raw
    removed_in: str | None = None
    doubtful: bool = False  # its chat's edits were committed without what it names
    quote: Citation | None = None  # of the commit that undid it


class Names(NamedTuple):
    """The marks of what a statement names."""

    all: list[int]
    coined: list[int]  # identifiers, which the code would have to spell the same way
    used: list[int]  # those of them that it says are in the code, and not what they replace


class Check:
    def __init__(
        self, repository: Repository, head: str, cache: Cache, titles: Mapping[str, str], reverts: Mapping[str, str]
    ) -> None:
        """`titles` has the subject of each commit of the project, and `reverts` the commit that reverted it."""
        self._repository, self._head, self._cache = repository, head, cache
        self._titles, self._reverts = titles, reverts
        self._marker = Marker(cache.key)
        self._history = History(repository, head)
        self._commits = self._history.commits
        self._tracer = Tracer(repository, self._history, cache, self._marker, titles)
        self._tree = changes.tree(repository, head)
        self._places: dict[int, list[str]] = {}

    def findings(self, records: Sequence[Record]) -> dict[str, Finding]:
        by_id = {record.id: record for record in records}
        statements = {id: record.statement for id, record in by_id.items()}
        found = self._cache.values("names", statements, lambda new: {id: self._names(statements[id]) for id in new})
        given = {id: Names(*names) for id, names in found.items()}
        ties = {id: self._tracer.ties(record) for id, record in by_id.items()}
        traces = self._tracer.traces(by_id, ties)
        loose = {id: given[id].coined for id, record in by_id.items() if not (record.sha or traces.get(id))}
        traces |= self._tracer.traces(by_id, self._tracer.ties_by_name(by_id, loose))
        marks = [m for own in traces.values() for t in own for m in (*t.lines, *t.around, *t.names, *t.kindred)]
        self._places = places(
            self._index(), [*marks, *(mark for names in given.values() for mark in names.all + names.used)]
        )
        findings: dict[str, Finding] = {}
        present: dict[str, dict[str, set[int]]] = {}
        lost: dict[str, Trace] = {}
        for id, record in by_id.items():
            own = traces.get(id, [])
            if record.status in ("rejected", "proposed"):
                if seen := self._taken_up(record, given[id], own):
                    present[id] = seen
            elif seen := next(filter(None, map(self._seen, own)), None):
                present[id] = seen
            elif revert := self._reverted(record, ties[id], own):
                findings[id] = Finding("gone", removed_in=revert)
            elif own and all(self._lost(one) and one.commit in self._commits for one in own):
                lost[id] = own[0]
            elif own and all(one.removal and one.commit in self._commits and not self._kept(one)[0] for one in own):
                findings[id] = Finding("present")
            elif self._never_landed(record, given[id].coined, own):
                findings[id] = Finding("gone")
        endings = Endings(self._repository, self._commits, self._marker)
        left = {id: (trace, round(self._kept(trace)[0], 1)) for id, trace in lost.items()}
        for id, end in self._cache.values("end", left, lambda new: endings.of({id: lost[id] for id in new})).items():
            if end[0] in self._commits and self._ended(by_id[id], given[id], lost[id], End(*end)):
                findings[id] = Finding("gone", removed_in=end[0])
        findings |= {id: Finding("present", spans) for id, spans in self._spans(present).items()}
        for id, record in by_id.items():
            if findings.get(id, Finding()).in_code != "gone" and self._left_out(record, given[id].used):
                findings[id] = Finding(doubtful=True)
        return findings

    def _left_out(self, record: Record, names: list[int]) -> bool:
        """Whether a chat's work was committed, and HEAD lacks most of the identifiers that its record speaks of."""
        landed = record.landed_in and all(sha in self._commits for sha in record.landed_in)
        if not landed or record.sha or record.status != "accepted" or record.kind != "decision" or removes(record):
            return False
        return 2 * sum(not self._places.get(name) for name in names) > len(names)

    def _index(self) -> dict[str, np.ndarray]:
        def read(paths: list[str]) -> Iterator[tuple[str, bytes]]:
            contents = changes.blobs(self._repository, [self._tree[path] for path in paths])
            for path, (_, content) in zip(paths, contents, strict=True):
                yield path, self._marker.file(content, path).tobytes()

        found = self._cache.get(
            "file", {path: (path, blob) for path, blob in self._tree.items() if is_code(path)}, read
        )
        return {path: np.frombuffer(marks, "<u4") for path, marks in found.items()}

    def _names(self, statement: str) -> Names:
        names = names_in(statement)
        own = (names, filter(is_coined, names), identifiers_used(statement))
        return Names(*([*map(self._marker.name, some)] for some in own))

    @cached_property
    def _file_names(self) -> dict[str, int]:
        return {path: self._marker.name(basename(path)) for path in self._tree if is_code(path)}

    def _holders(self, marks: Iterable[int], aside: bool) -> dict[int, list[str]]:
        return {m: [path for path in self._places.get(m, ()) if aside or not is_aside(path)] for m in marks}

    def _kept(self, trace: Trace) -> tuple[float, dict[str, set[int]]]:
        """Returns the share of the lines that HEAD has, and where. A common phrase counts only in its own file."""
        files: dict[str, set[int]] = defaultdict(set)
        telling = 0
        for mark, paths in self._holders(trace.lines, trace.aside).items():
            own = [path for path in paths if self._file_names[path] in trace.files]
            telling += bool(own) or len(paths) <= _RARE
            for path in own or (paths if len(paths) <= _RARE and not trace.removal else ()):
                files[path].add(mark)
        least = min(telling, max(3, telling // 10))
        files = {p: held for p, held in files.items() if len(held) >= least or self._file_names[p] in trace.files}
        return len({mark for held in files.values() for mark in held}) / telling if telling else _LOST, files

    def _seen(self, trace: Trace) -> dict[str, set[int]]:
        """Returns where a trace is at HEAD, if enough of its lines or all the names that it brought are there."""
        kept, files = self._kept(trace)
        if trace.removal or kept >= _PRESENT:
            return {} if trace.removal else files
        named = {} if trace.value else self._holders(trace.names, trace.aside)
        return _by_file(named) if all(0 < len(paths) <= _RARE for paths in named.values()) else {}

    def _reverted(self, record: Record, ties: Sequence[Tie], traces: Sequence[Trace]) -> str | None:
        """Returns the commit that reverted it. What was merely said beside reverted edits stands."""
        about = any(tie.own for tie in ties) or (traces and record.kind == "decision")
        reverts = [self._reverts.get(tie.commit) for tie in ties]
        return reverts[0] if about and reverts and all(sha in self._commits for sha in reverts) else None

    def _lost(self, trace: Trace) -> bool:
        kept, _ = self._kept(trace)
        return kept >= _BACK and len(trace.lines) >= 3 if trace.removal else kept < _LOST

    def _ended(self, record: Record, given: Names, trace: Trace, end: End) -> bool:
        """Whether the subject went with the lines, and was not merely written anew."""
        if trace.removal or trace.value:
            return record.kind == "decision" and (trace.sure if trace.removal else not end.kept_words)
        if len(trace.around) >= _TELLING and self._kept(trace._replace(lines=trace.around))[0] >= _PRESENT:
            return False
        holders = self._holders([*given.all, *trace.names, *trace.kindred], trace.aside)
        alive = {mark for mark, paths in holders.items() if paths}
        names, kindred, deleted = set(given.coined or given.all), set(trace.kindred), end.replaced < _DELETED
        # A name that it brought in is gone, or all those that it is about.
        if names.intersection(trace.names) - alive or (trace.sure and trace.naming and not names & alive):
            return deleted or end.kept_words < _REWRITTEN
        if record.kind != "decision":
            return False
        # While a thing that it names lives on, fewer of its words must be left.
        forgotten = end.kept_words < (_FORGOTTEN if alive.isdisjoint(given.all) else _FORGOTTEN_NAMED)
        # Its lines said much what it says, and nothing of them is left.
        close = len(trace.words) >= _CLOSE and len(trace.lines) >= 3 and not trace.aside
        if close and forgotten and self._kept(trace)[0] < _NO_TRACE and alive.isdisjoint(trace.names):
            return True
        if not trace.sure:
            return False
        words = index_terms(record.statement)
        if len(words & index_terms(taken_out(self._titles.get(end.commit, "")))) >= min(2, len(words)):
            return alive.isdisjoint([*given.coined, *kindred])
        telling = len(trace.lines) >= _TELLING and len(trace.words) >= 2
        unnamed = alive.isdisjoint(given.all) and len(kindred & alive) <= len(kindred) / 3
        own = (path for path, name in self._file_names.items() if name in trace.files)
        namesake = any(words & index_terms(basename(path)) for path in own)
        return deleted and telling and forgotten and unnamed and not namesake

    def _taken_up(self, record: Record, given: Names, traces: Sequence[Trace]) -> dict[str, set[int]]:
        """Returns where a thing that was turned down or only proposed is in the code all the same."""
        if removes(record):
            return {}
        named = self._holders(given.all, aside=False)
        if record.status == "rejected" and named and all(named.values()):
            return _by_file(named)
        words = len(index_terms(record.statement))
        return next(filter(None, (self._seen(one) for one in traces if one.names or len(one.words) > words / 2)), {})

    def _never_landed(self, record: Record, names: list[int], traces: Sequence[Trace]) -> bool:
        """Whether it was left in a chat's edits or on a branch, and the repository has long gone on without it."""
        history = self._history
        if history.cut or self._head not in self._titles or record.kind != "decision" or removes(record):
            return False
        if not (names and record.as_of) or any(self._places.get(name) for name in names):
            return False
        tied = [sha for sha in (record.sha, *record.landed_in) if sha]
        if any(sha not in history.unmerged for sha in tied):
            return False
        edited = any(one.names for one in traces) if tied else any(path in self._file_names for path in record.paths)
        left = max([datetime.fromisoformat(record.as_of).timestamp(), *(history.worked_on[sha] for sha in tied)])
        later = [at for at, _ in self._commits.values() if at > left] if edited else []
        if len(later) < _MOVED_ON_COMMITS or max(later) < left + _MOVED_ON_SECONDS:
            return False
        for path in record.paths:
            with suppress(OSError, ValueError):
                file = self._repository.root / path
                if ".." not in path and among(names, self._marker.file(file.read_bytes(), path)):
                    return False
        return True

    def _spans(self, present: Mapping[str, Mapping[str, set[int]]]) -> dict[str, tuple[CodeSpan, ...]]:
        best = {
            (id, path): (self._tree[path], sorted(files[path]))
            for id, files in present.items()
            for path in sorted(files, key=lambda path: (-len(files[path]), path))[:_MOST_SPANS]
            if 3 * len(files[path]) >= max(map(len, files.values()))
        }

        def locate(wanted: list[tuple[str, str]]) -> dict[tuple[str, str], tuple[int, int]]:
            asking: dict[str, list[tuple[str, str]]] = defaultdict(list)
            for one in wanted:
                asking[best[one][0]].append(one)
            return {
                one: _densest([line for mark in best[one][1] for line in lines.get(mark, ())])
                for blob, content in changes.blobs(self._repository, list(asking))
                for lines in [self._marker.lines(content, {mark for one in asking[blob] for mark in best[one][1]})]
                for one in asking[blob]
            }

        spans: dict[str, tuple[CodeSpan, ...]] = defaultdict(tuple)
        for (id, path), (start, end) in self._cache.values("span", best, locate).items():
            spans[id] += (CodeSpan(path=path, start=start, end=end),)
        return spans


def _by_file(holders: Mapping[int, Sequence[str]]) -> dict[str, set[int]]:
    files: dict[str, set[int]] = defaultdict(set)
    for mark, paths in holders.items():
        for path in paths:
            files[path].add(mark)
    return files


def _densest(lines: list[int]) -> tuple[int, int]:
    """Returns the ends of the run with most marks; a file that is known by its name alone has its first line."""
    ordered = np.array(sorted(lines) or [1])
    run = max(np.split(ordered, np.flatnonzero(np.diff(ordered) > _GAP) + 1), key=len)
    return int(run[0]), int(run[-1])
