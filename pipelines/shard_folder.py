"""The folder that a run shares with a cluster: the work, its inputs and its results, as files.

A result appears whole or not at all, so a worker may die at any point, and a shard may be done twice.
"""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from .. import __version__
from ..knowledge.errors import OnrecordError


def lay_out(folder: Path, work: Callable[[Any], Iterable[Any]], shards: Iterable[object]) -> int:
    """Returns the number of shards."""
    _save(folder / "work", [work])
    count = 0
    for count, shard in enumerate(shards, 1):
        _save(folder / f"{count - 1}.shard", [shard])
    (folder / "version").write_text(__version__, encoding="ascii")
    return count


def do(folder: Path, numbers: Iterable[int]) -> None:
    """What a worker calls. It needs the folder and nothing else of the home."""
    if (folder / "version").read_text(encoding="ascii") != __version__:
        raise OnrecordError("This worker has another version of onrecord than the run.")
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
