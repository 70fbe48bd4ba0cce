"""What a shell command does to files: here-documents, `rm`, `mv`, `cp` and edits in place. Nothing is ever run."""

import re
from dataclasses import dataclass, field, replace

from ...text import shell
from . import patches
from .files import Files, Made, Moment, resolve

_RELEVANT = re.compile(r"<<|@['\"]|>|\b(?:rm|mv|cp|sed|perl|del|Remove-Item|Move-Item)\b")
_SUBSTITUTED = re.compile(r"(?:\w+=)?\$\(")
_EXPANDED = re.compile(r"(?<!\\)(?:\$[\w{(]|`)")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=([^$`]+)")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_POWERSHELL_WRITERS = ("set-content", "out-file", "add-content")


@dataclass(slots=True)
class _Pipeline:
    words: list[str] = field(default_factory=list)  # with the pipes and redirections among them
    document: shell.Document | None = None
    inner: list[str] = field(default_factory=list)  # the scripts that it runs for their output


def replay(script: str, files: Files, moment: Moment, made: Made = "tool") -> None:
    variables: dict[str, str] = {}
    for command in _pipelines(script):
        for inner in command.inner:
            replay(inner, files, moment, made)
        words = [_VARIABLE.sub(lambda use: variables.get(use[1], use[0]), word) for word in command.words]
        words = words[1:] if words[0] in ("sudo", "git", "command") and words[1:] else words
        program, paths = words[0].lower(), [word for word in words[1:] if word and not word.startswith("-")]
        target, appends = _output(words)
        if assignment := _ASSIGNMENT.fullmatch(words[0]):
            variables[assignment[1]] = assignment[2]
        elif program in ("cd", "set-location") and paths:
            moment = replace(moment, cwd=resolve(paths[0], moment.cwd))
        elif command.document and _is_patch(command):
            for change in patches.changes(command.document.text):
                patches.apply(change, files, moment)
        elif target and command.document and _copies_body(command):
            _write(command.document, target, appends, files, moment, made)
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
    for command in _pipelines(script):
        spelt_out = _is_patch(command) or (_copies_body(command) and _output(command.words)[0])
        if spelt_out and command.document and command.document.text:
            pieces += [script[at : command.document.span[0]], "[file contents]"]
            at = command.document.span[1]
    return "".join(pieces) + script[at:]


def _write(document: shell.Document, path: str, appends: bool, files: Files, moment: Moment, made: Made) -> None:
    exact = document.literal or not _EXPANDED.search(document.text)
    body = document.text if document.literal else re.sub(r"\\([$`\\])", r"\1", document.text)
    if appends and made == "code_block" and files.get(path, moment) is None:
        return
    if appends:
        files.edit(path, lambda content: content + body, made, moment)
    else:
        files.write(path, body, made, moment)
    if not exact:
        files.doubt(path, moment)


def _is_patch(command: _Pipeline) -> bool:
    return command.words[0] in ("apply_patch", "applypatch")


def _copies_body(command: _Pipeline) -> bool:
    """Whether the here-document reaches the file as it is, and is not a program whose output does."""
    stages = " ".join(command.words).lower().replace("sudo ", "").split("|")
    programs = {stage.split()[0] for stage in stages if stage.strip()}
    return programs <= {"cat", "tee", "@", *_POWERSHELL_WRITERS}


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


def _pipelines(script: str) -> list[_Pipeline]:
    found: list[_Pipeline] = []
    for command in shell.commands(script) if _RELEVANT.search(script) else ():
        if command.piped:
            found[-1].words.append("|")
        else:
            found.append(_Pipeline())
        pipeline = found[-1]
        # What goes to the error stream is no file's content.
        redirects = [word for sign, path in command.redirects if sign[0] != "2" for word in (sign.strip("1&|"), path)]
        for word in (*command.words, *redirects):
            pipeline.words.append("@" if re.match("@['\"]\r?\n", word) else shell.unquoted(word, escapes=False))
            pipeline.inner += shell.substitutions(word)[0] if _SUBSTITUTED.match(word) else ()
        pipeline.document = command.document or pipeline.document
    return [pipeline for pipeline in found if pipeline.words]
