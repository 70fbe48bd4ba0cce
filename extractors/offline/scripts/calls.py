"""The programs that a command line runs, past `sudo`, `ssh` and the like."""

import re
from dataclasses import dataclass, replace

from ....text import shell

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_KEYWORDS = {"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"}
_SYSTEM_FOLDER = re.compile(r"^/(?:usr/(?:local/)?|opt/homebrew/)?s?bin/|\.exe$")
# Programs that run another, with those of their options that take a value.
_WRAPPERS = {
    "sudo": "ug", "env": "uC", "time": "", "nohup": "", "nice": "n", "timeout": "sk", "watch": "n", "xargs": "InPLd",
    "exec": "", "npx": "p", "bunx": "", "uvx": "", "uv run": "", "poetry run": "", "bundle exec": "", "mise exec": "",
    "pnpm exec": "", "pnpm dlx": "", "ssh": "bcDEeFIiJLlmOopQRSWw", "docker exec": "euw", "docker compose exec": "euw",
    "docker-compose exec": "euw",
}  # fmt: skip
_SHELLS = {"sh", "bash", "zsh", "pwsh", "powershell"}
_NO_FILE = ("/dev/null", "/dev/stderr", "/dev/stdout", "$null", "nul")
_DEEPEST = 5


@dataclass(frozen=True, slots=True)
class Call:
    """One program with its arguments."""

    words: tuple[str, ...]
    host: str | None = None  # reached by ssh
    stdin: str = ""  # a here-document
    fed: bool = False  # it reads a pipe or a file, or gets more arguments from one
    redirected: bool = False  # its output goes to a file
    doubtful: bool = False  # something about it was not understood

    @property
    def program(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def line(self) -> str:
        return " ".join(self.words)


def calls(script: str, host: str | None = None, depth: int = 0) -> list[Call]:
    """The calls of a script, with those within `ssh`, `sudo`, `bash -c` and `$(...)`."""
    unknown = Call(("",), host, doubtful=True)
    if depth > _DEEPEST:
        return [unknown]
    found: list[Call] = []
    for command in shell.commands(script):
        for word in (*command.words, *(target for _, target in command.redirects)):
            scripts, complete = shell.substitutions(word)
            found += [call for inner in scripts for call in calls(inner, host, depth + 1)]
            found += [] if complete else [unknown]
        found += _unwrapped(_call(command, host), depth)
    return found


def _call(command: shell.Command, host: str | None) -> Call:
    redirects = [(operator, shell.unquoted(target)) for operator, target in command.redirects]
    document = command.document.text.removesuffix("\n") if command.document else ""
    return Call(
        tuple(map(shell.unquoted, command.words)),
        host,
        stdin=dict(redirects).get("<<<", document),
        fed=command.piped or "<" in dict(redirects),
        redirected=any(">" in operator and target.lower() not in _NO_FILE for operator, target in redirects),
        doubtful=command.stray or "$(" in document or "`" in document,
    )


def _unwrapped(call: Call, depth: int) -> list[Call]:
    words, host, stdin, doubtful, inner = list(call.words), call.host, call.stdin, call.doubtful, None
    while words and inner is None:
        if words[0] in _KEYWORDS or _ASSIGNMENT.match(words[0]):
            doubtful |= bool(re.match(r"(?:PATH|LD_\w+|\w*PAGER|GIT_(?:EXTERNAL|SSH)\w*)=", words[0]))
            words = words[1:]
            continue
        words = [_SYSTEM_FOLDER.sub("", words[0]), *words[1:]]
        wrapper = next((name for n in (3, 2, 1) if (name := " ".join(words[:n])) in _WRAPPERS), None)
        rest = _after_options(words[len(wrapper.split()) :], _WRAPPERS[wrapper]) if wrapper else []
        if wrapper == "ssh" and rest and (rest[1:] or stdin):
            host, inner = rest[0].rpartition("@")[2], " ".join(_after_options(rest[1:], _WRAPPERS["ssh"]))
            if inner in ("", "bash", "bash -s", "sh") and stdin:
                inner, stdin = stdin, ""
        elif wrapper and wrapper != "ssh" and rest:
            doubtful |= wrapper == "xargs" and rest[0] not in ("grep", "cat", "ls", "wc", "echo", "head")
            words = rest[wrapper == "timeout" or wrapper.startswith("docker") :]
        elif words[0] == "kubectl" and "exec" in words and "--" in words[:-1]:
            words = words[words.index("--") + 1 :]
        elif words[0] in _SHELLS and len(words) > 2 and re.fullmatch(r"(?i)-[a-z]?c|-command", words[-2]):
            inner = words[-1]
        else:
            break
    own = Call(() if inner is not None else tuple(words), host, stdin, call.fed, call.redirected, doubtful)
    within = calls(inner, host, depth + 1) if inner is not None else []
    if within and (stdin or call.fed):
        within[0] = replace(within[0], stdin=within[0].stdin or stdin, fed=call.fed)
    return within + ([own] if own.words or own.redirected or own.doubtful else [])


def _after_options(words: list[str], valued: str) -> list[str]:
    position = 0
    while position < len(words) and words[position].startswith("-"):
        position += 2 if len(words[position]) == 2 and words[position][1] in valued else 1
    return words[position:]
