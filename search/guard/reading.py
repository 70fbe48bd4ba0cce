"""Reads the change that is asked about from a repository."""

from collections import Counter
from dataclasses import dataclass, field

from ...extractors.consolidation.undoing import ids_undone
from ...knowledge.errors import OnrecordError, UsageError
from ...sources.git import changes, pending
from ...sources.git.log import read_commits
from ...sources.git.repositories import Repository
from ...text.decoding import decode, with_lf
from ...text.echo import PAGE_START
from ...text.file_kinds import may_carry_on
from .change import FileChange

MOST_LINES = 20_000  # changed ones, in all files together
_AGENTS_OWN = (".claude/", ".codex/", ".cursor/", ".gemini/", ".agents/", ".mcp.json", ".github/hooks/")

BINARY, LARGE, BEYOND = (
    "binary",
    f"over {changes.LARGEST // 1000} kB or unreadable",
    f"past the first {MOST_LINES:,} changed lines",
)


@dataclass
class Change:
    base: str  # the commit that it starts from
    commits: set[str] = field(default_factory=set)  # those that it is made of
    meant: set[str] = field(default_factory=set)  # the records that their messages name as undone
    files: list[FileChange] = field(default_factory=list)
    unread: Counter[str] = field(default_factory=Counter)  # files, by reason


def read_change(repository: Repository, staged: bool = False, base: str | None = None) -> Change:
    """Returns the work tree against HEAD, or the index against HEAD, or the work tree against where it left `base`."""
    head = changes.head(repository)
    if not head:
        raise OnrecordError(f"{repository.root} has no commit that git can read, so there is nothing to compare with.")
    start = head if base is None else _fork(repository, base, head)
    change = Change(start, set(changes.commits(repository, head, f"^{start}")) if start != head else set())
    for commit in read_commits(repository, sorted(change.commits), files=False) if change.commits else ():
        change.meant.update(ids_undone(commit.message))
    lines = 0
    for file in pending.changed(repository, start, is_read, staged=staged, untracked=not staged and base is None):
        if file.before == file.after and file.before is not None:
            continue
        if file.before is None or file.after is None or lines > MOST_LINES:
            change.unread[BEYOND if lines > MOST_LINES else LARGE] += 1
        elif (before := text_of(file.before)) is None or (after := text_of(file.after)) is None:
            change.unread[BINARY] += 1
        elif not (before.startswith(PAGE_START) or after.startswith(PAGE_START)):
            change.files.append(FileChange(file.path, before, after, file.old_path))
            lines += sum(len(piece.old) + len(piece.new) for piece in change.files[-1].pieces)
    return change


def is_read(path: str) -> bool:
    """Code and Markdown are; lock files, vendored code, pictures, data and agents' settings are not."""
    return may_carry_on(path) and not path.startswith(_AGENTS_OWN)


def text_of(content: bytes | None) -> str | None:
    """Returns None for a binary file."""
    text = None if content is None else decode(content)
    return None if text is None or "\0" in text[:8000] else with_lf(text)


def _fork(repository: Repository, base: str, head: str) -> str:
    if not (commit := pending.commit_named(repository, base)):
        raise UsageError(f"{base} is no branch, tag or commit in {repository.root}. Fetch it, or name another.")
    if not (fork := pending.merge_base(repository, commit, head)):
        raise OnrecordError(f"{base} shares no history with HEAD in this clone. Fetch more: `git fetch --unshallow`.")
    return fork
