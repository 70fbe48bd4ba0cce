"""The folder that a run shares with a cluster: the work, its inputs and its results, as files.

A result appears whole or not at all, so a worker may die at any point, and a shard may be done twice.
"""

import hashlib
import os
import pickle
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ..knowledge.errors import OnrecordError
from ..sources.reader import reader_version

# The packages whose code and weights decide what a shard gives.
_AT_WORK = ("extractors", "knowledge", "models", "pipelines", "redaction", "sources", "text")


def lay_out(folder: Path, work: Callable[[Any], Iterable[Any]], shards: Iterable[object]) -> int:
    """Returns the number of shards."""
    _save(folder / "work", [work])
    count = 0
    for count, shard in enumerate(shards, 1):
        _save(folder / f"{count - 1}.shard", [shard])
    (folder / "version").write_text(_version(), encoding="ascii")
    return count


def fault(folder: Path) -> str | None:
    """Returns why a worker on this machine cannot do the folder's shards, if it cannot."""
    try:
        version = (folder / "version").read_text(encoding="ascii")
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return f"cannot read and write the shard folder {folder.parent}"
    return None if version == _version() else "must have the run's onrecord, Python and reader plug-ins"


def do(folder: Path, numbers: Iterable[int]) -> None:
    """What a worker calls. It needs the folder and nothing else of the home."""
    if reason := fault(folder):
        raise OnrecordError(f"This worker {reason}.")
    work = next(_load(folder / "work"))
    for number in numbers:
        if not result(folder, number):
            _save(folder / f"{number}.result", work(shard(folder, number)))


def shard(folder: Path, number: int) -> Any:
    return next(_load(folder / f"{number}.shard"))


def result(folder: Path, number: int) -> Iterator[Any] | None:
    """Streams a shard's result, if it is done."""
    path = folder / f"{number}.result"
    return _load(path) if path.exists() else None


@cache
def _version() -> str:
    """A hash of the code, since the version number stays the same from one commit to the next."""
    total = hashlib.sha256(f"{sys.version_info[:2]} {reader_version()}".encode())
    for package in _AT_WORK:
        for path in sorted((Path(__file__).parents[1] / package).rglob("*")):
            if path.suffix in (".py", ".npz"):
                total.update(path.read_bytes())
    return total.hexdigest()


def _save(path: Path, values: Iterable[object]) -> None:
    partial = path.with_suffix(f".{os.urandom(4).hex()}")
    with partial.open("wb") as file:
        for value in values:
            pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
    partial.replace(path)


def _load(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)
