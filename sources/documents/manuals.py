"""What people have written about a repository, as it lies in its working tree. All that is returned is raw."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ...text import echo
from ..git.contents import git_output, working_tree
from ..git.log import GitError
from ..git.repositories import open_repository
from .kept import text_of

LARGEST = 1_000_000  # bytes

_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".rst", ".adoc")
_PLAIN_NAME = re.compile(r"(?:readme|notes|contributing|design|architecture|decisions|install)(?:\.txt)?|\.cursorrules")
_NO_DOC = re.compile(
    r"(?:licen[cs]e|copying|notice|code.of.conduct|third.party)\b.*|.*template\.\w+|\.aider.*|requirements.*\.txt"
)
# Other people's code, build output, made-up samples, and saved chats, which would cover every record made from them.
_FOREIGN = re.compile(
    r"node_modules|vendor|third[_-]?party|site-packages|\.?venv|dist|_site|_build|testdata|fixtures?|issue_template"
    r"|\.specstory|chats?|transcripts?|conversations"
)
_PAGE = re.compile(rf"{echo.PAGE_START} [0-9a-f]{{12}}\b")
_OWN_BLOCK = re.compile(rf"{echo.PAGE_START}.*?(?:{echo.PAGE_END}|\Z)", re.DOTALL)
_GENERATED = re.compile(
    r"(?im)^(?:<!--|\.\.|//|\[//\]|[>*_ ]*(?:this (?:file|page|document)|do not edit))"
    r".{0,120}(?:auto-?generated|(?:automatically|code) generated|generated (?:by|from|automatically|file))"
)
_SPEAKER = re.compile(r"(?im)^[#*_ ]*(?:(user|human|you)|assistant|claude|chatgpt|copilot)(?: said)?[*_]*(?::|$)")


@dataclass(frozen=True, slots=True)
class Doc:
    path: str  # from the top of the working tree, with forward slashes
    text: str | None  # None if it is too large or cannot be read


def read(root: Path) -> Iterator[Doc]:
    """Tracked or not, but not what git ignores, what a program generated, or what a link points at."""
    for path in sorted(filter(_is_doc, _paths(root))):
        file = root / path
        try:
            if file.is_symlink() or not file.is_file() or not file.resolve().is_relative_to(root.resolve()):
                continue
            text = text_of(file.read_bytes()) if file.stat().st_size <= LARGEST else None
        except OSError:
            text = None
        if text is None:
            yield Doc(path, None)
        elif text.strip() and not _made_by_a_program(text):
            # Blank lines take the place of onrecord's own blocks, so that line numbers stay true.
            yield Doc(path, _OWN_BLOCK.sub(lambda block: "\n" * block[0].count("\n"), text))


def _paths(root: Path) -> set[str]:
    if repository := open_repository(root):
        with suppress(GitError):
            listing = git_output(repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return set(listing.decode("utf-8", "surrogateescape").split("\0"))
    return {file.path for file in working_tree(root)}


def _is_doc(path: str) -> bool:
    file = PurePosixPath(path.lower())
    folders = file.parent.parts
    if _NO_DOC.fullmatch(file.name) or any(map(_FOREIGN.fullmatch, folders)):
        return False
    in_docs = file.suffix == ".txt" and not {"doc", "docs"}.isdisjoint(folders)
    return file.suffix in _SUFFIXES or in_docs or bool(_PLAIN_NAME.fullmatch(file.name))


def _made_by_a_program(text: str) -> bool:
    speakers = [bool(line[1]) for line in _SPEAKER.finditer(text)]
    transcript = len(speakers) >= 4 and len(set(speakers)) == 2
    return transcript or bool(_PAGE.search(text, 0, 2000) or _GENERATED.search(text, 0, 500))
