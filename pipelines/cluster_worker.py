"""What a Dask worker is asked to do, and the form in which work and results travel. It needs nothing of the home."""

import hashlib
import io
import pickle
import sys
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import zstandard

from ..knowledge.errors import describe
from ..knowledge.process import collect_rarely
from ..sources.reader import reader_version

OTHER_VERSION = "another onrecord, Python or set of reader plug-ins than the run"
# The packages whose code and weights decide what a shard gives.
_AT_WORK = ("extractors", "knowledge", "models", "pipelines", "redaction", "sources", "text")


def do(wanted_version: str, work: bytes, shard: bytes) -> bytes | str:
    """Returns a shard's packed results, or why there are none. Dask would log an error, which may quote raw text."""
    try:
        if version() != wanted_version:
            return OTHER_VERSION
        collect_rarely()
        return pack(_work(work)(next(unpack(shard))))
    except Exception as error:
        return describe(error)


@cache
def version() -> str:
    """Returns a hash of the code, since the version number stays the same from one commit to the next."""
    total = hashlib.sha256(f"{sys.version_info[:2]} {reader_version()}".encode())
    for package in _AT_WORK:
        for path in sorted((Path(__file__).parents[1] / package).rglob("*")):
            if path.suffix in (".py", ".npz"):
                total.update(path.read_bytes())
    return total.hexdigest()


def pack(values: Iterable[object]) -> bytes:
    """Compresses the values one by one, so that neither side holds all of a large input's conversations."""
    packed = io.BytesIO()
    with zstandard.ZstdCompressor(level=1).stream_writer(packed, closefd=False) as file:
        for value in values:
            file.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    return packed.getvalue()


def unpack(packed: bytes) -> Iterator[Any]:
    reader: Any = zstandard.ZstdDecompressor().stream_reader(packed)
    with io.BufferedReader(reader) as file:
        while file.peek(1):
            yield pickle.load(file)


@lru_cache(1)
def _work(packed: bytes) -> Any:
    return next(unpack(packed))
