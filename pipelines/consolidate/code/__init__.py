"""Checks records against the code: whether what each one did is still at HEAD, where, and which commit took it out."""

from collections.abc import Sequence
from pathlib import Path

from ....sources.git import changes
from ....sources.git.repositories import Repository, open_repository

Heads = dict[Repository, str]

VERSION = 6  # raise it when the rules change


def heads_of(roots: Sequence[Path]) -> Heads:
    """Returns HEAD of each repository that has one. Of several worktrees, the first stands for all."""
    repositories: dict[Path, Repository] = {}
    for repository in filter(None, map(open_repository, roots)):
        repositories.setdefault(repository.common_dir, repository)
    return {repository: head for repository in repositories.values() if (head := changes.head(repository))}
