"""The commits most likely to have caused an error, from the history of the lines that its frames name.

It asks git and not the store, which knows files but no lines, and may be older than the error. What it returns is raw.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...sources.git.changes import blobs
from ...sources.git.contents import git_output
from ...sources.git.log import Commit, GitError, read_commits, shallow
from ...sources.git.repositories import Repository
from ...text.file_kinds import is_aside, is_code
from ...text.traces import Frame
from ..retrieval import paths

_MOST_FRAMES = 6
_DEPTH = 12  # commits that are looked at for a file, or for some of its lines
# The latest change to the trace's files counts 1. One near a frame counts this much more, by the distance in lines.
_REACH = {25: 0.5, 0: 0.25}
_OLDER, _OUTER, _TEST = 0.7, 0.7, 0.5  # what is left of it for each later commit, each frame further out, and in a test
_MERGE_REQUEST = re.compile(r"(?m)^See merge request \S*!(\d+)$")
_PULL = re.compile(rf"{_MERGE_REQUEST.pattern}|\A.*\(#(\d+)\)$|\AMerge pull request #(\d+)")
_LOG = ("log", "--no-merges", "--no-show-signature", "--no-textconv", "--no-ext-diff", "--format=%H", "-s")


@dataclass(frozen=True, slots=True)
class Suspect:
    commit: Commit
    frame: Frame  # the one that tells most against it, with the repository's path
    reach: int | None  # it changed a line at most so far from the frame's; none: only the file


def located(repository: Repository, revision: str, frames: Sequence[Frame]) -> list[Frame]:
    """Returns the frames whose files the repository has, under its paths."""
    listing = git_output(repository, "ls-tree", "-r", "-z", "--name-only", "--full-tree", revision)
    by_name = defaultdict(list)
    for path in filter(is_code, listing.decode(errors="replace").split("\0")):
        by_name[path.rpartition("/")[2].casefold()].append(path)
    found = []
    for frame in frames:
        path = paths.normal(frame.path)
        namesakes = by_name[path.rpartition("/")[2]]
        if path.endswith(".java"):  # its package gives its folders, so a mere namesake is a library's
            namesakes = [other for other in namesakes if paths.same_file(paths.normal(other), path)]
        if nearest := paths.nearest(path, namesakes):
            found.append(frame._replace(path=nearest[0]))
        elif path.endswith(".js") and (sources := by_name[f"{path.rpartition('/')[2][:-3]}.ts"]):
            # Compiled, so its line numbers are not the source's.
            found += [Frame(one, 0, frame.function) for one in paths.nearest(f"{path[:-3]}.ts", sources)[:1]]
    # A comprehension or a lambda puts a second frame on its line, which is no second piece of evidence.
    return list({(frame.path, frame.line): frame for frame in found}.values())[:_MOST_FRAMES]


def suspects(repository: Repository, revision: str, frames: Sequence[Frame], limit: int) -> list[Suspect]:
    """Returns the likeliest first. `frames` are located, and innermost first."""
    scores: dict[str, float] = defaultdict(float)
    nearest: dict[str, tuple[int, Frame]] = {}
    files = list(dict.fromkeys(frame.path for frame in frames))
    for age, sha in enumerate(_log(repository, revision, "--", *files) if files else ()):
        scores[sha] = _OLDER**age
    contents = dict(zip(files, list(blobs(repository, [f"{revision}:{path}" for path in files])), strict=True))
    for n, frame in enumerate(frames):
        length, weight = len(contents[frame.path][1].splitlines()), _OUTER**n * (_TEST if is_aside(frame.path) else 1)
        for reach, worth in _REACH.items() if 0 < frame.line <= length else ():
            span = f"-L{max(1, frame.line - reach)},{min(length, frame.line + reach)}:{frame.path}"
            for age, sha in enumerate(_log(repository, revision, span)):
                scores[sha] += weight * worth * _OLDER**age
                if sha not in nearest or reach < nearest[sha][0]:
                    nearest[sha] = reach, frame
    # The oldest commit of a shallow clone seems to have written every line.
    best = sorted(scores.keys() - shallow(repository), key=lambda sha: (-scores[sha], sha))[:limit]
    found = []
    for commit in read_commits(repository, best) if best else ():
        changed = next((frame for frame in frames if any(path == frame.path for _, path in commit.files)), frames[0])
        reach, frame = nearest.get(commit.hash, (None, changed))
        found.append(Suspect(commit, frame, reach))
    return found


def pull_request(repository: Repository, revision: str, commit: Commit) -> int | None:
    """Returns the number of the pull or merge request that brought a commit in, if it or a merge names one."""
    listing = git_output(
        repository,
        "rev-list",
        "--ancestry-path",
        "--topo-order",
        "--reverse",
        "--parents",
        f"{commit.hash}..{revision}",
    )
    later = {sha: parents for sha, *parents in map(str.split, listing.decode().splitlines())}
    merges = [sha for sha, parents in later.items() if parents[0] != commit.hash and parents[0] not in later][:5]
    url = repository.remote and repository.remote.commit_url(commit.hash)
    naming = _MERGE_REQUEST if "/-/" in (url or "") else _PULL  # on GitLab, `(#12)` is an issue
    for one in (commit, *(read_commits(repository, merges, files=False) if merges else ())):
        if found := naming.search(one.message):
            return int(found[found.lastindex or 0])
    return None


def _log(repository: Repository, revision: str, *where: str) -> list[str]:
    with suppress(GitError):  # a partial clone lacks the old lines
        listing = git_output(repository, *_LOG, f"-{_DEPTH}", revision, *where)
        return re.findall(r"(?m)^[0-9a-f]{40,64}$", listing.decode(errors="replace"))
    return []
