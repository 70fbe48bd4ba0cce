"""Writes out the files that were made in chat: their true content where it can be had, else the redacted copy."""

import fnmatch
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...knowledge.errors import OnrecordError, UsageError, describe
from ...knowledge.hashing import content_digest
from ...knowledge.home import Home
from ...knowledge.store import projects
from ...knowledge.store.artefacts import ChatFile, distinct, load_content, load_files
from ...knowledge.store.database import Database
from ...renderers.names import folder_names
from .originals import find_originals
from .writing import LONGEST_PATH, fitted, length, path_parts, write_new


@dataclass(frozen=True)
class Request:
    to: Path
    project: str | None = None
    patterns: tuple[str, ...] = ()  # files to pick, whatever their state
    everything: bool = False  # also those that differ from their saved copy or were not compared
    originals: tuple[Path, ...] = ()  # where else the exports may be


@dataclass(frozen=True, slots=True)
class Recovered:
    file: ChatFile
    redacted: bool
    path: Path | None = None  # None when it could not be written
    new: bool = False  # False when it was there already
    fault: str | None = None


def choose(database: Database, request: Request) -> list[ChatFile]:
    """Newest first, so that the latest of several versions gets the plain name."""
    project = request.project
    if project is not None and project not in projects.names(database):
        raise OnrecordError("There is no project of that name. `onrecord status` lists them.")
    files = load_files(database, project)
    if request.patterns:
        files = [file for pattern in request.patterns for file in _picked(files, pattern)]
    elif request.everything:
        files = [file for file in files if file.state in ("never_saved", "differs", "unchecked") and not file.aside]
    else:
        files = [file for file in files if file.lost]
    return sorted(distinct(files), key=lambda file: file.at or "", reverse=True)


def _picked(files: Sequence[ChatFile], pattern: str) -> list[ChatFile]:
    wanted = pattern.replace("\\", "/").lower()

    def matches(file: ChatFile) -> bool:
        names = (file.path.lower(), file.path.lower().rpartition("/")[2], file.name.replace("\\", "/").lower())
        return wanted in names or any(fnmatch.fnmatchcase(name, wanted) for name in names)

    found = [file for file in files if matches(file)]
    if not found:
        raise OnrecordError(f"No file made in chat matches {pattern!r}. `onrecord export artefacts` lists them.")
    if not any(file.digest for file in found):
        raise OnrecordError(f"No chat holds the whole content of {pattern!r}, so it cannot be recovered.")
    return [file for file in found if file.digest]


def recover(home: Home, database: Database, request: Request) -> Iterator[Recovered]:
    for path in request.originals:
        if not path.exists():
            raise UsageError(f"{path} does not exist.")
    files = choose(database, request)
    if not files:
        return
    stored = {file: load_content(database, file) or "" for file in files}
    # A copy in which nothing was redacted is the true content, and needs no original.
    tagged = [file for file in files if content_digest(home.key, stored[file]) != file.digest]
    originals = find_originals(home, database, tagged, request.originals)
    root = _make_folder(request.to)
    folders = folder_names(projects.names(database))
    for file in files:
        true = originals.get(file.digest or "")
        redacted = true is None and file in tagged
        data = (stored[file] if true is None else true).encode("utf-8", "replace")

        def is_it(present: bytes, data: bytes = data, file: ChatFile = file) -> bool:
            return present == data or content_digest(home.key, present.decode("utf-8", "replace")) == file.digest

        parts = fitted(root, [folders[file.project], *path_parts(file)])
        try:
            path, new = write_new(root, parts, data, is_it, private=true is not None)
            yield Recovered(file, redacted and path.read_bytes() == data, path, new)
        except OSError as error:
            # Windows says only that there is no such file.
            long = isinstance(error, FileNotFoundError) and length(str(root.resolve().joinpath(*parts))) > LONGEST_PATH
            fault = "its path is too long; give a shorter folder with --to" if long else describe(error)
            yield Recovered(file, redacted, fault=fault)


def _make_folder(folder: Path) -> Path:
    try:
        folder.expanduser().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OnrecordError(f"Cannot use {folder} as a folder: {describe(error)}. Choose another with --to.") from None
    return folder.expanduser()
