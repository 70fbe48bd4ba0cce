"""What the commits behind records did to the files of a change."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from ...sources.git import changes
from ...sources.git.contents import commits_among
from ...sources.git.log import GitError, shallow
from ...sources.git.repositories import Repository
from .change import FileChange
from .lines import Lines
from .watched import Watched

_PATHS = 100  # for one call of git: Windows allows a command line some 32,000 characters


@dataclass(frozen=True, eq=False)
class Origin:
    """One commit's change to one file."""

    commit: str
    went: Lines
    came: Lines

    @cached_property
    def brought(self) -> set[tuple[str, ...]]:
        return self.came.phrases - self.went.phrases

    @cached_property
    def took(self) -> set[tuple[str, ...]]:
        return self.went.phrases - self.came.phrases


def origins_of(
    repository: Repository, watched: Sequence[Watched], files: Sequence[FileChange]
) -> dict[str, dict[Watched, list[Origin]]]:
    """Returns them by path and record. A commit that the clone lacks is passed over."""
    records: dict[str, list[Watched]] = defaultdict(list)
    for one in watched:
        for commit in filter(str.isalnum, one.commits):
            records[commit].append(one)
    paths = {file.old_path or file.path: file.path for file in files}
    found: dict[str, dict[Watched, list[Origin]]] = {path: defaultdict(list) for path in paths.values()}
    with suppress(GitError):
        held = dict.fromkeys(sorted(set(commits_among(repository, list(records))) - shallow(repository)), "")
        for start in range(0, len(paths), _PATHS):
            some = list(paths)[start : start + _PATHS]
            for commit, edits in changes.edits(repository, held, paths.__contains__, some):
                for edit in edits:
                    went, came = (_lines(edit, side) for side in (0, 1))
                    origin = Origin(commit, went, came)
                    for one in records[commit]:
                        found[paths[edit.path]][one].append(origin)
    return found


def _lines(edit: changes.Edit, side: int) -> Lines:
    return Lines(tuple(row.decode(errors="replace") for hunk in edit.hunks for row in hunk[side]), edit.path)
