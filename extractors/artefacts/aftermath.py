"""What later turns and commands did with a file made in chat: removed it, and on whose word, or used it up."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ...text import shell
from ...text.wordlists import SCAFFOLD_WORDS, SOFTWARE_WORDS

_REMOVING = ("rm", "del", "remove-item", "unlink", "trash")
_VERB = r"(?:delete|remove|drop|scrap|discard|revert|undo|get rid of|throw away)"
_DONE = r"(?:deleted|removed|dropped|scrapped|discarded)"
# The verb opens a clause, so that neither a denial nor a question about it passes for an order.
_ORDER = re.compile(
    rf"(?i)(?:(?:^|[,;:] |\b(?:and|then|so|now|just|please|you can|(?:can|could) you|let['’]?s) ){_VERB}"
    rf"|\bI(?:['’]ve| have)?(?: just)? {_DONE}) (?P<object>.+)"
)
_UNSURE = re.compile(r"(?i)\b(?:if|unless|once|should|whether|not|never|later)\b|n['’]t\b")
_NAMED = re.compile(
    r"(?i)(?:(?:the|that|this|file|script|and) |[`'\"@,] ?)*([\w./\\~-]*\w\.[A-Za-z]\w{0,7})\b[`'\"]? ?"
)
_PART_OF = re.compile(r"(?i)['’]s|s\b|from\b|in\b|(?:import|reference|mention|line|entr|call|section|link)")
_POINTED_AT = re.compile(
    r"(?i)(?:it|them|that|this|those|these|both|all|everything)\W*$|(?:\w+ ){0,3}(?:file|script)s?\b"
)
_HANDED = re.compile(r"--[\w-]*(?:prompt|body|message|notes|description|comment)-file")
_PROSE = (".md", ".txt")


@dataclass(frozen=True, slots=True)
class Prompt:
    conversation_id: str
    anchor: str
    turn: int
    at: str | None
    text: str


@dataclass(frozen=True, slots=True)
class Deed:
    """A command that did not fail, or a tool's deletion."""

    conversation_id: str
    kind: str
    target: str
    at: str | None
    began: str | None  # the folder that it was run from
    cwd: str | None  # with the repository: where its chat was held
    repository: str | None
    prompt: Prompt | None  # what the user had last said


def removed_by(deed: Deed) -> Iterator[str]:
    """Yields the files, folders and wildcards that it removed, relative to where it began unless they are whole."""
    if deed.kind == "delete":
        yield deed.target
        return
    for folder, words in _commands(deed.target):
        words = words[1:] if words[0] in ("sudo", "git") else words
        if words and words[0].lower() in _REMOVING and "--cached" not in words:
            yield from (_within(folder, word) for word in words[1:] if not word.startswith("-"))


def handed_over(deed: Deed) -> Iterator[str]:
    """Yields the texts that a program was given as a message, such as a worker's brief or a pull request's body."""
    for folder, words in _commands(deed.target) if deed.kind == "command" else ():
        for option, value in pairwise(part for word in words for part in word.split("=", 1)):
            # A folder with a dot belongs to a tool; this one's is named after the program that reads the file.
            tools_own = f"/.{posixpath.basename(words[0])}/" in f"/{value}" and option.startswith("-")
            if value.endswith(_PROSE) and (tools_own or _HANDED.fullmatch(option)):
                yield _within(folder, value)


def asks_to_remove(prompt: str, removed: str) -> bool:
    """Returns whether a prompt orders something removed that can be this file or folder."""
    name = posixpath.basename(removed.replace("\\", "/").rstrip("/*")).lower()
    own = set(re.findall(r"[a-z]{4,}", name.partition(".")[0])) - SOFTWARE_WORDS - SCAFFOLD_WORDS
    return any(
        (name and name in what.lower()) or own & set(re.findall(r"[a-z]+", what.lower())) or _POINTED_AT.match(what)
        for what in _objects(prompt)
    )


def named_for_removal(prompt: str) -> Iterator[str]:
    """Yields the files that a prompt orders deleted by name, or says were deleted."""
    for what in _objects(prompt):
        names, at = [], 0
        while found := _NAMED.match(what, at):
            names.append(found[1].replace("\\", "/").removeprefix("./"))
            at = found.end()
        yield from () if _PART_OF.match(what, at) else names


def _objects(prompt: str) -> Iterator[str]:
    for sentence in re.split(r"(?<=[.!?])\s+|\n+", re.sub(r"(?s)```.*?```|<attachment.*", "", prompt)):
        found = _ORDER.search(sentence.strip(" -*"))
        if found and not sentence.startswith(">") and not _UNSURE.search(found.string[: found.start("object")]):
            yield re.split(r"[;:] |, (?![`'\"]?[\w/.-]+\.\w)", found["object"])[0]


def _commands(script: str) -> Iterator[tuple[str, list[str]]]:
    folder = ""
    for command in shell.commands(script):
        words = [shell.unquoted(word, escapes=False) for word in command.words]
        if words[1:] and words[0].lower() in ("cd", "set-location", "pushd"):
            folder = _within(folder, words[1])
        elif words:
            yield folder, words


def _within(folder: str, path: str) -> str:
    path = path.replace("\\", "/")
    return path if re.match(r"[/~$%]|[A-Za-z]:/", path) else posixpath.join(folder, path)
