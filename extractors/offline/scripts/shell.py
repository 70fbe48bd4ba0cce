"""Takes a command line apart into the programs that it runs. It never fails, and says when it was out of its depth."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_HEREDOC = re.compile(r"""(?<!<)<<-?[ \t]*(['"]?)(\w+)\1""")
_TOKEN = re.compile(
    r"""(?P<space>[ \t\r]+|\\\r?\n|`\r?\n|\#[^\n]*)
      | (?P<redirect>\d?>&[\d-]|&>>?|\d?>>?\|?|<<<|<(?![(<]))
      | (?P<end>&&|\|\||\|&?|[;&\n()]|[<>]\()
      | (?P<word>(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\$\{[^{}]*\}|\$\((?:[^()]|\([^()]*\))*\)|`[^`]*`|[^\s'"`\\;&|()<>])+)
      | (?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\([^\w.])""", re.DOTALL)
_SUBSTITUTION = re.compile(r"""'[^']*'|\\.|\$\(((?:[^()]|\([^()]*\))*)\)|`([^`]*)`""", re.DOTALL)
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


@dataclass
class _Draft:
    words: list[str] = field(default_factory=list)
    stdin: str = ""
    fed: bool = False
    redirected: bool = False
    doubtful: bool = False


def calls(command: str, host: str | None = None, depth: int = 0) -> list[Call]:
    """Those within `ssh`, `sudo`, `bash -c` and `$(...)` too."""
    if depth > _DEEPEST:
        return [Call(("",), host, doubtful=True)]
    text, documents = _without_heredocs(command)
    found: list[Call] = []
    draft, redirect = _Draft(), ""
    for token in _TOKEN.finditer(f"{text}\n"):
        if token.lastgroup == "word":
            found += _substituted(token[0], host, depth)
            _add_word(draft, _unquoted(token[0]), redirect, documents)
            redirect = ""
        elif token.lastgroup == "redirect":
            redirect = "" if ">&" in token[0] else token[0]
        elif token.lastgroup == "stray":
            draft.doubtful = True
        elif token.lastgroup == "end":
            found += _unwrapped(draft, host, depth)
            draft, redirect = _Draft(fed=token[0] in ("|", "|&") or (draft.fed and not draft.words)), ""
    return found


def _add_word(draft: _Draft, word: str, redirect: str, documents: dict[str, str]) -> None:
    if word in documents:
        draft.stdin = documents[word]
        draft.doubtful |= "$(" in draft.stdin or "`" in draft.stdin
    elif redirect == "<<<":
        draft.stdin = word
    elif redirect == "<":
        draft.fed = True
    elif redirect:
        draft.redirected |= word.lower() not in ("/dev/null", "/dev/stderr", "/dev/stdout", "$null", "nul")
    else:
        draft.words.append(word)


def _without_heredocs(command: str) -> tuple[str, dict[str, str]]:
    """Each here-document is replaced by a word that is its key."""
    documents: dict[str, str] = {}
    kept = []
    lines = iter(command.split("\n"))
    for line in lines:
        # Within quotation marks it belongs to the command that is being quoted.
        found = _HEREDOC.search(line)
        if found and not re.search(r"""["']""", _QUOTED.sub("", line[: found.start()])):
            key = f"\0{len(documents)}"
            body = []
            for inner in lines:
                if inner.strip() == found[2]:
                    break
                body.append(inner)
            documents[key] = "\n".join(body)
            line = f"{line[: found.start()]} {key} {line[found.end() :]}"
        kept.append(line)
    return "\n".join(kept), documents


def _unquoted(word: str) -> str:
    return _QUOTED.sub(lambda found: found[1] or (found[2] or "").replace('\\"', '"') or found[3] or "", word)


def _substituted(word: str, host: str | None, depth: int) -> Iterator[Call]:
    if "$(" in word or "`" in word:
        # Between double quotation marks a single one protects nothing.
        bare = _QUOTED.sub(lambda found: found[0].replace("'", " ") if found[2] else found[0], word)
        for found in _SUBSTITUTION.finditer(bare):
            yield from calls(found[1] or found[2] or "", host, depth + 1)
        if "$(" in _SUBSTITUTION.sub("", bare):
            yield Call(("",), host, doubtful=True)


def _unwrapped(draft: _Draft, host: str | None, depth: int) -> list[Call]:
    words, inner = draft.words, None
    while words and inner is None:
        if words[0] in _KEYWORDS or _ASSIGNMENT.match(words[0]):
            draft.doubtful |= bool(re.match(r"(?:PATH|LD_\w+|\w*PAGER|GIT_(?:EXTERNAL|SSH)\w*)=", words[0]))
            words = words[1:]
            continue
        words = [_SYSTEM_FOLDER.sub("", words[0]), *words[1:]]
        wrapper = next((name for n in (3, 2, 1) if (name := " ".join(words[:n])) in _WRAPPERS), None)
        rest = _after_options(words[len(wrapper.split()) :], _WRAPPERS[wrapper]) if wrapper else []
        if wrapper == "ssh" and rest and (rest[1:] or draft.stdin):
            host, inner = rest[0].rpartition("@")[2], " ".join(_after_options(rest[1:], _WRAPPERS["ssh"]))
            if inner in ("", "bash", "bash -s", "sh") and draft.stdin:
                inner, draft.stdin = draft.stdin, ""
        elif wrapper and wrapper != "ssh" and rest:
            draft.doubtful |= wrapper == "xargs" and rest[0] not in ("grep", "cat", "ls", "wc", "echo", "head")
            words = rest[wrapper == "timeout" or wrapper.startswith("docker") :]
        elif words[0] == "kubectl" and "exec" in words and "--" in words[:-1]:
            words = words[words.index("--") + 1 :]
        elif words[0] in _SHELLS and len(words) > 2 and re.fullmatch(r"(?i)-[a-z]?c|-command", words[-2]):
            inner = words[-1]
        else:
            break
    own = Call(
        () if inner is not None else tuple(words), host, draft.stdin, draft.fed, draft.redirected, draft.doubtful
    )
    within = calls(inner, host, depth + 1) if inner is not None else []
    if within and (draft.stdin or draft.fed):
        first = within[0]
        within[0] = Call(first.words, host, first.stdin or draft.stdin, draft.fed, first.redirected, first.doubtful)
    return within + ([own] if own.words or own.redirected or own.doubtful else [])


def _after_options(words: list[str], valued: str) -> list[str]:
    position = 0
    while position < len(words) and words[position].startswith("-"):
        position += 2 if len(words[position]) == 2 and words[position][1] in valued else 1
    return words[position:]
