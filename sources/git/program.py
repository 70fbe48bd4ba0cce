"""The git program: where it is, what it inherits, and what its complaints mean."""

import os
import re
from pathlib import Path
from subprocess import TimeoutExpired

from ...knowledge import programs
from ...knowledge.errors import OnrecordError

_PATIENCE = 20  # seconds; a setting may include a file that never ends
# By what git prints in the C locale. The first that fits counts.
_CAUSES = {
    rb"safe\.directory": "it belongs to another user; trust it with `git config --global --add safe.directory PATH`",
    rb"safe\.bareRepository": "your git setting safe.bareRepository forbids it",
    rb"unknown repository extension|Expected git repo version|invalid value for 'extensions\."
    rb"|extension, which we do not understand|not supported by this binary": (
        "it uses a repository extension or format that your git does not know; update git"
    ),
    rb"bad config line|bad \w+ config value|v1-only extension|exceeded maximum include depth": (
        "git cannot read its settings; `git config --list` there shows why"
    ),
    rb"unknown option|unrecognized argument|usage: git": "your git is too old; update it",
    rb"Permission denied": "git has no permission to read some of its files",
    rb"File ?name too long": "a path in it is too long; on Windows, use `git config --global core.longpaths true`",
    rb"lazy fetching disabled|promisor remote": "it is a partial clone, and onrecord does not fetch what it lacks",
}


class GitError(OnrecordError):
    """Its message is a fixed phrase: what git printed may quote the repository."""


def find_git() -> Path:
    if program := programs.find("git"):
        return program
    raise GitError("git is not installed, or not on PATH")


def inherited(root: Path) -> dict[str, str]:
    """A hook's GIT_DIR must not redirect git. The user's config stays, because it says which folders they trust."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG_")}
    return kept | {"GIT_CEILING_DIRECTORIES": str(root.parent), "LC_ALL": "C"}


def ask_git(root: Path, *arguments: str) -> str:
    """Returns the answer to a question about a repository's settings, none of which is overridden."""
    try:
        done = programs.run([find_git(), "-C", root, *arguments], env=inherited(root), timeout=_PATIENCE)
    except TimeoutExpired:
        raise GitError("git does not answer there") from None
    if done.returncode:
        raise failure(done.stderr)
    return done.stdout.decode("utf-8", "surrogateescape")


def failure(errors: bytes) -> GitError:
    causes = (cause for sign, cause in _CAUSES.items() if re.search(sign, errors))
    return GitError(next(causes, "git failed on it; `git fsck` there shows why"))
