"""Judges a project's records by one repository."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from posixpath import basename
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ....knowledge.hashing import keyed
from ....knowledge.records import CodeSpan, InCode, Record
from ....sources.git import changes
from ....sources.git.log import shallow
from ....sources.git.repositories import Repository
from ....text.terms import index_terms, share
from .marks import Marker, among, is_aside, is_code, places
from .removal import End, Endings
from .tracing import Choice, Trace, blocks_of, choose, names_in, removes, taken_out, trace

VERSION = 1  # raise it when the rules change

_PRESENT = 0.4  # of a record's lines
_LOST = 0.25
_BACK = 0.7  # of the lines that a record took out
_DELETED = 0.3  # lines that came for each that went
_TELLING = 12  # marks
_RARE = 5  # files
_MOST_COMMITS = 4
_MOST_SPANS = 3
_GAP = 12  # lines between two marks of one span
_MOVED_ON_SECONDS, _MOVED_ON_COMMITS = 30 * 86400, 20

T = TypeVar("T")


class Finding(NamedTuple):
    in_code: InCode = "unknown"
    code: tuple[CodeSpan, ...] = ()  # its paths are raw
    removed_in: str | None = None


class Cache:
    """What earlier runs worked out. Whatever this run does not ask for is dropped after it."""

    def __init__(self, key: bytes, stored: Mapping[str, bytes]) -> None:
        self.key, self.stored = key, stored
        self.used: dict[str, bytes] = {}

    def get(
        self, kind: str, wanted: Mapping[T, object], make: Callable[[list[T]], Iterable[tuple[T, bytes]]]
    ) -> dict[T, bytes]:
        """`wanted` gives all that each value depends on. Those that are missing are made in one call."""
        keys = {item: keyed(self.key, VERSION, kind, basis, length=20) for item, basis in wanted.items()}
        missing = [item for item, key in keys.items() if key not in self.stored]
        made = dict(make(missing)) if missing else {}
        self.used |= {key: made.get(item) or self.stored.get(key, b"") for item, key in keys.items()}
        return {item: self.used[key] for item, key in keys.items()}

    def values(self, kind: str, wanted: Mapping[T, object], make: Callable[[list[T]], Mapping[T, Any]]) -> dict[T, Any]:
        """The same for values that JSON can hold. One that `make` leaves out is left out."""
        found = self.get(kind, wanted, lambda new: ((k, json.dumps(v).encode()) for k, v in make(new).items()))
        return {item: json.loads(value) for item, value in found.items() if value}


class Check:
    def __init__(
        self, repository: Repository, head: str, cache: Cache, titles: Mapping[str, str], reverts: Mapping[str, str]
    ) -> None:
        """`titles` has the subject of each commit of the project, and `reverts` the commit that reverted it."""
        self._repository, self._head, self._cache = repository, head, cache
        self._titles, self._reverts = titles, reverts
        self._marker = Marker(cache.key)
        self._commits = changes.commits(repository, "--date-order", head)
        self._unmerged = changes.commits(repository, "--branches", "--remotes", f"^{head}")
        self._cut = shallow(repository)
        self._tree = changes.tree(repository, head)
        self._places: dict[int, list[str]] = {}

    def findings(self, records: Sequence[Record]) -> dict[str, Finding]:
        by_id = {record.id: record for record in records}
        ties = {id: tied for id, record in by_id.items() if (tied := self._ties(record))}
        basis = {id: (by_id[id].statement, by_id[id].paths, tied) for id, tied in ties.items()}
        found = self._cache.values("trace", basis, lambda new: self._trace({id: ties[id] for id in new}, by_id))
        traces = {id: [Trace(*fields) for fields in own] for id, own in found.items()}
        given = self._cache.values(
            "names",
            {id: record.statement for id, record in by_id.items()},
            lambda new: {id: [self._marker.name(name) for name in names_in(by_id[id].statement)] for id in new},
        )
        marks = [mark for own in traces.values() for one in own for mark in (*one.lines, *one.names, *one.kindred)]
        self._places = places(self._index(), [*marks, *(mark for names in given.values() for mark in names)])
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
            elif ties.get(id) and all(self._reverts.get(sha) in self._commits for sha, *_ in ties[id]):
                findings[id] = Finding("gone", removed_in=self._reverts[ties[id][0][0]])
            elif own and all(self._lost(one) and one.commit in self._commits for one in own):
                lost[id] = own[0]
            elif own and all(one.removal and one.commit in self._commits and not self._kept(one)[0] for one in own):
                findings[id] = Finding("present")
            elif self._never_landed(record, given[id]):
                findings[id] = Finding("gone")
        ends = self._cache.values(
            "end",
            lost,
            lambda new: Endings(self._repository, self._commits, self._marker).of({k: lost[k] for k in new}),
        )
        for id, end in ends.items():
            if end[0] in self._commits and self._ended(by_id[id], given[id], lost[id], End(*end)):
                findings[id] = Finding("gone", removed_in=end[0])
        return findings | {id: Finding("present", spans) for id, spans in self._spans(present).items()}

    def _index(self) -> dict[str, np.ndarray]:
        def read(paths: list[str]) -> Iterator[tuple[str, bytes]]:
            contents = changes.blobs(self._repository, [self._tree[path] for path in paths])
            for path, (_, content) in zip(paths, contents, strict=True):
                yield path, self._marker.file(content, path).tobytes()

        found = self._cache.get(
            "file", {path: (path, blob) for path, blob in self._tree.items() if is_code(path)}, read
        )
        return {path: np.frombuffer(marks, "<u4") for path, marks in found.items()}

    def _ties(self, record: Record) -> list[tuple[str, bool, bool]]:
        """Returns its commits, each with whether it is about the record, and whether it is about nothing else."""
        own, words = [record.sha or "", *record.linked("implemented_by")], index_terms(record.statement)
        tied = [
            sha for sha in dict.fromkeys([*own, *record.landed_in]) if sha in self._commits or sha in self._unmerged
        ]
        # The oldest commit of a shallow clone seems to add every file.
        return [
            (
                sha,
                sha in own,
                sha in own and share(frozenset(words), frozenset(index_terms(self._titles.get(sha, "")))) > 0.7,
            )
            for sha in tied[:_MOST_COMMITS]
            if sha not in self._cut
        ]

    def _trace(
        self, ties: Mapping[str, list[tuple[str, bool, bool]]], records: Mapping[str, Record]
    ) -> dict[str, list[Trace]]:
        asking: dict[str, list[tuple[Record, bool, bool]]] = defaultdict(list)
        for id, tied in ties.items():
            for sha, own, whole in tied:
                asking[sha].append((records[id], own, whole))
        parents = {sha: (self._commits.get(sha) or self._unmerged[sha])[1] for sha in asking}
        choices: dict[tuple[str, str], tuple[Choice, dict[str, str]]] = {}
        for sha, edits in changes.edits(self._repository, parents, is_code):
            blocks = blocks_of(edits)
            for record, own, whole in asking[sha]:
                near = [block for block in blocks if own or record.sha or block.edit.path in record.paths]
                if choice := choose(record, near, own, whole):
                    files = (block.edit for block in choice.blocks)
                    others = {e.path: f"{sha}:{e.path}" if choice.removal else e.old_blob for e in files}
                    choices[record.id, sha] = choice, others
        names = sorted({name for _, others in choices.values() for name in others.values()})
        marks = {name: self._marker.file(content) for name, content in changes.blobs(self._repository, names)}
        traces: dict[str, list[Trace]] = defaultdict(list)
        for id, sha in ((id, sha) for id, tied in ties.items() for sha, *_ in tied if (id, sha) in choices):
            choice, others = choices[id, sha]
            made = trace(records[id], sha, choice, {path: marks[name] for path, name in others.items()}, self._marker)
            traces[id] += [made] if made.lines else []
        return traces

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

    def _lost(self, trace: Trace) -> bool:
        kept, _ = self._kept(trace)
        return kept >= _BACK and len(trace.lines) >= 3 if trace.removal else kept < _LOST

    def _ended(self, record: Record, given: list[int], trace: Trace, end: End) -> bool:
        """Whether the subject went with the lines, and was not merely written anew."""
        if trace.removal or trace.value:
            return record.kind == "decision" and (trace.removal or not end.kept_words)
        named, new, kindred = (
            [bool(paths) for paths in self._holders(marks, trace.aside).values()]
            for marks in (given, trace.names, trace.kindred)
        )
        if new and not any(new):
            return end.kept_words < 0.8 or end.replaced < _DELETED
        if record.kind != "decision" or not trace.sure:
            return False
        title, words = self._titles.get(end.commit, ""), index_terms(record.statement)
        shared = len(words & index_terms(taken_out(title)))
        if shared >= min(2, len(words)) and not any(new):
            return True
        deleted = end.replaced < _DELETED and len(trace.lines) >= _TELLING and len(trace.words) >= 2
        return deleted and end.kept_words < 0.5 and not any(named) and not any(kindred)

    def _taken_up(self, record: Record, names: list[int], traces: Sequence[Trace]) -> dict[str, set[int]]:
        """Returns where a thing that was turned down or only proposed is in the code all the same."""
        if removes(record):
            return {}
        named = self._holders(names, aside=False)
        if record.status == "rejected" and named and all(named.values()):
            return _by_file(named)
        words = len(index_terms(record.statement))
        return next(filter(None, (self._seen(one) for one in traces if one.names or len(one.words) > words / 2)), {})

    def _never_landed(self, record: Record, names: list[int]) -> bool:
        """Whether its chat edited code that no commit took in, and the repository has long gone on without it."""
        if self._cut or record.kind != "decision" or not record.as_of or not names or removes(record):
            return False
        if record.sha or record.landed_in or any(self._places.get(name) for name in names):
            return False
        paths = [path for path in record.paths if path in self._file_names]
        said = datetime.fromisoformat(record.as_of).timestamp()
        later = [at for at, _ in self._commits.values() if at > said] if paths else []
        if len(later) < _MOVED_ON_COMMITS or max(later) < said + _MOVED_ON_SECONDS:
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
