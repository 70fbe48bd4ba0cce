"""Puts a file under a name that a chat supplied, without leaving the folder or replacing anything."""

import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path

from ...extractors.artefacts.appraisal import extension
from ...knowledge.hashing import digest
from ...knowledge.store.artefacts import ChatFile
from ...renderers.names import safe_name
from ...text.controls import CONTROL

_DEEPEST = 8
# Windows takes 259 UTF-16 units for a file's path, and 247 for a folder's.
LONGEST_PATH = 259
_SHORTEST_NAME = 12
_FOR_A_NUMBER = 4  # in case a name is taken
_JUNCTION = 0xA0000003
# Git would take such a folder for a repository, and obey its hooks and settings. `git~1` is its short name on Windows.
_GIT = re.compile(r"(?i)\.git|git~\d+")


def path_parts(file: ChatFile) -> list[str]:
    """A title is one name; a path keeps its folders, less any drive and any way up."""
    titled = file.origin in ("artifact", "canvas") and " " in file.path
    pieces = [file.path] if titled else re.split(r"[\\/]", re.sub(r"^[A-Za-z]:", "", file.path))
    *folders, name = [piece for piece in pieces if piece.strip(". ~")][-_DEEPEST:] or [""]
    ending = name[len(name) - len(extension(name)) :]
    return [*map(_component, folders), _component(_cut(name, ending))]


def _cut(name: str, ending: str) -> str:
    """Keeps the extension of a name that is too long."""
    return name.removesuffix(ending).encode()[:100].decode(errors="ignore") + ending


def _component(text: str) -> str:
    name = ("." if re.match(r"\.\w", text) else "") + safe_name(CONTROL.sub("-", text))
    visible = "".join(character for character in name if character.isprintable())  # macOS ignores some in a name
    return f"_{visible.lstrip('.')}" if _GIT.fullmatch(visible) else name


def fitted(root: Path, parts: Sequence[str]) -> list[str]:
    """Shortens a path that Windows would refuse, on any system: first by its outer folders, then by its names.

    `parts` start with the project's folder. Where `root` itself leaves no room, they stay as they are.
    """
    project, *folders, name = parts
    room = LONGEST_PATH - length(str(root.resolve())) - _FOR_A_NUMBER
    # The project's folder must be the same for all of its files.
    widest = room - 2 - _SHORTEST_NAME
    if widest < _SHORTEST_NAME:
        return list(parts)
    project = _within(project, widest)
    room -= length(project) + 2
    while folders and sum(length(folder) + 1 for folder in folders) + max(length(name), _SHORTEST_NAME) > room:
        del folders[0]
    return [project, *folders, _within(name, room)]


def _within(name: str, room: int) -> str:
    """A name that is cut keeps its extension, and gets a mark that tells it from others with the same start."""
    if length(name) <= room:
        return name
    ending = f"-{digest(name, length=4)}{extension(name)}"[:room]
    return name.encode("utf-16-le")[: 2 * (room - len(ending))].decode("utf-16-le", "ignore") + ending


def length(path: str) -> int:
    """Returns its length as Windows counts it, in which an emoji is two."""
    return len(path.encode("utf-16-le", "surrogatepass")) // 2


def write_new(
    root: Path, parts: Sequence[str], data: bytes, is_it: Callable[[bytes], bool], *, private: bool
) -> tuple[Path, bool]:
    """Returns where the file is, and False if it was there already. A name that is taken gets a number."""
    folder = root
    for part in parts[:-1]:
        folder = next(path for path in _names(folder, part) if _kind(path) in (None, "folder"))
        folder.mkdir(exist_ok=True)
    path = next(
        path
        for path in _names(folder, parts[-1])
        if (kind := _kind(path)) is None or (kind == "file" and is_it(path.read_bytes()))
    )
    if _kind(path):
        return path, False
    mode = 0o600 if private else 0o666
    file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    try:
        with file:
            file.write(data)
    except BaseException:
        path.unlink()
        raise
    return path, True


def _names(folder: Path, name: str) -> Iterator[Path]:
    """Names that differ only in case are one name, so that the folder can be copied to any system."""
    present = {path.name.casefold(): path for path in sorted(folder.iterdir())}
    cut = len(name) - len(extension(name)) or len(name)
    for number in count(1):
        candidate = name if number == 1 else f"{name[:cut]}.{number}{name[cut:]}"
        yield present.get(candidate.casefold(), folder / candidate)


def _kind(path: Path) -> str | None:
    """A symbolic link or a Windows junction is `other`, wherever it leads."""
    try:
        status = path.lstat()
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(status.st_mode):
        return "other" if getattr(status, "st_reparse_tag", 0) == _JUNCTION else "folder"
    return "file" if stat.S_ISREG(status.st_mode) else "other"
