"""PLACEHOLDER for its owner to fill."""

from .context import Run


def reredact(run: Run) -> None:
    pass
