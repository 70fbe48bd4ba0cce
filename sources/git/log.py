"""Running git. Only plumbing commands are used, with every setting that could alter them or start a program pinned."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from ...knowledge import programs
from ...text.decoding import decode
from ...text.times import iso
from .program import GitError, failure, find_git, inherited
from .repositories import Repository, read_small

MAX_FILES = 200  # changed files kept for one commit

# Entire's refs: those that hold agents' logs, here or at a remote, and its other branches, such as snapshots of work.
ENTIRE_LOGS = re.compile(r"refs/(?:heads|remotes/[^/]+)/entire/(?:checkpoints/.+|sessions)|refs/entire/checkpoints/.+")
_ENTIRE_BRANCHES = ("checkpoints/*", "sessions", "trails/*", "[0-9a-f]" * 7, f"{'[0-9a-f]' * 7}-{'[0-9a-f]' * 6}")

_OPTIONS = ("--no-pager", "--no-replace-objects", "--literal-pathspecs")
_SETTINGS = ("core.fsmonitor=false", "core.quotePath=false", f"core.hooksPath={os.devnull}", "protocol.allow=never")
_DIFF = (
    "diff-tree", "--stdin", "--root", "-r", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color",
    "--ignore-submodules=none", "--encoding=UTF-8",
)  # fmt: skip
_FORMAT = "--format=%H%x00%an%x00%ae%x00%at%x00%ct%x00%B%x00"


@dataclass(slots=True)
class Commit:
    hash: str
    author: str
    email: str
    written: str | None
    committed: str | None
    message: str
    files: list[tuple[str, str]] = field(default_factory=list)  # git's status letter, and the path
    more_files: int = 0


def list_commits(repository: Repository) -> list[str]:
    """Every commit on a local branch or under HEAD, oldest first. Entire's branches are nobody's work."""
    branches = (*(f"--exclude=entire/{name}" for name in _ENTIRE_BRANCHES), "--branches")
    on_a_branch = read_small(repository.git_dir / "HEAD").startswith("ref: refs/heads/entire/")
    tips = branches if on_a_branch else (*branches, "HEAD")
    with run_git(repository, ("rev-list", "--ignore-missing", "--date-order", "--reverse", *tips, "--")) as output:
        return output.read().decode("ascii").split()


def entire_refs(repository: Repository) -> list[str]:
    """Returns the refs under which Entire keeps logs."""
    arguments = ("for-each-ref", "--format=%(refname)", "refs/entire", "refs/heads/entire", "refs/remotes/*/entire/**")
    with run_git(repository, arguments) as output:
        return list(filter(ENTIRE_LOGS.fullmatch, output.read().decode("utf-8", "replace").split()))


def read_commits(repository: Repository, hashes: Sequence[str], *, files: bool = True) -> Iterator[Commit]:
    """Streams these commits in the order given."""
    plain = ("rev-list", "--stdin", "--no-walk=unsorted", "--encoding=UTF-8", _FORMAT)
    # The oldest commit of a shallow clone seems to add every file.
    cut = shallow(repository)
    with run_git(repository, (*_DIFF, "--always", "--raw", "-z", _FORMAT) if files else plain, hashes) as output:
        tokens, commit = _tokens(output), None
        for token in map(str.strip, tokens):
            if commit and token.startswith(":"):
                path = next(tokens, "")
                if commit.hash in cut:
                    continue
                if len(commit.files) < MAX_FILES:
                    commit.files.append((token[-1], path))
                else:
                    commit.more_files += 1
            elif token:
                if commit:
                    yield commit
                author, email, written, committed, message = (next(tokens, "") for _ in range(5))
                commit = Commit(token.split()[-1], author, email, iso(written), iso(committed), message)
    # Only now is it known that git did not stop in the middle of the last one.
    if commit:
        yield commit


def first_dates(repository: Repository, hashes: Sequence[str], paths: Sequence[str]) -> dict[tuple[str, str], str]:
    """When each line of these files was first committed, by path and stripped line; the line "" is the file itself.

    A file that was moved keeps the dates that it had in its old place.
    """
    dates, added_by = _additions(repository, hashes, paths)
    moves = {old: new for commit, old, new in _moves(repository, set(added_by.values())) if added_by.get(new) == commit}
    if moves:
        before = hashes[: max(hashes.index(added_by[new]) for new in moves.values())]
        dates |= {(moves[old], line): at for (old, line), at in first_dates(repository, before, list(moves)).items()}
    return dates


def _moves(repository: Repository, commits: set[str]) -> Iterator[tuple[str, str, str]]:
    """The commit, the old path and the new."""
    options = (*_DIFF, "--find-renames", "--diff-filter=R", "--raw", "-z", "--format=%H")
    # A partial clone may lack the other files of a commit, and then shows no moves.
    with suppress(GitError), run_git(repository, options, sorted(commits)) as output:
        tokens, commit = _tokens(output), ""
        for token in map(str.strip, tokens):
            if token.startswith(":"):
                yield commit, next(tokens, ""), next(tokens, "")
            else:
                commit = token or commit


def _additions(
    repository: Repository, hashes: Sequence[str], paths: Sequence[str]
) -> tuple[dict[tuple[str, str], str], dict[str, str]]:
    """The dates of lines under these very paths, and the commit that added each path."""
    added_by: dict[str, str] = {}
    cut = shallow(repository)
    dates: dict[tuple[str, str], str] = {}
    options = (*_DIFF, "-p", "-U0", "--text", "--src-prefix=a/", "--dst-prefix=b/", "--format=%x00%H %at", "--")
    # Windows allows a command line some 32,000 characters.
    for start in range(0, len(paths), 100):
        with run_git(repository, (*options, *paths[start : start + 100]), hashes) as output:
            commit = date = path = ""
            for line in map(decode, output):
                if line.startswith("\0"):
                    commit, _, seconds = line[1:].partition(" ")
                    date = "" if commit in cut else iso(seconds) or ""
                elif line.startswith("+++ b/"):
                    path = line[6:].rstrip("\t\n")
                    dates.setdefault((path, ""), date)
                    added_by.setdefault(path, commit)
                elif line.startswith("+"):
                    dates.setdefault((path, line[1:].strip("\ufeff \t\r\n")), date)
    return dates, added_by


def shallow(repository: Repository) -> set[str]:
    return set(read_small(repository.common_dir / "shallow").split())


def _tokens(output: IO[bytes]) -> Iterator[str]:
    pending: list[bytes] = []
    for block in iter(partial(output.read, 1 << 16), b""):
        *whole, rest = block.split(b"\0")
        for token in whole:
            yield b"".join((*pending, token)).decode("utf-8", "replace")
            pending.clear()
        pending.append(rest)


@contextmanager
def run_git(
    repository: Repository, arguments: Sequence[str], hashes: Sequence[str] = (), index: Path | None = None
) -> Iterator[IO[bytes]]:
    """`index` is a file to read in place of the repository's own index."""
    settings = (part for setting in _SETTINGS for part in ("-c", setting))
    command = [find_git(), "-C", str(repository.root), *_OPTIONS, *settings, *arguments]
    # Files, not pipes, so that neither side can block while the other waits.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write("".join(f"{commit}\n" for commit in hashes).encode())
        given.seek(0)
        environment = _environment(repository) | ({"GIT_INDEX_FILE": str(index)} if index else {})
        with programs.start(command, stdin=given, stdout=subprocess.PIPE, stderr=errors, env=environment) as process:
            assert process.stdout
            try:
                yield process.stdout
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            errors.seek(0)
            raise failure(errors.read(1 << 16))


def _environment(repository: Repository) -> dict[str, str]:
    return inherited(repository.root) | {
        "GIT_ALLOW_PROTOCOL": "none",  # a partial clone would otherwise fetch what it lacks
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_FLUSH": "0",
    }
