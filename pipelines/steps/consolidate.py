"""PLACEHOLDER for its owner to fill."""

from .context import Run


def consolidate(run: Run) -> None:
    pass
