"""Whether the logs held in a folder were held in a given repository, by the commits, files and branches they show."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise

from ...text import shell
from ...text.wordlists import SCAFFOLD_WORDS, SOFTWARE_WORDS, word_set
from .model import path_key

SHORT = 7  # the fewest characters to which git cuts a hash
_ENOUGH = 5  # a telling file is 1 point, or 2 if the repository committed it soon after the log changed it
_BRANCH = 3  # points; never enough alone, since one piece of work has one branch name in several repositories
_FOLDER = 3  # points; a folder may be emptied and used again
_AGREEING = 2 / 3  # the share of telling files that the history must have
_FEWEST_AGAINST = 4  # so many telling files, most of them unknown, outweigh a shared commit
_SOON = timedelta(days=2)
# Where git itself prints a commit. A hash further into a line may be a dependency's, in a lock file.
_PRINTED = re.compile(
    r"(?m)^(?:[*|\\/ ]*(?:commit |HEAD (?:is now at |detached at )?|Updating )?|\[[^\]\n]+ "
    r"|[a-z ]*rebase[a-z ;]+ onto )"
    r"([0-9a-f]{7,40})(?=[\s\]]|\.\.|$)"
)
_OWN_HISTORY = word_set("""
    blame cherry-pick checkout commit log merge pull push rebase reflog reset rev-list rev-parse show status worktree
""")
_MERGED = re.compile(
    r"Merge (?:pull request #\d+ from [^/\s]+/(\S+)|(?:remote-tracking )?branch '(?:origin/)?([^']+)')"
)
_COMMON = SOFTWARE_WORDS | SCAFFOLD_WORDS
_FILE = re.compile(r"[^*?|{}\n]*\w\.[A-Za-z]\w{0,7}")  # a search's pattern is logged as a read too
_ROOTED = re.compile(r"[/~$%]|[a-z]:/")


@dataclass
class Traces:
    """What logs show of the repository that they were held in."""

    hashes: set[str] = field(default_factory=set)
    branches: set[str] = field(default_factory=set)
    touched: set[str] = field(default_factory=set)  # whole paths
    written: set[str] = field(default_factory=set)  # those of them that may be new
    changed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by file, the times

    def add_command(self, command: str, output: str, cwd: str, folder: str) -> None:
        """`cwd` is where the command began, and `folder` where the log was held."""
        if _asks_own_history(command, cwd, folder):
            self.hashes.update(found for found in _PRINTED.findall(output) if not found.isdecimal())

    def add_file(self, kind: str, path: str, at: str | None, cwd: str) -> None:
        if not _FILE.fullmatch(path):
            return
        file = _resolved(path, cwd)
        self.touched.add(file)
        if kind == "write":
            self.written.add(file)
        if kind != "read":
            self.changed[file] += filter(None, [at])


@dataclass
class History:
    """What a repository that was read has had."""

    hashes: list[str] = field(default_factory=list)
    branches: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)  # in which logs that are known to be its own were held
    files: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by path, its commits' times

    def add_commit(self, id: str, subject: str, at: str | None, paths: list[str]) -> None:
        self.hashes.append(id)
        if merged := _MERGED.match(subject):
            self.branches.add(merged[1] or merged[2])
        self.add_files(paths, at)

    def add_files(self, paths: list[str], at: str | None = None) -> None:
        for path in paths:
            self.files[path.casefold()] += filter(None, [at])

    def add_log(self, cwd: str | None, branch: str | None) -> None:
        self.branches.update(filter(None, [branch]))
        self.folders.update([_resolved(".", cwd)] if cwd else [])

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.hashes)

    def has_commit(self, prefix: str) -> bool:
        n = bisect_left(self._sorted, prefix)
        return n < len(self._sorted) and self._sorted[n].startswith(prefix)


@dataclass(frozen=True, slots=True)
class Evidence:
    commits: tuple[str, ...]  # that git printed there, and the repository has
    branch: str | None
    same_folder: bool  # as other logs of the repository, so that only the remote has changed
    known: int  # telling files that the history has
    unknown: int
    committed: int  # of the known ones

    @property
    def against(self) -> bool:
        """A project that began as a copy of another has its commits, but soon has files of its own."""
        return self.unknown >= _FEWEST_AGAINST and self.unknown > self.known

    @property
    def points(self) -> int:
        """By files and branches alone."""
        agreeing = self.known > 0 and self.known >= _AGREEING * (self.known + self.unknown)
        return agreeing * (self.known + self.committed + _BRANCH * bool(self.branch) + _FOLDER * self.same_folder)

    def suffices(self, by_commits_only: bool) -> bool:
        return not self.against and (bool(self.commits) or (not by_commits_only and self.points >= _ENOUGH))

    def __str__(self) -> str:
        more = f" and {len(self.commits) - 1:,} more" if self.commits[1:] else ""
        files = f"{self.known:,} of the {self.known + self.unknown:,} distinctive files touched there"
        parts = [
            self.commits and f"the commit {self.commits[0][:8]}{more} that git printed there",
            self.branch and f"the branch {self.branch}",
            self.same_folder and "other logs in that very folder",
            self.known and files,
        ]
        return "; ".join(part for part in parts if isinstance(part, str))


def weigh(traces: Traces, cwd: str, history: History) -> Evidence:
    """The folder may lie below the top of the repository, so each folder above it is tried as the top too."""
    folder = f"{_resolved('.', cwd)}/"
    telling = [file for file in traces.touched if file.startswith(folder) and _is_telling(file[len(folder) :])]
    found = []
    for top in (n + 1 for n, sign in enumerate(folder) if sign == "/"):
        known = {file for file in telling if file[top:] in history.files}
        # A file that a log made may never have been committed, and so says nothing against a repository.
        unknown = set(telling) - known - traces.written
        soon = sum(_followed(traces.changed.get(file, []), history.files[file[top:]]) for file in known)
        found.append((len(known), len(unknown), soon))
    commits = tuple(sorted({id[:SHORT] for id in traces.hashes if history.has_commit(id)}))
    branch = min((name for name in traces.branches & history.branches if _has_own_word(name)), default=None)
    return Evidence(commits, branch, folder[:-1] in history.folders, *max(found))


def _followed(changes: list[str], commits: list[str]) -> bool:
    edited, committed = (list(map(datetime.fromisoformat, times)) for times in (changes, commits))
    return any(timedelta(0) <= later - earlier <= _SOON for earlier in edited for later in committed)


def _is_telling(path: str) -> bool:
    """Not a tool's file, nor one whose every word an unrelated project of the same kind would use too."""
    parts = path.split("/")
    hidden = any(part.startswith(".") or part in ("node_modules", "vendor", "ui") for part in parts)
    return not hidden and _has_own_word("/".join([*parts[:-1], parts[-1].partition(".")[0]]))


def _has_own_word(name: str) -> bool:
    words = re.findall(r"[^\W\d_]{3,}", name.casefold())
    return any(_COMMON.isdisjoint((word, word.removesuffix("s"))) for word in words)


def _resolved(path: str, cwd: str) -> str:
    path = path_key(path)
    whole = posixpath.normpath(path if _ROOTED.match(path) else path_key(cwd) + path)
    return re.sub(r"^(?:/mnt)?/([a-z])(?=/)", r"\1:", whole)  # a drive, as Git Bash and WSL spell it


def _asks_own_history(command: str, cwd: str, folder: str) -> bool:
    """Git was asked about the folder's own repository, and no part of the command went to another."""
    own, asked = _resolved(".", folder), False
    if _resolved(".", cwd) != own:
        return False
    for words in _simple_commands(command):
        git = words.index("git") if "git" in words[:2] else None
        moves = words[1:2] if words[0].lower() in ("cd", "pushd", "set-location") else []
        if git is not None:
            moves = [after for before, after in pairwise(words) if before == "-C"]
            if any(word.startswith("--git-dir") or word in ("clone", "submodule", "ls-remote") for word in words):
                return False
            asked |= not _OWN_HISTORY.isdisjoint(words[git + 1 : git + 5])
        if words[0] == "gh" or any(_resolved(to, cwd) != own for to in moves):
            return False
    return asked


def _simple_commands(command: str) -> Iterator[list[str]]:
    return ([shell.unquoted(w, escapes=False) for w in one.words] for one in shell.commands(command) if one.words)
