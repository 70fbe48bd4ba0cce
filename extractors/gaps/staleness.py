"""What has fallen behind: docs whose code has changed since, and commits that no chat or log accounts for."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import PurePosixPath

_DAY = timedelta(days=1)
_GRACE = timedelta(days=30)  # a doc may lag its code by this much
_PAUSE = timedelta(days=7)  # between two commits, it starts a new stretch
_FEWEST_CHANGES = 3
_PATH = re.compile(r"[\w.-]+(?:/[\w.-]+)+|[\w-]+\.[A-Za-z]{1,5}\b")
# What records a moment is not meant to follow the code.
_DATED = re.compile(r"(?i)(?:^|/)(?:adrs?|decisions|rfcs?|archive)/|change-?log|history|\d{4}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class Change:
    """A commit by a person."""

    hash: str
    at: str
    message: str
    paths: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class StaleDoc:
    path: str
    written: str
    commits: int  # to its code, since it was written
    latest: Change
    code: str  # the file that changed most often


def stale_docs(docs: Mapping[str, str], changes: Sequence[Change]) -> list[StaleDoc]:
    """Furthest behind first. A doc's code is the files that it names, and for a README all that lies beside it."""
    history: dict[str, list[Change]] = defaultdict(list)
    for change in changes:
        for path in change.paths:
            history[path].append(change)
    code = {path for path in history if path not in docs and not path.endswith((".md", ".lock"))}
    by_name = defaultdict(list)
    for path in code:
        by_name[PurePosixPath(path).name].append(path)
    found = []
    for path, text in docs.items():
        if path not in history or _DATED.search(path):
            continue
        written = max(change.at for change in history[path])
        later = {
            file: [change for change in history[file] if change.at > written]
            for file in sorted(_code_of(path, text, code, by_name))
        }
        since = {change.hash: change for its in later.values() for change in its}
        if len(since) >= _FEWEST_CHANGES:
            latest = max(since.values(), key=lambda change: (change.at, change.hash))
            if datetime.fromisoformat(latest.at) - datetime.fromisoformat(written) > _GRACE:
                found.append(StaleDoc(path, written, len(since), latest, max(later, key=lambda f: len(later[f]))))
    return sorted(found, key=lambda doc: (-doc.commits, doc.path))


def unaccounted(changes: Sequence[Change], talked_at: Sequence[str]) -> list[list[Change]]:
    """Stretches of commits with no chat or log within a day of them, the latest first.

    Those from before the first chat are left out: no export is missing from a time when nobody chatted.
    """
    times = sorted(map(datetime.fromisoformat, talked_at))
    stretches: list[list[Change]] = []
    unbroken = False
    for change in sorted(changes, key=lambda change: change.at):
        at = datetime.fromisoformat(change.at)
        n = bisect_left(times, at - _DAY)
        silent = n == len(times) or (n > 0 and times[n] > at + _DAY)
        if silent and unbroken and at - datetime.fromisoformat(stretches[-1][-1].at) <= _PAUSE:
            stretches[-1].append(change)
        elif silent:
            stretches.append([change])
        unbroken = silent
    return stretches[::-1]


def _code_of(doc: str, text: str, code: set[str], by_name: Mapping[str, list[str]]) -> Iterator[str]:
    file = PurePosixPath(doc)
    if file.stem.lower() == "readme":
        folder = doc.removesuffix(file.name)
        yield from (path for path in code if path.startswith(folder))
        return
    for named in {name.rstrip(".").lstrip("./") for name in _PATH.findall(text)}:
        meant = [path for path in by_name.get(PurePosixPath(named).name, ()) if f"/{path}".endswith(f"/{named}")]
        yield from meant if len(meant) == 1 else ()
