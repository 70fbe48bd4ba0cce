"""The programs that a command line runs, past `sudo`, `ssh` and the like."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ....text import shell
from .syntax import Expansion, expansion, is_plain, substitutions

# In a shape: a space within a word, the end of a word that the shell will change, and a word such as "$x".
SPACE, VARIES, QUOTED = "\x01", "\x02", "-\x02\x02"
# Any other variable may tell the shell or a program to run or write something.
HARMLESS_VARIABLE = (
    r"(?:(?!path\b|\w*_proxy\b)[a-z][a-z\d_]*|LANG|LC_[A-Z]+|TZ|COLUMNS|NO_COLOR|PG(?:HOST|PORT|USER|DATABASE|PASSWORD)"
    r"|MYSQL_PWD|AWS_(?:PROFILE|REGION)|(?:APP_|LOG_|DB_)?(?:DIR|FILE|LOG|HOST|PORT|NAME|URL)|DB|APP|SERVICE)"
)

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
_VALUE = r"\w[\w@.:/-]*"
_SSH_OPTION = (
    rf" -[46CnqtT]+| -[Jlp] ?{_VALUE}| -i [^-\s]\S*"
    r"| -o ?(?:BatchMode|ConnectTimeout|IdentitiesOnly|LogLevel|ServerAlive\w+|StrictHostKeyChecking)=[\w-]+"
)
# What may stand before the program that is run. Any other wrapper or option may do more than run it.
_PLAIN_WRAPPER = re.compile(
    rf" (?:sudo(?: -[nH]| -[ug] {_VALUE})*|env|exec|time|nice(?: -n \d+)?|timeout(?: -[sk] \w+)* \d[\w.]*"
    r"|xargs(?: -[0r]+| -[nLP] ?\d+| -I ?\{\})*|(?:ba)?sh -[elu]*c \S*"
    rf"|ssh(?:{_SSH_OPTION})* [\w\[][\w@.:\[\]-]*{VARIES}?(?:{_SSH_OPTION})*"
    rf"|docker(?:[ -]compose)? exec(?: -[itT]+| -u {_VALUE})* {_VALUE}"
    rf"|kubectl(?: -n {_VALUE})? exec(?: -[it]+| -[nc] {_VALUE})* {_VALUE}(?: -[nc] {_VALUE})* --)"
)
_WITH_ANY_ARGUMENTS = ("grep", "cat", "ls", "wc", "echo", "head")
_SHELLS = {"sh", "bash", "zsh", "pwsh", "powershell"}
_NO_FILE = ("/dev/null", "/dev/stderr", "/dev/stdout")
_NO_FILE_ON_WINDOWS = ("$null", "nul")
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
    varying: tuple[tuple[str, Expansion], ...] = ()  # the words that the shell changes before the program gets them

    @property
    def program(self) -> str:
        return self.words[0] if self.words else ""

    @property
    def line(self) -> str:
        return " ".join(self.words)

    def shape(self, words: Sequence[str]) -> str:
        """Returns some of its words for a pattern, each after a space. One that may become an option looks so."""
        shown = {word: word.replace(" ", SPACE).replace("\t", SPACE) for word in words}
        for kind, mark in (("operands", None), ("one", QUOTED), ("anything", f"-{VARIES}")):
            shown |= {w: mark or shown[w] + VARIES for w, how in self.varying if how == kind and w in shown}
        return "".join(f" {shown[word]}" for word in words)


def calls(script: str, host: str | None = None, depth: int = 0) -> list[Call]:
    """The calls of a script, with those within `ssh`, `sudo`, `bash -c` and `$(...)`."""
    unknown = Call(("",), host, doubtful=True)
    if depth > _DEEPEST:
        return [unknown]
    found: list[Call] = []
    commands = shell.commands(script)
    for command in commands:
        for word in (*command.words, *(target for _, target in command.redirects)):
            scripts, complete = substitutions(word)
            found += [call for inner in scripts for call in calls(inner, host, depth + 1)]
            found += [] if complete else [unknown]
        found += _unwrapped(_call(command, host), depth)
    return found if is_plain(script, commands) else [replace(call, doubtful=True) for call in found or [unknown]]


def remote_text(script: str) -> str | None:
    """Returns what a script has `ssh` run, if it is nothing but such calls, and all to one host."""
    hosts, texts = set[str](), list[str]()
    for command in (command for command in shell.commands(script) if command.words):
        call = _call(command, None)
        remote = _remote(list(call.words[1:]), call.stdin) if call.program == "ssh" and not call.fed else None
        if not remote or remote[2]:
            return None
        hosts.add(remote[0])
        texts.append(remote[1])
    return "\n".join(texts) if len(hosts) == 1 else None


def _call(command: shell.Command, host: str | None) -> Call:
    redirects = [(operator, shell.unquoted(target)) for operator, target in command.redirects]
    document = command.document.text.removesuffix("\n") if command.document else ""
    written = [target for operator, target in redirects if ">" in operator and target not in _NO_FILE]
    typed = [target for operator, target in command.redirects if operator == "<<<"]
    inputs = sum("<" in operator for operator, _ in redirects) + bool(command.document)
    unsure_input = inputs > 1 or any(expansion(word) != "fixed" for word in typed)
    return Call(
        tuple(map(shell.unquoted, command.words)),
        host,
        stdin=dict(redirects).get("<<<", document),
        fed=command.piped or "<" in dict(redirects),
        redirected=any(target.lower() not in _NO_FILE_ON_WINDOWS for target in written),
        doubtful=command.stray or bool(written) or unsure_input,
        varying=tuple((shell.unquoted(word), how) for word in command.words if (how := expansion(word)) != "fixed"),
    )


def _unwrapped(call: Call, depth: int) -> list[Call]:
    words, host, stdin, doubtful, inner = list(call.words), call.host, call.stdin, call.doubtful, None
    while words and inner is None:
        if words[0] in _KEYWORDS or _ASSIGNMENT.match(words[0]):
            doubtful |= words[0] not in _KEYWORDS and not re.match(f"{HARMLESS_VARIABLE}=", words[0])
            # After `env` or `sudo`, the shell splits its value into words, of which the second is a program.
            doubtful |= len(words) > 1 and (words[0], "anything") in call.varying
            words = words[1:]
            continue
        whole = words = [_SYSTEM_FOLDER.sub("", words[0]), *words[1:]]
        wrapper = next((name for n in (3, 2, 1) if (name := " ".join(words[:n])) in _WRAPPERS), None)
        rest = _after_options(words[len(wrapper.split()) :], _WRAPPERS[wrapper]) if wrapper else []
        if wrapper == "ssh" and (remote := _remote(words[1:], stdin)):
            host, inner, stdin = remote
            words = _after_options(rest[1:], _WRAPPERS["ssh"])
            doubtful |= VARIES in call.shape(words) or not inner
        elif wrapper and wrapper != "ssh" and rest:
            doubtful |= wrapper == "xargs" and rest[0] not in _WITH_ANY_ARGUMENTS
            words = rest[wrapper == "timeout" or wrapper.startswith("docker") :]
        elif words[0] == "kubectl" and "exec" in words and "--" in words[:-1]:
            words = words[words.index("--") + 1 :]
        elif words[0] in _SHELLS and len(words) > 2 and re.fullmatch(r"(?i)-[a-z]?c|-command", words[-2]):
            inner, words = words[-1], []
            doubtful |= VARIES in call.shape([inner])
        else:
            break
        doubtful |= not _PLAIN_WRAPPER.fullmatch(call.shape(whole[: len(whole) - len(words)]).replace("\n", SPACE))
    own = replace(call, words=() if inner is not None else tuple(words), host=host, stdin=stdin, doubtful=doubtful)
    within = calls(inner, host, depth + 1) if inner is not None else []
    if within and (stdin or call.fed):
        within[0] = replace(within[0], stdin=within[0].stdin or stdin, fed=call.fed)
    within = [replace(one, doubtful=True) for one in within] if doubtful else within
    return within + ([own] if own.words or own.redirected or (doubtful and not within) else [])


def _remote(arguments: list[str], stdin: str) -> tuple[str, str, str] | None:
    """Returns the host of an `ssh`, the script that it runs there, and that script's input."""
    rest = _after_options(arguments, _WRAPPERS["ssh"])
    if not (rest and (rest[1:] or stdin)):
        return None
    host, inner = rest[0].rpartition("@")[2], " ".join(_after_options(rest[1:], _WRAPPERS["ssh"]))
    return (host, stdin, "") if inner in ("", "bash", "bash -s", "sh") and stdin else (host, inner, stdin)


def _after_options(words: list[str], valued: str) -> list[str]:
    position = 0
    while position < len(words) and words[position].startswith("-"):
        position += 2 if len(words[position]) == 2 and words[position][1] in valued else 1
    return words[position:]
