"""A unit of reading, and how to tell whether it has changed."""

import glob
import hashlib
import os
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..knowledge.store.sqlite import is_database, write_ahead_log
from .layouts import companions

SLACK_CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")
SLACK_USERS = "users.json"
SLACK_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")
_DOWNLOADING = (".crdownload", ".download", ".opdownload", ".part", ".partial")


@dataclass(frozen=True, slots=True)
class Input:
    path: Path  # absolute
    kind: Literal["file", "folder", "repository"]  # a file may be an archive; a folder is a Slack export
    folder: str | None = None  # its first-level folder under the PATH that the user gave
    named: bool = False  # the user gave this very path


def slack_files(folder: Path) -> list[Path]:
    """The files of a Slack export: its lists, then each channel's days. Empty for any other folder."""
    lists = [folder / name for name in SLACK_CHANNEL_LISTS if (folder / name).is_file()]
    days = [path for path in folder.glob("*/*.json") if SLACK_DAY.fullmatch(path.name)] if lists else []
    return [path for path in (*lists, folder / SLACK_USERS, *sorted(days)) if path.is_file()] if days else []


def stamp(source: Input) -> str:
    """Sizes and times of change. While it stays the same, there is no need to hash the content."""
    if source.kind == "repository":
        return _repository_stamp(source.path)
    return ";".join(f"{status.st_size}:{status.st_mtime_ns}" for status in map(Path.stat, _files(source)))


def is_complete(source: Input, quiet_seconds: float) -> bool:
    """Whether no browser is downloading it, and nothing has written to it for a while."""
    if source.kind == "repository":
        return True
    path = source.path
    if path.suffix.lower() in _DOWNLOADING or path.parent.suffix == ".download":  # Safari's is a folder
        return False
    # Firefox keeps the name free with an empty file.
    if not path.stat().st_size and any(path.parent.glob(f"{glob.escape(path.stem)}*.part")):
        return False
    now = time.time()
    return not any(abs(now - file.stat().st_mtime) < quiet_seconds for file in _files(source))


def content_hash(source: Input) -> str:
    if source.kind == "repository":
        return _repository_stamp(source.path)
    if source.kind == "file" and _is_database(source.path):
        return stamp(source)  # it may have gigabytes, and its reader tells which chats are new
    total = hashlib.sha256()
    for path in _files(source):
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
        total.update(Path(os.path.relpath(path, source.path)).as_posix().encode("utf-8", "replace"))
    return total.hexdigest()


def _files(source: Input) -> list[Path]:
    if source.kind == "folder":
        return slack_files(source.path)
    return [source.path, *filter(os.path.isfile, [write_ahead_log(source.path), *companions(source.path)])]


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return is_database(file.read(16))


def _repository_stamp(path: Path) -> str:
    from .git import commits

    return commits.stamp(path)
