"""What the hook starts. A burst of commits makes one run, and a second for those that came during it."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from ...knowledge.errors import describe
from ...knowledge.files import write_atomically
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...text.times import iso
from .files import required_repository


def run_after_commit(home: Home, path: Path, update: Callable[[Home, Path], list[str]]) -> None:
    """`update` does one run, and returns what it has to say."""
    repository = required_repository(path)
    due = home.path / f"hook-{keyed(home.key, repository.root, length=12)}.due"
    due.touch()
    # Looked at again after the lock is let go, so that a commit made in that moment is not missed.
    while due.exists():
        try:
            with FileLock(due.with_suffix(".lock"), timeout=0):
                due.unlink(missing_ok=True)
                _log(home, _attempt(home, repository.root, update))
        except Timeout:
            return


def read_repository(home: Home, root: Path) -> list[str]:
    """Reads the repository and the configured sources offline, and writes the pages where they went last."""
    from ...knowledge.store.projects import asked_for
    from ...pipelines import stages
    from ...pipelines.ingest.inputs import input_key, paths_in
    from ...pipelines.publish.files import load_register
    from ...pipelines.session import open_session

    with open_session(home) as session:
        # A repository that was read with --project stays in that project.
        options = stages.Options((root,), project=asked_for(session.store, input_key(home.key, root)))
        if others := tuple(path for path in paths_in(home.settings) if path.resolve() != root):
            stages.TURNS.perform(session, stages.Options(others))
        stages.run_stages(session, options, (stages.TURNS, *stages.REFRESH) if load_register(home) else stages.RUN)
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
