"""Opening the snapshot for a reader. Light to import: the MCP server and `search` come through here."""

from ..home import Home
from .snapshot import Snapshot, open_snapshot, upgrade


def read_snapshot(home: Home) -> Snapshot:
    """The current snapshot. One that an older release published is first made anew, in today's format."""
    snapshot = open_snapshot(home)
    if not snapshot.outdated:
        return snapshot
    snapshot.close()
    from .working import open_store

    with open_store(home):
        upgrade(home)
    return open_snapshot(home)
