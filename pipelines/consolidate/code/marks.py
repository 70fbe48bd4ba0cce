"""Code as marks: keyed hashes of its words and of each two and three in a row, which moving and reformatting keep."""

import hashlib
import re
import string
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

_KEPT = (string.ascii_letters + string.digits + "\n").encode() + bytes(range(128, 256))
_BLANKED = bytes(byte if byte in _KEPT else 32 for byte in range(256)).lower()
_COMMENT = re.compile(rb"\n[ \t]*(?://|/\*|<!--|(?:#+|\*|--)(?=\s))[^\n]*")
_ODD = np.uint64(0x9E3779B97F4A7C15)


def tokens(code: bytes) -> list[bytes]:
    """Returns the words outside comment lines. `max_size`, `maxSize` and `max-size` are the same word."""
    return _COMMENT.sub(b"", b"\n" + code).translate(_BLANKED, b"_-").split()


class Marker(dict[bytes, int]):
    """Makes marks under one key. As a mapping, it gives each word's hash."""

    def __init__(self, key: bytes) -> None:
        self._keyed = hashlib.blake2s(key=hashlib.sha256(key).digest(), digest_size=8)

    def __missing__(self, word: bytes) -> int:
        hasher = self._keyed.copy()
        hasher.update(word)
        self[word] = value = int.from_bytes(hasher.digest(), "little")
        return value

    def _runs(self, words: list[bytes]) -> list[np.ndarray]:
        one = np.fromiter(map(self.__getitem__, words), np.uint64, len(words))
        two = one[:-1] * _ODD + one[1:]
        return [(run >> np.uint64(32)).astype("<u4") for run in (one, two, two[:-1] * _ODD + one[2:])]

    def shingles(self, words: list[bytes]) -> list[int]:
        """Returns the mark of each three words in a row; fewer words are one mark."""
        return self._runs(words)[min(len(words), 3) - 1].tolist()

    def word(self, word: str) -> int:
        return self[word.encode()]

    def name(self, name: str) -> int:
        """Returns the mark that a file has if it holds this name, or is called so."""
        return next(iter(self.shingles(tokens(name.encode(errors="replace"))[-3:])), 0)

    def file(self, content: bytes, path: str = "") -> np.ndarray:
        """Returns all of a file's marks, sorted."""
        words = [] if b"\0" in content[:8000] else tokens(content)
        marks = np.sort(np.concatenate(self._runs(words + tokens(path.encode()))))
        return marks[np.diff(marks, prepend=-1) != 0]

    def lines(self, content: bytes, marks: Collection[int]) -> dict[int, list[int]]:
        """Returns the lines on which each of these marks starts and ends."""
        rows = [row.split() for row in _COMMENT.sub(b"\n", b"\n" + content).translate(_BLANKED, b"_-").split(b"\n")]
        numbers = np.repeat(np.arange(len(rows)), list(map(len, rows)))
        found: dict[int, list[int]] = defaultdict(list)
        for length, run in enumerate(self._runs([word for row in rows for word in row])):
            for n in np.flatnonzero(np.isin(run, list(marks))).tolist():
                found[int(run[n])] += [int(numbers[n]), int(numbers[n + length])]
        return found


def among(marks: Collection[int], held: np.ndarray) -> set[int]:
    """Returns the marks that a sorted array holds."""
    sought = np.fromiter(marks, np.uint32, len(marks))
    return set(sought[held[np.searchsorted(held, sought) % len(held)] == sought].tolist()) if len(held) else set()


def places(files: Mapping[str, np.ndarray], marks: Iterable[int]) -> dict[int, list[str]]:
    """Returns the files that hold each mark."""
    sought = np.unique(np.fromiter(marks, np.uint32))
    sieve = np.zeros(1 << 22, bool)
    sieve[sought >> 10] = True
    found: dict[int, list[str]] = defaultdict(list)
    for path, held in files.items():
        for mark in among(held[sieve[held >> 10]], sought):
            found[mark].append(path)
    return found
