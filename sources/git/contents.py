"""The files of a repository: every version in its history, and what lies in its working tree.

Listing reads no content, so a caller can choose what to read by name and size. All that is returned is raw.
"""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...text import echo
from ...text.decoding import decode
from .log import run_git
from .repositories import Repository

LARGEST = 4_000_000  # bytes; no chat holds a larger file
_BATCH = 16_000_000
# Installed packages, caches and saved transcripts: a file there is nobody's saved copy.
_PASSED_OVER = {
    ".git", ".hg", ".svn", "node_modules", "__pycache__", "site-packages", ".tox", ".next", ".gradle", ".terraform",
    ".specstory",
}  # fmt: skip
_CACHE_MARKS = {"pyvenv.cfg", "CACHEDIR.TAG"}
_CHANGE = re.compile(rb"\x01([0-9a-f]{40,64})\0|:[:0-9a-f ]* ([0-9a-f]{40,64}) [A-Z]+\0([^\0]*)\0")


@dataclass(frozen=True, slots=True)
class File:
    root: Path
    path: str  # relative, with forward slashes
    size: int
    version: str  # the blob id, or the size and time of a file in the working tree
    commit: str | None = None  # the first that held it at this path; None in the working tree
    repository: Repository | None = None  # likewise
    middle: bool = False  # neither the first nor the latest version of its path


def tips(repository: Repository) -> str:
    """Changes whenever the history does."""
    return git_output(repository, "rev-list", "--all", "--no-walk=unsorted").decode("ascii")


def paths_at_head(repository: Repository) -> list[str]:
    listing = git_output(repository, "ls-tree", "-r", "-z", "--name-only", "--full-tree", "HEAD")
    return listing.decode("utf-8", "replace").split("\0")[:-1]


def commits_among(repository: Repository, prefixes: Sequence[str]) -> list[str]:
    """The full hashes of those that name a commit in its object store, even one that a rebase left on no branch."""
    listing = git_output(repository, "cat-file", "--batch-check", ids=prefixes) if prefixes else b""
    return re.findall(r"(?m)^([0-9a-f]+) commit ", listing.decode("ascii", "replace"))


def history(repository: Repository) -> list[File]:
    """On all branches, tags and the stash, oldest first."""
    log = git_output(
        repository, "log", "--all", "--reverse", "--date-order", "--root", "-c", "--raw", "-z", "--no-renames",
        "--no-abbrev", "--no-show-signature", "--no-color", "--format=%x01%H",
    )  # fmt: skip
    sizes = _blob_sizes(repository)
    paths: dict[str, dict[str, File]] = {}
    commit = ""
    for header, blob, name in _CHANGE.findall(log):
        if header:
            commit = header.decode()
        elif (size := sizes.get(blob, LARGEST + 1)) <= LARGEST:
            path, id = name.decode("utf-8", "replace"), blob.decode()
            if _PASSED_OVER.isdisjoint(path.split("/")):
                paths.setdefault(path, {}).setdefault(id, File(repository.root, path, size, id, commit, repository))
    return [
        replace(file, middle=True) if 0 < n < len(versions) - 1 else file
        for versions in paths.values()
        for n, file in enumerate(versions.values())
    ]


def working_tree(root: Path, without: Collection[Path] = ()) -> list[File]:
    """Ignored files too, but not onrecord's own pages. Links are not followed."""
    files, folders = [], [(root, "")]
    while folders:
        folder, prefix = folders.pop()
        entries: list[os.DirEntry[str]] = []
        with suppress(OSError), os.scandir(folder) as listing:
            entries = list(listing)
        if prefix and any(entry.name in _CACHE_MARKS for entry in entries):
            continue
        for entry in entries:
            with suppress(OSError):
                if entry.is_dir(follow_symlinks=False):
                    if entry.name not in _PASSED_OVER and Path(entry.path) not in without:
                        folders.append((Path(entry.path), f"{prefix}{entry.name}/"))
                elif entry.is_file(follow_symlinks=False) and not _is_page(entry):
                    status = entry.stat()
                    if status.st_size <= LARGEST:
                        stamp = f"{status.st_size}-{status.st_mtime_ns}"
                        files.append(File(root, prefix + entry.name, status.st_size, stamp))
    return sorted(files, key=lambda file: file.path)


def read(files: Sequence[File]) -> Iterator[tuple[File, str | None]]:
    """Each file with its text; None if it is binary, or a page of onrecord's. One that cannot be opened is left out."""
    batches: dict[Repository, list[File]] = {}
    size = 0
    for file in files:
        if not file.repository:
            with suppress(OSError):
                yield file, _text((file.root / file.path).read_bytes())
            continue
        batches.setdefault(file.repository, []).append(file)
        size += file.size
        if size > _BATCH:
            yield from _read_blobs(batches)
            batches, size = {}, 0
    yield from _read_blobs(batches)


def _read_blobs(batches: dict[Repository, list[File]]) -> Iterator[tuple[File, str | None]]:
    for repository, files in batches.items():
        data = git_output(repository, "cat-file", "--batch", ids=[file.version for file in files])
        position = 0
        for file in files:
            start = data.index(b"\n", position) + 1
            if data[position:start].endswith(b" missing\n"):
                position = start
            else:
                position = start + file.size + 1
                yield file, _text(data[start : position - 1])


def _text(data: bytes) -> str | None:
    text = decode(data)
    return None if "\0" in text[:8000] or text.startswith(echo.PAGE_START) else text


def _is_page(entry: os.DirEntry[str]) -> bool:
    if not entry.name.endswith(".md"):
        return False
    with Path(entry.path).open("rb") as file:
        return file.read(len(echo.PAGE_START)) == echo.PAGE_START.encode()


def _blob_sizes(repository: Repository) -> dict[bytes, int]:
    """Only of objects on this disk, so that a partial clone is never made to fetch."""
    listing = git_output(repository, "cat-file", "--batch-all-objects", "--batch-check", "--unordered", "--buffer")
    return {blob: int(size) for blob, size in re.findall(rb"(?m)^(\w+) blob (\d+)$", listing)}


def git_output(repository: Repository, *arguments: str, ids: Sequence[str] = ()) -> bytes:
    with run_git(repository, arguments, ids) as output:
        return output.read()
