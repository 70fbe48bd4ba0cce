"""Walks the paths that the user gave and names the inputs below them."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..knowledge import registry
from ..knowledge.conversation import Skip
from ..knowledge.errors import describe
from .inputs import Input, slack_files
from .layouts import BESIDE_LOGS, working_files
from .reader import Reader, readers
from .signatures import NOT_TEXT, is_debris, is_media_file, is_own_page, may_hold_chats

_NEVER_ENTERED = frozenset(
    {".git", ".hg", ".svn", "node_modules", "__pycache__", "__MACOSX", "site-packages", "$RECYCLE.BIN", ".Trash"}
)
# In a repository, chats in these folders are somebody's test data, or there are none.
_NOT_ENTERED_IN_REPOSITORIES = frozenset(
    {"test", "tests", "testdata", "test-data", "test_data", "__tests__", "spec", "fixtures", "__fixtures__", "mocks"}
    | {"example", "examples", "samples", "demo", "vendor", "third_party", "build", "dist", "target", "venv", "pods"}
)
_TOOL_FOLDERS = frozenset({".specstory", ".codex", ".claude", ".gemini", ".cursor", ".aider"})


@dataclass(frozen=True, slots=True)
class _Place:
    path: Path
    parts: tuple[str, ...] = ()  # the way to it from the PATH that the user gave
    in_repository: bool = False

    @property
    def named(self) -> bool:
        return not self.parts


def discover(paths: Sequence[Path]) -> Iterator[Input | Skip]:
    """Each input once, in an order that depends only on the paths and the names below them."""
    roots = [Path(os.path.realpath(path.expanduser())) for path in paths]
    walk = _Walk(frozenset(roots))
    for root in roots:
        yield from walk.below(root)


class _Walk:
    def __init__(self, named: frozenset[Path]) -> None:
        self.named = named
        self.seen: set[Path] = set()

    @cached_property
    def readers(self) -> list[Reader]:
        return readers()  # only a repository needs them, and they are slow to import

    def below(self, root: Path) -> Iterator[Input | Skip]:
        waiting = [_Place(root)]
        while waiting:
            place = waiting.pop()
            if place.path in self.seen:
                continue
            try:
                yield from self._visit(place, waiting)
            except FileNotFoundError:
                if not place.in_repository:
                    yield Skip("no such file or folder", str(place.path), warning=True)
            except OSError as error:
                yield Skip(f"could not be read ({describe(error)})", str(place.path), warning=True, retry=True)

    def _visit(self, place: _Place, waiting: list[_Place]) -> Iterator[Input | Skip]:
        path = place.path
        mode = path.stat().st_mode
        named = path in self.named
        if stat.S_ISDIR(mode):
            self.seen.add(path)
            yield from self._folder(place, waiting)
            return
        if place.in_repository and not (stat.S_ISREG(mode) and may_hold_chats(path, self.readers)):
            return
        self.seen.add(path)
        if not stat.S_ISREG(mode):
            yield Skip("not a regular file", str(path), warning=named)
        elif not named and is_media_file(path):
            yield Skip(NOT_TEXT, str(path))
        elif named or not is_own_page(path):  # pages written below PATH must not make the next run's work
            yield Input(path, "file", place.parts[0] if len(place.parts) > 1 else None, named)

    def _folder(self, place: _Place, waiting: list[_Place]) -> Iterator[Input | Skip]:
        path, folder = place.path, place.parts[0] if place.parts else None
        with os.scandir(path) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        names = {entry.name for entry in entries}
        if "store.duckdb" in names:
            yield Skip("an onrecord home, which is never read as input", str(path), warning=place.named)
            return
        if not place.named and names & {"pyvenv.cfg", "conda-meta"}:
            return
        bare = {"HEAD", "objects", "refs"} <= names
        repository = bare or (".git" in names and _is_git(path / ".git"))
        if repository:
            yield Input(path, "repository", folder, place.named)
        if bare:
            return
        if slack := slack_files(path):
            self.seen.update(slack)
            yield Input(path, "folder", folder, place.named)
        inside = repository or place.in_repository
        if aside := frozenset() if inside else working_files(path, names):
            yield Skip(BESIDE_LOGS, str(path.parent), len(aside))
        for entry in reversed(entries):
            if entry.name not in aside and _is_wanted(entry, inside):
                # Links are resolved, so that a loop or a second way to the same file ends at a path already seen.
                target = Path(os.path.realpath(entry) if entry.is_symlink() or entry.is_dir() else entry)
                waiting.append(_Place(target, (*place.parts, entry.name), inside))


def _is_git(marker: Path) -> bool:
    """A worktree or submodule has a file in place of the folder."""
    return marker.is_file() or (marker / "HEAD").is_file()


def _is_wanted(entry: os.DirEntry[str], in_repository: bool) -> bool:
    name = entry.name
    if name in _NEVER_ENTERED or is_debris(name):
        return False
    if not in_repository:
        return True
    if entry.is_symlink():
        return False
    if not entry.is_dir():
        return True
    if name.startswith("."):  # a plug-in's agent may keep its chats in any hidden folder
        return name in _TOOL_FOLDERS or bool(registry.plug_ins("readers"))
    return name.lower() not in _NOT_ENTERED_IN_REPOSITORIES
