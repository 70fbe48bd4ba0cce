"""A repository as conversations: its commits, its documents that are kept by hand, and the logs that Entire keeps."""

import hashlib
import re
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...knowledge.conversation import COMMIT, Activity, Conversation, Skip, Turn
from ...knowledge.errors import describe
from ...knowledge.hashing import digest
from ..documents import kept
from ..parts import InParts
from .log import ENTIRE_LOGS, MAX_FILES, Commit, GitError, entire_refs, first_dates, list_commits, read_commits
from .remotes import Remote
from .repositories import Repository, open_repository, read_small

# Coding agents are not listed: they commit what a person asked for, often with the reason.
BOT = re.compile(
    r"\[bot\]|(?:^|[\s._-])(?:bot|ci)$|^(?:dependabot|renovate|greenkeeper|snyk|github[ -]actions?|semantic-release"
    r"|jenkins$|weblate|pyup|imgbot)",
    re.IGNORECASE,
)


def stamp(path: Path) -> str:
    """Changes with the commits that `read` would list, the logs and the documents. It starts no process."""
    repository = open_repository(path)
    if repository is None:
        return ""
    state = [*sorted(_tips(repository)), read_small(repository.common_dir / "shallow")]
    for found in () if repository.bare else kept.find(repository.root):
        state += [found.path, hashlib.sha256(found.data).hexdigest(), found.fault and found.fault.reason]
    return digest(*state)


def read(path: Path, known: Container[str] = ()) -> InParts:
    """The commits that are not in `known`, oldest first, then the logs and every document. Faults come as skips."""
    repository = open_repository(path)
    if repository is None:
        yield Skip("not a git repository", str(path), warning=True)
        return
    name, remote = repository.name, repository.remote
    hashes: list[str] = []
    try:
        hashes = list_commits(repository)
        if not hashes:
            yield Skip("repository has no commits yet", str(path))
        for found in _commits(repository, [commit for commit in hashes if commit not in known]):
            yield found if isinstance(found, Skip) else _conversation(found, repository, name, remote)
    except (GitError, OSError) as error:
        yield Skip(f"commits could not be read ({describe(error)})", str(path), warning=True, retry=True)
    else:
        yield from _logs(repository)

    def dates(paths: Sequence[str]) -> dict[tuple[str, str], str]:
        with suppress(GitError, OSError):
            return first_dates(repository, hashes, paths) if hashes else {}
        return {}

    for found in () if repository.bare else kept.read(repository.root, name, dates):
        yield found if isinstance(found, Skip) else replace(found, remote=remote and remote.url)


def _logs(repository: Repository) -> InParts:
    try:
        if refs := entire_refs(repository):
            from . import entire  # which loads every reader

            yield from entire.read(repository, refs)
    except (GitError, OSError) as error:
        reason = f"Entire's checkpoints could not be read ({describe(error)})"
        yield Skip(reason, str(repository.root), warning=True, retry=True)


def _tips(repository: Repository) -> set[str]:
    """What branches, Entire's refs and HEAD point at, which packing the refs or switching branch leaves alone."""
    common = repository.common_dir
    packed = re.findall(r"^([0-9a-f]+) (refs/.+)$", read_small(common / "packed-refs"), re.MULTILINE)
    branches = {
        name: commit for commit, name in packed if name.startswith("refs/heads/") or ENTIRE_LOGS.fullmatch(name)
    }
    refs = common / "refs"
    for folder in (refs / "heads", refs / "entire", *refs.glob("remotes/*/entire/checkpoints")):
        for file in folder.rglob("*"):
            if file.suffix != ".lock" and (commit := read_small(file).strip()):
                branches[file.relative_to(common).as_posix()] = commit
    head = read_small(repository.git_dir / "HEAD").strip()
    tables = (read_small(folder / "reftable" / "tables.list") for folder in (common, repository.git_dir))
    return {*branches.values(), *tables, "" if head.startswith("ref:") else head}


def _commits(repository: Repository, hashes: list[str]) -> Iterator[Commit | Skip]:
    subject, done = str(repository.root), 0
    try:
        for commit in read_commits(repository, hashes) if hashes else ():
            yield commit
            done += 1
            if commit.more_files:
                yield Skip(f"changed file beyond the first {MAX_FILES} of a commit", subject, commit.more_files)
    except GitError:
        # A partial clone has the messages, but not the trees that tell which files changed.
        yield from read_commits(repository, hashes[done:], files=False)
        yield Skip("commit read without its changed files, which this clone lacks", subject, len(hashes) - done)


def _conversation(commit: Commit, repository: Repository, name: str, remote: Remote | None) -> Conversation:
    message = commit.message.replace("\r\n", "\n").strip()
    at = commit.written or commit.committed
    turn = Turn("message", "user", message, at, commit.author or None)
    if BOT.search(commit.author) or "[bot]" in commit.email:
        turn = replace(turn, role="assistant", act="automated")
    activities = tuple(
        Activity(f"file-{n}", "write" if status == "A" else "delete" if status == "D" else "edit", path, "message", at)
        for n, (status, path) in enumerate(commit.files)
    )
    return Conversation(
        id=commit.hash,
        source=COMMIT,
        title=message.partition("\n")[0],
        turns=(turn,),
        activities=activities,
        started_at=at,
        updated_at=commit.committed,
        repository=name,
        cwd=str(repository.root),
        remote=remote and remote.url,
        url=remote and remote.commit_url(commit.hash),
    )
