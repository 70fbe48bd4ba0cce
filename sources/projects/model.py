"""What assignment is given, and what it gives back."""

import re
from dataclasses import dataclass
from typing import Literal

from ...knowledge.conversation import COMMIT, CORRECTION, DOCUMENT, HOST

Basis = Literal["moved", "asked", "rule", "repository", "joined", "folder", "parent", "inferred", "none"]


@dataclass(frozen=True, slots=True)
class Header:
    """A stored conversation, less its text."""

    id: str
    source: str
    title: str = ""
    parent_id: str | None = None
    repository: str | None = None
    cwd: str | None = None
    remote: str | None = None
    branch: str | None = None
    collection: str | None = None
    folder: str | None = None
    asked_project: str | None = None
    moved_to: str | None = None
    subagent: bool = False  # it has a parent, and no person speaks in it

    @property
    def from_repository(self) -> bool:
        return self.source in (COMMIT, DOCUMENT)

    @property
    def is_chat(self) -> bool:
        return not self.from_repository and self.source not in (CORRECTION, HOST)


@dataclass(frozen=True, slots=True)
class Placement:
    project: str
    basis: Basis
    reason: str


def folded(name: str) -> str:
    """Equal for `Chef Chopsky`, `chef-chopsky` and `chef_chopsky`."""
    return re.sub(r"[\s._-]+", "", name.casefold()) or name


def words_of(name: str) -> list[str]:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[._-]", " ", name).lower().split()


def path_key(path: str) -> str:
    """Equal for the spellings that Windows allows of one path. It ends in a slash, so that a prefix is a parent."""
    return re.sub(r"[\\/]+", "/", f"{path}/").removeprefix("/?/").casefold()
