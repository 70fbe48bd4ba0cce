"""What commits changed, and what stands at HEAD. Git is asked in batches, and all that is returned is raw."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from .contents import git_output
from .log import GitError, run_git
from .repositories import Repository

LARGEST = 500_000  # bytes; a larger file is data, or was generated
_MOST_FAILURES = 20

_DIFF = (
    "-c", f"core.bigFileThreshold={LARGEST}", "diff-tree", "--stdin", "--root", "-r", "--no-ext-diff", "--no-textconv",
    "--no-color", "--ignore-submodules=all", "--format=%x00%H",
)  # fmt: skip
_HUNK = re.compile(rb"\n@@ [^\n]*")
_HEADER = re.compile(rb"(?m)^(?:(?:--- a/|rename from )(.*)|(?:\+\+\+ b/|rename to )(.*)|index (\w+)\.\.)")
_RAW = re.compile(rb"\0([0-9a-f]{40,64})\0|:\d+ \d+ (\w+) (\w+) [A-Z]\0([^\0]*)(?=\0)")


@dataclass(frozen=True, slots=True)
class Edit:
    """What one commit did to one file."""

    path: str
    old_path: str
    old_blob: str  # all zeros for a new file
    hunks: list[tuple[list[bytes], list[bytes]]]  # the lines that went, and those that came


@dataclass(frozen=True, slots=True)
class Version:
    commit: str
    before: str  # blob ids
    after: str


def head(repository: Repository) -> str:
    """Returns nothing if there is no commit, or git cannot tell."""
    with suppress(GitError, OSError):
        return git_output(repository, "rev-list", "--max-count=1", "HEAD", "--").decode().strip()
    return ""


def commits(repository: Repository, *revisions: str) -> dict[str, tuple[int, str]]:
    """Returns each commit's time and first parent, newest first."""
    lines = git_output(repository, "rev-list", "--timestamp", "--parents", *revisions, "--").decode().splitlines()
    return {sha: (int(at), parents[0] if parents else "") for at, sha, *parents in map(str.split, lines)}


def tree(repository: Repository, commit: str) -> dict[str, str]:
    """Returns the blob of each ordinary file, by path."""
    listing = git_output(repository, "ls-tree", "-r", "-l", "-z", "--full-tree", commit)
    files = re.findall(rb"100\d+ blob (\w+) +(\d+)\t([^\0]*)\0", listing)
    return {path.decode("utf-8", "replace"): blob.decode() for blob, size, path in files if int(size) <= LARGEST}


def blobs(repository: Repository, names: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Streams the content of each blob id or `commit:path`; it is empty if there is no such file."""
    if names:
        with run_git(repository, ("cat-file", "--batch", "--buffer"), names) as output:
            for name in names:
                size = output.readline().rpartition(b" ")[2].strip()
                yield name, output.read(int(size) + 1)[:-1] if size.isdigit() else b""


def edits(
    repository: Repository, parents: dict[str, str], wanted: Callable[[str], bool] = bool, paths: Sequence[str] = ()
) -> Iterator[tuple[str, list[Edit]]]:
    """Streams what each commit changed against the given parent, in the files whose paths are wanted.

    With `paths`, git looks at no other file, which is far quicker.
    A commit whose files the clone lacks is left out. Git stops at such a one, and is started again a few times.
    """
    waiting, failures = dict(parents), 0
    alone = 0  # git may fail before it names a commit or after, so either of the next two can be the cause
    while waiting:
        batch = dict(islice(waiting.items(), 1 if alone else None))
        try:
            for sha, patch in _patches(repository, batch, paths):
                del waiting[sha]
                yield sha, [edit for file in patch.split(b"\ndiff --git ")[1:] if (edit := _edit(file, wanted))]
        except GitError:
            if (failures := failures + 1) > _MOST_FAILURES:
                raise
            if not alone:
                alone = 2
                continue
        waiting, alone = {sha: parent for sha, parent in waiting.items() if sha not in batch}, max(alone - 1, 0)


def _patches(repository: Repository, parents: dict[str, str], paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    options = (*_DIFF, "--always", "-p", "-U0", "-M", "-l200", "--full-index", "--src-prefix=a/", "--dst-prefix=b/")
    options += ("--", *paths)
    sha, lines = "", []
    with run_git(repository, options, [f"{sha} {parent}".strip() for sha, parent in parents.items()]) as output:
        for line in output:
            if line.startswith(b"\0"):
                if sha:
                    yield sha, b"".join(lines)
                sha, lines = line[1:].decode().strip(), [b"\n"]
            else:
                lines.append(line)
    # Only now is it known that git did not stop in the middle of the last one.
    if sha:
        yield sha, b"".join(lines)


def _edit(patch: bytes, wanted: Callable[[str], bool]) -> Edit | None:
    header, *hunks = _HUNK.split(patch)
    found = _HEADER.findall(header)
    old, new, blob = (next((one[n] for one in found if one[n]), b"").decode("utf-8", "replace") for n in range(3))
    old, new = (old or new).rstrip("\t"), (new or old).rstrip("\t")
    if not (new and wanted(new)):
        return None
    return Edit(new, old, blob, [(_side(hunk, b"\n-"), _side(hunk, b"\n+")) for hunk in hunks])


def _side(hunk: bytes, sign: bytes) -> list[bytes]:
    return [line.partition(b"\n")[0] for line in hunk.split(sign)[1:]]


def versions(repository: Repository, commits: Sequence[str]) -> dict[str, list[Version]]:
    """Returns what these commits did to each path, in their order. Merges are passed over."""
    found: dict[str, list[Version]] = defaultdict(list)
    commit = ""
    listing = git_output(repository, *_DIFF, "--raw", "-z", "--no-renames", "--no-abbrev", ids=commits)
    for sha, before, after, path in _RAW.findall(listing):
        if sha:
            commit = sha.decode()
        else:
            found[path.decode("utf-8", "replace")].append(Version(commit, before.decode(), after.decode()))
    return found
