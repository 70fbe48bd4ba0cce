"""Agents' logs that Entire keeps in a repository, on its branch or under its own refs.

A checkpoint holds a copy of each session's log so far, and the commit that it goes with names it in a trailer.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...knowledge.checkpoints import CHECKPOINT
from ...knowledge.conversation import Activity, Conversation, Skip
from ...knowledge.errors import describe
from ...text.times import iso
from ..formats.values import embedded, identifier
from ..parts import InParts, Part
from ..reader import Found, Origin
from ..reading import read_bytes
from .changes import blobs
from .log import GitError, run_git
from .repositories import Repository

_LOG = re.compile(r"(?P<folder>(?:.*/)?)full\.jsonl(?:\.\d+)?")  # a long log is cut into numbered files
_FILE = re.compile(r":\d+ \d+ [0-9a-f]+ ([0-9a-f]+) A\t(.+)")
_LACKING = "an agent's log that this clone lacks; fetch Entire's checkpoints in full"


@dataclass(frozen=True, slots=True)
class _Copy:
    """A session's log as one checkpoint has it."""

    checkpoint: str
    at: str
    session: str
    place: str  # the ref and the path
    blobs: tuple[str, ...]
    size: int  # -1 if the clone lacks it


def read(repository: Repository, refs: Sequence[str]) -> InParts:
    """Yields a part for each session."""
    sessions: dict[str, list[_Copy]] = defaultdict(list)
    for copy in sorted(_copies(repository, refs), key=lambda copy: (copy.at, copy.checkpoint)):
        sessions[copy.session].append(copy)
    for session, copies in sessions.items():
        version = sorted({(copy.checkpoint, copy.blobs, copy.size) for copy in copies})
        yield Part(f"entire {session}", str(version), partial(_session, repository, copies))


def _copies(repository: Repository, refs: Sequence[str]) -> Iterator[_Copy]:
    logs: dict[str, list[str]] = defaultdict(list)
    notes: dict[str, str] = {}
    for ref, path, blob in _files(repository, refs):
        if log := _LOG.fullmatch(path):
            logs[f"{ref}:{log['folder']}"].append(blob)
        elif path.rpartition("/")[2] == "metadata.json":
            notes[f"{ref}:{path.removesuffix('metadata.json')}"] = blob
    sizes = _sizes(repository, sorted({*notes.values(), *(blob for own in logs.values() for blob in own)}))
    wanted = sorted({notes[folder] for folder in logs if notes.get(folder) in sizes})
    described = {blob: embedded(data.decode("utf-8", "replace")) for blob, data in blobs(repository, wanted)}
    for folder, own in logs.items():
        about = described.get(notes.get(folder, ""), {})
        ref, _, path = folder.partition(":")
        in_place = ref.rpartition("/")[2] if ref.startswith("refs/entire/") else "".join(path.split("/")[:2])
        checkpoint = identifier(about.get("checkpoint_id")) or in_place
        session = identifier(about.get("session_id")) or own[0]
        size = sum(sizes[blob] for blob in own) if all(blob in sizes for blob in own) else -1
        yield _Copy(checkpoint, iso(about.get("created_at")) or "", session, f"{folder}full.jsonl", tuple(own), size)


def _files(repository: Repository, refs: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """The ref, path and blob of every file. There may be a ref for each commit, so one process lists them all."""
    (empty,) = _lines(repository, ("hash-object", "-t", "tree", "--stdin"))
    found = _lines(repository, ("cat-file", "--batch-check"), [f"{ref}^{{tree}}" for ref in refs])
    trees = {line.split()[0]: ref for ref, line in zip(refs, found, strict=True) if " tree " in line}
    ref = ""
    options = ("diff-tree", "--stdin", "-r", "--raw", "--no-abbrev", "--no-renames", "--no-color")
    for line in _lines(repository, options, [f"{empty} {tree}" for tree in trees]):
        if file := _FILE.fullmatch(line):
            yield ref, file[2], file[1]
        else:
            ref = trees.get(line.rpartition(" ")[2], ref)


def _sizes(repository: Repository, wanted: Sequence[str]) -> dict[str, int]:
    """Of the blobs that the clone has."""
    try:
        listing = _lines(repository, ("cat-file", "--batch-check", "--buffer"), wanted)
    except GitError:  # asked for what a partial clone lacks, git stops; listing all that it has is slower
        listing = _lines(repository, ("cat-file", "--batch-check", "--batch-all-objects", "--unordered"))
    return {words[0]: int(words[2]) for words in map(str.split, listing) if words[1:2] == ["blob"]}


def _lines(repository: Repository, arguments: Sequence[str], given: Sequence[str] = ()) -> list[str]:
    with run_git(repository, arguments, given) as output:
        return output.read().decode("utf-8", "replace").split("\n")[:-1]


def _session(repository: Repository, copies: Sequence[_Copy]) -> Found:
    """The longest copy holds the others, unless the log was later cut or begun again."""
    longest, latest = max(reversed(copies), key=lambda copy: copy.size), copies[-1]
    name, remote = repository.name, repository.remote
    # They have no time, since a checkpoint can be attached to a commit weeks later.
    checkpoints = dict.fromkeys(copy.checkpoint for copy in copies)
    marks = [Activity(f"checkpoint-{id}", "other", id, tool=CHECKPOINT) for id in checkpoints]
    for copy in {one.blobs: one for one in (longest, latest)}.values():
        subject = f"{repository.root}!{copy.place}"
        if copy.size < 0:
            yield Skip(_LACKING, subject, warning=True)
            continue
        try:
            data = b"\n".join(content for _, content in blobs(repository, copy.blobs))
        except (GitError, OSError) as error:
            yield Skip(f"could not be read ({describe(error)})", subject, warning=True, retry=True)
            continue
        for found in read_bytes(data, Origin(subject, f"{copy.session}.jsonl", named=bool(data))):
            if isinstance(found, Conversation):
                activities = (*found.activities, *marks)
                found = replace(found, activities=activities, repository=name, remote=remote.url if remote else None)
            yield found
