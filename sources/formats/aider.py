"""aider's `.aider.chat.history.md`. Each run is a conversation."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from ...knowledge.hashing import stand_in
from ..reader import BUILT_IN_VERSION, Found, Origin, Reader
from ..rebuilding import fences
from . import tools
from .draft import Draft

_START = re.compile(r"^# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)[ \t]*$", re.MULTILINE)
_COMMAND = re.compile(r"(?:/([a-z][\w-]*)(?:\s+|$)|(!))(.*)", re.DOTALL)
_EDIT = re.compile(r"^<{5,9} SEARCH\n(.*?)^={5,9}\n(.*?)^>{5,9} REPLACE", re.MULTILINE | re.DOTALL)
# aider opens a run with its command line. People pass one prompt there too, but a script must also answer for them.
_SCRIPTED = re.compile(r"> (?=.* --yes).*?(?:aider|main_*\.py)\b.* (?:--message(?:-file)?|--msg|-m|-f)[ =]")
_APPLIED = re.compile(r"^> Applied edit to (.+?)\s*$", re.MULTILINE)

Voice = Literal["user", "assistant", "tool"]


def matches(head: str) -> bool:
    start = _START.search(head)
    return bool(start) and not any(block.start < start.start() < block.end for block in fences.blocks(head))


def read(text: str, origin: Origin) -> Found:
    # aider ends its own lines with two spaces, unless an editor has stripped them.
    ending = "  " if re.search(r"^(?:>|####) .*  $", text, re.MULTILINE) else ""
    _, *runs = _START.split(text)
    in_place = origin.path is not None and origin.name == ".aider.chat.history.md"
    for started, run in zip(runs[0::2], runs[1::2], strict=True):
        draft = Draft("aider", has_tools=True)
        draft.enter(str(origin.path.parent) if origin.path and in_place else "")
        _run(draft, run.split("\n"), ending, started)
        opening = next((turn.text for turn in draft.opening()), "")
        id = f"aider-{re.sub(r'[^0-9]', '', started)}-{stand_in(opening)[:8]}"
        yield from draft.finish(id, started=started, whole=False)


def _run(draft: Draft, lines: list[str], ending: str, at: str) -> None:
    reply, asked = "", ""
    scripted = bool(_SCRIPTED.match("\n".join(lines[:8]).lstrip()))
    for voice, group in groupby(_voices(lines, ending), key=lambda line: line[0]):
        text = "\n".join(line for _, line in group).strip()
        if voice == "tool":
            for path in _APPLIED.findall(text):
                _apply(draft, path, reply, at)
        elif voice == "assistant" and text:
            reply = text
            draft.say("assistant", text, at=at)
        elif voice == "user" and scripted and not text.startswith("/"):
            draft.say("assistant", text, stand_in("user", text), at, act="automated")
        elif voice == "user":
            asked = _prompt(draft, text, asked, at)


def _prompt(draft: Draft, text: str, asked: str, at: str) -> str:
    """Returns the words of an `/ask`, which aider then logs a second time."""
    command = _COMMAND.fullmatch(text)
    if command is None:
        if text not in ("<blank>", asked):
            draft.say("user", text, at=at, typed=True)
    elif command[1] in ("ask", "code", "architect", "context"):
        draft.say("user", command[3].strip(), at=at, typed=True)
        return command[3].strip()
    elif command[1] in ("run", "test", "git", None) and command[3]:
        tools.begin(draft, "", "shell", {"command": f"git {command[3]}" if command[1] == "git" else command[3]}, at)
    else:
        draft.skipped["a command to the tool, not speech"] += 1
    return ""


def _voices(lines: list[str], ending: str) -> Iterator[tuple[Voice, str]]:
    endings = [number for number, line in enumerate(lines) if line.endswith("  ")]
    output_ends, fenced = -1, False
    for number, line in enumerate(lines):
        own = line.endswith(ending) and (bool(ending) or not fenced)
        if number <= output_ends:
            yield "tool", line
        elif own and re.match("####(?: |$)", line):
            yield "user", line[5:].removesuffix(ending)
        elif own and re.match(">(?: |$)", line):
            yield "tool", line
        elif line.startswith("> ") and not fenced:
            output_ends = _end_of_output(lines, endings, number)
            yield "tool" if output_ends >= 0 else "assistant", line
        else:
            fenced ^= line.startswith("```")
            yield "assistant", line


def _end_of_output(lines: list[str], endings: list[int], start: int) -> int:
    """Output of several lines has `> ` only on its first and two spaces only on its last. -1 for a reply's quote."""
    if (following := bisect(endings, start)) == len(endings):
        return -1
    end = endings[following]
    if not lines[end].startswith(("> ", "#### ")):
        return end
    return end - 1 if lines[start - 1].endswith("  ") else -1


def _apply(draft: Draft, path: str, reply: str, at: str) -> None:
    """Replays the reply's SEARCH/REPLACE blocks for a file, or takes the whole file if that is what it gave."""
    at_end = 0
    for block in fences.blocks(reply):
        label = reply[at_end : block.start].rstrip().rpartition("\n")[2].strip("`*#: ")
        at_end = block.end
        if path not in (label, block.content.partition("\n")[0]):
            continue
        edits = _EDIT.findall(block.content)
        for old, new in edits:
            name = "edit" if old or draft.files.get(path, draft.moment()) else "write"
            arguments = {"path": path, "old_string": old, "new_string": new, "content": new}
            tools.end(draft, tools.begin(draft, "", name, arguments, at), "ok")
        if not edits and block.info != "diff" and "<<<<<" not in block.content:
            call = tools.begin(draft, "", "write", {"path": path, "content": block.content}, at)
            tools.end(draft, call, "ok", existed=True)


READER = Reader("aider", BUILT_IN_VERSION, "text", matches, read, signature="^# aider chat started at ", appended=True)
