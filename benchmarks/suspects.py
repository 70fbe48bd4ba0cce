"""How often the commit that broke something is among the first three suspects of `onrecord incident`.

python benchmarks/suspects.py REPOSITORY [REPOSITORY...] [--cases]

A case is a commit that changes code and either reverts another, or has a subject that says "fix" and a message that
blames one by hash or pull request. Such commits hold no trace, so one is made. It has a frame in each of the three code
files, other than tests, that the fix changes most, and no word of the fix. A frame's line is drawn at random: in `file`
from the whole file, in `near` from within 30 lines of the fix's largest change there. In `at` it is where that change
starts, which for a revert gives the answer away. The history ends at the fix's parent. That an error passes through the
files of its fix is an assumption, which favours the ranking and the baseline alike. The baseline is the latest three
commits on those files.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from onrecord.search.questions.suspects import located, pull_request, suspects
from onrecord.sources.git import changes, pending
from onrecord.sources.git.contents import git_output
from onrecord.sources.git.log import Commit, read_commits
from onrecord.sources.git.repositories import Repository, open_repository
from onrecord.text.file_kinds import is_aside, is_code
from onrecord.text.traces import read_trace

DRAWS, REACH = 3, {"file": 10**9, "near": 30, "at": 0}
WAYS = (*REACH, "baseline")
NAME = r"(?:commit |PR )?[`(]?((?<![\w/])#\d+|[0-9a-f]{7,40})\b"
CAUSE = r"(?:regress\w+|introduced|broke|broken|caused)"
BLAME = re.compile(
    rf"(?im)(?:^Fixes: (?!#)|\b{CAUSE}\s+(?:by|in|from|with|after)\s+(?:\S+ / )?){NAME}"
    rf"|\b(?:fix for(?= commit)|left over from)\s+{NAME}|\bsince\s+{NAME}[^.]*\b{CAUSE}"
    rf"|{NAME}[`)]?\s+(?:introduced|broke|regressed|caused)\b"
)
REVERT = re.compile(r"This reverts commit ([0-9a-f]{7,40})")
SOURCE = re.compile(r"\.(?:py|go|[cm]?[jt]sx?|java|kt|rs|rb|swift|cs|php|svelte|vue)$")


def cases(repository: Repository) -> Iterator[tuple[str, Commit, str, set[str], set[int]]]:
    """Yields the kind, the fix, its parent, and the commits and pull requests that it blames."""
    history = changes.commits(repository, "--no-merges", "HEAD")
    seen = set()
    for fix in read_commits(repository, list(history), files=False):
        subject, parent = fix.message.partition("\n")[0], history[fix.hash][1]
        kind, names = "revert", REVERT.findall(fix.message)
        if not names and re.search(r"(?i)\bfix", subject):
            kind, names = "fix", ["".join(groups) for groups in BLAME.findall(fix.message)]
        if not names or subject in seen:  # the same fix, rebased or on two branches
            continue
        named = filter(None, (pending.commit_named(repository, name) for name in names if name[0] != "#"))
        hashes = {sha for sha in named if pending.merge_base(repository, sha, parent) == sha}
        pulls = {int(name[1:]) for name in names if name[0] == "#" and merged(repository, parent, name)}
        if hashes or pulls:
            seen.add(subject)
            yield kind, fix, parent, hashes, pulls


def merged(repository: Repository, revision: str, name: str) -> bool:
    """Whether a number is a pull request's in this history, and not an issue's."""
    subjects = git_output(repository, "log", "--format=%s", "-F", f"--grep={name}", revision).decode(errors="replace")
    return bool(re.search(rf"(?m)\({name}\)$|^Merge pull request {name}\b", subjects))


def places(repository: Repository, fix: str, parent: str) -> list[tuple[str, int, int]]:
    """Returns each file's path, the line of its largest change and its length, before the fix."""
    patch = git_output(repository, "diff-tree", "-r", "-p", "-U0", "--diff-filter=MD", parent, fix)
    found = []
    for part in re.split(r"(?m)^diff --git ", patch.decode(errors="replace"))[1:]:
        path = next(iter(re.findall(r"(?m)^--- a/(.*?)\t?$", part)), "")
        hunks = re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", part)
        if hunks and SOURCE.search(path) and is_code(path) and not is_aside(path):
            sizes = {int(start): int(went or 1) + int(came or 1) for start, went, came in hunks}
            [(_, content)] = changes.blobs(repository, [f"{parent}:{path}"])
            found.append((-sum(sizes.values()), path, max(sizes, key=sizes.__getitem__), len(content.splitlines())))
    return [(path, max(line, 1), max(length, 1)) for _, path, line, length in sorted(found)[:3]]


def error(files: list[tuple[str, int, int]], mode: str, draw: random.Random) -> str:
    reach = REACH[mode]
    lines = (draw.randint(max(1, line - reach), min(length, line + reach)) for _, line, length in files)
    frames = (f"    at run (/srv/app/{path}:{line}:1)" for (path, _, _), line in zip(files, lines, strict=True))
    return "\n".join(["Error: it failed", *frames])


def main(*arguments: str) -> None:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for path in (argument for argument in arguments if argument != "--cases"):
        repository = open_repository(Path(path)) or sys.exit(f"{path} is no repository")
        for kind, fix, parent, hashes, pulls in cases(repository):
            if not (files := places(repository, fix.hash, parent)):
                continue
            latest = git_output(repository, "rev-list", "--no-merges", "-3", parent, "--", *(f[0] for f in files))
            tops = {"baseline": [list(read_commits(repository, latest.decode().split(), files=False))]}
            for mode in REACH:
                traces = [read_trace(error(files, mode, random.Random(f"{fix.hash}{n}"))) for n in range(DRAWS)]
                ranked = (suspects(repository, parent, located(repository, parent, t.frames), 3) for t in traces)
                tops[mode] = [[suspect.commit for suspect in top] for top in ranked]
            # To blame a merge is to blame what it brought in.
            blamed = hashes.union(*(changes.commits(repository, sha, f"^{sha}^") for sha in hashes))
            found: Counter[str] = Counter(n=1)
            for name, lists in tops.items():
                for top in lists:
                    hits = [c.hash in blamed or (pulls and pull_request(repository, parent, c) in pulls) for c in top]
                    found[name] += any(hits) / len(lists)
                    found[f"{name} first"] += any(hits[:1]) / len(lists)
            for group in (kind, "all"):
                totals[group].update(found)
            if "--cases" in arguments:
                shares = (f"{name} {found[name]:.1f}" for name in WAYS)
                print(kind, fix.hash[:10], *shares, fix.message.partition("\n")[0][:80])
    for group, found in sorted(totals.items()):
        share = {name: f"{found[name] / found['n']:.0%} ({found[f'{name} first'] / found['n']:.0%})" for name in WAYS}
        print(f"{group}, n = {found['n']}, in the top three (first):", *(f"{name} {share[name]}" for name in WAYS))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
