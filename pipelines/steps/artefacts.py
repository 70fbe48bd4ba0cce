"""PLACEHOLDER for its owner to fill."""

from .context import Run


def compare_artefacts(run: Run) -> None:
    pass
