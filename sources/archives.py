"""Opens zip, tar, gzip, Zstandard, bzip2 and xz streams within a budget. Nothing is unpacked to disk."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import zstandard

from . import limits

HEAD = 1 << 20  # the bytes at the start of a file by which its format is told
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zstandard.ZstdError, zipfile.BadZipFile, tarfile.TarError)

_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x28\xb5\x2f\xfd": lambda stream: zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True),
    b"\x1f\x8b\x08": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    b"BZh91AY": bz2.open,
}


class Budget:
    """How many more bytes one input may unpack to, through all its layers."""

    def __init__(self, size: int) -> None:
        self.left = limits.EXPANSION_FLOOR + limits.EXPANSION_RATIO * size

    def check(self, size: int) -> None:
        if size > self.left:
            raise limits.LimitError(
                f"unpacks to more than {limits.EXPANSION_RATIO} times its size; if it is genuine, unpack it first"
            )

    def spend(self, size: int) -> None:
        self.check(size)
        self.left -= size


class Unpacked(io.RawIOBase):
    """Unpacked bytes. Damage ends the stream, so that what came before it is still read."""

    def __init__(self, inner: Any, budget: Budget) -> None:
        self.damaged = False
        self._inner = inner
        self._budget = budget

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = bytearray()
        try:
            while not self.damaged and len(data) < len(buffer) and (more := self._inner.read1(len(buffer) - len(data))):
                data += more
        except (*DAMAGE, gzip.BadGzipFile):
            self.damaged = True
        self._budget.spend(len(data))
        buffer[: len(data)] = data
        return len(data)


@dataclass(frozen=True, slots=True)
class Member:
    name: str  # with forward slashes
    size: int
    open: Callable[[], IO[bytes]]
    encrypted: bool = False


def decompressor(head: bytes) -> Callable[[Any], Any] | None:
    return next((opener for magic, opener in _DECOMPRESSORS.items() if head.startswith(magic)), None)


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08"))


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


def zip_members(archive: zipfile.ZipFile) -> list[Member]:
    """In stored order, because a large zip inside another can only be read forward at any speed."""
    _count(len(archive.infolist()))
    return [
        Member(_zip_name(info), info.file_size, partial(archive.open, info), bool(info.flag_bits & 1))
        for info in archive.infolist()
        if not info.filename.endswith(("/", "\\"))
    ]


def tar_members(archive: tarfile.TarFile) -> Iterator[Member]:
    for number, info in enumerate(archive, 1):
        _count(number)
        if info.isfile() and (file := archive.extractfile(info)):
            yield Member(info.name.removeprefix("./"), info.size, lambda file=file: file)


def at_most(stream: IO[bytes], size: int, refusal: str) -> bytes:
    """Returns all that is left of a stream, unless it is more than `size` bytes."""
    data = bytearray()
    while piece := stream.read(1 << 20):
        data += piece
        if len(data) > size:
            raise limits.LimitError(refusal)
    return bytes(data)


def _count(members: int) -> None:
    if members > limits.ARCHIVE_MEMBERS:
        raise limits.LimitError(f"an archive of more than {limits.ARCHIVE_MEMBERS:,} files; unpack it first")


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Many programs write UTF-8 names without setting the flag that says so."""
    name = info.filename.replace("\\", "/")
    try:
        return name if info.flag_bits & 0x800 else name.encode("cp437").decode("utf-8")
    except UnicodeError:
        return name
