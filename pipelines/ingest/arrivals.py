"""Notices new exports and commits by their sizes and times, without reading them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ... import sources
from ...knowledge.errors import OnrecordError
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...knowledge.store.database import Database
from ...knowledge.store.snapshot import open_snapshot
from ..context import Run
from .inputs import input_key, paths_in


def arrivals(home: Home) -> list[str]:
    """A hash for each configured input that is complete, and not as the last snapshot has it. It holds up no run."""
    stored: dict[str, str] = {}
    with suppress(OnrecordError), open_snapshot(home) as snapshot:
        stored = _stamps(snapshot)
    return list(_changed(home, paths_in(home.settings), stored, home.settings.nightly.quiet_seconds))


def start_early(run: Run) -> None:
    """Gives a helper its start before Dagster is imported, if there will be something to check."""
    paths = run.options.paths or paths_in(run.home.settings)
    if run.helpers.most and any(_changed(run.home, paths, _stamps(run.store), 0)):
        run.helpers.start()


def _stamps(database: Database) -> dict[str, str]:
    return database.mapping("SELECT key, stamp FROM inputs")


def _changed(home: Home, paths: Sequence[Path], stored: dict[str, str], quiet_seconds: float) -> Iterator[str]:
    for source in sources.discover(paths):
        with suppress(OSError):  # gone since it was listed
            if isinstance(source, sources.Input) and sources.is_complete(source, quiet_seconds):
                key, stamp = input_key(home.key, source.path), keyed(home.key, sources.stamp(source))
                if stored.get(key) != stamp:
                    yield key + stamp
