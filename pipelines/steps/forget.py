"""PLACEHOLDER for its owner to fill: both hooks are already called."""

from ...knowledge.conversation import Conversation
from ...knowledge.conversation_store import Provenance
from .context import Run


def unforgotten(run: Run, versions: list[tuple[Conversation, Provenance]]) -> list[tuple[Conversation, Provenance]]:
    """Called by the writer on redacted conversations just before they are stored."""
    return versions


def drop_forgotten_projects(run: Run) -> None:
    """Called right after projects are assigned, before extraction and publishing."""
