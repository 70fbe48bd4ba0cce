"""Codex's `*** Begin Patch` format, and the hunks of unified diffs."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from .files import Edit, Files, Moment

BEGIN = "*** Begin Patch"

_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)$\n?(?:\*\*\* Move to: (.+)$\n?)?", re.MULTILINE)
_HUNK = re.compile(r"^@@(.*)$\n?", re.MULTILINE)
_LINE_NUMBERS = re.compile(r" -(\d+)[,\d]* \+[,\d]+ @@")
_KINDS: dict[str, Literal["write", "edit", "delete"]] = {"Add": "write", "Update": "edit", "Delete": "delete"}
_PLAIN_MARKS = str.maketrans("‐‑‒–—―−‘’“”\xa0", "-------''\"\" ")
# Like Codex, look for the exact lines first, then forgive white space and typography.
_COMPARISONS: tuple[Callable[[str], str], ...] = (str, str.rstrip, lambda line: line.strip().translate(_PLAIN_MARKS))


@dataclass(frozen=True, slots=True)
class Change:
    kind: Literal["write", "edit", "delete"]
    path: str
    body: str = ""  # the content of a new file, or the hunks of an edit
    moved_to: str | None = None


def changes(patch: str) -> Iterator[Change]:
    parts = _FILE.split(patch.replace("\r\n", "\n").partition("\n*** End Patch")[0])
    for verb, path, moved_to, body in zip(parts[1::4], parts[2::4], parts[3::4], parts[4::4], strict=True):
        yield Change(_KINDS[verb], path.strip(), added(body) if verb == "Add" else body, moved_to)


def added(diff: str) -> str:
    return "".join(f"{line[1:]}\n" for line in diff.split("\n") if line.startswith("+"))


def apply(change: Change, files: Files, moment: Moment) -> None:
    if change.kind == "write":
        files.write(change.path, change.body, "patch", moment)
    elif change.kind == "delete":
        files.delete(change.path, moment)
    else:
        files.edit(change.path, hunks(change.body), "patch", moment)
        if change.moved_to:
            files.move(change.path, change.moved_to.strip(), moment)


def hunks(diff: str) -> Edit:
    return partial(_patched, diff)


def _patched(diff: str, content: str) -> str | None:
    lines = content.removesuffix("\n").split("\n") if content else []
    first, *rest = _HUNK.split(diff)
    parts = [] if first.startswith(("--- ", "diff ")) else [("", first)]
    at = shift = 0
    for header, body in (*parts, *zip(rest[0::2], rest[1::2], strict=True)):
        numbers = _LINE_NUMBERS.match(header)
        if numbers:
            at = max(0, int(numbers[1]) - 1 + shift)
        elif header.strip() and (found := _find(lines, [header.strip()], at)) is not None:
            at = found + 1
        rows = [row for row in body.rstrip("\n").split("\n") if not row.startswith(("***", "\\"))]
        if not body.strip():
            continue
        old = [row[1:] for row in rows if not row.startswith("+")]
        new = [row[1:] for row in rows if not row.startswith("-")]
        if "\n*** End of File" in f"\n{body}":
            at = max(at, len(lines) - len(old))
        start = _find(lines, old, at) if old else int(numbers[1]) + shift if numbers else len(lines)
        if start is None:
            start = _find(lines, old, 0)
        if start is None:
            return None
        lines[start : start + len(old)] = new
        at, shift = start + len(new) if old else at, shift + len(new) - len(old)
    return "".join(f"{line}\n" for line in lines)


def _find(lines: list[str], wanted: list[str], start: int) -> int | None:
    for same in _COMPARISONS:
        text = "\n".join(("", *map(same, lines[start:]), ""))
        if (found := text.find("\n".join(("", *map(same, wanted), "")))) >= 0:
            return start + text.count("\n", 0, found)
    return None
