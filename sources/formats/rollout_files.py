"""The files of one Codex thread. Editing a prompt starts a new one, which says how much of the earlier ones stands."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from ...text.decoding import UnicodeStream
from .. import archives
from ..json_stream import JsonObjects
from .values import Json

_NAME = re.compile(r"(?P<stem>rollout-.*?(?P<thread>[0-9a-f]{8}-[0-9a-f-]{27})(?:_[\w-]+)?)\.jsonl(?:\.zst)?")


def with_relatives(records: Iterable[Json], path: Path | None) -> Iterator[Json]:
    """Yields the records of the thread's earlier files, then these, and then the header of each later file."""
    name = path and _NAME.fullmatch(path.name)
    if not path or not name:
        yield from records
        return
    files: dict[str, Path] = {}
    for folder in _folders(path):
        with suppress(OSError):
            files |= _listing(folder, folder.stat().st_mtime_ns).get(name["thread"], {})
    own = _order(name["stem"])
    for stem in sorted(files, key=_order):
        yield from _records(files[stem]) if _order(stem) < own else ()
    yield from records
    for stem in sorted(files, key=_order):
        yield from islice(_records(files[stem]), 1) if _order(stem) > own else ()


def _order(stem: str) -> str:
    """The first file has no suffix. Those of the others are UUIDs that sort by time, which local time may not."""
    suffix = stem.partition("_")[2]
    return suffix if suffix[14:15] in ("7", "") else stem


def _folders(path: Path) -> list[Path]:
    """A thread may go on another day, and its files may be archived."""
    home = next((f.parent for f in path.parents[:4] if f.name in ("sessions", "archived_sessions")), None)
    days = [*home.glob("sessions/[0-9]*/[0-9]*/[0-9]*"), home / "archived_sessions"] if home else []
    return [*days, path.parent]


@lru_cache(maxsize=4096)
def _listing(folder: Path, changed: int) -> dict[str, dict[str, Path]]:
    threads: dict[str, dict[str, Path]] = {}
    for path in sorted(folder.iterdir()):
        if name := _NAME.fullmatch(path.name):
            threads.setdefault(name["thread"], {}).setdefault(name["stem"], path)
    return threads


def _records(path: Path) -> Iterator[Json]:
    """Damage is reported when the file is read for itself."""
    with suppress(OSError), io.BufferedReader(io.FileIO(path), archives.HEAD) as stream:
        decompress = archives.decompressor(stream.peek(archives.HEAD))
        unpacked = archives.Unpacked(decompress(stream) if decompress else stream, archives.Budget(path.stat().st_size))
        plain = io.BufferedReader(unpacked, archives.HEAD)
        with UnicodeStream(plain, plain.peek(archives.HEAD)) as text:
            yield from JsonObjects(text)
