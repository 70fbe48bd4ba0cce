"""PLACEHOLDER for its owner to fill."""

from .context import Run


def extract_with_model(run: Run) -> None:
    pass
