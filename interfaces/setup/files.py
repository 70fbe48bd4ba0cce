"""Adding a marked block to somebody else's file, and taking it out again, with every other byte left as it was."""

import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...knowledge.errors import OnrecordError, UsageError, describe
from ...knowledge.files import write_atomically
from ...sources.git.repositories import Repository, open_repository
from ...text.decoding import detect


@dataclass(frozen=True)
class TextFile:
    path: Path
    text: str
    encoding: str = "utf-8"

    @classmethod
    def read(cls, path: Path) -> "TextFile":
        """Empty if there is no such file."""
        try:
            data = path.read_bytes() if path.exists() else b""
            # A code page is only a guess, so its bytes are carried through unread.
            encoding = found if (found := detect(data)).startswith("utf") else "utf-8"
            if data.decode(encoding, "surrogateescape").encode(encoding, "surrogateescape") != data:
                encoding = "utf_16_be"  # Python writes "utf_16" in the machine's byte order
            return cls(path, data.decode(encoding, "surrogateescape"), encoding)
        except (OSError, UnicodeError) as error:
            raise OnrecordError(f"Cannot read {path}: {describe(error)}. Nothing was changed.") from None

    def lines(self, text: str) -> str:
        """With this file's line ends."""
        return text.replace("\n", "\r\n") if "\r\n" in self.text else text

    def block(self, start: str, end: str) -> tuple[int, int] | None:
        """From the line that begins with `start` through the line that is `end`."""
        opening = re.search(rf"(?m)^{re.escape(start)}", self.text)
        closing = opening and re.compile(rf"(?m)^{re.escape(end)}[ \t]*(?:\r?\n|\Z)").search(self.text, opening.end())
        if opening and not closing:
            raise OnrecordError(
                f"onrecord's block in {self.path} has lost its last line. Delete the rest of it by hand."
            )
        return (opening.start(), closing.end()) if opening and closing else None

    def write(self, text: str, executable: bool = False) -> bool:
        """Returns whether anything changed. A link stays a link."""
        if text == self.text:
            return False
        try:
            mode = stat.S_IMODE(self.path.stat().st_mode) if self.path.exists() else None
            data = text.encode(self.encoding, "surrogateescape")
            write_atomically(self.path.resolve(), data, 0o777 if executable else 0o666)
            if mode is not None:
                self.path.chmod(mode)
        except OSError as error:
            raise OnrecordError(f"Cannot write {self.path}: {describe(error)}.") from None
        return True


class Changes:
    """Changes to files below a folder, of which none is written until all are known to be possible."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._files: dict[Path, tuple[TextFile, str]] = {}  # by where links lead

    def change(self, path: Path, change: Callable[[TextFile], str]) -> TextFile:
        """Returns the file as it will be. One that is changed to no text is deleted."""
        file, text = self._files.get(path.resolve()) or ((read := TextFile.read(path)), read.text)
        text = change(replace(file, text=text))
        if text != file.text:
            folder = next(filter(os.path.lexists, path.resolve().parents))
            if not (folder.is_dir() and os.access(folder, os.W_OK)):
                raise OnrecordError(
                    f"Cannot write {path}: {folder} is no folder that you can write in. Nothing was changed."
                )
        self._files[path.resolve()] = file, text
        return replace(file, text=text)

    def write(self) -> dict[Path, bool]:
        """Returns whether each file changed."""
        for file, text in self._files.values():
            if text or file.path.is_symlink():
                file.write(text or ("{}\n" if file.text and file.path.suffix == ".json" else ""))
            elif file.text:
                file.path.unlink()
                with suppress(OSError):  # at the first folder that holds something else
                    for folder in (folder for folder in file.path.parents if self.root in folder.parents):
                        folder.rmdir()
        return {file.path: text != file.text for file, text in self._files.values()}


def repository_at(path: Path) -> Repository | None:
    """The working tree that holds a folder."""
    if not path.is_dir():
        raise UsageError(f"{path} is not a folder.")
    folder = path.resolve()
    found = next(filter(None, map(open_repository, (folder, *folder.parents))), None)
    # A user's folder may be a repository of dotfiles, which is not what a folder below it means.
    return found if found and not found.bare and (found.root == folder or found.root != Path.home()) else None


def required_repository(path: Path) -> Repository:
    if repository := repository_at(path):
        return repository
    raise OnrecordError(f"{path.resolve()} is not in a git repository's working tree.")
