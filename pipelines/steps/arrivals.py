"""Notices new exports and commits without opening the working store, so that it never holds up a run."""

from contextlib import suppress

from ... import sources
from ...knowledge.errors import OnrecordError
from ...knowledge.hashing import keyed
from ...knowledge.home import Home
from ...knowledge.snapshot import open_snapshot
from .ingest import input_key, paths_in


def arrivals(home: Home) -> list[str]:
    """A hash for each configured input that is complete, and not as the last snapshot has it."""
    stored: dict[str, str] = {}
    with suppress(OnrecordError), open_snapshot(home) as snapshot:
        stored = snapshot.mapping("SELECT key, stamp FROM inputs")
    found = []
    for source in sources.discover(paths_in(home.settings)):
        with suppress(OSError):  # gone since it was listed
            if isinstance(source, sources.Input) and sources.is_complete(source, home.settings.nightly.quiet_seconds):
                key, stamp = input_key(home.key, source.path), keyed(home.key, sources.stamp(source))
                found += [key + stamp] if stored.get(key) != stamp else []
    return found
