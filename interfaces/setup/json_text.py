"""Adding to somebody else's JSON file and taking it out again, with its layout and comments left as they were.

`json` would write the whole file anew, so it only finds where each value starts and ends.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from ...knowledge.errors import OnrecordError
from .files import TextFile

Keys = Sequence[str | int]
T = TypeVar("T", bound=dict[str, Any] | list[Any])

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    start: int  # of its key, if it has one
    value: int
    end: int


class JsonText:
    """An object's text. A change returns a new one."""

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self.text = file.text if file.text.strip() else "{}\n"
        self._bare = _STRING_OR_COMMENT.sub(lambda found: found[1] or " " * len(found[0]), self.text)
        self.has_comments = self._bare != self.text
        try:
            value = json.loads(self._bare)
        except (ValueError, RecursionError):
            value = None
        if not isinstance(value, dict):
            raise self._fault("is not a JSON object")
        self.value: dict[str, Any] = value

    def get(self, keys: Sequence[str], empty: T) -> T:
        """Returns the object or list at these keys, or `empty`, whose type it must have."""
        parent: dict[str, Any] = self.get(keys[:-1], {}) if keys[1:] else self.value
        found = parent.get(keys[-1], empty)
        if not isinstance(found, type(empty)):
            raise self._fault(f"has no {'list' if isinstance(empty, list) else 'object'} at `{'.'.join(keys)}`")
        return found

    def put(self, keys: Keys, value: object) -> "JsonText":
        """Adds a last member, and those of its parents that are missing."""
        parent, depth = self._root, 0
        while keys[depth] in (members := self._members(parent)):
            parent, depth = members[keys[depth]], depth + 1
        for key in reversed(keys[depth + 1 :]):
            value = [value] if isinstance(key, int) else {key: value}
        text, last = self.text, max(members.values(), default=None)
        at = len(text[: parent.end - 1].rstrip())  # past any comment
        step = found[0] if (found := re.search(r'(?m)^[ \t]+(?=")', text)) else "  "
        label = "" if isinstance(keys[depth], int) else f"{json.dumps(keys[depth])}: "
        if last and "\n" not in text[parent.value : parent.end]:
            new = f" {label}{json.dumps(value, ensure_ascii=False)}"
        else:
            margin = self._margin(parent.end - 1)
            lines = f"\n{label}{json.dumps(value, indent=step, ensure_ascii=False)}"
            new = lines.replace("\n", f"\n{margin}{step}") + ("" if "\n" in text[at : parent.end] else f"\n{margin}")
        text = text[:at] + self._file.lines(new) + text[at:]
        return self._with(f"{text[: last.end]},{text[last.end :]}" if last else text)

    def remove(self, keys: Keys) -> "JsonText":
        """Takes a member out, and those of its parents that hold nothing else."""
        parent = self._root
        for key in keys[:-1]:
            parent = self._members(parent)[key]
        members = self._members(parent)
        gone, text = members[keys[-1]], self.text
        before = text[: gone.start].rstrip()
        if len(members) == 1:
            inside = text[parent.value + 1 : gone.start] + text[gone.end : parent.end - 1]
            if inside.strip():
                return self._with(before + text[gone.end :])
            emptied = text[: parent.value + 1] + text[parent.end - 1 :]
            return self.remove(keys[:-1]) if keys[1:] else self._with(emptied)
        if (comma := self._bare.find(",", gone.end, parent.end)) >= 0:
            return self._with(before + text[gone.end : comma] + text[comma + 1 :])
        comma = self._bare.rindex(",", 0, gone.start)
        return self._with(before[:comma] + before[comma + 1 :] + text[gone.end :])

    @property
    def _root(self) -> _Member:
        start = self._bare.index("{")
        return _Member(start, start, self._bare.rindex("}") + 1)

    def _members(self, parent: _Member) -> dict[str | int, _Member]:
        members: dict[str | int, _Member] = {}
        at = self._past_gap(parent.value + 1)
        while at < parent.end - 1:
            key, end = _DECODER.raw_decode(self._bare, at) if self._bare[parent.value] == "{" else (len(members), at)
            value = self._past_gap(end)
            members[key] = _Member(at, value, _DECODER.raw_decode(self._bare, value)[1])
            at = self._past_gap(members[key].end)
        return members

    def _past_gap(self, at: int) -> int:
        return gap.end() if (gap := _GAP.match(self._bare, at)) else at

    def _margin(self, at: int) -> str:
        line = self.text[:at].rpartition("\n")[2]
        return line[: len(line) - len(line.lstrip())]

    def _with(self, text: str) -> "JsonText":
        return JsonText(replace(self._file, text=text))

    def _fault(self, what: str) -> OnrecordError:
        return OnrecordError(f"{self._file.path} {what}, so it was left alone. Mend it first.")
