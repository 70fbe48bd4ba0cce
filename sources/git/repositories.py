"""Which repository a folder belongs to, and what it is called. Only its remote takes a run of git."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile
from pathlib import Path

from .program import GitError, ask_git
from .remotes import Remote, configured_remote, settings_in

# The start of a path that names a drive, a user or a temporary folder, and so says nothing of a project.
_PLACE = re.compile(
    r"""(?:/\?)?(?:/wsl[^/]*/[^/]+)?(?:/[a-z]:|(?:/mnt|/cygdrive)?/[a-z](?=/))?
        (?: (?:/private)?/var/folders/[^/]+/[^/]+/T | (?:/private)?(?:/var)?/tmp | /Windows/(?:Temp|System32) | /root
          | (?:/var)?/(?:home|Users)(?:/[^/]+(?:/AppData/Local/Temp)?)? | /Volumes/[^/]+ )?(?=/|$)""",
    re.IGNORECASE | re.VERBOSE,
)
# Folders in which people keep their projects.
_SHELF = re.compile(
    r"~|src|sources?|code|coding|dev|development|(?:\w*projects?)|repos?|repositories|git|github|gitlab|go|work"
    r"|workspaces?|(?:my )?documents|desktop|downloads|dropbox|onedrive(?: - .*)?|opt|srv|usr|var|www|mnt|app",
    re.IGNORECASE,
)
# Folders that are found inside a project.
_INSIDE = re.compile(
    r"\..+|src|libs?|apps?|packages|crates|cmd|pkg|internal|tests?|docs?|scripts|frontend|backend|client|server"
    r"|node_modules|worktrees",
    re.IGNORECASE,
)
# Files that are found at the top of one.
_AT_THE_TOP = re.compile(
    r"(?:readme|claude|agents|gemini)\.md|package\.json|pyproject\.toml|cargo\.toml|go\.mod|pom\.xml|gemfile|.+\.sln",
    re.IGNORECASE,
)
_SCRATCH = re.compile(
    r"\..*|\[.*|te?mp(?:[._-]\w+|\w{8})?|scratch|sandbox|test|untitled(?: folder)?|new folder.*|[\da-f-]{12,}|\d+",
    re.IGNORECASE,
)
# Tools that keep every repository's worktrees in one folder, and how many levels below it they put its name.
_WORKTREE_KEEPERS = {".codex": 2, "vibe-kanban": 2, ".cursor": 1, ".windsurf": 1}


@dataclass(frozen=True, slots=True)
class Repository:
    root: Path  # the working tree, or the folder of a bare repository
    git_dir: Path  # holds this working tree's HEAD
    common_dir: Path  # holds the branches and the configuration, which all worktrees share

    @property
    def bare(self) -> bool:
        return self.root == self.git_dir

    @property
    def main_root(self) -> Path:
        """Where the repository itself is, when `root` is one of its worktrees."""
        if self.git_dir == self.common_dir:
            return self.root
        return self.common_dir.parent if self.common_dir.name.startswith(".") else self.common_dir

    @property
    def name(self) -> str:
        return self.main_root.name.removesuffix(".git") or self.main_root.parent.name or "repository"

    @property
    def remote(self) -> Remote | None:
        config = read_small(self.common_dir / "config")
        return _remote(self.root, config) if re.search(r"(?i)\[\s*(?:remote|include)", config) else None

    @property
    def branches(self) -> set[str]:
        """The names of its own branches, and of its remotes'."""
        common = self.common_dir
        loose = "\n".join(file.relative_to(common).as_posix() for file in (common / "refs").rglob("*"))
        return set(
            re.findall(r"(?m)\brefs/(?:heads|remotes/[^/\n]+)/(.+)$", read_small(common / "packed-refs") + loose)
        )


@lru_cache(maxsize=256)
def _remote(root: Path, config: str) -> Remote | None:
    """Git knows the user's settings and the included ones. It leaves out those of a repository that it refuses."""
    try:
        listed = re.findall(r"([^\0\n]+)\n([^\0]*)\0", ask_git(root, "config", "--list", "-z"))
    except (GitError, OSError):
        listed = []
    return configured_remote([*listed, *settings_in(config)])


def open_repository(path: Path) -> Repository | None:
    """The repository whose top is `path`: a working tree, a worktree, a submodule or a bare repository."""
    try:
        root = path.resolve()
        root = root.parent if root.name == ".git" else root
        pointer = read_small(root / ".git")
        linked = root / pointer.removeprefix("gitdir:").strip() if pointer.startswith("gitdir:") else root / ".git"
        for git_dir in (linked, root):
            if (git_dir / "HEAD").is_file():
                common_dir = (git_dir / read_small(git_dir / "commondir").strip()).resolve()
                if (common_dir / "objects").is_dir():
                    return Repository(root, git_dir.resolve(), common_dir)
    except (OSError, ValueError, RuntimeError):
        pass
    return None


def enclosing_repository(cwd: str) -> Repository | None:
    """The repository on this machine that holds a folder, which need not exist any more."""
    path = Path(cwd)
    # Merely looking at a network path makes Windows sign in to the host that a log names.
    if not path.is_absolute() or cwd.replace("\\", "/").startswith("//"):
        return None
    for folder in (path, *path.parents):
        # A user's folder may be a repository of dotfiles, which does not make it the project of all below it.
        if not own_parts(str(folder)) or folder == Path.home():
            break
        if repository := open_repository(folder):
            return repository
    return None


@lru_cache(maxsize=4096)
def repository_name(cwd: str | None, remote: str | None) -> str | None:
    """The name of the repository that a log was held in: from the disk, else the remote, else the look of the path."""
    if cwd and (repository := enclosing_repository(cwd)):
        return repository.name
    if remote and (address := Remote.parse(remote)) and not _SHELF.fullmatch(address.name):
        return address.name
    return name_in_path(cwd) if cwd else None


def own_parts(path: str) -> list[str]:
    """The folders of a POSIX or Windows path, less the drive and the user's or temporary folder."""
    slashed = "/" + re.sub(r"[\\/]+", "/", path.strip()).strip("/")
    place = _PLACE.match(slashed)
    return [part for part in slashed[place.end() if place else 0 :].split("/") if part]


def name_in_path(cwd: str) -> str | None:
    """The folder that is most likely the top of a project, for a path that cannot be looked at."""
    parts = own_parts(cwd)
    for n, part in enumerate(parts):
        if part == "worktrees" and n and (depth := _WORKTREE_KEEPERS.get(parts[n - 1])):
            return next(iter(parts[n + depth :]), None)
        if beside := re.fullmatch(r"(.+)[._-]worktrees", part):
            return beside[1] if not part.startswith(".") else next(iter(parts[n + 1 :]), None)
    while parts and _SHELF.fullmatch(parts[0]):
        del parts[0]
    top = next((parts[n - 1] for n in range(1, len(parts)) if _INSIDE.fullmatch(parts[n])), parts[-1] if parts else "")
    return None if not top or _SCRATCH.fullmatch(top) or _SHELF.fullmatch(top) else top


def folder_worked_in(paths: Iterable[str]) -> str | None:
    """For a log that names no folder: the top of the project that holds two thirds of the files that it touched."""
    slashed = {path.replace("\\", "/") for path in paths}
    files = {path for path in slashed if _is_a_persons(path)}
    held = Counter({top: sum(file.startswith(f"{top}/") for file in files) for top in set(map(_top_of, files)) if top})
    top = min(held, key=lambda top: (-held[top], top), default=None)
    return top if top and held[top] >= max(2, len(files) * 2 / 3) else None


def _is_a_persons(path: str) -> bool:
    """Not a file of the system's, nor one in a tool's own folder such as `~/.claude`."""
    parts = own_parts(path)
    placed = re.match(r"/(?!/)|[A-Za-z]:/", path) and len(parts) < len(path.strip("/").split("/"))
    return bool(placed and parts) and not parts[0].startswith(".") and parts[0] not in ("AppData", "Library")


def _top_of(file: str) -> str | None:
    """Only a folder that shows itself to be a top, by what lies directly in it."""
    parts = list(dropwhile(_SHELF.fullmatch, own_parts(file)))
    for n, part in enumerate(parts[1:], 1):
        if _INSIDE.fullmatch(part) or _AT_THE_TOP.fullmatch(part):
            return file.rstrip("/").rsplit("/", len(parts) - n)[0]
    return None


def read_small(file: Path) -> str:
    """One of git's own files, or nothing if it is not there."""
    try:
        return file.read_text(encoding="utf-8", errors="surrogateescape") if file.is_file() else ""
    except OSError:
        return ""
