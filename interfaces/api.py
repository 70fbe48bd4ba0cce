"""onrecord from Python: the queries of the command line and the MCP server. docs/api.md describes them."""

from pathlib import Path

from ..knowledge.errors import OnrecordError, UsageError
from ..knowledge.home import Home
from ..pipelines.steps.queries.library import Library
from ..pipelines.steps.queries.memory import Memory

__all__ = ["Memory", "OnrecordError", "UsageError", "open_memory"]


def open_memory(home: str | Path | None = None) -> Memory:
    """The memory in `home`, else in ONRECORD_HOME, else in the user's data folder."""
    return Memory(Library(Home.find(home)))
