"""A change that is under way: the work tree or the index against HEAD, or a branch against its base.

Files are read as they lie, so that git starts no filter. All that is returned is raw.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .changes import LARGEST, blobs
from .contents import git_output
from .log import GitError, run_git
from .repositories import Repository

_RAW = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (?:[RC]\d*\0([^\0]*)|[ADMT]\d*)\0([^\0]*)\0")


class Versions(NamedTuple):
    """A side is empty if there is no such file, and None if it is too large or cannot be read."""

    path: str
    old_path: str
    before: bytes | None
    after: bytes | None


def commit_named(repository: Repository, name: str) -> str:
    """Returns the commit that a branch, tag or hash names, or nothing."""
    with suppress(GitError):
        arguments = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
        return git_output(repository, *arguments).decode().strip()
    return ""


def merge_base(repository: Repository, one: str, other: str) -> str:
    """Returns nothing if the two commits share no history in this clone."""
    with suppress(GitError):
        return git_output(repository, "merge-base", one, other).decode().strip()
    return ""


def changed(
    repository: Repository, commit: str, wanted: Callable[[str], bool], *, staged: bool, untracked: bool
) -> Iterator[Versions]:
    """Streams the ordinary files that may differ from a commit, in the index or else in the work tree."""
    options = ("diff-index", "--raw", "-z", "--no-abbrev", "--ignore-submodules=all")
    options += ("--cached", "-M", "-l200") if staged else ("--no-renames",)
    with run_git(repository, (*options, commit, "--"), index=_hooks_index(repository) if staged else None) as output:
        listed = [[os.fsdecode(part) for part in row] for row in _RAW.findall(output.read())]
    rows = {
        path: (old or path, before, after)
        for *modes, before, after, old, path in listed
        if all(mode.startswith(("100", "000")) for mode in modes)
    }
    if untracked:
        others = os.fsdecode(git_output(repository, "ls-files", "-z", "--others", "--exclude-standard"))
        rows = {path: (path, "0", "0") for path in others.split("\0") if path and not path.endswith("/")} | rows
    paths = sorted(filter(wanted, rows))
    names = [name for path in paths for name in rows[path][1 : 2 + staged] if name.strip("0")]
    sizes = re.findall(
        r"(?m)^(\w+) blob (\d+)$", git_output(repository, "cat-file", "--batch-check", ids=names).decode()
    )
    small = {name for name, size in sizes if int(size) <= LARGEST}
    contents = blobs(repository, [name for name in names if name in small])

    def stored(name: str) -> bytes | None:
        return next(contents)[1] if name in small else None if name.strip("0") else b""

    for path in paths:
        old, before, after = rows[path]
        yield Versions(path, old, stored(before), stored(after) if staged else on_disk(repository.root / path))


def on_disk(file: Path) -> bytes | None:
    """Returns nothing for a link or a missing file, and None for one that is too large or cannot be read."""
    try:
        if file.is_symlink() or not file.is_file():
            return b""
        return file.read_bytes() if file.stat().st_size <= LARGEST else None
    except OSError:
        return None


def holding(repository: Repository, commit: str, word: str) -> list[str]:
    """Returns the files of a commit that have this word, in any case."""
    with suppress(GitError):  # which is also how git says that there is none
        found = git_output(repository, "grep", "-l", "-z", "-I", "-i", "-F", "--no-color", "-e", word, commit, "--")
        return [os.fsdecode(path).partition(":")[2] for path in found.split(b"\0") if path]
    return []


def _hooks_index(repository: Repository) -> Path | None:
    """`git commit -a` stages into an index of its own, and names it to the pre-commit hook."""
    index = Path(os.environ.get("GIT_INDEX_FILE", "")).resolve()
    return index if index.parent == repository.git_dir and index.is_file() else None
