"""PLACEHOLDER for its owner to fill."""

from .context import Run


def index(run: Run) -> None:
    pass
