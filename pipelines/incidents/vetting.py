"""What a fix command is not given, and which of its changes are not offered."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence

from ...knowledge.records import Record
from ...knowledge.settings import Settings
from ...knowledge.settings.incidents import ALWAYS_BLOCKED
from ...redaction import Redactor
from ...redaction.view import TAG
from ...renderers.markdown import shorten
from ...search.guard.findings import findings
from ...search.guard.reading import BEYOND, read_change, text_of
from ...search.retrieval import paths
from ...sources.git import changes
from ...sources.git.contents import git_output
from ...sources.git.repositories import Repository
from ...trackers import github, gitlab

# Other ways to the forge, and the files through which a step of GitHub Actions steers later ones.
_ACCESS = re.compile(
    r"(?:GH|GITHUB|GITLAB|GLAB|CI|ACTIONS)_\w*(?:TOKEN|PASSWORD|JWT)\w*|SSH_AUTH_SOCK|SSH_ASKPASS"
    r"|GITHUB_(?:ENV|PATH|OUTPUT|STATE)|GIT_\w+"
)
_SECRET_NAME = re.compile(r"(?i)(?:KEY|TOKEN|SECRET|PASSWORD)$")
_SHORTEST_SECRET = 8
_RAW = re.compile(rb":\d+ (\d+) (\w+) (\w+) \w+\0([^\0]*)\0")
_LINK, _SUBMODULE = b"120000", b"160000"


def environment(settings: Settings) -> dict[str, str]:
    """Returns this process's, less onrecord's secrets under any name, and less other access to the forge."""
    own = {*github.TOKENS, *gitlab.TOKENS, settings.incidents.secret_variable, settings.incidents.notify_variable}
    own |= {tracker.token_variable for tracker in (settings.issues, *settings.issues.projects.values())}
    withheld = {name: value.strip() for name, value in os.environ.items() if name in own or _ACCESS.fullmatch(name)}
    secrets = [v for n, v in withheld.items() if (n in own or _SECRET_NAME.search(n)) and len(v) >= _SHORTEST_SECRET]
    return {n: v for n, v in os.environ.items() if n not in withheld and not any(secret in v for secret in secrets)}


def objections(
    tree: Repository, base: str, blocked: Sequence[str], redactor: Redactor, records: Sequence[Record]
) -> Iterator[str]:
    """Yields what speaks against the staged change from `base`, which is HEAD. A rename counts under both names."""
    patterns = [paths.normal(pattern) for pattern in (*ALWAYS_BLOCKED, *blocked)]
    patterns += list(_linked_to(tree, base, patterns))
    options = ("--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
    secrets = [v for n, v in os.environ.items() if _SECRET_NAME.search(n) and len(v) >= _SHORTEST_SECRET]
    for mode, old, new, name in _RAW.findall(git_output(tree, "diff-index", *options, base)):
        path = name.decode(errors="replace")
        shown = redactor.label(path)
        if _covered(path, patterns):
            yield f"it touches {shown}, which is blocked"
        elif mode in (_LINK, _SUBMODULE):
            yield f"it makes or changes the link or submodule {shown}"
        elif new.strip(b"0") and new != old:
            before, after = (content for _, content in changes.blobs(tree, [old.decode(), new.decode()]))
            if len(after) > changes.LARGEST or (text := text_of(after)) is None:
                yield f"{shown} is binary or too large to be checked for secrets"
                continue
            was = f"{path}\n{text_of(before) or ''}" if old.strip(b"0") else ""
            had, has = (set(TAG.findall(one)) for one in redactor.texts([was, f"{path}\n{text}"]))
            if has - had or any(secret in text and secret not in was for secret in secrets):
                yield f"it adds a secret or private value to {shown}"
    change = read_change(tree, staged=True)
    if BEYOND in change.unread:
        yield "it is too large for the guard to read"
    for finding in findings(tree, base, change.files, records):
        if finding.level == "undoes":
            yield f"it undoes {finding.record.id}: {redactor.label(shorten(finding.record.statement, 120))}"


def _covered(path: str, patterns: Sequence[str]) -> bool:
    """As in .gitignore, a pattern may start at any folder, and takes in all that is below what it names."""
    parts = paths.normal(path).split("/")
    above = ["/".join(parts[: n + 1]) for n in range(len(parts))]
    return any(
        any(paths.covers(pattern, one) for one in above) if "*" in pattern else f"/{pattern}/" in f"/{above[-1]}/"
        for pattern in patterns
    )


def _linked_to(tree: Repository, base: str, patterns: Sequence[str]) -> Iterator[str]:
    """To change what a blocked link points at is to change the link's content."""
    links = re.findall(rb"(?:^|\0)120000 blob (\w+)\t([^\0]*)", git_output(tree, "ls-tree", "-r", "-z", base))
    blocked = {os.fsdecode(name): blob.decode() for blob, name in links if _covered(os.fsdecode(name), patterns)}
    for path, (_, target) in zip(blocked, list(changes.blobs(tree, list(blocked.values()))), strict=True):
        yield paths.normal(posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(target))))
