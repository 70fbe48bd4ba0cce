"""What the user told onrecord to forget, remembered only by keyed hashes."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, quote_plus

from ..knowledge.errors import OnrecordError
from ..knowledge.files import write_atomically
from ..knowledge.hashing import keyed
from ..knowledge.home import Home

if TYPE_CHECKING:
    import numpy as np

SHORTEST = 4
_SAME = {ord(char): " " for char in "\t\n\r\xa0"} | {ord("İ"): "i", ord("Σ"): "σ", ord("ς"): "σ"}
_BLOCK = 1 << 20


class Trace(NamedTuple):
    """Enough to know a value again, and too little to read it from."""

    length: int
    sieve: int  # a 16-bit keyed sum of its characters, which can be slid along a text
    mark: str


@dataclass(frozen=True)
class Forgotten:
    values: tuple[Trace, ...] = ()
    conversations: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()

    @classmethod
    def load(cls, home: Home) -> "Forgotten":
        try:
            data = json.loads(_file(home).read_bytes())
            values = tuple(Trace(*trace) for trace in data["values"])
            return cls(values, tuple(data["conversations"]), tuple(data["projects"]))
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError, KeyError, TypeError):
            raise OnrecordError(
                f"{_file(home)} is damaged. Restore it from a backup, or delete it and let forgotten things come back."
            ) from None

    def save(self, home: Home) -> None:
        write_atomically(_file(home), json.dumps(asdict(self)).encode(), mode=0o600)

    def with_values(self, key: bytes, values: Iterable[str]) -> "Forgotten":
        traces = {_trace(key, spelling) for value in values for spelling in spellings(value)}
        return replace(self, values=tuple(sorted({*self.values, *traces})))

    def with_conversations(self, key: bytes, ids: Iterable[str]) -> "Forgotten":
        return replace(self, conversations=tuple(sorted({*self.conversations, *(_mark(key, id) for id in ids)})))

    def with_projects(self, key: bytes, names: Iterable[str]) -> "Forgotten":
        return replace(self, projects=tuple(sorted({*self.projects, *(_mark(key, _folded(name)) for name in names)})))

    def has_conversation(self, key: bytes, id: str) -> bool:
        return bool(self.conversations) and _mark(key, id) in self.conversations

    def has_project(self, key: bytes, name: str) -> bool:
        return bool(self.projects) and _mark(key, _folded(name)) in self.projects

    def places(self, key: bytes, text: str) -> Iterator[tuple[int, int]]:
        """Where forgotten values stand in a text, in any case."""
        if not self.values:
            return
        longest = max(trace.length for trace in self.values)
        for offset in range(0, len(text), _BLOCK):
            block = _folded(text[offset : offset + _BLOCK + longest])
            sums = _running_sums(key, block)
            for length, sieve, mark in self.values:
                for start in ((sums[length:] - sums[:-length]) == sieve).nonzero()[0].tolist():
                    place = offset + start, offset + start + length
                    if _mark(key, block[start : start + length]) == mark and not _inside_a_word(text, *place):
                        yield place


def spellings(value: str) -> set[str]:
    """A value as it is, and as JSON and addresses write it."""
    escaped = {json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]}
    return {value, *escaped, quote(value, safe=""), quote_plus(value)}


def _inside_a_word(text: str, start: int, end: int) -> bool:
    """A short word is left alone inside a longer one: forgetting "Ravi" must not cost "gravity"."""
    value = text[start:end]
    if len(value) >= 8 or not (value.isascii() and value.isalpha()):
        return False
    left, right = text[start - 1 : start], text[end : end + 1]
    escaped = text[max(0, start - 2) : start - 1] == "\\"
    return (left.isalpha() and value[0].islower() and not escaped) or (right.islower() and right != "s")


def _file(home: Home) -> Path:
    return home.path / "forgotten.json"


def _folded(text: str) -> str:
    """In lower case and of the same length."""
    for code, same in _SAME.items():
        text = text.replace(chr(code), same)
    return text.lower()


def _mark(key: bytes, text: str) -> str:
    return keyed(key, "forgotten", text)


def _trace(key: bytes, value: str) -> Trace:
    folded = _folded(value)
    return Trace(len(folded), int(_running_sums(key, folded)[-1]), _mark(key, folded))


@cache
def _weights(key: bytes) -> "np.ndarray":
    import numpy as np

    return np.frombuffer(hashlib.shake_256(b"sieve" + key).digest(2 << 16), "<u2")


def _running_sums(key: bytes, text: str) -> "np.ndarray":
    import numpy as np

    codes = np.frombuffer(f"\0{text}".encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint16)
    weights = _weights(key)[codes]
    weights[0] = 0
    return weights.cumsum(dtype=np.uint16)
