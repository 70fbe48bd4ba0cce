"""A stack trace out of a log: its lines, the error that it states, its frames, and what stays the same in a repeat."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from .controls import AFTER_ESCAPE, printable
from .decoding import with_lf
from .errors import error_line

_WIDEST, _MOST_LINES, _LONGEST = 500, 120, 12_000  # characters of a line, lines, and characters of an excerpt
_GAP, _LEAD = 8, 30  # lines between two frames of one trace, and between an error and its first frame
_TAIL = 5  # lines after a trace that may still be its message
_TRACEBACK = "Traceback (most recent"
_UNSEEN = re.compile(rf"\x1b(?:{AFTER_ESCAPE}|\(B)|[\u200b\ufeff]")
_TIME = r"(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d )?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
# What runners and containers put before each line: a job and step, a service, a time, a stream or process, a level.
_PREFIX = re.compile(
    rf"(?m)^(?:[^\t\n]{{1,99}}\t[^\t\n]{{1,99}}\t(?=\d{{4}}-))?(?:[\w.-]{{1,60}}[-_]\d+ +\| )?"
    rf"(?:\[?{_TIME}\]?(?: (?:\d\d[OE]\+?|std(?:out|err) [FP]|(?:\S+ )?[\w.-]+\[[\w.]+\]:))?(?: |$)){{0,2}}"
    r"(?:##\[error\]|\[ERROR\] )?"
)
_ESCAPE = re.compile(r'\\([nrt"\\])')
_UNRELATED = re.compile(r"$|\W{0,3}(?:DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL)\b|={3}|\{")
_PATH = r"(?P<path>(?:[A-Za-z]:)?[^\s:()]+\.[A-Za-z]\w{0,7})"
_OUTERMOST_FIRST = (
    re.compile(r'File "(?P<path>[^"]+)", line (?P<line>\d+)(?:, in (?P<name>\S+))?'),
    re.compile(r"^(?P<path>\S+\.py):(?P<line>\d+):(?: in (?P<name>\S+)| \w+| ?)$"),  # pytest
)
_JVM = re.compile(r"\bat (?:\S*/)?(?P<name>[\w$.<>]+)\((?P<path>[\w$]+\.\w+):(?P<line>\d+)\)")
_RUST = re.compile(r"\bpanicked at (?P<path>\S+\.rs):(?P<line>\d+):\d+:$")
_PHP = re.compile(r"\bUncaught .* in (?P<path>\S+\.php):(?P<line>\d+)$")
_INNERMOST_FIRST = (
    *(_JVM, _RUST, _PHP),
    re.compile(r"\bat (?:async )?(?P<name>[^()]+?) \((?P<path>.+?)(?:\?\S*?)?:(?P<line>\d+):\d+\)"),  # JavaScript
    re.compile(r"^\s*at (?:async )?(?P<path>[^\s()]+?)(?:\?\S*?)?:(?P<line>\d+)(?::\d+)?(?: \{)?$"),
    re.compile(r"^(?P<name>[\w$./<>]*)@(?P<path>\w+://\S+?)(?:\?\S*?)?:(?P<line>\d+):\d+$"),  # Firefox, Safari
    re.compile(r"^\s*(?P<path>\S+\.go):(?P<line>\d+)(?: \+0x\w+.*)?$"),
    re.compile(r"\bat (?P<name>[^\s(]+)\(.*\) in (?P<path>.+):line (?P<line>\d+)"),  # .NET
    re.compile(rf"^\s*(?:from )?{_PATH}:(?P<line>\d+):in [`'](?P<name>[^']+)'"),  # Ruby
    re.compile(r"^#\d+ (?P<path>\S+\.php)\((?P<line>\d+)\)"),
)
_LIBRARY = re.compile(
    r"(?:^|/)(?:(?:site|dist)-packages|node_modules|gems|vendor|pkg/mod|\.cargo|rustc|lib/python[\d.]*|Python\d+/Lib"
    r"|(?:local|lib)/go[^/]*/src|go/[\d.]+/\w+/src)/|^(?:<|node:|runtime/|net/http/)"
    r"|^(?:javax?|jakarta|jdk|(?:com/)?sun|kotlinx?|scala|org/(?:springframework|apache|junit|hibernate|eclipse))/.*\.(?:java|kt)$"
)
_NAMED = re.compile(r"(?<![\w$.])[\w$.]*(?:Error|Exception)(?::| \[|$).*|\b(?:panic(?: serving \S+)?|fatal error): .*")
_HEADING = re.compile(r"(?m)^_+ \S*[^\s_].* _+$")  # pytest's, for each test
_DEFINED = re.compile(r"[ >] +(?:async )?def (\w+)")
_CHAINED = re.compile(r"During handling of|direct cause of")
_TAG = r"\[[A-Z][A-Z0-9_]*_[0-9a-f]{6}\]"
_CALENDAR = "Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|[AP]M"
_PARTICULAR = re.compile(
    r"(?P<kept>\b(?i:HTTP(?: Error)?|status|code|errno)[ :=]{1,2}\d{1,3}\b|\b(?![a-f]+\d)[A-Za-z_]{2,}\d\b(?!-))"
    rf"|{_TAG}|\b(?:{_CALENDAR})\b|\b[0-9a-f]{{8}}-[0-9a-f-]{{27}}|\b[a-f]{{8,}}\b|(?<![\w-])[\w-]*\d[\w-]*"
)
_FOLDERS = re.compile(r"(?<![^\s'\"`(])(?!https?:)[^\s'\"`(]*[/\\](?=[^\s/\\]+\.\w)")


class Frame(NamedTuple):
    path: str  # as deployed, with forward slashes
    line: int
    function: str


@dataclass(frozen=True, slots=True)
class Trace:
    error: str  # empty if no line states one
    excerpt: str
    frames: tuple[Frame, ...]  # the program's own, innermost first
    cause: str = ""  # the last that is named as such


def plain(log: str) -> str:
    """Returns a log without its colours and what was put before each line, and with escaped traces unfolded."""
    return _bare(re.sub(r"(?m)^.*\\n.*", lambda line: _unfolded(line[0]), _bare(log)))


def read_trace(log: str) -> Trace:
    """Returns the last trace in a plain log, or else the lines around its error."""
    lines = [line[:_WIDEST].rstrip() for line in log.split("\n")]
    found = {n: match for n, line in enumerate(lines) if (match := _match(lines[n]))}
    if not found:
        error = error_line("\n".join(lines)) or ""
        at = next((n for n, line in enumerate(lines) if error and error in line), len(lines))
        return Trace(error, _cut(lines[max(0, at - _GAP) : at + _LEAD]), ())
    first = next((b for a, b in reversed(list(pairwise(found))) if _apart(lines[a + 1 : b], found[b])), min(found))
    own, last = [n for n in found if n >= first], max(found)
    if found[last].re in _OUTERMOST_FIRST:
        own.reverse()
        if found[last].re is _OUTERMOST_FIRST[0]:
            depth = _indent(lines[last])
            at = next((n for n in range(last + 1, len(lines)) if lines[n] and _indent(lines[n]) < depth), None)
            start = first - (first > 0 and _TRACEBACK in lines[first - 1])
        else:
            start = next((n for n in range(first, -1, -1) if _HEADING.match(lines[n])), first)
            marked = range(min(last + _GAP, len(lines) - 1), max(min(start, first - _LEAD), -1), -1)
            at = next((n for n in marked if lines[n].startswith("E ") and lines[n - 1][:2].strip() != "E"), None)
    else:
        before = [n for n in range(first, max(first - _LEAD, -1), -1) if lines[n] and n not in found]
        at = next((n for n in before if _NAMED.search(lines[n]) or error_line(lines[n])), next(iter(before), None))
        if found[first].re is _RUST:
            at = min(first + 1, len(lines) - 1)
        elif found[first].re is _PHP or ("': " in lines[first] and error_line(lines[first])):  # or Ruby
            at = first
        start = first
    causes = [n for n in range(first, last) if lines[n].lstrip().startswith("Caused by: ")]
    own.sort(key=lambda n: -sum(cause < n for cause in causes))
    frames = (_frame(found[n], lines[max(0, n - _MOST_LINES) : n]) for n in own)
    span = [start, last, start if at is None else at]
    tail = takewhile(lambda line: not _UNRELATED.match(line), lines[max(span) + 1 :][:_TAIL])
    return Trace(
        "" if at is None else _stated(lines[at]),
        _cut([*lines[min(span) : max(span) + 1], *tail]),
        tuple(dict.fromkeys(frame for frame in frames if not _LIBRARY.search(frame.path))),
        _stated(lines[causes[-1]]) if causes else "",
    )


def likeness(text: str) -> str:
    """Returns an error's words, without the ids, numbers, addresses, times and folders that differ in a repeat."""
    text = unicodedata.normalize("NFKC", text)
    text = _FOLDERS.sub("", re.sub(r"^(?:[\w$]+\.)+(?=[A-Z][\w$]*(?::|$))", "", text))
    return " ".join(re.findall(r"\w+", _PARTICULAR.sub(lambda found: found["kept"] or " ", text)))


def _bare(log: str) -> str:
    return _PREFIX.sub("", printable(with_lf(_UNSEEN.sub("", log).replace("\xa0", " "))))


def _unfolded(line: str) -> str:
    """A JSON log has a whole trace in one value, and a shell script that builds JSON may escape it twice."""
    with suppress(ValueError, RecursionError):
        if isinstance(entry := json.loads(line), dict):
            if {"log", "stream"} <= entry.keys():  # Docker's, with one line in each
                return str(entry["log"]).rstrip("\n")
            traces = (text for text in _texts(entry) if any(_match(part[:_WIDEST]) for part in text.split("\n")[1:]))
            return "\n".join(traces) or line
    if re.search(r"\\n(?: +|\\t)(?:at |File )", line):
        return _ESCAPE.sub(lambda found: json.loads(f'"{found[0]}"'), line)
    return line


def _texts(value: object) -> list[str]:
    if isinstance(value, dict):
        return [text for inner in value.values() for text in _texts(inner)]
    return [value] if isinstance(value, str) else []


def _match(line: str) -> re.Match[str] | None:
    patterns = (*_OUTERMOST_FIRST, *_INNERMOST_FIRST) if re.search(r"(?:[:(]|line )\d", line) else ()
    return next(filter(None, (pattern.search(line) for pattern in patterns)), None)


def _apart(between: list[str], following: re.Match[str]) -> bool:
    """Whether the frames before and after these lines belong to two errors."""
    text = "\n".join(between)
    if _CHAINED.search(text) or re.search(r"(?m)^\s*(?:Caused by|Suppressed|\[cause\]): ", text):
        return False
    if following.re is _OUTERMOST_FIRST[1]:  # pytest prints whole functions, and a heading for each test
        return bool(_HEADING.search(text))
    heads = (line for line in between if _TRACEBACK in line or (not _indent(line) and _NAMED.search(line)))
    return len(between) > _GAP or any(heads)


def _frame(found: re.Match[str], above: list[str]) -> Frame:
    path, name = found["path"].replace("\\", "/"), found.groupdict().get("name") or ""
    if found.re is _JVM:
        path = "/".join([*name.split(".")[:-2], path])
    elif path.endswith(".go") and above:
        name = above[-1].strip().rpartition("(")[0].rpartition("/")[2]
    elif found.re is _OUTERMOST_FIRST[1] and not name:  # pytest has printed the function's source instead
        name = next((head[1] for head in map(_DEFINED.match, reversed(above)) if head), "")
    return Frame(path, int(found["line"]), name)


def _stated(line: str) -> str:
    """Without a logger's or a test runner's words before it."""
    line = re.sub(r"^(?:E +|[ |]+)", "", line)
    return line if re.match(r"[\w$.]+[a-z]: ", line) or not (named := _NAMED.search(line)) else named[0]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t|"))


def _cut(lines: list[str]) -> str:
    """Whole lines from both ends, since languages differ in which end matters."""
    keep = _MOST_LINES // 2
    while len(lines) > 2 * keep + 1 or sum(map(len, lines)) > _LONGEST:
        lines, keep = [*lines[:keep], "…", *lines[-keep:]], keep * 3 // 4
        if sum(map(len, lines)) <= _LONGEST:
            break
    return "\n".join(lines).strip("\n")
