"""What a shell command does to files: here-documents, `rm`, `mv`, `cp` and edits in place. Nothing is ever run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from . import patches
from .files import Files, Made, Moment, resolve

_RELEVANT = re.compile(r"<<|@['\"]|>|\b(?:rm|mv|cp|sed|perl|del|Remove-Item|Move-Item)\b")
_TOKEN = re.compile(
    r"""<<(?!<)(?P<tabs>-?)[ \t]*(?P<quote>['"\\]?)(?P<end>[\w.-]+)['"]?
    |@(?P<mark>['"])\r?\n(?P<string>(?s:.*?))(?:\r?\n(?P=mark)@|\Z)
    |(?P<stop>\n|&&|\|\||[;()])
    |(?P<skip>\#[^\n]*|\\\n|\d?>&\d|2>>?[ \t]*[^\s;)]+)
    |(?P<operator>>>?|[|<&])
    |(?P<word>(?:'[^']*+'|"(?:[^"\\]|\\(?s:.))*+"|\\.|[^\s'"\\;&|()<>])++)""",
    re.VERBOSE,
)
_QUOTED = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_EXPANDED = re.compile(r"(?<!\\)(?:\$[\w{(]|`)")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=([^$`]+)")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_POWERSHELL_WRITERS = ("set-content", "out-file", "add-content")


@dataclass(slots=True)
class _Command:
    """A simple command or a pipeline."""

    words: list[str] = field(default_factory=list)
    body: str | None = None  # its here-document
    span: tuple[int, int] = (0, 0)
    literal: bool = True  # False when the shell would expand variables in the body


def replay(script: str, files: Files, moment: Moment, made: Made = "tool") -> None:
    variables: dict[str, str] = {}
    for command in _commands(script):
        words = [_VARIABLE.sub(lambda use: variables.get(use[1], use[0]), word) for word in command.words]
        words = words[1:] if words[0] in ("sudo", "git", "command") and words[1:] else words
        program, paths = words[0].lower(), [word for word in words[1:] if word and not word.startswith("-")]
        target, appends = _output(words)
        if assignment := _ASSIGNMENT.fullmatch(words[0]):
            variables[assignment[1]] = assignment[2]
        elif program in ("cd", "set-location") and paths:
            moment = replace(moment, cwd=resolve(paths[0], moment.cwd))
        elif command.body is not None and _is_patch(command):
            for change in patches.changes(command.body):
                patches.apply(change, files, moment)
        elif target and _copies_body(command):
            _write(command, target, appends, files, moment, made)
        elif made == "code_block":
            continue  # a command that was only proposed removed nothing
        elif target:
            files.doubt(target, moment)
        elif program in ("rm", "del", "remove-item") and "--cached" not in words:
            for path in paths:
                files.delete(path, moment)
        elif program in ("mv", "cp", "move-item"):
            for path in paths[:-1]:
                files.move(path, paths[-1], moment, keep=program == "cp")
        elif program in ("sed", "perl") and any(re.match(r"-\w{0,3}i|--in-place", word) for word in words):
            for path in paths[1:]:
                files.doubt(path, moment)


def without_contents(script: str) -> str:
    """The command with a note in place of each file that it spells out, since those are kept as artefacts."""
    pieces, at = [], 0
    for command in _commands(script):
        if command.body and (_is_patch(command) or (_copies_body(command) and _output(command.words)[0])):
            pieces += [script[at : command.span[0]], "[file contents]"]
            at = command.span[1]
    return "".join(pieces) + script[at:]


def _write(command: _Command, path: str, appends: bool, files: Files, moment: Moment, made: Made) -> None:
    body = command.body or ""
    exact = command.literal or not _EXPANDED.search(body)
    body = body if command.literal else re.sub(r"\\([$`\\])", r"\1", body)
    if appends and made == "code_block" and files.get(path, moment) is None:
        return
    if appends:
        files.edit(path, lambda content: content + body, made, moment)
    else:
        files.write(path, body, made, moment)
    if not exact:
        files.doubt(path, moment)


def _is_patch(command: _Command) -> bool:
    return command.words[0] in ("apply_patch", "applypatch")


def _copies_body(command: _Command) -> bool:
    """Whether the here-document reaches the file as it is, and is not a program whose output does."""
    stages = " ".join(command.words).lower().replace("sudo ", "").split("|")
    programs = {stage.split()[0] for stage in stages if stage.strip()}
    return command.body is not None and programs <= {"cat", "tee", "@", *_POWERSHELL_WRITERS}


def _output(words: list[str]) -> tuple[str | None, bool]:
    """The file that a command writes to, and whether it appends."""
    lowered = [word.lower() for word in words]
    for at, word in enumerate(lowered):
        if word in (">", ">>", "tee", *_POWERSHELL_WRITERS):
            rest = (words[n] for n in range(at + 1, len(words)) if lowered[n - 1] != "-encoding")
            path = next((word for word in rest if not word.startswith("-")), None)
            if path and path not in (">", "|") and not path.startswith("/dev/"):
                return path, word in (">>", "add-content") or not {"-a", "-append", "--append"}.isdisjoint(lowered)
    return None, False


def _commands(script: str) -> Iterator[_Command]:
    if not _RELEVANT.search(script):
        return
    line = [_Command()]
    awaited: list[tuple[_Command, re.Match[str]]] = []
    at = 0
    while token := _TOKEN.search(script, at):
        at, command = token.end(), line[-1]
        if token["end"]:
            awaited.append((command, token))
        elif token["mark"]:
            command.words.append("@")
            command.body, command.span = token["string"] + "\n", token.span("string")
            command.literal = token["mark"] == "'"
        elif word := token["word"] or token["operator"]:
            command.words.append(_QUOTED.sub(lambda quoted: quoted[1] or quoted[2] or "", word))
        elif token["stop"] == "\n":
            for owner, opening in awaited:
                at = _take_body(script, at, owner, opening)
            yield from (command for command in line if command.words)
            line, awaited = [_Command()], []
        elif token["stop"]:
            line.append(_Command())
    yield from (command for command in line if command.words)


def _take_body(script: str, start: int, command: _Command, opening: re.Match[str]) -> int:
    indent = r"\t*" if opening["tabs"] else ""
    end = re.compile(rf"^{indent}{re.escape(opening['end'])}\r?$", re.MULTILINE).search(script, start)
    stop = end.start() if end else len(script)  # a shell takes the end of the script for a missing delimiter
    body = script[start:stop]
    command.body = re.sub(r"(?m)^\t+", "", body) if opening["tabs"] else body
    command.span, command.literal = (start, max(start, stop - 1) if end else stop), bool(opening["quote"])
    return end.end() if end else stop
