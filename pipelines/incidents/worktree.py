"""A fresh worktree in which the user's fix command runs, and the git commands that write.

It borrows the repository's objects and nothing else. `git worktree` would share the branches, stash, hooks and settings
too, and with the settings the token that CI keeps there.
"""

import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event

import psutil

from ...knowledge import programs
from ...knowledge.errors import OnrecordError
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...sources.git.contents import git_output
from ...sources.git.program import find_git, inherited
from ...sources.git.repositories import Repository, read_small

_PATIENCE = 300  # seconds for one git command
_LITTER = "__pycache__/\nnode_modules/\n.pytest_cache/\n.DS_Store\n"
_TAIL = 1 << 16  # bytes of the command's output that are looked at


class GitFailedError(OnrecordError):
    """It may work later. What git printed is left out, since it may hold an address with a password."""


def git(repository: Repository, *arguments: str) -> str:
    """Runs git with the user's settings and credentials, and lets it ask for none."""
    variables = inherited(repository.root) | {"GIT_TERMINAL_PROMPT": "0"}
    variables |= {name: value for name, value in os.environ.items() if name.startswith(("GIT_SS", "GIT_ASKPASS"))}
    with suppress(subprocess.TimeoutExpired):
        done = programs.run([find_git(), "-C", repository.root, *arguments], env=variables, timeout=_PATIENCE)
        if not done.returncode:
            return done.stdout.decode(errors="replace")
    raise GitFailedError(f"`git {arguments[0]}` failed in {repository.root}. Try it there to see why.")


def remove_abandoned(home: Home) -> None:
    """Ends the commands and removes the worktrees that a killed process left. For the holder of the lock on fixes."""
    for left in Path(tempfile.gettempdir()).glob(f"{_prefix(home)}*"):
        with suppress(psutil.Error, ValueError):
            pid, started = read_small(left / "process").split()
            if psutil.Process(int(pid)).create_time() == float(started):
                _end(int(pid))
        shutil.rmtree(left, ignore_errors=True)


@contextmanager
def worktree(home: Home, repository: Repository, commit: str) -> Iterator[Repository]:
    """Yields a checkout of the commit, and removes it afterwards."""
    with tempfile.TemporaryDirectory(prefix=_prefix(home), ignore_cleanup_errors=True) as folder:
        root = Path(folder).resolve() / "work"
        root.mkdir()
        tree = Repository(root, root / ".git", root / ".git")
        git_output(tree, "init", "-q", "--template=", *["--object-format=sha256"] * (len(commit) == 64))
        (tree.git_dir / "objects/info/alternates").write_bytes(os.fsencode(repository.common_dir / "objects"))
        (tree.git_dir / "info").mkdir(exist_ok=True)
        (tree.git_dir / "info/exclude").write_text(_LITTER, encoding="utf-8")
        with suppress(FileNotFoundError):
            shutil.copy(repository.common_dir / "shallow", tree.git_dir)
        for name, fallback in (("user.name", "onrecord"), ("user.email", "onrecord@localhost")):
            git_output(tree, "config", name, git(repository, "config", "--default", fallback, name).strip())
        git_output(tree, "checkout", "-q", "--detach", commit)
        yield tree


def run(
    command: Sequence[str | Path],
    tree: Repository,
    brief: str,
    variables: Mapping[str, str],
    seconds: float,
    stop: Event,
) -> tuple[int | None, str]:
    """Returns the exit status, or None if it was ended, and the raw end of its output. Nothing of it runs on."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(brief.encode(errors="replace"))
        given.seek(0)
        files = {"stdin": given, "stdout": output, "stderr": output}
        with programs.start(command, cwd=tree.root, env=variables, start_new_session=True, **files) as process:
            try:
                with suppress(psutil.Error):
                    started = psutil.Process(process.pid).create_time()
                    (tree.root.parent / "process").write_text(f"{process.pid} {started!r}", encoding="utf-8")
                deadline = time.monotonic() + seconds
                while (status := process.poll()) is None and time.monotonic() < deadline and not stop.wait(0.02):
                    pass
            finally:
                _end(process.pid)
        start = output.seek(max(0, output.seek(0, os.SEEK_END) - _TAIL))
        text = output.read().decode(errors="replace")
        return status, text.partition("\n")[2] if start else text


def _prefix(home: Home) -> str:
    return f"onrecord-fix-{keyed(home.key, home.path.resolve(), length=8)}-"


def _end(pid: int) -> None:
    programs.end(pid)
    if not programs.WINDOWS:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)  # those whose parents have gone
