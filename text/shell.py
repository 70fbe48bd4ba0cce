"""Splits a shell script into simple commands. It never fails, and says where it was out of its depth.

`shlex` knows neither here-documents, substitutions nor PowerShell's here-strings, and raises on an unclosed quote.
"""

import re
from dataclasses import dataclass, field

_TOKEN = re.compile(
    r"""(?P<space>[ \t\r]+|[\\`](?:\r?\n|\Z)|\#[^\n]*)
      | (?P<heredoc><<(?!<)(?P<tabs>-?)[ \t]*(?P<quote>['"\\]?)(?P<delimiter>[\w.-]+)['"]?)
      | (?P<string>@(?P<mark>['"])\r?\n(?P<body>.*?)(?:\r?\n(?P=mark)@|\Z))
      | (?P<redirect>\d?>&[\d-]|&>>?|\d?>>?\|?|<<<|<(?![(<]))
      | (?P<end>&&|\|\||\|&?|[;&\n()]|[<>]\()
      | (?P<word>(?:'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.|\$\{[^{}]*+\}|\$\((?:[^()]|\([^()]*+\))*+\)|`[^`]*+`
                  |[^\s'"`\\;&|()<>])++)
      | (?P<stray>.)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:\\.|[^"\\])*)"|\\([^\w.])""", re.DOTALL)
_ESCAPED = re.compile(r'\\(?:(["\\$`])|\n)')  # between double quotation marks
_SUBSTITUTION = re.compile(r"""'[^']*'|\\.|\$\(((?:[^()]|\([^()]*\))*)\)|`([^`]*)`""", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Document:
    """A here-document, or a here-string of PowerShell's."""

    text: str
    span: tuple[int, int]  # in the script, without the last line break
    literal: bool  # False when the shell would expand variables in it


@dataclass(slots=True)
class Command:
    """Words and targets are as they were written, with their quotes."""

    words: list[str] = field(default_factory=list)
    redirects: list[tuple[str, str]] = field(default_factory=list)  # operator and target
    document: Document | None = None
    piped: bool = False  # it reads the output of the command before it
    stray: bool = False  # it has a character that fits nowhere, such as an unclosed quote


def commands(script: str) -> list[Command]:
    """The simple commands of a script, in order, some of them empty. Those in a substitution stay in their word."""
    found = [Command()]
    awaited: list[tuple[Command, re.Match[str]]] = []
    at, redirect = 0, ""
    while token := _TOKEN.match(script, at):
        at, command, kind = token.end(), found[-1], token.lastgroup
        if kind == "word" and redirect:
            command.redirects.append((redirect, token[0]))
            redirect = ""
        elif kind == "word":
            command.words.append(token[0])
        elif kind == "string":
            command.words.append(token[0])
            command.document = Document(token["body"] + "\n", token.span("body"), token["mark"] == "'")
        elif kind == "heredoc":
            awaited.append((command, token))
        elif kind == "redirect":
            redirect = "" if ">&" in token[0] else token[0]
        elif kind == "stray":
            command.stray = True
        elif kind == "end":
            while awaited and token[0] == "\n":
                owner, opening = awaited.pop(0)
                owner.document, at = _document(script, at, opening)
            found.append(Command(piped=token[0] in ("|", "|&") or (command.piped and not command.words)))
            redirect = ""
    return found


def unquoted(word: str, *, escapes: bool = True) -> str:
    """A word without its quotes. Without `escapes`, a backslash stays, as a Windows path needs."""

    def inner(found: re.Match[str]) -> str:
        if found[3]:
            return found[3].replace("\n", "") if escapes else found[0]
        if found[2]:
            return _ESCAPED.sub(r"\1", found[2]) if escapes else found[2].replace('\\"', '"')
        return found[1] or ""

    return _QUOTED.sub(inner, word)


def substitutions(word: str) -> tuple[list[str], bool]:
    """The scripts that a word runs in `$(...)` or backticks, and whether those are all."""
    if "$(" not in word and "`" not in word:
        return [], True
    # Between double quotation marks a single one protects nothing.
    bare = _QUOTED.sub(lambda found: found[0].replace("'", " ") if found[2] else found[0], word)
    scripts = [script for found in _SUBSTITUTION.finditer(bare) if (script := found[1] or found[2])]
    return scripts, "$(" not in _SUBSTITUTION.sub("", bare)


def _document(script: str, start: int, opening: re.Match[str]) -> tuple[Document, int]:
    """The here-document that begins at `start`, and where the script goes on."""
    indent = r"\t*" if opening["tabs"] else ""
    end = re.compile(rf"^{indent}{re.escape(opening['delimiter'])}\r?(?:\n|\Z)", re.MULTILINE).search(script, start)
    stop = end.start() if end else len(script)  # a shell takes the end of the script for a missing delimiter
    text = re.sub(r"(?m)^\t+", "", script[start:stop]) if opening["tabs"] else script[start:stop]
    span = (start, max(start, stop - 1) if end else stop)
    return Document(text, span, bool(opening["quote"])), end.end() if end else stop
