"""onrecord from Python: the queries of the command line and the MCP server. docs/api.md describes them."""

from pathlib import Path

from ..knowledge import extras
from ..knowledge.errors import OnrecordError, UsageError
from ..knowledge.home import Home
from ..search.library import Library
from ..search.memory import Memory

__all__ = ["Memory", "OnrecordError", "UsageError", "open_memory"]


def open_memory(home: str | Path | None = None) -> Memory:
    """The memory in `home`, else in ONRECORD_HOME, else in the user's data folder."""
    extras.require_whole("The Python API")
    return Memory(Library(Home.find(home)))
