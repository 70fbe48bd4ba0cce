"""Ties records to commits, and reads from those the traces to look for."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import NamedTuple

import numpy as np

from ....knowledge.records import Record
from ....sources.git import changes
from ....sources.git.log import shallow
from ....sources.git.repositories import Repository
from ....text.file_kinds import is_aside, is_code
from ....text.terms import index_terms
from .cache import Cache
from .marks import Marker, among
from .tracing import Choice, Trace, blocks_of, choose, removes, trace

_MOST_TIES = 4
_SUBJECT = 0.7  # of a statement's words, in a commit's subject
_BEFORE, _AFTER = 6 * 3600, 7 * 86400  # seconds around a statement, in which a commit may bring in its names
_MOST_NEAR, _MOST_SEARCHED = 40, 600  # commits, for one record and for all


class Tie(NamedTuple):
    commit: str
    own: bool  # it is about the record
    whole: bool  # and about nothing else


class History:
    def __init__(self, repository: Repository, head: str) -> None:
        self.commits = changes.commits(repository, "--date-order", head)
        self.unmerged = changes.commits(repository, "--date-order", "--branches", "--remotes", f"^{head}")
        self.cut = shallow(repository)  # the oldest commits of a shallow clone, which seem to add every file
        self.parents = {sha: parent for sha, (_, parent) in (self.commits | self.unmerged).items()}
        self.worked_on: dict[str, int] = defaultdict(int)  # the time of the last commit on an unmerged one's branch
        for sha, (at, parent) in self.unmerged.items():
            self.worked_on[sha] = max(self.worked_on[sha], at)
            self.worked_on[parent] = max(self.worked_on[parent], self.worked_on[sha])


class Tracer:
    def __init__(
        self, repository: Repository, history: History, cache: Cache, marker: Marker, titles: Mapping[str, str]
    ) -> None:
        self._repository, self._history, self._cache = repository, history, cache
        self._marker, self._titles = marker, titles

    def ties(self, record: Record) -> list[Tie]:
        own = [record.sha or "", *record.linked("implemented_by")]
        tied = [sha for sha in dict.fromkeys([*own, *record.landed_in]) if sha in self._history.parents]
        return [
            Tie(sha, sha in own, sha in own and self._is_subject(record, sha))
            for sha in tied[:_MOST_TIES]
            if sha not in self._history.cut
        ]

    def _is_subject(self, record: Record, sha: str) -> bool:
        words = index_terms(record.statement)
        return len(words & index_terms(self._titles.get(sha, ""))) > _SUBJECT * len(words)

    def ties_by_name(self, records: Mapping[str, Record], names: Mapping[str, list[int]]) -> dict[str, list[Tie]]:
        """Ties each record to the first commit soon after it that brought in most of these names of its own."""
        times = sorted((at, sha) for sha, (at, _) in self._history.commits.items() if sha not in self._history.cut)
        near: dict[str, list[str]] = {}
        for id, record in records.items():
            if names.get(id) and record.as_of and not removes(record):
                said = datetime.fromisoformat(record.as_of).timestamp()
                first = bisect_left(times, (said - _BEFORE, ""))
                near[id] = [sha for at, sha in times[first : first + _MOST_NEAR] if at <= said + _AFTER]
        searched = {sha for own in near.values() for sha in own}
        latest = [sha for _, sha in times if sha in searched][-_MOST_SEARCHED:]
        brought = self._cache.get("brought", {sha: sha for sha in latest}, self._brought)
        ties: dict[str, list[Tie]] = {}
        for id, own in near.items():
            counts = [len(among(names[id], np.frombuffer(brought.get(sha, b""), "<u4"))) for sha in own]
            if any(counts):
                ties[id] = [Tie(own[counts.index(max(counts))], own=False, whole=False)]
        return ties

    def _brought(self, commits: list[str]) -> Iterator[tuple[str, bytes]]:
        for sha, edits in changes.edits(
            self._repository, {sha: self._history.parents[sha] for sha in commits}, is_code
        ):
            hunks = [hunk for edit in edits if not is_aside(edit.path) for hunk in edit.hunks]
            went, came = (self._marker.file(b"\n".join(b"\n".join(hunk[side]) for hunk in hunks)) for side in (0, 1))
            yield sha, np.setdiff1d(came, went, assume_unique=True).tobytes()

    def traces(self, records: Mapping[str, Record], ties: Mapping[str, list[Tie]]) -> dict[str, list[Trace]]:
        basis = {id: (records[id].statement, records[id].paths, tied) for id, tied in ties.items() if tied}
        found = self._cache.values("trace", basis, lambda new: self._read(records, {id: ties[id] for id in new}))
        return {id: [Trace(*fields) for fields in own] for id, own in found.items()}

    def _read(self, records: Mapping[str, Record], ties: Mapping[str, list[Tie]]) -> dict[str, list[Trace]]:
        asking: dict[str, list[tuple[Record, Tie]]] = defaultdict(list)
        for id, tie in ((id, tie) for id, tied in ties.items() for tie in tied):
            asking[tie.commit].append((records[id], tie))
        choices: dict[tuple[str, str], tuple[Choice, dict[str, str]]] = {}
        for sha, edits in changes.edits(self._repository, {sha: self._history.parents[sha] for sha in asking}, is_code):
            blocks = blocks_of(edits)
            for record, tie in asking[sha]:
                # Of a commit that took in an exchange's edits, only the edited files count.
                anywhere = tie.own or record.sha or sha not in record.landed_in
                near = [block for block in blocks if anywhere or block.edit.path in record.paths]
                if choice := choose(record, near, tie.own, tie.whole):
                    files = (block.edit for block in choice.blocks)
                    others = {edit.path: f"{sha}:{edit.path}" if choice.removal else edit.old_blob for edit in files}
                    choices[record.id, sha] = choice, others
        names = sorted({name for _, others in choices.values() for name in others.values()})
        marks = {name: self._marker.file(content) for name, content in changes.blobs(self._repository, names)}
        traces: dict[str, list[Trace]] = defaultdict(list)
        for id, sha in ((id, sha) for id, tied in ties.items() for sha, *_ in tied if (id, sha) in choices):
            choice, others = choices[id, sha]
            made = trace(records[id], sha, choice, {path: marks[name] for path, name in others.items()}, self._marker)
            traces[id] += [made] if made.lines else []
        return traces
