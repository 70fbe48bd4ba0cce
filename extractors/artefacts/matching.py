"""Recognises a file from a chat among a repository's files: by content, then by name and similarity."""

import heapq
import json
import posixpath
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from ...knowledge.conversation import Artefact
from ...knowledge.store.artefacts import Basis, Place
from ...redaction.view import TAG
from .appraisal import extension

RENAMED = 0.7  # the likeness at which a file of any name is taken for a copy
MOVED = 0.3  # and a file of the same name in another folder
_FEWEST = 8  # phrases; below that, likeness means nothing
_VERSIONS = 20
_TOKEN = re.compile(r"\w+|\0")
_EVERYWHERE = re.compile(r"(?i)(?:readme|index|main|__init__|mod|config|settings|utils|types)\.")
# One file of these kinds can hold the same work as a file of another.
_FAMILIES = {".yml": ".yaml", ".htm": ".html", ".txt": ".md", ".markdown": ".md", ".jsx": ".js", ".tsx": ".js",
             ".ts": ".js", ".mjs": ".js", ".cjs": ".js"}  # fmt: skip
_NOT_TEXT = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".pdf", ".zip", ".gz", ".woff", ".woff2", ".ttf",
             ".pyc", ".class", ".jar", ".o", ".so", ".dll", ".exe", ".map", ".lock"}  # fmt: skip


class Listed(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def size(self) -> int: ...
    @property
    def middle(self) -> bool: ...


F = TypeVar("F", bound=Listed)
Phrases = frozenset[int]


@dataclass(frozen=True, eq=False)
class Sought:
    """A redacted artefact, and its path within the project."""

    path: str
    place: Place
    artefact: Artefact

    @cached_property
    def phrases(self) -> Phrases:
        return phrases(self.artefact.content or "")

    @cached_property
    def tags(self) -> int:
        return len(TAG.findall(self.artefact.content or ""))

    @cached_property
    def sizes(self) -> list[tuple[int, int]]:
        """The ranges in which the bytes of an exact copy lie: with LF, with CRLF, and as UTF-16."""
        content = (self.artefact.content or "").replace("\r\n", "\n").rstrip("\n")
        size, lines = len(content.encode()), content.count("\n")
        tags = TAG.findall(content)
        less = 3 + sum(map(len, tags))
        more = 9 + sum(8000 if "KEY" in tag else 300 for tag in tags)
        return [(n - less, n + more) for n in (size, size + lines, 2 * (len(content) + lines))]

    def likeness(self, other: Phrases) -> float:
        """The share of phrases in common. Those that the redacted values would have made are not held against it."""
        most = max(len(self.phrases), len(other) - 8 * self.tags)
        return round(len(self.phrases & other) / most, 3) if most else 0.0

    def judge(self, path: str, digest: str, other: Phrases) -> tuple[Basis, float | None] | None:
        """Whether a file is a copy of this one, on what basis, and how alike they are."""
        if digest == self.artefact.digest:
            return "content", 1.0
        likeness = self.likeness(other)
        named = self.same_name(path)
        # A first draft may be as bare as `{}`, which says nothing of a file under another name.
        if digest in self.artefact.earlier and (named or len(other) >= _FEWEST):
            return "earlier", likeness
        if likeness >= (MOVED if named else RENAMED) and (named or len(self.phrases) >= _FEWEST):
            return "similarity", likeness
        return ("name", likeness) if self.names(path) else None

    def same_name(self, path: str) -> bool:
        return _name(path) == _name(self.path)

    def names(self, path: str) -> bool:
        """Whether `path` is where the chat meant this file to be. One may lack the leading folders of the other."""
        ours, theirs = f"/{self.path.lower()}", f"/{path.lower()}"
        # A bare name is in the top folder if an agent wrote it there, and means little if every folder has one.
        if "/" not in self.path and (self.place == "project" or _EVERYWHERE.match(self.path)):
            return ours == theirs
        return theirs.endswith(ours) or ("/" in path and ours.endswith(theirs))


class Shelf(Generic[F]):
    """A repository's files, arranged so that the few worth reading are found without reading any."""

    def __init__(self, files: Iterable[F]) -> None:
        self.by_name: dict[str, list[F]] = defaultdict(list)
        self.by_family: dict[str, list[F]] = defaultdict(list)
        self.by_size: list[F] = []
        for file in sorted(files, key=_size):
            self.by_name[_name(file.path)].append(file)
            if extension(file.path) not in _NOT_TEXT:
                self.by_size.append(file)
                if not file.middle:
                    self.by_family[_family(file.path)].append(file)
                    self.by_family["any"].append(file)

    def namesakes(self, sought: Sought) -> list[F]:
        """Of a much-changed file's versions, only the first, the latest and those nearest in size."""
        files = self.by_name.get(_name(sought.path), [])
        size = sought.sizes[0][0]
        middle = sorted((file for file in files if file.middle), key=lambda file: abs(file.size - size))
        return [file for file in files if not file.middle] + middle[:_VERSIONS]

    def exact_namesakes(self, sought: Sought) -> list[F]:
        return _between(self.by_name.get(_name(sought.path), []), sought.sizes)

    def same_size(self, sought: Sought) -> list[F]:
        return _between(self.by_size, sought.sizes)

    def lookalikes(self, sought: Sought) -> list[F]:
        """The first and latest versions of files of its kind, within what reformatting does to a size."""
        low, high = sought.sizes[0]
        spread = 4 if _is_json(sought.artefact.content or "") else 2
        return _between(self.by_family.get(_family(sought.path) or "any", []), [(low // spread, high * spread)])


class Sieve:
    """Tells which of many sought files a text may be a copy of, so that not every pair has to be compared."""

    def __init__(self, sought: Iterable[Sought]) -> None:
        self.by_sign: dict[int | str, list[Sought]] = defaultdict(list)
        for one in sought:
            # A copy has most of the phrases, so it is all but certain to have one of a sample.
            for sign in (*heapq.nsmallest(24, one.phrases), *one.artefact.earlier, _name(one.path)):
                self.by_sign[sign].append(one)
        self.signs = frozenset(self.by_sign)

    def suspects(self, path: str, digest: str, other: Phrases) -> set[Sought]:
        return {one for sign in (*(self.signs & other), digest, _name(path)) for one in self.by_sign.get(sign, ())}


def phrases(text: str) -> Phrases:
    """Each run of three words, so layout and punctuation do not count. The hashes hold for this process only."""
    if _is_json(text):
        text = _with_sorted_keys(text)
    words = _TOKEN.findall(TAG.sub("\0", text).lower())
    runs = zip(words, words[1:], words[2:], strict=False) if len(words) > 2 else [tuple(words)]
    return frozenset(hash(run) for run in runs if run and "\0" not in run)


def _is_json(text: str) -> bool:
    return text.lstrip()[:1] in ("{", "[")


def _with_sorted_keys(text: str) -> str:
    try:
        return json.dumps(json.loads(text), sort_keys=True, ensure_ascii=False)
    except (ValueError, RecursionError):
        return text


def _name(path: str) -> str:
    """`Price list.csv` and `price_list.csv` are one name."""
    return re.sub(r"[\s_-]+", "", posixpath.basename(path).lower())


def _family(path: str) -> str:
    found = extension(path)
    return _FAMILIES.get(found, found)


def _size(file: Listed) -> int:
    return file.size


def _between(files: Sequence[F], ranges: Iterable[tuple[int, int]]) -> list[F]:
    spans = ((bisect_left(files, low, key=_size), bisect_right(files, high, key=_size)) for low, high in ranges)
    return [file for start, end in spans for file in files[start:end]]
