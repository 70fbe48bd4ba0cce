"""PLACEHOLDER for its owner to fill."""

from .context import Run


def write_pages(run: Run) -> None:
    pass
