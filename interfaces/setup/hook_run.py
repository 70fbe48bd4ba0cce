"""What follows a commit or a conversation. A burst makes one run, and a second for those that came during it."""

import json
from collections.abc import Callable
from contextlib import chdir, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from ...knowledge.errors import describe
from ...knowledge.files import write_atomically
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...text.times import iso
from .files import repository_at, required_repository

_QUEUE = "ended"  # a folder in the home, with a file for each transcript that waits


def run_after_commit(home: Home, path: Path, update: Callable[[Home, Path], list[str]]) -> None:
    """`update` does one run, and returns what it has to say."""
    _run_once(home, required_repository(path).root, update)


def run_after_conversation(home: Home, folder: Path, transcript: Path | None, project: str | None) -> None:
    """Queues the transcript for the next run, which is this one unless another is under way."""
    home.require_store()
    if transcript and transcript.is_file():
        waiting = json.dumps([str(transcript.resolve()), project]).encode()
        write_atomically(home.path / _QUEUE / f"{uuid4().hex}.due", waiting)
    repository = repository_at(folder) if folder.is_dir() else None
    root = repository.main_root if repository else folder.resolve()
    with chdir(root if root.is_dir() else home.path):  # where the first pages go
        _run_once(home, root, partial(read_repository, free=True))


def _run_once(home: Home, root: Path, update: Callable[[Home, Path], list[str]]) -> None:
    due = home.path / f"hook-{keyed(home.key, root, length=12)}.due"
    due.touch()
    # Looked at again after the lock is let go, so that a commit made in that moment is not missed.
    while due.exists():
        try:
            with FileLock(due.with_suffix(".lock"), timeout=0):
                due.unlink(missing_ok=True)
                _log(home, _attempt(home, root, update))
        except Timeout:
            return


def read_repository(home: Home, root: Path, free: bool = False) -> list[str]:
    """Reads the repository, the sources and waiting transcripts offline, and writes pages where they went last."""
    from ...knowledge.store.projects import asked_for
    from ...pipelines import stages
    from ...pipelines.ingest.inputs import input_key, paths_in
    from ...pipelines.publish.files import load_register
    from ...pipelines.session import open_session

    with open_session(home) as session:
        # A repository that was read with --project stays in that project.
        options = stages.Options((root,), project=asked_for(session.store, input_key(home.key, root)), free=free)
        for waiting in sorted((home.path / _QUEUE).glob("*.due")):
            with suppress(ValueError):
                transcript, project = json.loads(waiting.read_bytes())
                stages.TURNS.perform(session, stages.Options((Path(transcript),), project=project))
            waiting.unlink()
        if others := tuple(path for path in paths_in(home.settings) if path.resolve() != root):
            stages.TURNS.perform(session, stages.Options(others))
        later = stages.REFRESH if load_register(home) else stages.RUN[1:]
        # An agent may work in any folder, and one that is no repository is not searched for chats.
        stages.run_stages(session, options, (stages.TURNS, *later) if (root / ".git").exists() else later)
    counts, progress = session.counts, session.progress
    done = f"new conversations: {counts['new conversations']}, pages written: {counts['pages written']}"
    return [f"{'failed' if progress.failed else 'done'}; {done}", *progress.warnings]


def _attempt(home: Home, root: Path, update: Callable[[Home, Path], list[str]]) -> list[str]:
    try:
        return update(Home(home.path), root)  # afresh, as the settings may have changed
    except Exception as error:
        return [f"failed: {describe(error)}"]


def _log(home: Home, lines: list[str]) -> None:
    with suppress(OSError):
        text = f"{iso(datetime.now(UTC))} " + "\n".join(lines) + "\n"
        write_atomically(home.path / "hook.log", text.encode(errors="replace"))
