"""What the user told onrecord to forget, remembered only by keyed hashes."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple
from urllib.parse import quote, quote_plus

from ..knowledge.errors import OnrecordError
from ..knowledge.files import write_atomically
from ..knowledge.hashing import keyed
from ..knowledge.home import Home
from .spelling import Spelling, cased, spellings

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


Thing = Literal["conversation", "project"]


@dataclass(frozen=True)
class Forgotten:
    values: tuple[Trace, ...] = ()
    # The mark of each forgotten conversation or project, with the marks of the ids that went with it.
    things: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def load(cls, home: Home) -> "Forgotten":
        try:
            data = json.loads(_file(home).read_bytes())
            return cls(tuple(Trace(*trace) for trace in data["values"]), dict(data["things"]))
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except (OSError, ValueError, KeyError, TypeError):
            raise OnrecordError(
                f"{_file(home)} is damaged. Restore it from a backup, or delete it and let forgotten things come back."
            ) from None

    def save(self, home: Home) -> None:
        write_atomically(_file(home), json.dumps(asdict(self)).encode(), mode=0o600)

    def with_value(self, key: bytes, value: str) -> "Forgotten":
        return replace(self, values=tuple(sorted({*self.values, *_traces(key, value)})))

    def without_value(self, key: bytes, value: str) -> "Forgotten":
        return replace(self, values=tuple(sorted(set(self.values) - _traces(key, value))))

    def with_thing(self, key: bytes, kind: Thing, name: str, ids: Iterable[str]) -> "Forgotten":
        mark = _mark(key, kind, name)
        members = sorted({*self.things.get(mark, ()), *(_mark(key, "id", id) for id in ids)})
        return replace(self, things={**self.things, mark: members})

    def without_thing(self, key: bytes, kind: Thing, name: str) -> "Forgotten":
        return replace(self, things={mark: ids for mark, ids in self.things.items() if mark != _mark(key, kind, name)})

    def has_thing(self, key: bytes, kind: Thing, name: str) -> bool:
        return _mark(key, kind, name) in self.things

    def has_id(self, key: bytes, id: str | None) -> bool:
        return bool(self.things and id) and _mark(key, "id", id) in self._ids

    @cached_property
    def _ids(self) -> frozenset[str]:
        return frozenset(mark for marks in self.things.values() for mark in marks)

    def places(self, key: bytes, text: str) -> Iterator[tuple[int, int]]:
        """Where forgotten values stand in a text, in any case, spacing or composition of accents."""
        if self.values:
            found = set(self._exactly(key, text))
            for spelling in spellings(text):
                if spelling.text != text.lower():
                    found.update(spelling.place(*place) for place in self._exactly(key, spelling.text))
            yield from (place for place in sorted(found) if not _inside_a_word(text, *place))

    def _exactly(self, key: bytes, text: str) -> Iterator[tuple[int, int]]:
        longest = max(trace.length for trace in self.values)
        for offset in range(0, len(text), _BLOCK):
            block = _folded(text[offset : offset + _BLOCK + longest])
            sums = _running_sums(key, block)
            for length, sieve, mark in self.values:
                for start in ((sums[length:] - sums[:-length]) == sieve).nonzero()[0].tolist():
                    if _mark(key, block[start : start + length]) == mark:
                        yield offset + start, offset + start + length


def _inside_a_word(text: str, start: int, end: int) -> bool:
    """A short word is left alone inside a longer one: forgetting "Ravi" must not cost "gravity"."""
    value = text[start:end]
    if len(value) >= 8 or not (value.isascii() and value.isalpha()):
        return False
    right = text[end : end + 1]
    escaped = text[max(0, start - 2) : start - 1] == "\\"
    return (cased(text, start - 1) and value[0].islower() and not escaped) or (right.islower() and right != "s")


def _file(home: Home) -> Path:
    return home.path / "forgotten.json"


def _folded(text: str) -> str:
    """In lower case and of the same length."""
    for code, same in _SAME.items():
        text = text.replace(chr(code), same)
    return text.lower()


def _mark(key: bytes, *parts: object) -> str:
    return keyed(key, "forgotten", *parts, length=20)


def _traces(key: bytes, value: str) -> set[Trace]:
    """Of each spelling of the value. Escapes hide a difference in accents from `Spelling`, so both forms are kept."""
    forms = {unicodedata.normalize(form, " ".join(value.split())) for form in ("NFC", "NFD")} | {value}
    spelled = Spelling(value).text
    traces = {trace for form in forms if len(form) >= SHORTEST for trace in _as_written(key, form)}
    return traces | {_trace(key, spelled)} if len(spelled) >= SHORTEST else traces


def _as_written(key: bytes, value: str) -> set[Trace]:
    """Of the value as it is, and as JSON and addresses write it."""
    escaped = json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]
    return {_trace(key, text) for text in (value, *escaped, quote(value, safe=""), quote_plus(value))}


def _trace(key: bytes, text: str) -> Trace:
    text = _folded(text)
    return Trace(len(text), int(_running_sums(key, text)[-1]), _mark(key, text))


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
