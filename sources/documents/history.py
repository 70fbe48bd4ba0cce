"""When a repository's docs and code last changed. All that is returned is raw."""

from ..git.commits import BOT
from ..git.log import Commit, list_commits, read_commits
from ..git.repositories import Repository


def commits(repository: Repository) -> list[Commit]:
    """Those in which a person changed a file, which leaves out merges and bots. Oldest first."""
    hashes = list_commits(repository)
    return [
        commit
        for commit in (read_commits(repository, hashes) if hashes else ())
        if commit.files and not (BOT.search(commit.author) or "[bot]" in commit.email)
    ]
