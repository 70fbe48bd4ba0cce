"""Runs the user's fix command for each new issue, and offers what it changed as a draft pull request."""

import re
import time
from contextlib import closing
from pathlib import Path
from threading import Event

from ...knowledge import programs
from ...knowledge.errors import OnrecordError, describe
from ...knowledge.settings.incidents import ALWAYS_BLOCKED
from ...renderers import incidents as wording
from ...sources.git.contents import git_output
from ...sources.git.repositories import Repository
from ...text.traces import plain
from ...trackers import Forge, RefusedError, TrackerError
from . import vetting, worktree
from .briefing import brief, watched
from .filing import Desk
from .intake import Error
from .queue import HOUR, Entry, Queue
from .worktree import GitFailedError, git

_MOST_RUNS = 2  # for one issue: a second only if the first was cut off, or its change could not be pushed
_LAST_LINES = 5
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc")


class NotOfferedError(OnrecordError):
    """The command has had its turn."""


def fix_waiting(desk: Desk, stop: Event) -> None:
    """A fix waits while the hourly cap is reached, or the remote or the tracker cannot be used."""
    queue = Queue(desk.home)
    with queue.lock("fixing"):
        worktree.remove_abandoned(desk.home)
        for key, entry in queue.entries().items():
            if entry and entry.error and entry.fix_due and entry.number and not stop.is_set():
                try:
                    if not _fix(desk, key, entry, entry.error.redacted(desk.redactor), stop):
                        continue
                except (NotOfferedError, RefusedError) as reason:
                    desk.say(f"no fix is offered for {entry.url}: {reason}")
                except Exception as failure:
                    desk.progress.fail(f"The fix for {entry.url} waits: {describe(failure)}")
                    continue
                with queue.changing(key) as now:
                    now.fix_due, now.url = False, now.url * bool(now.news)


def _fix(desk: Desk, key: str, entry: Entry, error: Error, stop: Event) -> bool:
    """Returns whether nothing is left to do."""
    settings, repository = desk.home.settings.incidents, desk.places.repository(entry.project)
    if not settings.fix:
        return True
    if not repository:
        raise NotOfferedError(f"{entry.project} has no repository here. Set `repo` under [projects.NAME].")
    branch = f"onrecord/incident-{entry.number}-{entry.fingerprint[:8]}"
    ref = f"refs/heads/{branch}"
    with closing(desk.tracker(entry.project)) as tracker:
        if not ((issue := tracker.issue(entry.number)) and issue.open):
            raise NotOfferedError("the issue is closed.")
        forge = tracker if isinstance(tracker, Forge) else None
        remote, wanted = settings.remote if forge else ".", f"refs/heads/{settings.base}" if settings.base else "HEAD"
        listing = git(repository, "ls-remote", "--symref", remote, wanted, ref)
        tips = {name: sha for sha, name in re.findall(r"(?m)^(\w+)\t(\S+)$", listing)}
        target = settings.base or next(iter(re.findall(r"(?m)^ref: refs/heads/(\S+)\tHEAD$", listing)), "")
        if wanted not in tips or (forge and not target):
            raise GitFailedError("there is no branch to start from. Set `base` under [incidents].")
        if ref not in tips:  # or else it was pushed just before a kill
            if _capped(desk, entry):
                return False
            if forge:  # the remote's branch, so that no commit which the user has not pushed goes along
                git(repository, *_FETCH, remote, tips[wanted])
            if not (commit := _attempt(desk, key, entry, error, repository, tips[wanted], stop)):
                return False
            if forge:
                git(repository, "push", "--quiet", "--no-follow-tags", remote, f"{commit}:{ref}")
            else:
                git(repository, "branch", branch, commit)
        if not forge:
            desk.say(f"a fix for {entry.url} is on the local branch {branch}")
            return True
        try:
            url = forge.offer(branch, target, *wording.pull_request(error.message, error.service, entry.number))
        except RefusedError as refusal:
            raise NotOfferedError(f"{refusal} It may allow no drafts. The change is on the branch {branch}.") from None
        except TrackerError as failure:
            raise TrackerError(f"{failure} The token must be able to open pull requests too.") from None
    desk.say(f"offered a draft fix  {url}")
    desk.announce("A draft fix waits for review", error, url)
    return True


def _capped(desk: Desk, entry: Entry) -> bool:
    if len(entry.fix_runs) >= _MOST_RUNS:
        raise NotOfferedError(f"the command was run {_MOST_RUNS} times, and no change of its reached the remote.")
    entries = [one for one in Queue(desk.home).entries().values() if one]
    others = {number: at for one in entries for number, at in one.other_runs.items()}
    runs = [*others.values(), *(at for one in entries for at in one.fix_runs)]
    if capped := sum(at > time.time() - HOUR for at in runs) >= desk.home.settings.incidents.fixes_per_hour:
        desk.progress.warn("`fixes_per_hour` is reached, so further fixes wait.", once=True)
    return capped


def _attempt(desk: Desk, key: str, entry: Entry, error: Error, repository: Repository, base: str, stop: Event) -> str:
    """Returns one commit, now in the repository, with all that the command changed; or nothing if it was stopped."""
    home, redactor, settings = desk.home, desk.redactor, desk.home.settings.incidents
    name, *arguments = settings.fix
    path = Path(name).expanduser()
    if not (program := programs.find(name if path.name == name else str(repository.root / path))):
        raise OnrecordError(f"{name}, which `fix` names, is not a program that can be started here.")
    known = brief(home, redactor, error, entry.project, repository)
    text = wording.instructions(redactor.text(known.text()), (*settings.blocked, *ALWAYS_BLOCKED))
    records = watched(home, repository, entry.project, base)
    with worktree.worktree(home, repository, base) as tree:
        with Queue(home).changing(key) as now:
            now.fix_runs.append(time.time())
        variables = vetting.environment(home.settings) | {"PWD": str(tree.root)}
        config = (tree.git_dir / "config").read_bytes()
        status, output = worktree.run([program, *arguments], tree, text, variables, settings.fix_seconds, stop)
        if status is None and stop.is_set():
            return ""
        if status is None:
            raise NotOfferedError(f"the command was ended after {settings.fix_seconds:g} seconds (`fix_seconds`).")
        if status:
            said = "".join(f"\n  {line[:200]}" for line in redactor.label(plain(output)).splitlines()[-_LAST_LINES:])
            raise NotOfferedError(f"the command exited with {status}.{said}")
        # A filter that it set up would run with onrecord's secrets. Its own commits and their messages go nowhere.
        (tree.git_dir / "config").write_bytes(config)
        git_output(tree, "update-ref", "--no-deref", "HEAD", base)
        git_output(tree, "add", "--all")
        content = git_output(tree, "write-tree").decode().strip()
        if content == git_output(tree, "rev-parse", f"{base}^{{tree}}").decode().strip():
            raise NotOfferedError("the command changed nothing.")
        if reasons := list(vetting.objections(tree, base, settings.blocked, redactor, records)):
            raise NotOfferedError(f"{'; '.join(reasons[:_LAST_LINES]).rstrip('.')}.")
        message = f"Propose a fix for the error in issue {entry.number}"
        commit = git_output(tree, "commit-tree", "--no-gpg-sign", "-p", base, "-m", message, content).decode().strip()
        git_output(tree, "update-ref", "--no-deref", "HEAD", commit)
        git(repository, *_FETCH, str(tree.root), "HEAD")
    return commit
