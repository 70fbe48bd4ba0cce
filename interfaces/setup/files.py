"""Adding a marked block to somebody else's file, and taking it out again, with every other byte left as it was."""

import re
import stat
from dataclasses import dataclass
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
